import { COARSEST_TOLERANCE, FINEST_TOLERANCE, Steering, type Band } from "./steering.js";

const { max } = Math;

/** In motion, some of the cap stays free, so that merges have time to morph. At rest, nearly all of it is used. */
const DRAWN_MOVING: Band = { least: 0.91, aim: 0.94, most: 0.97 };
const DRAWN_RESTING: Band = { least: 0.978, aim: 0.992, most: 1 };
/** Nobody sees whether this limit is used up, so it leaves room for the view to refine. */
const HELD_MOVING: Band = { least: 0.86, aim: 0.9, most: 0.94 };
const HELD_RESTING: Band = { ...HELD_MOVING, most: 1 };

/** Ground out of view gives way to the view by at most this factor. It casts shadows, so it never collapses. */
const MOST_SPREAD = 8;

/**
 * Finds the tolerances in force: the one asked for, or the finest that the triangle cap allows. The cap limits both the
 * triangles drawn and those held. A view through a scope, or out to sea, meets the second limit first, and then it is
 * the ground out of view that gets coarser.
 */
export class CapSteering {
  /** The tolerance asked for. */
  wanted = FINEST_TOLERANCE;
  readonly drawn = new Steering();
  readonly held = new Steering();

  /** For ground in or near a view. */
  get tolerance(): number {
    return this.drawn.tolerance;
  }

  /** What the allowance of the other ground is counted from. */
  get unseenTolerance(): number {
    return this.held.tolerance;
  }

  /** The share that is used of the nearer limit. */
  get load(): number {
    return max(this.drawn.load, this.held.load);
  }

  restart(): void {
    this.drawn.restart(this.wanted);
    this.held.restart(this.wanted);
  }

  forget(): void {
    this.drawn.forget();
    this.held.forget();
    this.keepInOrder();
  }

  raise(): void {
    const { drawn, held } = this;
    const isHeldNearer = held.load > drawn.load && held.tolerance < COARSEST_TOLERANCE;
    if (isHeldNearer) held.raise();
    if (!isHeldNearer || drawn.load > 1) drawn.raise();
    this.keepInOrder();
  }

  steer(isAtRest: boolean): void {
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
