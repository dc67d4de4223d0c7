import type { Grid } from "./grid.js";

const { max, min } = Math;

/** How far past the rim, in cells, a point still counts as on the ground, so that rounding cannot lose the edge. */
export const RIM_SLACK = 1e-3;

/**
 * A cell's two triangles, as a `GroundMesh` lists them. Triangle `2 * (row * (columns - 1) + column) + k` is the kth.
 *
 *     0---1
 *     | \ |
 *     2---3
 */
export const CELL_CORNERS = [3, 1, 0, 2, 3, 0];

/** The cell that holds a position in samples, along a side with that many samples. Past the rim, the nearest. */
export function cellAt(position: number, samples: number): number {
  return max(0, min(position | 0, samples - 2));
}

/** The true height at a position in samples. */
export function heightAt({ heights, columns, rows }: Grid, column: number, row: number): number {
  const left = cellAt(column, columns);
  const top = cellAt(row, rows);
  const across = column - left;
  const down = row - top;
  const first = top * columns + left;
  // Arithmetic picks the triangle, because a branch would be mispredicted half of the time.
  const isUpper = +(across > down);
  const third = heights[first + columns + isUpper * (1 - columns)];
  const further = down + isUpper * (across - down);
  return (
    heights[first] +
    further * (third - heights[first]) +
    (across + down - further) * (heights[first + columns + 1] - third)
  );
}

/** The number of the triangle under a position in samples. */
export function faceAt({ columns, rows }: Grid, column: number, row: number): number {
  const left = cellAt(column, columns);
  const top = cellAt(row, rows);
  return 2 * (top * (columns - 1) + left) + +(column - left < row - top);
}

/** The column and row of one of a triangle's three corners. */
export function cornerOf({ columns }: Grid, face: number, k: number): [number, number] {
  const corner = CELL_CORNERS[3 * (face & 1) + k];
  return [((face >> 1) % (columns - 1)) + (corner & 1), (((face >> 1) / (columns - 1)) | 0) + (corner >> 1)];
}

/** How much a triangle rises from one column to the next, and from one row to the next. */
export function slopeOf(grid: Grid, face: number): [number, number] {
  const [left, top] = cornerOf(grid, face, 2);
  const { heights, columns } = grid;
  const first = top * columns + left;
  const third = heights[first + (face & 1 ? columns : 1)];
  const before = third - heights[first];
  const after = heights[first + columns + 1] - third;
  return face & 1 ? [after, before] : [before, after];
}
