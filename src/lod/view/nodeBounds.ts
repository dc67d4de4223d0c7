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
/** For the pace of morphs: the round of refinement that made the node, and the error that was on the screen then. */
export const BORN_IN = 6;
export const ERROR_SHOWN = 7;
export const NODE_FLOATS = 8;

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

/**
 * For your own strategy: the offsets of a node's bounds within its `FLOATS` numbers, which `view.measure` and `pace` read.
 * They are an upright cylinder, in samples and units of height, around the node's triangles and the true ground under
 * them, and the greatest distance between those two.
 */
export const NodeBounds = { COLUMN, ROW, RADIUS, MID_HEIGHT, HALF_HEIGHT, ERROR, FLOATS: NODE_FLOATS } as const;
