import type { HeightField, TerrainLodMesh } from "babylon-terrain-lod";
import { clamp } from "./landscape/noise.js";

/** Speeds, fog and sizes all follow from this, so that a model of 2 units feels like an island of 12 km. */
export const extentOf = ({ width, depth }: HeightField): number => Math.max(width, depth);

/** What stands for a metre. */
export const metreOf = (field: HeightField): number => extentOf(field) / 12_000;

export const cellOf = (field: HeightField): number =>
  Math.max(field.width / (field.columns - 1), field.depth / (field.rows - 1));

const seaLevels = new WeakMap<HeightField, number | undefined>();

/** Just over 0, since most maps have their sea at exactly that, if the field had ground so low before any digging. */
export function seaLevelOf(field: HeightField): number | undefined {
  const level = 0.003 * field.maxHeight;
  if (!seaLevels.has(field)) seaLevels.set(field, level > 0 && field.minHeight < level ? level : undefined);
  return seaLevels.get(field);
}

/** The height of the ground or of the sea over it. Past the rim, that at the rim. */
export function surfaceAt(terrain: TerrainLodMesh, x: number, z: number): number {
  const field = terrain.heightField;
  const ground = terrain.getHeightAtCoordinates(
    clamp(x, -field.width / 2, field.width / 2),
    clamp(z, -field.depth / 2, field.depth / 2),
  );
  return Math.max(ground, seaLevelOf(field) ?? -Infinity);
}
