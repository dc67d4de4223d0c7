import type { Area } from "../../field/grid.js";
import { within, type Steps } from "../../field/slices.js";
import { grown, NONE } from "../../geometry/pools.js";
import { SPLIT_WORK } from "../frameBudget.js";
import { isRestartCheaper } from "../restart.js";
import { Stages } from "../stages.js";
import type { StrategyContext, TerrainStrategy } from "../strategy.js";
import { NODE_FLOATS, reaches } from "../view/nodeBounds.js";
import { DecisionVariable } from "./criterion.js";
import { ABOVE_ROOT, EDGE_X, EDGE_Y, Fans, ROOT_QUADRANT } from "./fans.js";
import { OPEN } from "./quadtreeMatrix.js";
import { Roughness } from "./roughness.js";

const { max, min } = Math;

const NOW = -Infinity;
const NEVER = Infinity;
const FAN_WORK = 5 * SPLIT_WORK;

/**
 * Röttger's algorithm (Röttger et al., 1998). There is no queue: each frame descends the quadtree from the root, opens
 * the nodes whose decision variable is under 1, and closes the others on the way back. A descent leaves out the
 * subtrees in which nothing can have changed, and one that runs out of time goes on in the next frame.
 */
export class Roettger implements TerrainStrategy {
  pixelError = 0.5;
  splits = 0;
  merges = 0;
  readonly fans: Fans;

  private readonly context: StrategyContext;
  private readonly roughness: Roughness;
  private readonly stages: Stages;
  /** For each quadrant of each fan: its bounds, and the (travel, turn) at which anything in it is next due. */
  private bounds = new Float32Array(0);
  private dues = new Float64Array(0);
  /** For each level, the corner at which the descent stopped, or 0. */
  private readonly resumeAt = new Uint8Array(16);
  /** Whether the descent under way has left something due behind it, other than nodes that are closing. */
  private hasLeftWork = false;
  private closingCount = 0;
  private epoch = NONE;

  constructor(context: StrategyContext) {
    this.context = context;
    this.roughness = context.field.table(Roughness);
    this.stages = new Stages(context);
    this.fans = new Fans(context, (capacity) => {
      this.bounds = grown(this.bounds, 4 * capacity * NODE_FLOATS);
      this.dues = grown(this.dues, 8 * capacity);
    });
    context.view.criterion = new DecisionVariable();
  }

  get isBusy(): boolean {
    return this.closingCount > 0;
  }

  *prepare(): Steps {
    yield* within(this.context.field.prepare(this.roughness.errors), 0, 0.8);
    yield* within(this.roughness.prepare(), 0.8, 1);
  }

  prefersRestart(): boolean {
    return isRestartCheaper(this.context, this.fans.end, this.measureIfOpen, 1);
  }

  reset(): void {
    this.stages.restart();
    this.fans.reset();
    this.takeUp(ROOT_QUADRANT);
    this.resumeAt.fill(0);
    this.closingCount = this.pixelError = 0;
  }

  update(): boolean {
    const { stages, context } = this;
    this.pixelError = min(this.pixelError, context.view.tolerance);
    stages.follow();
    if (this.epoch !== context.view.epoch) {
      this.epoch = context.view.epoch;
      this.pixelError = 0;
      this.dues.fill(NOW, 0, 8 * this.fans.end);
    }
    do {
      // A descent that is taken up again has passed by whatever fell due in the meantime.
      this.hasLeftWork = this.resumeAt.some(Boolean);
      if (!this.visit(ROOT_QUADRANT) || context.budget.wasFull) return false;
      if (stages.isLast) continue;
      stages.advance();
      this.hasLeftWork = true;
    } while (this.hasLeftWork && context.budget.hasTime);
    return !this.hasLeftWork;
  }

  refresh(area: Area, hasNewHeights: boolean): void {
    this.refreshUnder(ROOT_QUADRANT, area, hasNewHeights);
  }

  private readonly measureIfOpen = (fan: number): boolean => {
    if (!this.fans.isInUse(fan)) return false;
    this.measure(this.fans.quadrantOf(fan));
    return true;
  };

