import type { HeightField } from "babylon-terrain-lod";
import { lodOptionsOf } from "../lodOptions.js";
import type { Settings } from "../settings.js";
import { showMessage } from "./notices.js";

/** A height field, with the code that makes it. */
export interface Ground {
  title: string;
  field: HeightField;
  /** What the code imports from the library, beside `TerrainLodMesh`. */
  imports: string;
  /** Statements that leave a `heightField`. */
  code: string;
}

/** An object as a programmer would type it. */
export function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value !== "object") return typeof value === "number" ? `${+value.toFixed(4)}` : JSON.stringify(value);
  return `{ ${Object.entries(value!)
    .map(([key, item]) => `${key}: ${literal(item)}`)
    .join(", ")} }`;
}

function codeFor(settings: Settings, ground: Ground, beacons: { x: number; y: number; z: number }[]): string {
  const points = beacons.map(({ x, y, z }) => ({ x, y, z }));
  const options = Object.entries(lodOptionsOf(settings, settings.strategy, ground.field, points));
  const given = options.filter(([, value]) => typeof value !== "object" || Object.keys(value).length > 0);
  const { coloring, wireframe } = settings;
  const isDebugged = coloring !== "none" || wireframe;
  return [
    `import { ${ground.imports}, TerrainLodMesh } from "babylon-terrain-lod";`,
    ...(isDebugged ? ['import { TerrainDebugView } from "babylon-terrain-lod/debug";'] : []),
    "",
    ground.code,
    'const terrain = new TerrainLodMesh("terrain", {',
    "  heightField,",
    ...given.map(([name, value]) => `  ${name}: ${literal(value)},`),
    "}, scene);",
    ...(isDebugged ? [`new TerrainDebugView(terrain, ${literal({ coloring, wireframe })});`] : []),
    "",
  ].join("\n");
}

export async function copyCode(...parameters: Parameters<typeof codeFor>): Promise<void> {
  const code = codeFor(...parameters);
  try {
    await navigator.clipboard.writeText(code);
    showMessage("The code is on the clipboard.", 4000);
  } catch {
    showMessage(`The browser keeps this page from the clipboard, so here is the code:\n\n${code}`);
  }
}
