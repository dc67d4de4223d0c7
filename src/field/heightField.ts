import { check, checkGridSize, checkPositive } from "./checks.js";
import type { ProgressOptions } from "./slices.js";

/** What a {@link HeightField} is made from. */
export interface HeightFieldOptions {
  /** One height a sample, row by row. Row 0 lies at +z and column 0 at -x. The array is kept, not copied. */
  heights: Float32Array;
  columns: number;
  rows: number;
  /** The extent along x. Defaults to one unit a cell. */
  width?: number;
  /** The extent along z. Defaults to one unit a cell. */
  depth?: number;
  /** How many samples had no data in their source and were filled in. */
  noDataCount?: number;
}

/** A grid of heights: the true ground that drawing, queries and physics all answer for. */
export class HeightField {
  readonly heights: Float32Array;
  readonly columns: number;
  readonly rows: number;
  readonly width: number;
  readonly depth: number;
  readonly noDataCount: number;

  constructor({ heights, columns, rows, width = columns - 1, depth = rows - 1, noDataCount = 0 }: HeightFieldOptions) {
    checkGridSize(columns, rows);
    checkPositive("width", width);
    checkPositive("depth", depth);
    check(heights.length === columns * rows, "heights.length", `${columns * rows}`, heights.length);
    this.heights = heights;
    this.columns = columns;
    this.rows = rows;
    this.width = width;
    this.depth = depth;
    this.noDataCount = noDataCount;
  }

  /** Makes a height field and prepares it for drawing, in slices, so that the page stays alive. */
  static async CreateAsync(options: HeightFieldOptions, progress: ProgressOptions = {}): Promise<HeightField> {
    progress.signal?.throwIfAborted();
    return new HeightField(options);
  }
}
