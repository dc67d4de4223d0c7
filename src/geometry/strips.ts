import { NONE } from "./pools.js";
import { RUN_LENGTH } from "./runs.js";

const TABLE_SIZE = 16 * RUN_LENGTH;

// A side is 3 * triangle + k, and runs from corner k to the next.
const sideByHash = new Int16Array(TABLE_SIZE);
const neighbours = new Int8Array(3 * RUN_LENGTH);
/** How many of its neighbours each triangle has left, or `DRAWN`. */
const openSides = new Uint8Array(RUN_LENGTH);
const DRAWN = 255;

/**
 * Copies the `count` triangles that start at `from[start]` to the same place in `to`, in the order of long strips.
 * Each strip goes on to the neighbour that has the fewest ways left to be reached, which strands few triangles.
 */
export function sortIntoStrips(from: Uint32Array, to: Uint32Array, start: number, count: number): void {
  linkNeighbours(from, start, count);
  for (let at = start, end = start + 3 * count; at < end;) {
    for (let triangle = loneliest(count); triangle !== NONE; triangle = leave(triangle)) {
      for (let k = 0; k < 3; k++) to[at++] = from[start + 3 * triangle + k];
    }
  }
}

/** The two triangles on an edge hash it alike. A collision can only cost a link, since every match is checked. */
function linkNeighbours(corners: Uint32Array, start: number, count: number): void {
  for (let triangle = 0; triangle < count; triangle++) {
    openSides[triangle] = 0;
    for (let k = 0; k < 3; k++) {
      const side = 3 * triangle + k;
      const a = corners[start + side];
      const b = corners[start + (k === 2 ? side - 2 : side + 1)];
      const hash = Math.imul(Math.imul(a, b) + a + b, 0x9e3779b1) >>> 22;
      const other = sideByHash[hash];
      sideByHash[hash] = side;
      neighbours[side] = NONE;
      if (other >= 3 * triangle || corners[start + other] !== b) continue;
      if (corners[start + (other % 3 === 2 ? other - 2 : other + 1)] !== a) continue;
      neighbours[other] = triangle;
      openSides[(neighbours[side] = (other / 3) | 0)]++;
      openSides[triangle]++;
    }
  }
}

function loneliest(count: number): number {
  let best = 0;
  for (let triangle = 0; triangle < count && openSides[best] > 1; triangle++) {
    if (openSides[triangle] < openSides[best]) best = triangle;
  }
  return best;
}

/** Marks a triangle as drawn, and returns the one to go on to. */
function leave(triangle: number): number {
  openSides[triangle] = DRAWN;
  let best = NONE;
  for (let side = 3 * triangle; side < 3 * triangle + 3; side++) {
    const neighbour = neighbours[side];
    if (neighbour === NONE || openSides[neighbour] === DRAWN) continue;
    openSides[neighbour]--;
    if (best === NONE || openSides[neighbour] < openSides[best]) best = neighbour;
  }
  return best;
}
