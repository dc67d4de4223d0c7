import { Deviation } from "../../field/deviation.js";
import { sampleIndex, type Area } from "../../field/grid.js";
import type { HeightBounds } from "../../field/heightBounds.js";
import { BASE_LEVEL, SquareTable } from "../../field/squareTable.js";
import { COLUMN, ERROR, HALF_HEIGHT, MID_HEIGHT, RADIUS, ROW } from "../view/nodeBounds.js";

const { max, min } = Math;

/**
 * The error of each triangle of the triangle quadtree, however it is mended. Triangles are the upper right and lower
 * left halves of quadtree squares. Mending lifts the midpoints of some edges to the true ground, and moves no point
 * further up or down than those, so the bound is the exact range of the ground about the plain triangle, widened by them.
 */
export class MendedErrors extends SquareTable {
  private readonly deviation: Deviation;
  private error = 0.5;

  constructor(bounds: HeightBounds) {
    super(bounds.grid, 2);
    this.deviation = new Deviation(bounds, true);
  }

  /** Writes the bounds of one half of the square (x, y) of a level. */
  bound(level: number, x: number, y: number, isLower: boolean, bounds: Float32Array, at: number): void {
    const { grid } = this;
    if (level === 0 || !this.has(level, x, y)) this.error = 0;
    else if (level < BASE_LEVEL) this.measureHalf(level, x, y, isLower);
    else this.error = this.values[this.offsetOf(level, x, y) + (isLower ? 1 : 0)];
    const a = grid.heights[sampleIndex(grid, x << level, y << level)];
    const b = grid.heights[sampleIndex(grid, (x + 1) << level, (y + 1) << level)];
    const c = grid.heights[sampleIndex(grid, (isLower ? x : x + 1) << level, (isLower ? y + 1 : y) << level)];
    bounds[at + COLUMN] = (x + 0.5) * (1 << level);
    bounds[at + ROW] = (y + 0.5) * (1 << level);
    bounds[at + RADIUS] = Math.SQRT1_2 * (1 << level);
    bounds[at + MID_HEIGHT] = (max(a, b, c) + min(a, b, c)) / 2;
    bounds[at + HALF_HEIGHT] = (max(a, b, c) - min(a, b, c)) / 2 + this.error;
    bounds[at + ERROR] = this.error;
  }

  protected measure(level: number, x: number, y: number, changed: Area): void {
    for (let half = 0; half < 2; half++) {
      if (!Deviation.touches(changed, level, x << level, y << level, 1 - 2 * half, 0)) continue;
      this.measureHalf(level, x, y, half === 1);
      this.values[this.offsetOf(level, x, y) + half] = this.error;
    }
  }

  private measureHalf(level: number, x: number, y: number, isLower: boolean): void {
    const { grid, deviation } = this;
    const { heights } = grid;
    const left = x << level;
    const top = y << level;
    const half = 1 << (level - 1);
    const apexX = isLower ? left : left + 2 * half;
    const apexY = isLower ? top + 2 * half : top;
    const start = heights[sampleIndex(grid, left, top)];
    const end = heights[sampleIndex(grid, left + 2 * half, top + 2 * half)];
    const apex = heights[sampleIndex(grid, apexX, apexY)];
    const diagonal = heights[sampleIndex(grid, left + half, top + half)] - (start + end) / 2;
    const across = heights[sampleIndex(grid, left + half, apexY)] - (apex + (isLower ? end : start)) / 2;
    const down = heights[sampleIndex(grid, apexX, top + half)] - (apex + (isLower ? start : end)) / 2;
    deviation.measure(level, left, top, isLower ? -1 : 1, 0);
    this.error = max(deviation.over - min(diagonal, across, down, 0), max(diagonal, across, down, 0) - deviation.under);
  }
}
