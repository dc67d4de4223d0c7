import type { Area } from "../../field/grid.js";
import type { Steps } from "../../field/slices.js";
import { NONE, type IntStack } from "../../geometry/pools.js";
import { Buckets } from "../buckets.js";
import { Deferral } from "../deferral.js";
import { SPLIT_WORK } from "../frameBudget.js";
import { isRestartCheaper } from "../restart.js";
import { Scout, type ScoutedTree } from "../scout.js";
import type { StrategyContext, TerrainStrategy } from "../strategy.js";
import { NODE_FLOATS, reaches } from "../view/nodeBounds.js";
import { Diamonds, FREE, leftChildOf, LEAF, MERGING, rightChildOf, SPLIT } from "./diamonds.js";
import { RoamMesh, ROOT } from "./roamMesh.js";

/** The queues are bucketed by the top bits of a priority as a float32: eight buckets to each doubling. */
const BUCKETS = 1 << 11;
const priorityAsFloat = new Float32Array(1);
const priorityAsBits = new Int32Array(priorityAsFloat.buffer);

/**
 * ROAM (Duchaineau et al., 1997). Leaves that are too coarse wait in a split queue, the worst first, and diamonds that
 * are finer than they need be in a merge queue, the least missed first. All others sleep.
 */
export class Roam implements TerrainStrategy, ScoutedTree {
  splits = 0;
  merges = 0;
  readonly diamonds: Diamonds;

  private readonly context: StrategyContext;
  private readonly deferral: Deferral;
  private readonly scout: Scout;
  private readonly mesh: RoamMesh;
  private readonly splitQueue = new Buckets(BUCKETS);
  private readonly mergeQueue = new Buckets(BUCKETS);

  constructor(context: StrategyContext) {
    this.context = context;
    this.deferral = new Deferral(context);
    this.scout = new Scout(context, this.deferral, this);
    this.diamonds = new Diamonds((capacity) => {
      this.deferral.resize(capacity);
      this.splitQueue.resize(capacity);
      this.mergeQueue.resize(capacity);
    });
    this.mesh = new RoamMesh(context, this.diamonds, this.deferral);
  }

  get pixelError(): number {
    return this.deferral.worstErrorWith(this.splitQueue.topOfHighest());
  }

  get isBusy(): boolean {
    return this.deferral.isBusy;
  }

  prepare(): Steps {
    return this.context.field.prepare(this.mesh.errors);
  }

  prefersRestart(): boolean {
    return isRestartCheaper(this.context, this.diamonds.end, this.measureIfSplit, 2);
  }

  reset(): void {
    this.deferral.clear();
    this.splitQueue.clear();
    this.mergeQueue.clear();
    this.mesh.reset();
    this.deferral.wake(ROOT);
  }

  update(): boolean {
    this.scout.advance();
    const hasWokenAll = this.deferral.wakeDue(this);
    if (this.context.budget.isFull) this.mergeLowest();
    this.splitHighest();
    this.mergeLowest();
    return hasWokenAll && this.splitQueue.size + this.mergeQueue.size === 0;
  }

  refresh(area: Area, hasNewHeights: boolean): void {
    this.refreshUnder(2 * ROOT, area, hasNewHeights);
    this.refreshUnder(2 * ROOT + 1, area, hasNewHeights);
  }

  pushRoots(nodes: IntStack): void {
    nodes.push(ROOT);
  }

  explore(diamond: number, nodes: IntStack): void {
    const { diamonds } = this;
    if (diamonds.stateOf(diamond) !== SPLIT) this.review(diamond);
    if (diamonds.stateOf(diamond) !== SPLIT) return;
    for (let place = 0; place < 4; place++) {
      const child = diamonds.childOf(diamond, place);
      if (child !== NONE && diamonds.isFirstSide(child)) nodes.push(child >> 1);
    }
  }

  private readonly measureIfSplit = (diamond: number): boolean => {
    if (this.diamonds.stateOf(diamond) < SPLIT) return false;
    this.deferral.measure(diamond);
    return true;
  };

  private splitHighest(): void {
    const { splitQueue, deferral } = this;
    const { budget, pace } = this.context;
    for (let isFirst = true; splitQueue.size > 0 && (isFirst || budget.used < 0.9); isFirst = false) {
      const diamond = splitQueue.topOfHighest();
      // It may have waited for some frames.
      if (!deferral.wantsSplit(diamond)) {
        splitQueue.remove(diamond);
        budget.spend(1);
      } else if (budget.allowsSplit()) {
        pace.beginSplit(deferral.bounds, diamond * NODE_FLOATS);
        this.split(diamond, true);
        pace.endSplit();
      } else return;
    }
  }

  private mergeLowest(): void {
    const { mergeQueue, deferral } = this;
    const { budget, pace } = this.context;
    for (let isFirst = true; mergeQueue.size > 0 && (isFirst || budget.hasTime); isFirst = false) {
      const diamond = mergeQueue.topOfHighest();
      mergeQueue.remove(diamond);
      budget.spend(1);
      if (!deferral.wantsMerge(diamond)) continue;
      if (pace.forMerge()) this.beginMerge(diamond);
      else this.merge(diamond);
    }
  }

