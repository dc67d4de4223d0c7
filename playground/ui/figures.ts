import { STRATEGY_TITLES, type StrategyName } from "../lodOptions.js";
import type { Stage } from "../stages.js";
import { byId, element, withCommas } from "./dom.js";

function describe({ terrain: { stats, strategy, heightField } }: Stage): string {
  const share = (100 * stats.triangles) / (2 * (heightField.columns - 1) * (heightField.rows - 1));
  return [
    `${STRATEGY_TITLES[strategy as StrategyName]}: ${withCommas(stats.triangles)} triangles`,
    `${+share.toPrecision(2)}% of the full mesh`,
    `${stats.pixelError.toFixed(1)} px error · ${stats.updateMs.toFixed(1)} ms`,
  ].join("\n");
}

/** Writes each stage's figures over it, and the key to the colours. */
export function showFigures(stages: Stage[]): void {
  const cards = stages.map((stage) => element("section", {}, element("p", { className: "card" }, describe(stage))));
  byId("figures").replaceChildren(...cards);
  const swatches = stages[0].debug.legend.map(({ label, color }) => {
    const item = element("li", {}, label);
    item.style.setProperty("--swatch", color);
    return item;
  });
  byId("legend").replaceChildren(...swatches);
}
