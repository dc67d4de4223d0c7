import type { TerrainLodMesh } from "babylon-terrain-lod";
import { Pane, type FolderApi } from "tweakpane";
import { STRATEGY_TITLES } from "../lodOptions.js";
import { RULES, type Settings } from "../settings.js";
import { byId, withCommas } from "./dom.js";

const TITLES: Record<string, string> = { ...STRATEGY_TITLES, webgl2: "WebGL2", webgpu: "WebGPU" };

export interface PanelActions {
  change(): void;
  generate(): void;
  copyCode(): void;
}

/** The live controls and graphs. `refresh` brings them up to date with the settings. */
export function createPanel(settings: Settings, terrain: TerrainLodMesh, actions: PanelActions) {
  const pane = new Pane({
    container: byId("panel"),
    title: "Settings",
    expanded: innerWidth > 700 && !settings.compare,
  });
  const control = (folder: FolderApi, name: keyof Settings, label: string, format?: (value: number) => string) => {
    const { choices, min, max, step } = RULES[name];
    const options = choices?.map((value) => ({ value, text: TITLES[String(value)] ?? `${value} × ${value}` }));
    // With a step, Tweakpane would round a value from the URL, so only whole numbers have one.
    const binding = folder.addBinding(settings, name, {
      label,
      options,
      min,
      max,
      format,
      ...(step === 1 ? { step } : { keyScale: step }),
    });
    binding.element.querySelector("input, select")!.ariaLabel = label;
    return binding.on("change", actions.change);
  };
  const tenths = (value: number) => value.toFixed(1);

  const detail = pane.addFolder({ title: "Level of detail" });
  const strategy = control(detail, "strategy", "Strategy");
  control(detail, "maxPixelError", "Pixel error", tenths);
  control(detail, "maxTriangles", "Triangle cap");
  control(detail, "timeBudgetMs", "Budget, ms", tenths);
  control(detail, "morphDurationMs", "Morph, ms");
  detail.addButton({ title: "Copy the code" }).on("click", actions.copyCode);

  addGraphs(pane.addFolder({ title: "Graphs" }), terrain);

  const hints = pane.addFolder({ title: "Hints", expanded: false });
  control(hints, "fog", "Less in fog");
  control(hints, "fullDetail", "Full at masts");
  const roamOnly = [
    control(hints, "lineOfSight", "Line of sight"),
    control(hints, "backFaces", "Back faces", tenths),
    control(hints, "silhouettes", "Silhouettes", tenths),
    control(hints, "normals", "Normals", tenths),
  ];

  const world = pane.addFolder({ title: "Landscape", expanded: false });
  control(world, "size", "Samples").on("change", actions.generate);
  control(world, "seed", "Seed").on("change", ({ last }) => last && actions.generate());
  world.addButton({ title: "Generate" }).on("click", actions.generate);
  control(world, "water", "Water");
  control(world, "engine", "Renderer");

  let wasComparing = settings.compare;
  const refresh = () => {
    strategy.disabled = settings.compare;
    for (const binding of roamOnly) binding.disabled = settings.strategy !== "roam" && !settings.compare;
    // It would hide the third strategy.
    if (settings.compare && !wasComparing) pane.expanded = false;
    wasComparing = settings.compare;
  };
  return { pane, refresh };
}

function addGraphs(folder: FolderApi, terrain: TerrainLodMesh): void {
  const graphs = [
    ["triangles", "Triangles", 10_000, withCommas],
    ["pixelError", "Error", 3, (value: number) => `${value.toFixed(2)} px`],
    ["updateMs", "Update", 2, (value: number) => `${value.toFixed(2)} ms`],
  ] as const;
  for (const [name, label, leastScale, format] of graphs) {
    let peak: number = leastScale;
    // A Tweakpane graph's range is fixed, so it is given a share of the recent peak, and its label has the figure.
    const source = {
      get share() {
        const value = Number.isFinite(terrain.stats[name]) ? terrain.stats[name] : 0;
        peak = Math.max(0.998 * peak, 1.25 * value, leastScale);
        return value / peak;
      },
    };
    const options = {
      readonly: true,
      view: "graph",
      min: 0,
      max: 1,
      rows: 1.8,
      interval: 100,
      bufferSize: 100,
    } as const;
    const graph = folder.addBinding(source, "share", { ...options, format: (share: number) => format(share * peak) });
    graph.element.style.whiteSpace = "pre-line";
    graph.on("change", () => (graph.label = `${label}\n${format(terrain.stats[name])}`));
    graph.label = label;
  }
}
