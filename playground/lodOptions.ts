import type { HeightField, HintPoint, LodSettings, TerrainHints } from "babylon-terrain-lod";
import { cellOf } from "./measures.js";
import type { Settings } from "./settings.js";

export type StrategyName = Settings["strategy"];

export const STRATEGY_TITLES: Record<StrategyName, string> = { roam: "ROAM", roettger: "Röttger", diamond: "Diamond" };

/** The library's options for the settings. Only ROAM is given the hints that only ROAM takes. */
export function lodOptionsOf(
  settings: Settings,
  strategy: StrategyName,
  field: HeightField,
  [from, to]: HintPoint[],
): LodSettings {
  const { maxPixelError, maxTriangles, timeBudgetMs, morphDurationMs, backFaces, silhouettes, normals } = settings;
  const hints: TerrainHints = {};
  if (settings.fog) hints.fog = true;
  if (settings.fullDetail) Object.assign(hints, { fullDetailUnder: [from, to], fullDetailRadius: 24 * cellOf(field) });
  if (strategy === "roam") {
    if (settings.lineOfSight) hints.linesOfSight = [{ from, to }];
    if (backFaces > 1) hints.backFaces = backFaces;
    if (silhouettes > 1) hints.silhouettes = silhouettes;
    if (normals > 0) hints.normals = normals;
  }
  return { strategy, maxPixelError, maxTriangles, timeBudgetMs, morphDurationMs, hints };
}
