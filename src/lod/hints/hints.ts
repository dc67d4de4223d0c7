import type { Area } from "../../field/grid.js";
import type { HeightField } from "../../field/heightField.js";
import type { Criterion } from "../view/view.js";
import { ExactAreasHint } from "./exactAreas.js";
import { FacingHint } from "./facing.js";
import { FogHint } from "./fog.js";
import { PointsHint, SightLinesHint } from "./fullDetail.js";
import type { TerrainHints } from "./options.js";
import type { Surroundings } from "./surroundings.js";

/** What a hint may ask of the mesh when the world has changed. */
export interface HintedMesh {
  refresh(area: Area, hasNewHeights: false): void;
  finishMorphs(area: Area): void;
  reconsider(): void;
}

/** Changes the priorities that the view measures. */
export interface Hint extends Criterion {
  /** Reads what it needs of the scene, before each frame. */
  follow?(surroundings: Surroundings, mesh: HintedMesh): void;
  /** Has the last word, after the strategy. */
  finish?(mesh: HintedMesh): void;
}

/** The hints that are in use, in the order that they apply: those that scale a priority, then those that demand one. */
export function createHints(field: HeightField, options: TerrainHints, hasExactAreas = false): Hint[] {
  const { backFaces = 1, silhouettes = 1, normals = 0 } = options;
  const hints: Hint[] = [];
  if (backFaces > 1 || silhouettes > 1 || normals > 0) hints.push(new FacingHint(field, options));
  if (options.fog) hints.push(new FogHint());
  if (hasExactAreas) hints.push(new ExactAreasHint());
  if (options.fullDetailUnder) hints.push(new PointsHint(field, options));
  if (options.linesOfSight) hints.push(new SightLinesHint(field, options));
  return hints;
}
