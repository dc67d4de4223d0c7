import { clamp, fractalNoise, hash, mix, smoothstep } from "./noise.js";
import { carveRivers, type Island } from "./rivers.js";

const { abs, floor, hypot, max, min } = Math;

/** The island's side, in metres. A larger `size` samples the same island more finely. */
const WIDTH = 12_000;
const SEA_DEPTH = 160;
/** The sea comes up after the rivers have done, and turns their mouths into bays. */
const RISE_OF_SEA = 22;
const COARSEST = 33;
/** Rivers are carved up to this many samples a side. Finer levels only add roughness, which is far quicker. */
const FINEST_CARVED = 1025;

export interface LandscapeOptions {
  /** Samples a side: a power of two plus one, 33 or more. */
  size: number;
  seed?: number;
  /** Called with the share done, from 0 to 1. */
  onProgress?: (share: number) => void;
}

/** What `new HeightField(...)` takes. */
export interface Landscape {
  heights: Float32Array<ArrayBuffer>;
  columns: number;
  rows: number;
  width: number;
  depth: number;
}

/** A mountainous island with the sea at height 0. The same options always give the same heights. */
export function generateLandscape({ size, seed = 1, onProgress }: LandscapeOptions): Landscape {
  if (size < COARSEST || !Number.isInteger(Math.log2(size - 1))) {
    throw new RangeError(`Expected size to be a power of two plus one, ${COARSEST} or more, but got ${size}.`);
  }
  const carvedSize = min(size, FINEST_CARVED);
  const shareOfCarving = carvedSize ** 2 / (carvedSize ** 2 + size ** 2 / 30);
  let heights = new Float32Array(COARSEST ** 2).map((_, i) => hash(i, 0, seed));
  for (let side = COARSEST; side <= carvedSize; side = 2 * side - 1) {
    if (side > COARSEST) heights = meandered(doubled(heights, seed, 0.5), side, seed);
    const island = raiseIsland(heights, side, seed);
    const rounds = side < 200 ? 12 : side < 600 ? 4 : 1;
    for (let round = 0; round < rounds; round++) carveRivers(island, seed, side < 600 ? 0.5 : 0.35);
    weather(heights, side);
    onProgress?.((shareOfCarving * side) / carvedSize);
  }
  for (let i = 0; i < heights.length; i++) heights[i] -= RISE_OF_SEA;
  for (let side = carvedSize; side < size; side = 2 * side - 1) {
    const report = (share: number) => onProgress?.(mix(shareOfCarving, 1, (side / size) ** 2 * (1 + 3 * share) * 0.99));
    heights = doubled(heights, seed, 0.3, report);
  }
  onProgress?.(1);
  return { heights, columns: size, rows: size, width: WIDTH, depth: WIDTH };
}

/** Draws the coast, lays the sea bed into `heights`, and says where the ranges rise. */
function raiseIsland(heights: Float32Array, size: number, seed: number): Island {
  const uplift = new Float32Array(size * size);
  for (let row = 0, at = 0; row < size; row++) {
    for (let column = 0; column < size; column++, at++) {
      const x = (2 * column) / (size - 1) - 1;
      const y = (2 * row) / (size - 1) - 1;
      const nearRim = smoothstep(0.8, 1, max(abs(x), abs(y)));
      const inland = mix(0.76 - hypot(x, y) + 0.36 * fractalNoise(3 * x, 3 * y, seed, 6), -0.3, nearRim);
      if (inland <= 0) {
        heights[at] = -SEA_DEPTH * (1 - (1 - min(-inland / 0.3, 1)) ** 2);
        continue;
      }
      const range = 1 - min(2 * abs(fractalNoise(1.7 * x + 9, 1.7 * y, seed + 1, 3)), 1);
      uplift[at] = 0.09 + smoothstep(0, 0.45, inland) * mix(0.4, 1.55, range * range);
    }
  }
  return { size, cell: WIDTH / (size - 1), heights, uplift };
}

/** Pushes the ground about by a cell or two, which bends the valleys that a coarser grid left straight. */
function meandered(heights: Float32Array, size: number, seed: number) {
  const reach = size < 600 ? 4 : 2;
  const pushed = (place: number, push: number) => clamp(place + reach * push, 0, size - 1.001);
  return heights.map((_, i) => {
    const column = i % size;
    const row = (i - column) / size;
    const x = pushed(column, fractalNoise(column / 5.3, row / 5.3, seed + size, 1));
    const y = pushed(row, fractalNoise(column / 5.3, row / 5.3, seed - size, 1));
    const at = floor(y) * size + floor(x);
    const upper = mix(heights[at], heights[at + 1], x - floor(x));
    return mix(upper, mix(heights[at + size], heights[at + size + 1], x - floor(x)), y - floor(y));
  });
}

/** Rounds off the steps that rivers cut along the grid. */
function weather(heights: Float32Array, size: number): void {
  const old = heights.slice();
  for (let row = 1; row < size - 1; row++) {
    for (let at = row * size + 1; at < (row + 1) * size - 1; at++) {
      heights[at] = old[at] / 2 + (old[at - 1] + old[at + 1] + old[at - size] + old[at + size]) / 8;
    }
  }
}

const cubicMiddle = (a: number, b: number, c: number, d: number): number => (9 * (b + c) - a - d) / 16;

/** Twice as many cells a side, on a smooth curve through the old samples, and rougher the steeper the ground is. */
function doubled(coarse: Float32Array, seed: number, roughness: number, onProgress?: (share: number) => void) {
  const side = Math.sqrt(coarse.length);
  const size = 2 * side - 1;
  const fine = new Float32Array(size * size);
  const between = (line: Float32Array, start: number, stride: number, i: number, chance: number): number => {
    const before = line[start + i * stride];
    const after = line[start + (i + 1) * stride];
    const middle = cubicMiddle(
      line[start + max(i - 1, 0) * stride],
      before,
      after,
      line[start + min(i + 2, side - 1) * stride],
    );
    return middle + roughness * abs(after - before) * (chance - 0.5);
  };
  for (let row = 0; row < side; row++) {
    for (let column = 0, at = 2 * row * size; column < side; column++, at += 2) {
      fine[at] = coarse[row * side + column];
      if (column < side - 1) fine[at + 1] = between(coarse, row * side, 1, column, hash(at, size, seed));
    }
  }
  for (let row = 0; row < side - 1; row++) {
    for (let column = 0, at = (2 * row + 1) * size; column < size; column++, at++) {
      fine[at] = between(fine, column, 2 * size, row, hash(at, size, seed));
    }
    if (row % 128 === 0) onProgress?.(row / side);
  }
  return fine;
}
