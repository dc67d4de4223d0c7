import type { HeightBounds } from "../../field/heightBounds.js";
import { BASE_LEVEL, SquareTable } from "../../field/squareTable.js";

const { max, min } = Math;

/** The least and the greatest rise of the ground from one column to the next, and then from one row to the next. */
export const PER_COLUMN = 0;
export const PER_ROW = 2;
const SLOPE_FLOATS = 4;

/** A pyramid of ranges of slope. It is made only for the hints that ask which way the ground faces. */
export class SlopeBounds extends SquareTable {
  /** The ranges that `read` found. */
  readonly slopes = new Float32Array(SLOPE_FLOATS);

  constructor(bounds: HeightBounds) {
    super(bounds.grid, SLOPE_FLOATS);
  }

  /** Sets `slopes` to hold those of a rectangle of whole samples, which may pass the rim. */
  read(left: number, top: number, right: number, bottom: number): void {
    const { slopes } = this;
    const { columns, rows } = this.grid;
    const x0 = min(max(left, 0), columns - 2);
    const y0 = min(max(top, 0), rows - 2);
    const x1 = min(max(right, x0 + 1), columns - 1);
    const y1 = min(max(bottom, y0 + 1), rows - 1);
    slopes[PER_COLUMN] = slopes[PER_ROW] = Infinity;
    slopes[PER_COLUMN + 1] = slopes[PER_ROW + 1] = -Infinity;
    if (max(x1 - x0, y1 - y0) <= 1 << BASE_LEVEL) return this.scan(x0, y0, x1, y1);
    this.widen(PER_COLUMN, x0, y0, x1, y1, slopes, PER_COLUMN);
    this.widen(PER_ROW, x0, y0, x1, y1, slopes, PER_ROW);
  }

  protected measure(level: number, x: number, y: number): void {
    this.read(x << level, y << level, (x + 1) << level, (y + 1) << level);
    this.values.set(this.slopes, this.offsetOf(level, x, y));
  }

  private scan(left: number, top: number, right: number, bottom: number): void {
    const { slopes } = this;
    const { heights, columns } = this.grid;
    for (let y = top; y <= bottom; y++) {
      for (let x = left, i = y * columns + left; x <= right; x++, i++) {
        if (x < right) {
          slopes[PER_COLUMN] = min(slopes[PER_COLUMN], heights[i + 1] - heights[i]);
          slopes[PER_COLUMN + 1] = max(slopes[PER_COLUMN + 1], heights[i + 1] - heights[i]);
        }
        if (y < bottom) {
          slopes[PER_ROW] = min(slopes[PER_ROW], heights[i + columns] - heights[i]);
          slopes[PER_ROW + 1] = max(slopes[PER_ROW + 1], heights[i + columns] - heights[i]);
        }
      }
    }
  }
}
