import { grown, IntStack, NONE, prefetch } from "../geometry/pools.js";
import type { StrategyContext } from "./strategy.js";
import { Alarms } from "./view/alarms.js";
import { ERROR, NODE_FLOATS } from "./view/nodeBounds.js";
import type { View } from "./view/view.js";

/** On coming to rest, every verdict is made again, over this many frames. */
const FRAMES_A_SWEEP = 8;

/**
 * Deferred priorities, for a strategy that keeps its nodes from frame to frame. A node whose verdict is "leave it"
 * sleeps until the cameras have moved, turned or zoomed enough to change that, so a frame costs what has changed.
 */
export class Deferral {
  /** Each node's bounds, which the strategy writes. */
  bounds = new Float32Array(0);

  private readonly context: StrategyContext;
  private readonly view: View;
  private readonly alarms: Alarms;
  /** The greatest error of a node in view that was left unsplit, since all were last woken. */
  private worstError = 0.5;
  private epoch = NONE;
  private sweepFrom = NONE;
  /** The first epoch that no finished sweep has answered. */
  private sweptEpoch = 0;
  /** Pairs of a node and the vertex whose morph it waits for. */
  private readonly waiting = new IntStack();

  constructor(context: StrategyContext) {
    this.context = context;
    this.view = context.view;
    this.alarms = new Alarms(context.view);
  }

  resize(capacity: number): void {
    this.bounds = grown(this.bounds, capacity * NODE_FLOATS);
  }

  /** Measures a leaf. Unless it is too coarse, it goes to sleep. */
  wantsSplit(node: number): boolean {
    const { view } = this;
    view.measure(this.bounds, node * NODE_FLOATS);
    if (view.wantsSplit()) return true;
    if (view.isInView && view.priority > this.worstError) this.worstError = view.priority;
    this.alarms.set(node);
    return false;
  }

  /** Measures a node that could merge. Unless it should, it goes to sleep. */
  wantsMerge(node: number): boolean {
    this.measure(node);
    return this.isMeasuredSpare(node);
  }

  /** As `wantsMerge`, for the node that the view measured last. */
  isMeasuredSpare(node: number): boolean {
    if (this.view.wantsMerge()) return true;
    this.alarms.set(node);
    return false;
  }

  measure(node: number): void {
    this.view.measure(this.bounds, node * NODE_FLOATS);
  }

  /** Whether a node lies on the true ground, and so never needs a look. */
  isExact(node: number): boolean {
    return this.bounds[node * NODE_FLOATS + ERROR] === 0;
  }

  forget(node: number): void {
    this.alarms.unset(node);
  }

  wake(node: number): void {
    this.alarms.ring(node);
  }

  wakeAfterMorph(node: number, vertex: number): void {
    this.waiting.push(node);
    this.waiting.push(vertex);
  }

  /** Whether some node still waits for a morph, or for its turn in a sweep. */
  get isBusy(): boolean {
    return this.waiting.size > 0 || this.sweepFrom !== NONE;
  }

  /** The worst error that is known of, given the leaf that is next to be split, or `NONE`. */
  worstErrorWith(waiting: number): number {
    // In motion, the tolerance may have come down since the worst was seen.
    const asleep = Math.min(this.worstError, this.view.tolerance);
    if (waiting === NONE) return asleep;
    this.measure(waiting);
    return Math.max(asleep, this.view.priority);
  }

  /**
   * Has the strategy look at each node that is due, which may have changed or gone since it went to sleep. This takes
   * at most half of the frame, so that there is time to act too. Returns whether it got to them all.
   */
  wakeDue(strategy: { review(node: number): void }): boolean {
    const { alarms } = this;
    const { budget } = this.context;
    this.sweep();
    this.wakeMorphed();
    alarms.beginRound();
    while (!alarms.isRoundOver && budget.used < 0.5) {
      const count = alarms.collect();
      prefetch(this.bounds, alarms.batch, count, NODE_FLOATS);
      for (let i = 0; i < count; i++) strategy.review(alarms.batch[i]);
      budget.spend(count);
    }
    return alarms.isRoundOver;
  }

  clear(): void {
    this.alarms.clear();
    this.waiting.size = this.worstError = 0;
  }

  /** Rings every alarm after the view has changed its epoch: at once, or over some frames if there is no hurry. */
  private sweep(): void {
    const { view, alarms } = this;
    if (this.epoch !== view.epoch) {
      this.epoch = view.epoch;
      this.sweepFrom = this.worstError = 0;
    }
    if (this.sweepFrom === NONE) return;
    const isLeisurely = view.urgentEpoch < this.sweptEpoch && !this.context.budget.isWaived;
    this.sweepFrom = alarms.ringSome(
      this.sweepFrom,
      isLeisurely ? Math.max(1024, (alarms.extent / FRAMES_A_SWEEP) | 0) : alarms.extent,
    );
    view.isSweeping = this.sweepFrom !== NONE;
    if (!view.isSweeping) this.sweptEpoch = this.epoch + 1;
  }

  private wakeMorphed(): void {
    const { waiting } = this;
    const { vertices, budget } = this.context;
    const { items } = waiting;
    const { needsRoom } = budget;
    let kept = 0;
    for (let i = 0; i < waiting.size; i += 2) {
      const isSliding = vertices.isSliding(items[i + 1]);
      if (!isSliding || needsRoom) this.alarms.ring(items[i]);
      if (!isSliding) continue;
      items[kept++] = items[i];
      items[kept++] = items[i + 1];
    }
    waiting.size = kept;
  }
}
