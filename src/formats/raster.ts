import type { ProgressOptions, Steps } from "../field/slices.js";
import type { LoadHeightFieldOptions } from "./options.js";

export interface Grid {
  heights: Float32Array;
  columns: number;
  rows: number;
}

/** What a reader makes of a file. No-data is still in it. */
export interface Raster extends Grid {
  /** A cell's size along x and z, in metres, where the file gives it. */
  cell?: readonly [number, number];
  noDataValue?: number;
  /** From a reader that has itself set every no-data sample to NaN, which saves a pass: how many there are. */
  noDataCount?: number;
  /** A measured map may store `(height - offset) / scale`. */
  scale?: number;
  offset?: number;
  /** Only on a normalised map, whose heights are already scaled: its greatest value, and the height of one step. */
  levels?: { fullScale: number; step: number };
}

export interface HeightMapFile {
  bytes: Uint8Array;
  /** Without folders or query; empty where the source has no name. */
  name: string;
}

/** Each format's module exports one of these as `read`. */
export type Reader = (file: HeightMapFile, options: LoadHeightFieldOptions) => Promise<Raster>;

const SAMPLES_A_STEP = 1 << 15;

/** Visits `count` samples in runs that are short enough to pause between. */
export function* inRuns(count: number, visit: (start: number, end: number) => void, run = SAMPLES_A_STEP): Steps {
  for (let start = 0; start < count; start += run) {
    visit(start, Math.min(start + run, count));
    yield start / count;
  }
}

export function eachRow({ columns, rows }: { columns: number; rows: number }, visit: (row: number) => void): Steps {
  const visitRows = (start: number, end: number) => {
    for (let row = start; row < end; row++) visit(row);
  };
  return inRuns(rows, visitRows, Math.ceil(SAMPLES_A_STEP / columns));
}

/** The same options, for the part of a larger job that runs between two shares of it. */
export function stage<Options extends ProgressOptions>(from: number, to: number, options: Options): Options {
  return { ...options, onProgress: (fraction: number) => options.onProgress?.(from + (to - from) * fraction) };
}

export function messageOf(error: unknown): string {
  return (error as Error | undefined)?.message ?? String(error);
}

export function damaged(format: string, detail: string, cause?: unknown): Error {
  return new Error(`The ${format} is cut off or damaged: ${detail.replace(/\.$/, "")}.`, { cause });
}

/** A decoder's own complaint, such as "offset is out of bounds", seldom names the cause. */
export async function decoding<Result>(format: string, decode: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await decode();
  } catch (error) {
    throw damaged(format, messageOf(error), error);
  }
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** One character a byte, for signatures and tags. */
export function tagAt(bytes: Uint8Array, offset: number, length: number): string {
  return String.fromCharCode(...bytes.subarray(offset, offset + length));
}
