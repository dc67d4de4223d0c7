import { BOTTOM, BOX_FLOATS, RIGHT } from "./boxes.js";
import { DONT_KNOW, OUT } from "./chain.js";
import type { Frustum } from "./frustum.js";
import { grown, IntStack, NONE } from "./pools.js";
import type { RimWriter } from "./rimWriter.js";
import { IN_HIDDEN_LIST, IN_VISIBLE_LIST, IS_SORTED, RUN_LENGTH, type Runs } from "./runs.js";
import { sortIntoStrips } from "./strips.js";
import type { TriangleList } from "./triangleList.js";

const RUN_INDICES = 3 * RUN_LENGTH;
/** About a third of a millisecond's worth. */
const SORTS_A_FRAME = 128;

/**
 * The indices of the runs in view, or of those out of it, packed together. Runs that changed or left are squeezed out,
 * and new ones added at the end, so the many that stayed the same are never fetched again.
 */
export class PackedRuns {
  /** A new array replaces this when it grows. */
  indices = new Uint32Array(16 * RUN_INDICES);
  end = 0;
  /** Whether it must be updated next frame too: it has triangles cut at the rim in mid-morph, or runs yet to be sorted. */
  isUnfinished = false;

  private readonly triangles: TriangleList;
  private readonly runs: Runs;
  private readonly rimWriter: RimWriter;
  private readonly holdsVisible: boolean;
  /** The flag that says of a run that its copy here is up to date. */
  private readonly flag: number;
  /** Pairs of a run and the count of its indices, in the order of `indices`. */
  private readonly entries = new IntStack();
  private sortsLeft = 0;
  private readonly isSeen = new Uint8Array(RUN_LENGTH);

  constructor(triangles: TriangleList, rimWriter: RimWriter, holdsVisible: boolean) {
    this.triangles = triangles;
    this.runs = triangles.runs;
    this.rimWriter = rimWriter;
    this.holdsVisible = holdsVisible;
    this.flag = holdsVisible ? IN_VISIBLE_LIST : IN_HIDDEN_LIST;
  }

  /** With `trimmers`, runs at the edge of their view are divided between the two lists triangle by triangle. */
  update(trimmers: readonly Frustum[] | undefined, isTimed: boolean): void {
    this.isUnfinished = false;
    this.sortsLeft = isTimed ? SORTS_A_FRAME : 2 ** 29;
    this.dropStale(trimmers !== undefined);
    const { chain, groups, firstRunOf, flags } = this.runs;
    const { next, labels } = chain;
    const { holdsVisible, flag } = this;
    for (let group = groups.first; group !== NONE; group = groups.next[group]) {
      if (holdsVisible && groups.labels[group] === OUT) continue;
      for (let run = firstRunOf[group], left = groups.sizes[group]; left > 0; run = next[run], left--) {
        if (flags[run] & flag) continue;
        if (trimmers && labels[run] === DONT_KNOW) this.add(run, trimmers);
        else if ((labels[run] !== OUT) === holdsVisible) this.add(run, undefined);
      }
    }
  }

  clear(): void {
    for (let i = 0; i < this.entries.size; i += 2) this.runs.flags[this.entries.items[i]] &= ~this.flag;
    this.entries.size = this.end = 0;
  }

  /** Makes room for `count` more indices. */
  reserve(count: number): void {
    let { length } = this.indices;
    while (length < this.end + count) length *= 2;
    if (length > this.indices.length) this.indices = grown(this.indices, length);
  }

  private dropStale(trims: boolean): void {
    const { indices, flag, holdsVisible } = this;
    const { items, size } = this.entries;
    const { flags, chain } = this.runs;
    const { labels } = chain;
    const { needsSorting } = this.triangles;
    let resorts = this.sortsLeft >> 1;
    let kept = 0;
    // indices[from, read) is a stretch of kept runs that has yet to move down to `to`.
    let to = 0;
    let from = 0;
    let read = 0;
    for (let i = 0; i < size; i += 2) {
      const run = items[i];
      const isCurrent =
        flags[run] & flag && (labels[run] !== OUT) === holdsVisible && !(trims && labels[run] === DONT_KNOW);
      const isUnsorted = needsSorting && !(flags[run] & IS_SORTED);
      if (isCurrent && !(isUnsorted && resorts-- > 0)) {
        if (isUnsorted) this.isUnfinished = true;
        items[kept++] = run;
        read += items[kept++] = items[i + 1];
        continue;
      }
      flags[run] &= ~flag;
      if (to < from && from < read) indices.copyWithin(to, from, read);
      to += read - from;
      from = read += items[i + 1];
    }
    if (to < from) indices.copyWithin(to, from, read);
    this.end = to + read - from;
    this.entries.size = kept;
  }

  private add(run: number, trimmers: readonly Frustum[] | undefined): void {
    const { runs, rimWriter, isSeen, end: start } = this;
    const first = run * RUN_INDICES;
    const count = runs.chain.sizes[run];
    const corners = this.triangles.needsSorting ? this.sorted(run) : runs.corners;
    // Cutting at the rim can make three triangles of one.
    this.reserve(3 * RUN_INDICES);
    const { indices } = this;
    rimWriter.hasCutSliding = false;
    if (trimmers) this.markSeen(run, corners, trimmers);
    if (trimmers || this.passesRim(run)) {
      for (let i = 0; i < count; i++) {
        if (!trimmers || (isSeen[i] === 1) === this.holdsVisible)
          this.end = rimWriter.write(corners, first + 3 * i, indices, this.end);
      }
    } else {
      for (let i = 0; i < 3 * count; i++) indices[start + i] = corners[first + i];
      this.end += 3 * count;
    }
    this.entries.push(run);
    this.entries.push(this.end - start);
    if (rimWriter.hasCutSliding) this.isUnfinished = true;
    else if (!trimmers) runs.flags[run] |= this.flag;
  }

  /** The corners in the order of strips or, once the frame's sorting is used up, as they are. */
  private sorted(run: number): Uint32Array {
    const { runs } = this;
    if (!(runs.flags[run] & IS_SORTED) && this.sortsLeft-- <= 0) {
      this.isUnfinished = true;
      return runs.corners;
    }
    if (runs.sortedCorners.length < runs.corners.length)
      runs.sortedCorners = grown(runs.sortedCorners, runs.corners.length);
    if (!(runs.flags[run] & IS_SORTED))
      sortIntoStrips(runs.corners, runs.sortedCorners, run * RUN_INDICES, runs.chain.sizes[run]);
    runs.flags[run] |= IS_SORTED;
    return runs.sortedCorners;
  }

  private markSeen(run: number, corners: Uint32Array, trimmers: readonly Frustum[]): void {
    const { chain, vertices } = this.runs;
    this.isSeen.fill(0);
    for (let i = 0; i < trimmers.length; i++) {
      trimmers[i].markSeen(
        chain.boxes,
        run,
        corners,
        run * RUN_INDICES,
        chain.sizes[run],
        vertices.places,
        this.isSeen,
      );
    }
  }

  private passesRim(run: number): boolean {
    const { boxes } = this.runs.chain;
    const { placeCount, right, bottom } = this.rimWriter.rim;
    return (
      placeCount > 0 && (2 * boxes[run * BOX_FLOATS + RIGHT] > right || 2 * boxes[run * BOX_FLOATS + BOTTOM] > bottom)
    );
  }
}
