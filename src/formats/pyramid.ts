import type { Steps } from "../field/slices.js";
import { eachRow, type Grid } from "./raster.js";

const { max, min } = Math;

function halveRow({ heights, columns, rows }: Grid, coarse: Grid, row: number): void {
  const upper = 2 * row * columns;
  const lower = min(2 * row + 1, rows - 1) * columns;
  for (let column = 0; column < coarse.columns; column++) {
    const left = 2 * column;
    const right = min(left + 1, columns - 1);
    let sum = heights[upper + left] + heights[upper + right] + heights[lower + left] + heights[lower + right];
    let count = 4;
    if (sum !== sum) {
      sum = count = 0;
      for (let k = 0; k < 4; k++) {
        const height = heights[(k & 2 ? lower : upper) + (k & 1 ? right : left)];
        if (height !== height) continue;
        sum += height;
        count++;
      }
    }
    coarse.heights[row * coarse.columns + column] = sum / count;
  }
}

/** A grid of half the size: each sample is the mean of those of its four that are not NaN. */
export function* halve(fine: Grid): Steps<Grid> {
  const columns = Math.ceil(fine.columns / 2);
  const rows = Math.ceil(fine.rows / 2);
  const coarse = { heights: new Float32Array(columns * rows), columns, rows };
  yield* eachRow(coarse, (row) => halveRow(fine, coarse, row));
  return coarse;
}

/** What a halved grid gives, bilinearly, at a sample of the grid that it was made from. */
export function fromCoarse({ heights, columns, rows }: Grid, fineColumn: number, fineRow: number): number {
  const column = fineColumn >> 1;
  const nextColumn = fineColumn & 1 ? min(column + 1, columns - 1) : max(column - 1, 0);
  const row = fineRow >> 1;
  const near = row * columns;
  const far = (fineRow & 1 ? min(row + 1, rows - 1) : max(row - 1, 0)) * columns;
  const beside = heights[near + nextColumn] + heights[far + column];
  return (9 * heights[near + column] + 3 * beside + heights[far + nextColumn]) / 16;
}
