import type { Steps } from "../field/slices.js";
import type { Grid } from "./raster.js";

const { abs, ceil, floor, max, min } = Math;
/** In cells: how far outside a triangle a sample may lie, so that rounding leaves none between two triangles. */
const SLACK = 1e-4;
const WORK_A_STEP = 1 << 15;

/**
 * Raises each sample of the grid to the highest triangle over it; NaN counts as lowest. `points` holds column, height
 * and row for each vertex, and `indices` three vertices a triangle, in either winding.
 */
export function* drawFromAbove(grid: Grid, points: Float64Array, indices: ArrayLike<number>): Steps {
  const { heights, columns, rows } = grid;
  let work = 0;
  for (let corner = 0; corner + 2 < indices.length; corner += 3) {
    const a = 3 * indices[corner];
    const b = 3 * indices[corner + 1];
    const c = 3 * indices[corner + 2];
    const abX = points[b] - points[a];
    const abZ = points[b + 2] - points[a + 2];
    const acX = points[c] - points[a];
    const acZ = points[c + 2] - points[a + 2];
    const area = abX * acZ - acX * abZ;
    // Seen from above, a wall is a line.
    const isWall = !(abs(area) > 1e-12);
    const slack = (SLACK * max(abs(abX), abs(abZ), abs(acX), abs(acZ))) / abs(area);
    const left = max(ceil(min(points[a], points[b], points[c]) - SLACK), 0);
    const right = min(floor(max(points[a], points[b], points[c]) + SLACK), columns - 1);
    const top = max(ceil(min(points[a + 2], points[b + 2], points[c + 2]) - SLACK), 0);
    const bottom = isWall ? -1 : min(floor(max(points[a + 2], points[b + 2], points[c + 2]) + SLACK), rows - 1);

    for (let row = top; row <= bottom; row++) {
      for (let column = left, z = row - points[a + 2]; column <= right; column++) {
        const x = column - points[a];
        const towardsB = (x * acZ - acX * z) / area;
        const towardsC = (abX * z - x * abZ) / area;
        if (towardsB < -slack || towardsC < -slack || towardsB + towardsC > 1 + slack) continue;
        // With no weight below 0, a sliver cannot throw a sample just beside it beyond its own heights.
        const weightA = max(1 - towardsB - towardsC, 0);
        const weightB = max(towardsB, 0);
        const weightC = max(towardsC, 0);
        const sum = weightA * points[a + 1] + weightB * points[b + 1] + weightC * points[c + 1];
        const height = sum / (weightA + weightB + weightC);
        if (!(heights[row * columns + column] >= height)) heights[row * columns + column] = height;
      }
      if ((work += right - left + 1) < WORK_A_STEP) continue;
      work = 0;
      yield corner / indices.length;
    }
    if (corner % WORK_A_STEP === 0) yield corner / indices.length;
  }
}