  /** Brings a quadrant and all under it up to date. Returns false if time ran out first. */
  private visit(quadrant: number): boolean {
    const { fans } = this;
    const { pace } = this.context;

    let fan = fans.fanIn(quadrant);
    if (fan === NONE) {
      if (!this.shouldOpen(quadrant)) return true;
      pace.beginSplit(this.bounds, quadrant * NODE_FLOATS);
      fan = this.open(quadrant);
      pace.endSplit();
    } else if (this.stages.isEarly) {
      // Since d2 is propagated, nothing under a node passes a bar that the node does not. It stays due for a later stage.
      this.measure(quadrant);
      if (!this.stages.admits()) return true;
    }
    const isDone = this.visitQuadrants(fan, fans.levelOf(quadrant));

    const { dues } = this;
    dues[2 * quadrant] = min(
      dues[8 * fan],
      dues[8 * fan + 2],
      dues[8 * fan + 4],
      dues[8 * fan + 6],
      isDone ? NEVER : NOW,
    );
    dues[2 * quadrant + 1] = min(dues[8 * fan + 1], dues[8 * fan + 3], dues[8 * fan + 5], dues[8 * fan + 7]);
    if (isDone && !fans.hasOpenQuadrant(fan)) this.considerClosing(quadrant, fan);
    return isDone;
  }

  private visitQuadrants(fan: number, level: number): boolean {
    const { view, budget } = this.context;
    const first = this.resumeAt[level];
    this.resumeAt[level] = 0;
    for (let corner = first; corner < 4; corner++) {
      const quadrant = 4 * fan + corner;
      if (this.dues[2 * quadrant] >= view.travel && this.dues[2 * quadrant + 1] >= view.turn) continue;
      budget.spend(1);
      if (budget.hasTime && this.visit(quadrant)) continue;
      this.resumeAt[level] = corner;
      return false;
    }
    return true;
  }

  private shouldOpen(quadrant: number): boolean {
    const { fans } = this;
    const { view, budget } = this.context;
    const level = fans.levelOf(quadrant);
    this.dues[2 * quadrant] = this.dues[2 * quadrant + 1] = NEVER;
    if (level < 0 || !fans.matrix.isOnGround(level, fans.xOf(quadrant), fans.yOf(quadrant))) return false;
    this.measure(quadrant);
    if (view.wantsSplit()) {
      if (this.stages.admits() && budget.allowsSplit()) return true;
      this.dues[2 * quadrant] = NOW;
    } else {
      this.heedVerdict(quadrant);
      if (view.isInView) this.pixelError = max(this.pixelError, view.priority);
    }
    return false;
  }

  private considerClosing(quadrant: number, fan: number): void {
    const { fans } = this;
    const { view, pace, budget } = this.context;
    this.measure(quadrant);
    if (fans.isClosing(fan)) {
      if (view.wantsSplit()) this.reopen(fan);
      else if (!fans.isSliding(fan) || budget.needsRoom) return this.close(quadrant, fan);
    } else {
      if (!view.wantsMerge()) return this.heedVerdict(quadrant);
      // Whichever neighbour leans on it will call it back when that closes.
      if (fans.isLeanedOn(fan)) return;
      if (!pace.forMerge()) return this.close(quadrant, fan);
      fans.reverse(fan);
      this.closingCount++;
      budget.spend(FAN_WORK);
    }
    this.dues[2 * quadrant] = NOW;
  }

  /** Opens a quadrant, after the coarser nodes that it leans on. K makes that rare, but morphs and hints know nothing of K. */
  private open(quadrant: number): number {
    const { fans } = this;
    const parent = quadrant >> 2;
    if (parent !== ABOVE_ROOT) {
      if (fans.isClosing(parent)) this.reopen(parent);
      this.holdNeighbourOpen(fans.quadrantOf(parent), quadrant & 3);
      this.holdNeighbourOpen(fans.quadrantOf(parent), (quadrant + 3) & 3);
    }
    this.measure(quadrant);
    this.context.pace.forSplit(this.bounds, quadrant * NODE_FLOATS);
    const fan = fans.open(quadrant);
    for (let child = 4 * fan; child < 4 * fan + 4; child++) {
      this.takeUp(child);
      this.context.pace.handDown(this.bounds, child * NODE_FLOATS, true);
    }
    this.splits++;
    this.context.budget.spend(FAN_WORK);
    return fan;
  }