  /** Queues a diamond, or puts it to sleep. */
  review(diamond: number): void {
    const { diamonds, deferral } = this;
    const state = diamonds.stateOf(diamond);
    if (state === LEAF) {
      if (!deferral.isExact(diamond) && deferral.wantsSplit(diamond)) this.splitQueue.push(this.bucket(), diamond);
    } else if (state === MERGING) {
      this.reviewMerging(diamond);
    } else if (state === SPLIT && !diamonds.hasSplitChild(diamond) && deferral.wantsMerge(diamond)) {
      this.mergeQueue.push(BUCKETS - 1 - this.bucket(), diamond);
    }
  }

  private reviewMerging(diamond: number): void {
    const { vertices, budget } = this.context;
    if (this.deferral.wantsSplit(diamond)) {
      this.cancelMerge(diamond);
      this.deferral.isMeasuredSpare(diamond);
    } else if (!vertices.isSliding(this.diamonds.vertexOf(diamond)) || budget.needsRoom) {
      this.merge(diamond);
    }
  }

  /** Splits a leaf, after whatever coarser diamonds must split for it to have both of its sides. */
  private split(diamond: number, isMeasured: boolean): void {
    const { diamonds, deferral, mesh } = this;
    let isStillMeasured = isMeasured;
    for (let side = 0; side < 2; side++) {
      const missing = diamonds.hasSide(diamond, side) ? NONE : diamonds.missingParentOf(diamond, side);
      if (missing === NONE) continue;
      this.split(missing, false);
      isStillMeasured = false;
    }
    for (let side = 0; side < 2; side++) {
      const parent = diamonds.parentOf(diamond, side);
      if (parent >= 0 && this.holdSplit(parent)) isStillMeasured = false;
    }

    if (!isStillMeasured) deferral.measure(diamond);
    this.context.pace.forSplit(this.deferral.bounds, diamond * NODE_FLOATS);
    this.splitQueue.remove(diamond);
    mesh.split(diamond);
    // A forced split is about to be held by the one that forced it.
    if (isMeasured) deferral.isMeasuredSpare(diamond);
    for (let place = 0; place < 4; place++) {
      const child = diamonds.childOf(diamond, place) >> 1;
      if (child === NONE) continue;
      const isNew = diamonds.stateOf(child) === FREE;
      this.context.pace.handDown(deferral.bounds, child * NODE_FLOATS, isNew);
      if (!isNew) continue;
      diamonds.setState(child, LEAF);
      mesh.boundNew(child);
      this.review(child);
    }
    this.splits++;
    this.context.budget.spend(SPLIT_WORK);
  }

  /** A diamond with a split child cannot merge. Returns whether this had to measure it. */
  private holdSplit(diamond: number): boolean {
    const isMerging = this.diamonds.stateOf(diamond) === MERGING;
    if (isMerging) this.cancelMerge(diamond);
    if (!this.diamonds.hasSplitChild(diamond)) {
      this.mergeQueue.remove(diamond);
      this.deferral.forget(diamond);
    }
    this.diamonds.countSplitChildren(diamond, 1);
    return isMerging;
  }

  /** While its vertex slides out, a diamond is watched as the leaf that it will be. */
  private beginMerge(diamond: number): void {
    this.mesh.reverse(diamond);
    this.deferral.wantsSplit(diamond);
    this.deferral.wakeAfterMorph(diamond, this.diamonds.vertexOf(diamond));
    this.context.budget.spend(SPLIT_WORK / 2);
  }

  private cancelMerge(diamond: number): void {
    this.deferral.measure(diamond);
    this.context.pace.forSplit(this.deferral.bounds, diamond * NODE_FLOATS);
    this.mesh.reverse(diamond);
  }

  private merge(diamond: number): void {
    const { diamonds, deferral } = this;
    this.mesh.merge(diamond);
    for (let place = 0; place < 4; place++) {
      const child = diamonds.childOf(diamond, place) >> 1;
      if (child === NONE || !diamonds.removeChild(diamond, place)) continue;
      this.splitQueue.remove(child);
      deferral.forget(child);
    }
    this.review(diamond);
    for (let side = 0; side < 2; side++) {
      const parent = diamonds.parentOf(diamond, side);
      if (parent < 0) continue;
      diamonds.countSplitChildren(parent, -1);
      this.review(parent);
    }
    this.merges++;
    this.context.budget.spend(SPLIT_WORK);
  }

  private refreshUnder(triangle: number, area: Area, hasNewHeights: boolean): void {
    const { diamonds, deferral } = this;
    const diamond = triangle >> 1;
    const side = triangle & 1;
    // The diamonds under a triangle reach out of it, but by less than its own radius.
    if (!reaches(deferral.bounds, diamond * NODE_FLOATS, 2, area)) return;
    if (diamonds.isFirstSide(triangle) && reaches(deferral.bounds, diamond * NODE_FLOATS, 1, area)) {
      if (hasNewHeights) this.mesh.boundAgain(diamond);
      if (hasNewHeights && diamonds.stateOf(diamond) === MERGING) this.cancelMerge(diamond);
      if (!diamonds.hasSplitChild(diamond)) deferral.wake(diamond);
    }
    if (diamonds.stateOf(diamond) === LEAF) return;
    this.refreshUnder(diamonds.childOf(diamond, leftChildOf(side)), area, hasNewHeights);
    this.refreshUnder(diamonds.childOf(diamond, rightChildOf(side)), area, hasNewHeights);
  }

  /** The bucket of the diamond that the view measured last. */
  private bucket(): number {
    priorityAsFloat[0] = this.context.view.priority;
    return priorityAsBits[0] >> 20;
  }
}
