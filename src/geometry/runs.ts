import { LOWEST, type HeightBounds } from "../field/heightBounds.js";
import { BOTTOM, BOX_FLOATS, emptyBox, HIGH, LEFT, LOW, RIGHT, TOP, widenBox } from "./boxes.js";
import { Chain, DONT_KNOW } from "./chain.js";
import { grown, NONE } from "./pools.js";
import type { VertexPool } from "./vertexPool.js";

const { max, min } = Math;

/** A triangle's address is `(run << RUN_SHIFT) + its place in the run`. */
export const RUN_SHIFT = 6;
export const RUN_LENGTH = 1 << RUN_SHIFT;
const GROUP_LENGTH = 16;

/** A run's flags say which copies of it are up to date. Any change to the run clears them all. */
export const IN_VISIBLE_LIST = 1;
export const IN_HIDDEN_LIST = 2;
export const IS_SORTED = 4;

/**
 * The triangles in drawing order, cut into runs of up to 64, which are gathered in groups of up to 16. The order
 * follows the strategy's tree, so a run is a compact piece of ground. Runs are the unit of culling and of copying.
 *
 * A box holds both the triangles as drawn and the true ground under them, so that culling never opens a hole.
 */
export class Runs {
  readonly chain: Chain;
  readonly groups: Chain;
  /** Three vertices for each address. */
  corners = new Uint32Array(0);
  /** The strategy's id for the triangle at each address. */
  ids = new Int32Array(0);
  /** The same triangles in the order of strips, for strategies that ask for it. */
  sortedCorners = new Uint32Array(0);
  flags = new Uint8Array(0);
  groupOf = new Int32Array(0);
  firstRunOf = new Int32Array(0);
  /** The run that holds each id. */
  runOf = new Int32Array(1024);

  readonly vertices: VertexPool;
  private readonly bounds: HeightBounds;

  constructor(vertices: VertexPool, bounds: HeightBounds) {
    this.vertices = vertices;
    this.bounds = bounds;
    this.groups = new Chain((capacity) => (this.firstRunOf = grown(this.firstRunOf, capacity)));
    this.chain = new Chain((capacity) => {
      this.corners = grown(this.corners, 3 * RUN_LENGTH * capacity);
      this.ids = grown(this.ids, RUN_LENGTH * capacity);
      this.flags = grown(this.flags, capacity);
      this.groupOf = grown(this.groupOf, capacity);
    });
    this.clear();
  }

  /** Leaves one empty run in one group. */
  clear(): void {
    this.flags.fill(0);
    const run = this.chain.restart();
    const group = this.groups.restart();
    this.groupOf[run] = group;
    this.firstRunOf[group] = run;
    this.groups.sizes[group] = 1;
  }

  /** Moves the later half of a run to a new one. */
  halve(run: number): void {
    const half = this.chain.halve(run);
    this.move((run << RUN_SHIFT) + this.chain.sizes[run], half << RUN_SHIFT, this.chain.sizes[half]);
    this.flags[run] = 0;
    const group = (this.groupOf[half] = this.groupOf[run]);
    if (++this.groups.sizes[group] > GROUP_LENGTH) this.halveGroup(group);
  }

  /** Appends the next run to this one, if there is one and both are short. Returns whether it did. */
  joinIfShort(run: number): boolean {
    const { sizes, next, labels } = this.chain;
    const after = next[run];
    if (after === NONE || sizes[run] + sizes[after] > (RUN_LENGTH * 3) / 4) return false;
    this.move(after << RUN_SHIFT, (run << RUN_SHIFT) + sizes[run], sizes[after]);
    sizes[run] += sizes[after];
    if (labels[run] !== labels[after]) labels[run] = this.groups.labels[this.groupOf[run]] = DONT_KNOW;
    this.takeInBox(run, after);
    this.remove(after);
    return true;
  }

