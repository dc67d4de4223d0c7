import { BintreeErrors } from "../../field/bintreeErrors.js";
import type { HeightBounds } from "../../field/heightBounds.js";
import type { HeightField } from "../../field/heightField.js";
import { BASE_LEVEL, SquareTable } from "../../field/squareTable.js";
import { boundDiamond } from "../bisection.js";
import { COLUMN, ERROR, HALF_HEIGHT, MID_HEIGHT, NODE_FLOATS, RADIUS, ROW } from "../view/nodeBounds.js";

const { max, min } = Math;

/** The least resolution: a node opens within this many of its own sides from the camera, even on flat ground. */
export const C = 8;
/** With d2 at least K times that of its finer neighbours, a node opens before they do, wherever the camera is. */
export const K = C / (2 * (C - 1));

/** From a node's centre to the five points that opening it adds, in half sides. */
const STEPS_X = [0, 0, -1, 0, 1];
const STEPS_Y = [0, -1, 0, 1, 0];

/**
 * Röttger's d2: a node's error over its side, propagated from the leaves up. The error is the exact one of the
 * triangles that its centre and the midpoints of its edges would cut, and not merely that at those five points.
 */
export class Roughness extends SquareTable {
  readonly errors: BintreeErrors;
  private readonly scratch = new Float32Array(2 * NODE_FLOATS);

  constructor(bounds: HeightBounds, field: HeightField) {
    super(bounds.grid, 1);
    this.errors = field.table(BintreeErrors);
  }

  /** Writes a node's bounds, with d2 times its side for the error. Nodes under the table have only their own. */
  bound(level: number, x: number, y: number, bounds: Float32Array, at: number): void {
    this.boundOwn(level, x, y, bounds, at);
    if (level >= BASE_LEVEL)
      bounds[at + ERROR] = max(bounds[at + ERROR], this.values[this.offsetOf(level, x, y)] * (1 << level));
  }

  protected override reachOf(level: number): number {
    return 1 << level;
  }

  protected measure(level: number, x: number, y: number): void {
    this.boundOwn(level, x, y, this.scratch, NODE_FLOATS);
    let d2 = this.scratch[NODE_FLOATS + ERROR] / (1 << level);
    for (let j = -1; j <= 2 && level > BASE_LEVEL; j++) {
      for (let i = -1; i <= 2; i++) {
        const isDiagonal = (i === -1 || i === 2) && (j === -1 || j === 2);
        if (isDiagonal || !this.has(level - 1, 2 * x + i, 2 * y + j)) continue;
        d2 = max(d2, K * this.values[this.offsetOf(level - 1, 2 * x + i, 2 * y + j)]);
      }
    }
    this.values[this.offsetOf(level, x, y)] = d2;
  }

  /** A closed node makes its neighbours skip a midpoint, so it answers for the nearest quarter of each of them too. */
  private boundOwn(level: number, x: number, y: number, bounds: Float32Array, at: number): void {
    const { errors, scratch } = this;
    const size = 1 << level;
    let error = 0;
    let low = Infinity;
    let high = -Infinity;
    for (let point = 0; point < (level === 0 ? 1 : 5); point++) {
      const x2 = (2 * x + 1 + STEPS_X[point]) * size;
      const y2 = (2 * y + 1 + STEPS_Y[point]) * size;
      errors.read(x2, y2);
      error = max(error, (scratch[ERROR] = errors.error));
      boundDiamond(this.grid, x2, y2, scratch, 0);
      low = min(low, scratch[MID_HEIGHT] - scratch[HALF_HEIGHT]);
      high = max(high, scratch[MID_HEIGHT] + scratch[HALF_HEIGHT]);
    }
    bounds[at + COLUMN] = (x + 0.5) * size;
    bounds[at + ROW] = (y + 0.5) * size;
    bounds[at + RADIUS] = size;
    bounds[at + MID_HEIGHT] = (low + high) / 2;
    bounds[at + HALF_HEIGHT] = (high - low) / 2;
    bounds[at + ERROR] = error;
  }
}
