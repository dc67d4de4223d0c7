import { BOTTOM, BOX_FLOATS, HIGH, LEFT, LOW, RIGHT, TOP } from "./boxes.js";

const { abs, max } = Math;

/** A set of flags has a bit for each plane that something is known to be wholly inside. */
export const NO_PLANES = 0;
export const ALL_PLANES = 63;
/** In place of flags: wholly outside some plane. */
export const OUTSIDE = -1;

/** The six planes of a camera's view, over (column, height, row). */
export class Frustum {
  /** (a, b, c, d) for each plane, where a column + b height + c row + d is negative outside it. */
  readonly planes = new Float64Array(24);

  /** Tests a box against the planes that are not yet flagged. Returns its own flags, or `OUTSIDE`. */
  classify(boxes: Float32Array, box: number, inherited: number): number {
    const { planes } = this;
    const at = box * BOX_FLOATS;
    // Twice the centre and twice the half sides, which saves halving them.
    const column = boxes[at + RIGHT] + boxes[at + LEFT];
    const height = boxes[at + HIGH] + boxes[at + LOW];
    const row = boxes[at + BOTTOM] + boxes[at + TOP];
    const wide = boxes[at + RIGHT] - boxes[at + LEFT];
    const tall = boxes[at + HIGH] - boxes[at + LOW];
    const deep = boxes[at + BOTTOM] - boxes[at + TOP];
    let flags = inherited;
    for (let plane = 0; plane < 6; plane++) {
      if (flags & (1 << plane)) continue;
      const a = planes[4 * plane];
      const b = planes[4 * plane + 1];
      const c = planes[4 * plane + 2];
      const centre = a * column + b * height + c * row + 2 * planes[4 * plane + 3];
      const extent = abs(a) * wide + abs(b) * tall + abs(c) * deep;
      if (centre < -extent) return OUTSIDE;
      if (centre >= extent) flags |= 1 << plane;
    }
    return flags;
  }

  /**
   * Marks in `isSeen` which of `count` triangles of a box may be in view, taking each as a prism of the box's height.
   * Their vertices start at `corners[first]`, and `places` gives those in half samples.
   */
  markSeen(
    boxes: Float32Array,
    box: number,
    corners: Uint32Array,
    first: number,
    count: number,
    places: Uint16Array,
    isSeen: Uint8Array,
  ): void {
    const flags = this.classify(boxes, box, NO_PLANES);
    if (flags === OUTSIDE) return;
    const { planes } = this;
    const low = boxes[box * BOX_FLOATS + LOW];
    const high = boxes[box * BOX_FLOATS + HIGH];
    for (let i = 0; i < count; i++) {
      const a = 2 * corners[first + 3 * i];
      const b = 2 * corners[first + 3 * i + 1];
      const c = 2 * corners[first + 3 * i + 2];
      let plane = 0;
      for (; plane < 6; plane++) {
        if (flags & (1 << plane)) continue;
        const x = planes[4 * plane];
        const y = planes[4 * plane + 2];
        const farthestIn = max(
          x * places[a] + y * places[a + 1],
          x * places[b] + y * places[b + 1],
          x * places[c] + y * places[c + 1],
        );
        if (farthestIn / 2 + max(planes[4 * plane + 1] * low, planes[4 * plane + 1] * high) + planes[4 * plane + 3] < 0)
          break;
      }
      if (plane === 6) isSeen[i] = 1;
    }
  }
}