  /** Widens a run's box by that of another, from which it has taken ground. */
  takeInBox(run: number, other: number): void {
    const { chain, groups } = this;
    widenBox(chain.boxes, run, chain.boxes, other);
    widenBox(groups.boxes, this.groupOf[run], chain.boxes, run);
    chain.isLoose[run] = chain.isLoose[other] = 1;
    groups.isLoose[this.groupOf[run]] = groups.isLoose[this.groupOf[other]] = 1;
  }

  remove(run: number): void {
    const { chain, groups } = this;
    const group = this.groupOf[run];
    if (this.firstRunOf[group] === run) this.firstRunOf[group] = chain.next[run];
    chain.remove(run);
    this.flags[run] = 0;
    if (--groups.sizes[group] === 0) groups.remove(group);
    else this.joinGroupIfShort(group);
  }

  /** Makes a run's box as small as it can be. */
  tighten(run: number): void {
    const { corners, vertices } = this;
    const { places, targets, isMorphing } = vertices;
    let left = 1 << 16;
    let top = 1 << 16;
    let right = 0;
    let bottom = 0;
    let low = Infinity;
    let high = -Infinity;
    for (let at = 3 * (run << RUN_SHIFT), end = at + 3 * this.chain.sizes[run]; at < end; at++) {
      const vertex = corners[at];
      left = min(left, places[2 * vertex]);
      right = max(right, places[2 * vertex]);
      top = min(top, places[2 * vertex + 1]);
      bottom = max(bottom, places[2 * vertex + 1]);
      const drawn = isMorphing ? vertices.heightOf(vertex) : targets[vertex];
      low = min(low, targets[vertex], drawn);
      high = max(high, targets[vertex], drawn);
    }
    const { boxes } = this.chain;
    const box = run * BOX_FLOATS;
    boxes[box + LEFT] = left / 2;
    boxes[box + RIGHT] = right / 2;
    boxes[box + TOP] = top / 2;
    boxes[box + BOTTOM] = bottom / 2;
    boxes[box + LOW] = low;
    boxes[box + HIGH] = high;
    this.bounds.widen(LOWEST, left >> 1, top >> 1, (right + 1) >> 1, (bottom + 1) >> 1, boxes, box + LOW);
    this.chain.isLoose[run] = 0;
    widenBox(this.groups.boxes, this.groupOf[run], boxes, run);
    this.groups.isLoose[this.groupOf[run]] = 1;
  }

  /** Shrinks a group's box to those of its runs. */
  tightenGroup(group: number): void {
    const { chain, groups } = this;
    emptyBox(groups.boxes, group);
    for (let run = this.firstRunOf[group], left = groups.sizes[group]; left > 0; run = chain.next[run], left--) {
      widenBox(groups.boxes, group, chain.boxes, run);
    }
    groups.isLoose[group] = 0;
  }

  /** Moves triangles from one run to another. */
  private move(from: number, to: number, count: number): void {
    this.corners.copyWithin(3 * to, 3 * from, 3 * (from + count));
    for (let i = 0; i < count; i++) this.runOf[(this.ids[to + i] = this.ids[from + i])] = to >> RUN_SHIFT;
    this.flags[to >> RUN_SHIFT] = 0;
  }

  private halveGroup(group: number): void {
    const half = this.groups.halve(group);
    let run = this.firstRunOf[group];
    for (let kept = this.groups.sizes[group]; kept > 0; kept--) run = this.chain.next[run];
    this.firstRunOf[half] = run;
    this.assign(run, this.groups.sizes[half], half);
  }

  private joinGroupIfShort(group: number): void {
    const { groups } = this;
    const after = groups.next[group];
    if (after === NONE || groups.sizes[group] + groups.sizes[after] > (GROUP_LENGTH * 3) / 4) return;
    this.assign(this.firstRunOf[after], groups.sizes[after], group);
    groups.sizes[group] += groups.sizes[after];
    groups.labels[group] = DONT_KNOW;
    groups.remove(after);
    this.tightenGroup(group);
  }

  private assign(firstRun: number, count: number, group: number): void {
    for (let run = firstRun, left = count; left > 0; run = this.chain.next[run], left--) this.groupOf[run] = group;
  }
}
