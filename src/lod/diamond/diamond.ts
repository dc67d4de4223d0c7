import type { Area } from "../../field/grid.js";
import type { Steps } from "../../field/slices.js";
import { IntStack, NONE } from "../../geometry/pools.js";
import { Buckets } from "../buckets.js";
import { Deferral } from "../deferral.js";
import { SPLIT_WORK } from "../frameBudget.js";
import { isRestartCheaper } from "../restart.js";
import { Scout, type ScoutedTree } from "../scout.js";
import { Stages } from "../stages.js";
import type { StrategyContext, TerrainStrategy } from "../strategy.js";
import { NODE_FLOATS, reaches } from "../view/nodeBounds.js";
import { MendedErrors } from "./mendedErrors.js";
import { LEAF, MERGING, SPLIT, TriangleQuadtree } from "./triangleQuadtree.js";

/** The four queues: leaves, and nodes that can merge, each by whether its priority is above the target. */
export const SPLIT_BELOW = 0;
export const SPLIT_ABOVE = 1;
export const MERGE_BELOW = 2;
export const MERGE_ABOVE = 3;

const NODE_WORK = 3 * SPLIT_WORK;

/**
 * The Diamond algorithm (Hakl, 2001): ROAM's splits and merges on a triangle quadtree, with four unsorted LIFO queues
 * in place of two sorted ones. A frame moves the nodes that have crossed the target priority from SplitBelow to
 * SplitAbove and from MergeAbove to MergeBelow, and then empties those two.
 */
export class Diamond implements TerrainStrategy, ScoutedTree {
  splits = 0;
  merges = 0;
  readonly tree: TriangleQuadtree;
  readonly queues = new Buckets(4);

  private readonly context: StrategyContext;
  private readonly resetsEachFrame: boolean;
  private readonly errors: MendedErrors;
  private readonly deferral: Deferral;
  private readonly scout: Scout;
  private readonly stages: Stages;
  /** Leaves that are too coarse, but under the target of the present stage. */
  private readonly postponed = new IntStack();
  private odometerAtReset = 0.5;

  /** With `resetsEachFrame`, a camera that moves gets a new mesh from the top: splits only, no morphs, no time budget. */
  constructor(context: StrategyContext, resetsEachFrame = false) {
    this.context = context;
    this.resetsEachFrame = resetsEachFrame;
    this.errors = context.field.table(MendedErrors);
    this.deferral = new Deferral(context);
    this.scout = new Scout(context, this.deferral, this);
    this.stages = new Stages(context);
    this.tree = new TriangleQuadtree(context, (capacity) => {
      this.deferral.resize(capacity);
      this.queues.resize(capacity);
    });
    context.triangles.needsSorting = true;
  }

  get pixelError(): number {
    return this.deferral.worstErrorWith(this.queues.top(SPLIT_ABOVE));
  }

  get isBusy(): boolean {
    return this.deferral.isBusy;
  }

  prepare(): Steps {
    return this.context.field.prepare(this.errors);
  }

  prefersRestart(): boolean {
    return isRestartCheaper(this.context, this.tree.end, this.measureIfSplit, 4);
  }

  reset(): void {
    this.stages.restart();
    this.deferral.clear();
    this.queues.clear();
    this.postponed.size = 0;
    this.tree.reset();
    for (let root = 0; root < 2; root++) {
      this.bound(root);
      this.queues.push(SPLIT_BELOW, root);
      this.deferral.wake(root);
    }
  }

  update(): boolean {
    const { queues, stages, scout, deferral } = this;
    const { budget } = this.context;
    if (this.resetsEachFrame) this.resetIfMoved();
    stages.follow();
    scout.advance();
    const hasWokenAll = deferral.wakeDue(this);
    if (budget.isFull) this.emptyMergeBelow();
    while (this.emptySplitAbove() && scout.isDone && (!stages.isLast || this.postponed.size > 0)) this.lowerTarget();
    this.emptyMergeBelow();
    return hasWokenAll && scout.isDone && queues.top(SPLIT_ABOVE) === NONE && queues.top(MERGE_BELOW) === NONE;
  }

