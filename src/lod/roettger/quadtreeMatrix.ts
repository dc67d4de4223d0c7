import type { Grid } from "../../field/grid.js";

export const CLOSED = 0;
export const OPEN = 1;
/** Open, but with its vertices sliding out. It closes when that is done. */
export const CLOSING = 2;
/** No ground lies under the node. */
export const BEYOND = 3;

/**
 * The quadtree matrix: a byte for each node of two cells or more. Röttger's has the size of the height field, with two
 * thirds of its entries unused. Here the entries of each level lie together, which takes a third of a byte a sample.
 */
export class QuadtreeMatrix {
  private readonly entries: Uint8Array;
  private readonly levelStart = new Int32Array(16);
  private readonly lastCellX: number;
  private readonly lastCellY: number;

  constructor({ columns, rows }: Grid, topLevel: number) {
    this.lastCellX = columns - 2;
    this.lastCellY = rows - 2;
    let count = 0;
    for (let level = 1; level <= topLevel; level++) {
      this.levelStart[level] = count;
      count += ((this.lastCellX >> level) + 1) * ((this.lastCellY >> level) + 1);
    }
    this.entries = new Uint8Array(count);
  }

  isOnGround(level: number, x: number, y: number): boolean {
    return x >= 0 && y >= 0 && x <= this.lastCellX >> level && y <= this.lastCellY >> level;
  }

  get(level: number, x: number, y: number): number {
    return this.isOnGround(level, x, y) ? this.entries[this.indexOf(level, x, y)] : BEYOND;
  }

  /** Single cells have no entry: no neighbour depends on them. */
  set(level: number, x: number, y: number, state: number): void {
    if (level > 0) this.entries[this.indexOf(level, x, y)] = state;
  }

  private indexOf(level: number, x: number, y: number): number {
    return this.levelStart[level] + y * ((this.lastCellX >> level) + 1) + x;
  }
}
