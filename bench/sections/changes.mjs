import { HeightField } from "../../dist/index.js";
import { STRATEGIES } from "../../test/strategies.js";
import { posesOf } from "../flights.mjs";
import { mean, median, timed } from "../measure/numbers.mjs";
import { addTerrain, drawnError, openStage } from "../stages.mjs";

const CRATER = 17;
const BUDGET_MS = 2;
const LONGEST_CHANGE = 20_000;

/** A change of strategy under the default budget, and then a crater a frame. */
export async function run({ workshop, frames, report, sizes = [257, 2049] }) {
  const [handovers, edits] = [[], []];
  for (const size of sizes) {
    for (const strategy of STRATEGIES) {
      // Edits must not reach the heights that other sections share.
      const ground = { ...workshop.ground(size), heights: workshop.ground(size).heights.slice() };
      const from = STRATEGIES.find((other) => other !== strategy);
      const stage = await addTerrain(openStage(ground), { heightField: new HeightField(ground), strategy: from });
      stage.frame(posesOf(ground, "in flight", 1)[0]);
      handovers.push({ size, from, to: strategy, ...handOver(stage, strategy) });
      edits.push({ size, strategy, ...dig(stage, Math.ceil(frames / 2)) });
      stage.dispose();
    }
  }
  report.table(
    "strategy",
    `A change to a strategy that the field is not prepared for, on ${BUDGET_MS} ms a frame`,
    handovers,
  );
  report.table(
    "edits",
    `A crater of ${CRATER} x ${CRATER} samples in view each frame, on a field prepared for two strategies`,
    edits,
  );
}

function handOver(stage, strategy) {
  const { terrain } = stage;
  terrain.timeBudgetMs = BUDGET_MS;
  const times = [timed(() => (terrain.strategy = strategy)) + timed(() => stage.frame())];
  while (!terrain.stats.isSettled && times.length < LONGEST_CHANGE) times.push(timed(() => stage.frame()));
  terrain.timeBudgetMs = Infinity;
  return {
    framesToSettle: times.length,
    meanMs: mean(times),
    longestMs: Math.max(...times),
    errorPx: drawnError(stage),
  };
}

function dig(stage, craters) {
  const { heights, columns, width } = stage.ground;
  const [editMs, frameMs] = [[], []];
  const half = (CRATER - 1) / 2;
  for (let i = 0; i < craters; i++) {
    const [column, row] = [Math.sin(2.3 * i), Math.cos(1.1 * i)].map((swing) =>
      Math.round((columns - CRATER) / 2 + swing * Math.min(columns / 5, 100)),
    );
    const dug = Float32Array.from({ length: CRATER * CRATER }, (_, k) => {
      const [x, y] = [k % CRATER, Math.floor(k / CRATER)];
      const drop = Math.max(0, 1 - Math.hypot(x - half, y - half) / half);
      return heights[(row + y) * columns + column + x] - (drop * width) / (columns - 1);
    });
    editMs.push(timed(() => stage.terrain.heightField.setHeights({ column, row, columns: CRATER, rows: CRATER }, dug)));
    frameMs.push(timed(() => stage.frame()));
  }
  stage.settle();
  return {
    setHeightsMs: median(editMs),
    frameMs: median(frameMs),
    triangles: stage.submitted,
    errorPx: drawnError(stage),
  };
}