  private holdNeighbourOpen(quadrant: number, edge: number): void {
    const { fans } = this;
    const level = fans.levelOf(quadrant);
    const x = fans.xOf(quadrant) + EDGE_X[edge];
    const y = fans.yOf(quadrant) + EDGE_Y[edge];
    if (!fans.matrix.isOnGround(level, x, y) || fans.matrix.get(level, x, y) === OPEN) return;
    let fan = ABOVE_ROOT;
    for (let depth = fans.topLevel; depth >= level; depth--) {
      const next = fans.quadrantTowards(fan, level, x, y);
      fan = fans.fanIn(next) === NONE ? this.open(next) : fans.fanIn(next);
    }
    if (fans.isClosing(fan)) this.reopen(fan);
    this.callBack(fan);
  }

  private reopen(fan: number): void {
    const quadrant = this.fans.quadrantOf(fan);
    this.measure(quadrant);
    this.context.pace.forSplit(this.bounds, quadrant * NODE_FLOATS);
    this.fans.reverse(fan);
    this.closingCount--;
  }

  private close(quadrant: number, fan: number): void {
    const { fans } = this;
    const parent = quadrant >> 2;
    if (fans.isClosing(fan)) this.closingCount--;
    fans.close(fan);
    this.merges++;
    this.context.budget.spend(FAN_WORK);
    this.shouldOpen(quadrant);
    for (let side = 0; side < 2 && parent !== ABOVE_ROOT; side++) {
      const leanedOn = fans.neighbourOf(parent, (quadrant + 3 * side) & 3);
      if (leanedOn !== NONE && !fans.hasOpenQuadrant(leanedOn)) this.callBack(leanedOn);
    }
  }

  /** Makes a fan due, with the whole way down to it. */
  private callBack(fan: number): void {
    for (let above = fan; above !== ABOVE_ROOT; above = this.fans.quadrantOf(above) >> 2) {
      this.dues[2 * this.fans.quadrantOf(above)] = NOW;
    }
    this.hasLeftWork = true;
  }

  /** Reads a quadrant's bounds, and makes it due. */
  private takeUp(quadrant: number): void {
    const { fans } = this;
    const level = fans.levelOf(quadrant);
    const x = fans.xOf(quadrant);
    const y = fans.yOf(quadrant);
    const exists = level >= 0 && fans.matrix.isOnGround(level, x, y);
    if (exists) this.roughness.bound(level, x, y, this.bounds, quadrant * NODE_FLOATS);
    else this.bounds.fill(-1, quadrant * NODE_FLOATS, (quadrant + 1) * NODE_FLOATS);
    this.dues[2 * quadrant] = exists ? NOW : NEVER;
    this.dues[2 * quadrant + 1] = NEVER;
  }

  private refreshUnder(quadrant: number, area: Area, hasNewHeights: boolean): void {
    if (!reaches(this.bounds, quadrant * NODE_FLOATS, 1, area)) return;
    if (hasNewHeights) this.takeUp(quadrant);
    this.dues[2 * quadrant] = NOW;
    const fan = this.fans.fanIn(quadrant);
    if (fan === NONE) return;
    if (hasNewHeights && this.fans.isClosing(fan)) this.reopen(fan);
    for (let corner = 0; corner < 4; corner++) this.refreshUnder(4 * fan + corner, area, hasNewHeights);
  }

  private measure(quadrant: number): void {
    this.context.view.measure(this.bounds, quadrant * NODE_FLOATS);
  }

  private heedVerdict(quadrant: number): void {
    const { dues } = this;
    const { view } = this.context;
    dues[2 * quadrant] = min(dues[2 * quadrant], view.travelDue);
    dues[2 * quadrant + 1] = min(dues[2 * quadrant + 1], view.turnDue);
  }
}
