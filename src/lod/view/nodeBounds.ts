import type { Area } from "../../field/grid.js";

/**
 * All that the view needs to know of a node, as floats in an array: an upright cylinder that holds both the node's
 * triangles and the true ground under them, and how far apart those two lie.
 */
export const COLUMN = 0;
export const ROW = 1;
/** In samples. */
export const RADIUS = 2;
export const MID_HEIGHT = 3;
export const HALF_HEIGHT = 4;
/** In units of height. */
export const ERROR = 5;
export const NODE_FLOATS = 6;

/** Whether a node, with its radius multiplied by `scale`, may reach into an area. */
export function reaches(bounds: Float32Array, at: number, scale: number, area: Area): boolean {
  const radius = scale * bounds[at + RADIUS];
  const column = bounds[at + COLUMN];
  const row = bounds[at + ROW];
  return (
    column + radius >= area.left &&
    column - radius <= area.right &&
    row + radius >= area.top &&
    row - radius <= area.bottom
  );
}