  refresh(area: Area, hasNewHeights: boolean): void {
    this.refreshUnder(0, area, hasNewHeights);
    this.refreshUnder(1, area, hasNewHeights);
  }

  pushRoots(nodes: IntStack): void {
    nodes.push(0);
    nodes.push(1);
  }

  explore(node: number, nodes: IntStack): void {
    if (this.tree.stateOf(node) !== SPLIT) this.review(node);
    if (this.tree.stateOf(node) !== SPLIT) return;
    for (let which = 0; which < 4; which++) nodes.push(this.tree.childOf(node, which));
  }

  private readonly measureIfSplit = (node: number): boolean => {
    if (this.tree.stateOf(node) < SPLIT) return false;
    this.deferral.measure(node);
    return true;
  };

  private resetIfMoved(): void {
    const { view, budget, pace } = this.context;
    if (view.travel + view.turn !== this.odometerAtReset) this.reset();
    this.odometerAtReset = view.travel + view.turn;
    pace.durationMs = 0;
    budget.start(Infinity);
  }

  /** Returns whether it got to the bottom. */
  private emptySplitAbove(): boolean {
    const { queues, deferral } = this;
    const { budget, pace } = this.context;
    let hasSplit = false;
    for (let node = queues.top(SPLIT_ABOVE); node !== NONE; node = queues.top(SPLIT_ABOVE)) {
      if (budget.used >= 0.9 && hasSplit) return false;
      budget.spend(1);
      if (!deferral.wantsSplit(node)) {
        queues.push(SPLIT_BELOW, node);
      } else if (!this.stages.admits()) {
        queues.push(SPLIT_BELOW, node);
        this.postponed.push(node);
      } else {
        if (!budget.allowsSplit()) return false;
        pace.beginSplit(deferral.bounds, node * NODE_FLOATS);
        this.split(node);
        pace.endSplit();
        hasSplit = true;
      }
    }
    return true;
  }

  private lowerTarget(): void {
    const { postponed } = this;
    if (!this.stages.isLast) this.stages.advance();
    while (postponed.size > 0) {
      const node = postponed.pop();
      if (this.tree.stateOf(node) === LEAF) this.queues.push(SPLIT_ABOVE, node);
    }
  }

  private emptyMergeBelow(): void {
    const { queues, deferral, tree } = this;
    const { budget, pace } = this.context;
    for (let isFirst = true; queues.top(MERGE_BELOW) !== NONE && (isFirst || budget.hasTime); isFirst = false) {
      const node = queues.top(MERGE_BELOW);
      budget.spend(1);
      if (!deferral.wantsMerge(node)) {
        queues.push(MERGE_ABOVE, node);
      } else if (pace.forMerge()) {
        queues.remove(node);
        tree.reverse(node);
        this.reviewMerging(node);
        budget.spend(NODE_WORK);
      } else {
        this.merge(node);
      }
    }
  }

  /** Puts a node in the queue that it belongs in. It sleeps while it is in SplitBelow or MergeAbove. */
  review(node: number): void {
    const { tree, deferral, queues } = this;
    const state = tree.stateOf(node);
    if (state === LEAF)
      queues.push(!deferral.isExact(node) && deferral.wantsSplit(node) ? SPLIT_ABOVE : SPLIT_BELOW, node);
    else if (state === MERGING) this.reviewMerging(node);
    else if (tree.canMerge(node)) queues.push(deferral.wantsMerge(node) ? MERGE_BELOW : MERGE_ABOVE, node);
  }

