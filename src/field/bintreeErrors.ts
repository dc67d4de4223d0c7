import { Deviation } from "./deviation.js";
import type { Area } from "./grid.js";
import type { HeightBounds } from "./heightBounds.js";
import { BASE_LEVEL, SquareTable } from "./squareTable.js";

const { max } = Math;

// A square's triangles: its four quarters, then its two halves together.
const TOP = 0;
const RIGHT = 1;
const BOTTOM = 2;
const LEFT = 3;
const HALVES = 4;
const MAIN_SIDE = [1, 1, -1, -1];
const ANTI_SIDE = [-1, 1, 1, -1];

/**
 * The exact error of every diamond of the binary triangle tree: how far the true ground lies from the two triangles
 * that share a hypotenuse. A diamond is named by that hypotenuse's midpoint, in half samples. It is the centre of a
 * quadtree square, or the midpoint of a square's side.
 */
export class BintreeErrors extends SquareTable {
  /** The error of the diamond last read. Returning it would box a number in the hottest loop. */
  error = 0.5;
  private readonly deviation: Deviation;

  constructor(bounds: HeightBounds) {
    super(bounds.grid, 5);
    this.deviation = new Deviation(bounds);
  }

  /** Sets `error` to that of the diamond at (x2, y2). */
  read(x2: number, y2: number): void {
    const size = (x2 | y2) & -(x2 | y2);
    const level = 31 - Math.clz32(size);
    const x = x2 >> (level + 1);
    const y = y2 >> (level + 1);
    this.error = 0;
    if (x2 & y2 & size) {
      this.fetch(level, x, y, HALVES);
    } else if (level > 0 && x2 & size) {
      this.fetch(level, x, y, TOP);
      this.fetch(level, x, y - 1, BOTTOM);
    } else if (level > 0) {
      this.fetch(level, x, y, LEFT);
      this.fetch(level, x - 1, y, RIGHT);
    }
  }

  protected measure(level: number, x: number, y: number, changed: Area): void {
    const at = this.offsetOf(level, x, y);
    for (let part = TOP; part <= HALVES; part++) {
      const isStale =
        part === HALVES || Deviation.touches(changed, level, x << level, y << level, MAIN_SIDE[part], ANTI_SIDE[part]);
      if (!isStale) continue;
      this.error = 0;
      this.measurePart(level, x, y, part);
      this.values[at + part] = this.error;
    }
  }

  private fetch(level: number, x: number, y: number, part: number): void {
    if (!this.has(level, x, y)) return;
    if (level < BASE_LEVEL) this.measurePart(level, x, y, part);
    else this.error = max(this.error, this.values[this.offsetOf(level, x, y) + part]);
  }

  private measurePart(level: number, x: number, y: number, part: number): void {
    if (part !== HALVES) return this.include(level, x, y, MAIN_SIDE[part], ANTI_SIDE[part]);
    // Diagonals alternate like the squares of a chessboard, so that each points at its parent's centre.
    const anti = (x ^ y) & 1;
    if (level === 0 && !anti) return;
    this.include(level, x, y, 1 - anti, anti);
    this.include(level, x, y, anti - 1, 0 - anti);
  }

  private include(level: number, x: number, y: number, main: number, anti: number): void {
    const { deviation } = this;
    deviation.measure(level, x << level, y << level, main, anti);
    this.error = max(this.error, deviation.over, -deviation.under);
  }
}
