import { HELD_PER_DRAWN } from "./frameBudget.js";
import { COARSEST_TOLERANCE, FINEST_TOLERANCE, Steering, type Band } from "./steering.js";
import type { StrategyContext } from "./strategy.js";

const { max } = Math;

/** In motion, some of the cap stays free, so that merges have time to morph. At rest, nearly all of it is used. */
const DRAWN_MOVING: Band = { least: 0.91, aim: 0.94, most: 0.97 };
const DRAWN_RESTING: Band = { least: 0.978, aim: 0.992, most: 1 };
/** Nobody sees whether this limit is used up, so it leaves room for the view to refine. */
const HELD_MOVING: Band = { least: 0.86, aim: 0.9, most: 0.94 };
const HELD_RESTING: Band = { ...HELD_MOVING, most: 1 };

/** Ground out of view gives way to the view by at most this factor. It casts shadows, so it never collapses. */
const MOST_SPREAD = 8;
/** An error may pass the tolerance by this factor before smoothness gives way. */
const MOST_IN_MOTION = 1.25;
/** Merges under way are worth waiting for if they free this share of the cap, and at rest they can be ignored under that. */
const WORTH_AWAITING = 0.03;
const NEGLIGIBLE = 0.004;

/**
 * Finds the tolerances in force: the one asked for, or the finest that the triangle cap allows. The cap limits both the
 * triangles drawn and those held. A view through a scope, or out to sea, meets the second limit first, and then it is
 * the ground out of view that gets coarser.
 */
export class CapSteering {
  /** The tolerance asked for. */
  wanted = FINEST_TOLERANCE;
  private readonly context: StrategyContext;
  private readonly drawn = new Steering();
  private readonly held = new Steering();

  constructor(context: StrategyContext) {
    this.context = context;
  }

  /** The share that is used of the nearer limit. */
  get load(): number {
    return max(this.drawn.load, this.held.load);
  }

  /** Whether the view has the tolerances that steering has come to. */
  get isApplied(): boolean {
    const { view } = this.context;
    return view.tolerance === this.drawn.tolerance && view.unseenTolerance === this.held.tolerance;
  }

  /** Gives the view its tolerances, and tells it how much detail it can spare. */
  apply(): void {
    const { view, pace } = this.context;
    const { drawn, held } = this;
    view.setTolerances(drawn.tolerance, held.tolerance);
    view.isTight = drawn.load > (view.isTight ? 0.6 : 0.8);
    view.shedsUnseen = held.load > (view.shedsUnseen ? 0.7 : 0.8) || pace.isAllSeen;
  }

  measure(): void {
    const { triangles, budget } = this.context;
    const cap = max(budget.maxTriangles, 2);
    this.drawn.load = triangles.drawnCount / cap;
    this.held.load = triangles.count / (HELD_PER_DRAWN * cap);
  }

  /** Call after a change of the cap, or of the tolerance asked for. */
  followLimits(hasCaughtUp: boolean): void {
    this.measure();
    if (this.load < 0.5) {
      this.drawn.restart(this.wanted);
      this.held.restart(this.wanted);
    }
    if (hasCaughtUp && this.load <= 1) this.steer(false);
  }

  /** Call after a frame that ends within the cap, with what its strategy said. */
  followFrame(hasCaughtUp: boolean, isBusy: boolean): void {
    const { view, budget, vertices, pace } = this.context;
    const isBlocked = budget.wasFull && budget.isFull;
    budget.isPressed = isBlocked && view.worstFound > MOST_IN_MOTION * view.tolerance;
    // A vertex takes two triangles with it. Where ground out of view morphs too, about a quarter of them are in view.
    const leaving = (2 * vertices.leavingCount) / budget.maxTriangles;
    const drawnLeaving = pace.isAllSeen ? leaving / 4 : leaving;
    // At rest, steering waits for the count to be all but final. In motion it cannot, and counts on the merges under way.
    if (view.isAtRest && isBusy && (view.isSweeping || leaving > NEGLIGIBLE)) return;
    if (isBlocked) {
      // Each raise is greater than the last, so going on while merges morph would overshoot many times over.
      if (drawnLeaving <= WORTH_AWAITING) this.raise();
    } else if (hasCaughtUp) {
      this.drawn.load = max(this.drawn.load - drawnLeaving, 0);
      this.held.load = max(this.held.load - leaving / HELD_PER_DRAWN, 0);
      this.steer(view.isAtRest);
    }
  }

  /** Call when what was learned at rest no longer holds. */
  forget(): void {
    this.drawn.forget();
    this.held.forget();
    this.keepInOrder();
  }

  /** The mesh is over the cap, or a split found no room. */
  raise(): void {
    const { drawn, held } = this;
    const isHeldNearer = held.load > drawn.load && held.tolerance < COARSEST_TOLERANCE;
    if (isHeldNearer) held.raise();
    if (!isHeldNearer || drawn.load > 1) drawn.raise();
    this.keepInOrder();
  }

  private steer(isAtRest: boolean): void {
    const { drawn, held } = this;
    drawn.steer(isAtRest ? DRAWN_RESTING : DRAWN_MOVING, this.wanted, isAtRest);
    held.steer(isAtRest ? HELD_RESTING : HELD_MOVING, drawn.tolerance, isAtRest);
    this.keepInOrder();
  }

  private keepInOrder(): void {
    const { drawn, held } = this;
    drawn.tolerance = max(drawn.tolerance, this.wanted, held.tolerance / MOST_SPREAD);
    held.tolerance = max(held.tolerance, drawn.tolerance);
  }
}