  /** While its vertices slide out, a node is watched as the leaf that it will be. */
  private reviewMerging(node: number): void {
    const { vertices, budget } = this.context;
    if (this.deferral.wantsSplit(node)) {
      this.cancelMerge(node);
      return this.review(node);
    }
    for (let edge = 0; edge < 3 && !budget.needsRoom; edge++) {
      const midpoint = this.tree.midpointOf(node, edge);
      if (vertices.isLeaving(midpoint) && vertices.isSliding(midpoint))
        return this.deferral.wakeAfterMorph(node, midpoint);
    }
    this.merge(node);
  }

  private cancelMerge(node: number): void {
    this.deferral.measure(node);
    this.context.pace.forSplit(this.deferral.bounds, node * NODE_FLOATS);
    this.tree.reverse(node);
  }

  /** Splits a leaf, after any coarser neighbour. */
  private split(node: number): void {
    const { tree } = this;
    const parent = tree.parentOf(node);
    for (let edge = 0; edge < 3 && parent !== NONE; edge++) {
      const coarser = tree.neighbourOf(node, edge) === NONE ? tree.neighbourOf(parent, edge) : NONE;
      if (coarser !== NONE) this.split(coarser);
      const neighbour = tree.neighbourOf(node, edge);
      if (neighbour !== NONE) this.holdSplit(tree.parentOf(neighbour));
    }
    this.deferral.measure(node);
    this.context.pace.forSplit(this.deferral.bounds, node * NODE_FLOATS);
    tree.split(node);

    this.queues.push(this.deferral.isMeasuredSpare(node) ? MERGE_BELOW : MERGE_ABOVE, node);
    for (let child = tree.childOf(node, 0), end = child + 4; child < end; child++) {
      this.bound(child);
      this.context.pace.handDown(this.deferral.bounds, child * NODE_FLOATS, true);
      this.review(child);
    }
    this.splits++;
    this.context.budget.spend(NODE_WORK);
  }

  /** A node cannot merge while a child of its own, or one beside it, is split. */
  private holdSplit(node: number): void {
    if (this.tree.stateOf(node) === MERGING) this.cancelMerge(node);
    this.queues.remove(node);
    this.deferral.forget(node);
  }

  private merge(node: number): void {
    const { tree } = this;
    for (let which = 0; which < 4; which++) {
      this.queues.remove(tree.childOf(node, which));
      this.deferral.forget(tree.childOf(node, which));
    }
    tree.merge(node);
    this.review(node);
    // Every node has a sibling beside it, so this frees its own parent too.
    for (let edge = 0, last = NONE; edge < 3; edge++) {
      const neighbour = tree.neighbourOf(node, edge);
      const held = neighbour === NONE ? NONE : tree.parentOf(neighbour);
      if (held !== NONE && held !== last) this.review((last = held));
    }
    this.merges++;
    this.context.budget.spend(NODE_WORK);
  }

  private bound(node: number): void {
    const { places } = this.context.vertices;
    const apex = 2 * this.tree.cornerOf(node, 0);
    const besideApex = 2 * this.tree.cornerOf(node, 1);
    const isLower = places[besideApex] > places[apex];
    // Places are in half samples.
    const shift = 31 - Math.clz32(Math.abs(places[besideApex] - places[apex]));
    const x = Math.min(places[apex], places[besideApex]) >> shift;
    const y = (places[apex + 1] >> shift) - (isLower ? 1 : 0);
    this.errors.bound(shift - 1, x, y, isLower, this.deferral.bounds, node * NODE_FLOATS);
  }

  private refreshUnder(node: number, area: Area, hasNewHeights: boolean): void {
    const { tree } = this;
    if (!reaches(this.deferral.bounds, node * NODE_FLOATS, 1, area)) return;
    if (hasNewHeights) this.bound(node);
    if (hasNewHeights && tree.stateOf(node) === MERGING) this.cancelMerge(node);
    this.deferral.wake(node);
    if (tree.stateOf(node) === LEAF) return;
    for (let which = 0; which < 4; which++) this.refreshUnder(tree.childOf(node, which), area, hasNewHeights);
  }
}
