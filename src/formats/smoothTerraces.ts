import type { Steps } from "../field/slices.js";
import { fromCoarse, halve } from "./pyramid.js";
import { between, eachRow, inRuns, type Grid } from "./raster.js";

const { abs, max, min } = Math;
const SWEEPS = 5;
/** A mean is surer than its samples. With their full reach, coarse grids would sag to the limit under every hill. */
const COARSE_REACH = 0.85;
/** Halvings: terraces up to about 2 ** LEVELS samples wide become slopes. */
const LEVELS = 6;

/** How far a height may go: `reach` from where it was, and from `lowest` to `highest`. */
interface Leeway {
  reach: number;
  lowest: number;
  highest: number;
}

function confine(height: number, original: number, { reach, lowest, highest }: Leeway): number {
  const floor = original - reach > lowest ? original - reach : lowest;
  const ceiling = original + reach < highest ? original + reach : highest;
  return height < floor ? floor : height > ceiling ? ceiling : height;
}

/** The height that least bends the lines through a sample near the rim, where some of their triples are missing. */
function straightestAtRim({ heights, columns, rows }: Grid, column: number, row: number): number {
  const i = row * columns + column;
  let pull = 0;
  let stiffness = 0;
  for (let axis = 0; axis < 2; axis++) {
    const stride = axis ? columns : 1;
    for (let shift = -1; shift <= 1; shift++) {
      const middle = (axis ? row : column) + shift;
      if (middle < 1 || middle > (axis ? rows : columns) - 2) continue;
      const at = i + shift * stride;
      const weight = shift === 0 ? -2 : 1;
      pull += weight * (heights[at - stride] - 2 * heights[at] + heights[at + stride]);
      stiffness += weight * weight;
    }
  }
  return heights[i] - (stiffness && pull / stiffness);
}

/** One Gauss-Seidel pass over a row, towards the least sum of squared second differences along rows and columns. */
function straightenRow(grid: Grid, originals: Float32Array, leeway: Leeway, row: number): void {
  const { heights, columns, rows } = grid;
  const isInnerRow = row >= 2 && row < rows - 2;
  for (let column = 0, i = row * columns; column < columns; column++, i++) {
    let height;
    if (isInnerRow && column >= 2 && column < columns - 2) {
      const near = heights[i + 1] + heights[i - columns] + heights[i + columns] + heights[i - 1];
      const far = heights[i + 2] + heights[i - 2 * columns] + heights[i + 2 * columns] + heights[i - 2];
      height = (4 * near - far) * (1 / 12);
    } else height = straightestAtRim(grid, column, row);
    heights[i] = confine(height, originals[i], leeway);
  }
}

function* straighten(original: Grid, leeway: Leeway, levels: number): Steps<Grid> {
  const { heights: originals, columns, rows } = original;
  const grid = { heights: new Float32Array(originals.length), columns, rows };
  let coarse: Grid | undefined;
  if (levels > 0 && min(columns, rows) >= 8) {
    const halved = yield* between(0, 0.05, halve(original));
    coarse = yield* between(
      0.05,
      0.25,
      straighten(halved, { ...leeway, reach: leeway.reach * COARSE_REACH }, levels - 1),
    );
  }
  const guessRow = (row: number) => {
    for (let column = 0, i = row * columns; column < columns; column++, i++) {
      grid.heights[i] = coarse ? confine(fromCoarse(coarse, column, row), originals[i], leeway) : originals[i];
    }
  };
  yield* between(0.25, 0.4, eachRow(grid, guessRow));
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const steps = eachRow(grid, (row) => straightenRow(grid, originals, leeway, row));
    yield* between(0.4 + (0.6 * sweep) / SWEEPS, 0.4 + (0.6 * (sweep + 1)) / SWEEPS, steps);
  }
  return grid;
}

/**
 * Heights that were rounded to whole steps could have been anywhere within half a step. This bends a thin plate through
 * those intervals, coarse grids first. It stays within the map's own range, so a flat map stays as it is.
 */
export function* smoothTerraces(grid: Grid, step: number): Steps<Float32Array> {
  const { heights } = grid;
  const leeway = { reach: 0, lowest: Infinity, highest: -Infinity };
  const widen = (start: number, end: number) => {
    let { lowest, highest } = leeway;
    for (let i = start; i < end; i++) {
      if (heights[i] < lowest) lowest = heights[i];
      if (heights[i] > highest) highest = heights[i];
    }
    Object.assign(leeway, { lowest, highest });
  };
  yield* between(0, 0.05, inRuns(heights.length, widen));
  const float32Rounding = max(abs(leeway.lowest), abs(leeway.highest)) * 2 ** -22;
  leeway.reach = max(step / 2 - float32Rounding, 0);
  return (yield* between(0.05, 1, straighten(grid, leeway, LEVELS))).heights;
}
