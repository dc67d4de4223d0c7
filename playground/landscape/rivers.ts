import { hash, mix } from "./noise.js";

const { min, SQRT2 } = Math;

const STEPS_X = [1, 0, -1, 0, 1, -1, -1, 1];
const STEPS_Y = [0, 1, 0, -1, 1, 1, -1, -1];
/** The area, in square metres, below which water gathers no stream and the ground is a plain hillside. */
const HILLSIDE_AREA = 9000;
const STEEPEST = 1.05;

/** A square of heights, with how hard the ground is pushed up at each. Where that is 0 or less, there is sea. */
export interface Island {
  size: number;
  cell: number;
  heights: Float32Array;
  uplift: Float32Array;
}

/**
 * Moves the land towards the shape at which rivers wear it down as fast as it rises. By the stream power law, a
 * river's slope there is the uplift over a root of the area that it drains: wide valleys, and sharp ridges between.
 */
export function carveRivers(island: Island, seed: number, share: number): void {
  const { size, cell, heights, uplift } = island;
  const { order, downstream } = drain(island, seed);
  const areas = new Float32Array(size * size).fill(cell * cell);
  for (let i = order.length - 1; i >= 0; i--) areas[downstream[order[i]]] += areas[order[i]];

  const balanced = new Float32Array(size * size);
  for (const at of order) {
    const gap = Math.abs(at - downstream[at]);
    const run = gap === 1 || gap === size ? cell : cell * SQRT2;
    const slope = min(2.1 * (1 + areas[at] / HILLSIDE_AREA) ** -0.46, STEEPEST) * uplift[at];
    balanced[at] = balanced[downstream[at]] + run * slope;
    heights[at] = mix(heights[at], balanced[at], share);
  }
}

/** Floods the land from the coast, lowest first, so that even a hollow has a way to the sea. */
function drain({ size, heights, uplift }: Island, seed: number): { order: Int32Array; downstream: Int32Array } {
  const [DRY, QUEUED, FLOODED] = [0, 1, 2];
  const states = Uint8Array.from(uplift, (lift) => (lift > 0 ? DRY : FLOODED));
  const offsets = STEPS_X.map((x, k) => x + STEPS_Y[k] * size);
  const order = new Int32Array(size * size);
  const downstream = new Int32Array(size * size);
  const queue = new LowestFirst(heights);
  for (let at = size; at < size * size - size; at++) {
    if (
      uplift[at] > 0 &&
      (uplift[at - 1] <= 0 || uplift[at + 1] <= 0 || uplift[at - size] <= 0 || uplift[at + size] <= 0)
    ) {
      states[at] = QUEUED;
      queue.push(at);
    }
  }
  let count = 0;
  while (queue.size > 0) {
    const at = (order[count++] = queue.pop());
    let best = -Infinity;
    for (let k = 0; k < 8; k++) {
      const next = at + offsets[k];
      if (states[next] === DRY) {
        states[next] = QUEUED;
        queue.push(next);
      } else if (states[next] === FLOODED) {
        // Chance keeps rivers from running along the grid.
        const fall = (heights[at] - heights[next]) * (k < 4 ? 1 : 1 / SQRT2) * (0.25 + hash(at, k, seed));
        if (fall > best) downstream[at] = next;
        if (fall > best) best = fall;
      }
    }
    states[at] = FLOODED;
  }
  return { order: order.subarray(0, count), downstream };
}

/** A binary heap of indices into some heights. */
class LowestFirst {
  size = 0;
  private readonly heights: Float32Array;
  private readonly items: Int32Array;

  constructor(heights: Float32Array) {
    this.heights = heights;
    this.items = new Int32Array(heights.length);
  }

  push(item: number): void {
    const { items, heights } = this;
    let at = this.size++;
    for (; at > 0 && heights[items[(at - 1) >> 1]] > heights[item]; at = (at - 1) >> 1)
      items[at] = items[(at - 1) >> 1];
    items[at] = item;
  }

  pop(): number {
    const { items, heights } = this;
    const lowest = items[0];
    const last = items[--this.size];
    let at = 0;
    for (let child = 1; child < this.size; at = child, child = 2 * at + 1) {
      if (child + 1 < this.size && heights[items[child + 1]] < heights[items[child]]) child++;
      if (heights[items[child]] >= heights[last]) break;
      items[at] = items[child];
    }
    items[at] = last;
    return lowest;
  }
}
