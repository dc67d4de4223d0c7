import type { TriangleList } from "../geometry/triangleList.js";

const { max, min } = Math;

/** The mesh holds at most this many times the cap, counting the triangles out of view. */
export const HELD_PER_DRAWN = 4;
/** What a split or a merge costs, in priorities. */
export const SPLIT_WORK = 8;
/** A frame always gets this much work done, so that even a budget of 0 catches up in the end. */
const LEAST_WORK = 256;
const WORK_A_CLOCK_READ = 512;
/** Browsers round their clocks to no more than this. */
const COARSEST_TICK_MS = 1;

/**
 * What a strategy may spend in a frame: time, and triangles. Work is counted in units of about one priority.
 *
 * A clock that is rounded to 1 ms cannot time a 2 ms budget, but over many frames it does tell what a unit costs.
 * So a frame ends by the clock where the clock is fine, and by the count of work where it is coarse or stalled.
 */
export class FrameBudget {
  /** @internal */
  maxTriangles = 0;
  /** @internal Whether there is no time limit because the frame must be whole: the first one, or one over the cap. */
  isWaived = false;
  /** @internal Whether a split was refused for want of room. */
  wasFull = false;
  /** @internal Whether there is no waiting for merges to morph: the cap is being restored, or has refused an urgent split. */
  isPressed = false;

  private readonly triangles: TriangleList;
  private limitMs = 0.5;
  private startMs = 0.5;
  private lastReadMs = 0.5;
  private tickMs = COARSEST_TICK_MS + 0.5;
  private work = 0;
  private nextRead = 0;
  private shareUsed = 0.5;
  // Fading sums over past frames, seeded with a guess.
  private pastMs = 0.5;
  private pastWork = 5000.5;

  /** @internal */
  constructor(triangles: TriangleList) {
    this.triangles = triangles;
  }

  /** Counts work done. A priority is 1, and a split or a merge about 8. */
  spend(work: number): void {
    this.work += work;
    if (this.work >= this.nextRead) this.readClock();
  }

  /** Whether the frame's time is not yet used up. */
  get hasTime(): boolean {
    return this.shareUsed < 1;
  }

  /** Whether this frame has a time limit at all. */
  get isTimed(): boolean {
    return this.limitMs < Infinity;
  }

  /** The share of the frame's time that is used up, for a strategy that divides it among its passes. */
  get used(): number {
    return this.shareUsed;
  }

  /** @internal How much work fits in a frame, going by the past ones. */
  get workAFrame(): number {
    return max((this.limitMs * this.pastWork) / this.pastMs, LEAST_WORK);
  }

  /** Whether the cap leaves room for a split. Ask only when there is one to make: a refusal raises the tolerance. */
  allowsSplit(): boolean {
    if (!this.isFull) return true;
    this.wasFull = true;
    return false;
  }

  /** @internal A split can force others, so this leaves a little room. */
  get isFull(): boolean {
    const room = 2 + min(this.maxTriangles >> 8, 32);
    return (
      this.triangles.drawnCount + room > this.maxTriangles ||
      this.triangles.count + room > HELD_PER_DRAWN * this.maxTriangles
    );
  }

  /** Whether the mesh is over the cap, or so full that an error shows. Merges then skip their morphs. */
  get needsRoom(): boolean {
    const { drawnCount, count } = this.triangles;
    return this.isPressed || drawnCount > this.maxTriangles || count > HELD_PER_DRAWN * this.maxTriangles;
  }

  /** @internal */
  start(limitMs: number): void {
    this.limitMs = this.isWaived ? Infinity : limitMs;
    this.work = this.shareUsed = 0;
    this.wasFull = false;
    this.nextRead = this.limitMs === Infinity ? 2 ** 30 - 1 : LEAST_WORK;
    if (this.limitMs < Infinity) this.startMs = this.lastReadMs = performance.now();
  }

  /** @internal Learns what a unit of work costs from the frame that ends. */
  stop(): void {
    if (this.limitMs === Infinity || this.work < LEAST_WORK) return;
    // A pause for a collection or a hidden tab says nothing of the work, and neither does a stalled clock.
    const expectedMs = (this.work * this.pastMs) / this.pastWork;
    this.pastMs = 0.95 * this.pastMs + min(max(performance.now() - this.startMs, 0), 3 * expectedMs + this.tickMs);
    this.pastWork = 0.95 * this.pastWork + this.work;
    this.pastMs = max(this.pastMs, this.pastWork * 2e-5);
  }

  private readClock(): void {
    if (this.limitMs === Infinity) return void (this.work = 0);
    const now = performance.now();
    if (now > this.lastReadMs) this.tickMs = min(this.tickMs, now - this.lastReadMs, COARSEST_TICK_MS);
    this.lastReadMs = now;
    const byWork = (this.work * this.pastMs) / this.pastWork;
    const byClock = now - this.startMs;
    const isClockFine = 8 * this.tickMs <= this.limitMs;
    const usedMs = isClockFine ? max(byClock, byWork / 4) : max(byClock - this.tickMs, byWork);
    this.shareUsed = usedMs < this.limitMs ? usedMs / this.limitMs : 1;
    this.nextRead = this.work + WORK_A_CLOCK_READ;
  }
}
