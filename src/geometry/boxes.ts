import type { Area } from "../field/grid.js";

/** Offsets within a bounding box: columns, heights, rows. Each greatest value follows its least. */
export const LEFT = 0;
export const RIGHT = 1;
export const LOW = 2;
export const HIGH = 3;
export const TOP = 4;
export const BOTTOM = 5;
export const BOX_FLOATS = 6;

export function emptyBox(boxes: Float32Array, box: number): void {
  for (let at = box * BOX_FLOATS, end = at + BOX_FLOATS; at < end; at += 2) {
    boxes[at] = Infinity;
    boxes[at + 1] = -Infinity;
  }
}

/** Widens one box to hold another. */
export function widenBox(boxes: Float32Array, box: number, others: Float32Array, other: number): void {
  const to = box * BOX_FLOATS;
  const from = other * BOX_FLOATS;
  for (let k = 0; k < BOX_FLOATS; k += 2) {
    boxes[to + k] = Math.min(boxes[to + k], others[from + k]);
    boxes[to + k + 1] = Math.max(boxes[to + k + 1], others[from + k + 1]);
  }
}

export function boxTouches(boxes: Float32Array, box: number, area: Area): boolean {
  const at = box * BOX_FLOATS;
  return (
    boxes[at + LEFT] <= area.right &&
    boxes[at + RIGHT] >= area.left &&
    boxes[at + TOP] <= area.bottom &&
    boxes[at + BOTTOM] >= area.top
  );
}
