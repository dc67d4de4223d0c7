const { max, min, sqrt } = Math;

/** Stands in for a tolerance of 0, which no factor could raise. */
export const FINEST_TOLERANCE = 1e-4;
/** Past this, only the roots of the tree are left. */
export const COARSEST_TOLERANCE = 1e24;

const FIRST_TOLERANCE = 64.5;

/** In motion, some of the cap stays free, so that merges have time to morph. At rest, nearly all of it is used. */
const MOVING = { least: 0.91, aim: 0.94, most: 0.97 };
const RESTING = { least: 0.978, aim: 0.992, most: 1 };

/**
 * Finds the tolerance in force: the one asked for, or the finest that the triangle cap allows. The count of triangles
 * goes about as the tolerance to the power -1.5, and steps take it as -2, so as to come up from below.
 */
export class CapSteering {
  /** The tolerance in force. A first frame works down from a coarse one, so that it never builds far past the cap. */
  tolerance = FIRST_TOLERANCE;
  /** The tolerance asked for. */
  wanted = FINEST_TOLERANCE;
  /** The share of the cap that is used. */
  load = 0.5;
  /** A tolerance known to be too fine for the cameras where they rest. Staying above it ends any swing back and forth. */
  private tooFine = 0.5;
  private raisesInARow = 0;
  /** The load that the last step started from, and how many steps at rest have not changed it. */
  private steeredLoad = 0.5;
  private vainSteps = 0;

  /** Whether the cap, and not `wanted`, sets the tolerance. */
  get binds(): boolean {
    return this.tolerance > this.wanted;
  }

  /** New limits start from no coarser than a first frame does. */
  restart(): void {
    this.tolerance = min(this.tolerance, max(FIRST_TOLERANCE, this.wanted));
    this.raisesInARow = 0;
  }

  /** Call when what was learned at rest no longer holds. */
  forget(): void {
    this.tooFine = 0;
    this.tolerance = max(this.tolerance, this.wanted);
  }

  /** The mesh is over the cap, or a split found no room. */
  raise(): void {
    this.tooFine = this.tolerance;
    const step = max(sqrt(this.load), 1.01 ** (1.5 ** this.raisesInARow++));
    this.tolerance = min(this.tolerance * step, COARSEST_TOLERANCE);
  }

  /** Steers by the load of a mesh that is within the cap, and that has caught up with the tolerance. */
  steer(isAtRest: boolean): void {
    this.raisesInARow = 0;
    if (!this.binds) return;
    const { least, aim, most } = isAtRest ? RESTING : MOVING;
    const { load, tolerance } = this;
    if (load >= least && load <= most) return;
    // In motion, merges answer late, so small errors get gentler steps.
    const step = isAtRest || load < 0.7 ? sqrt(load / aim) : sqrt(sqrt(load / aim));
    // The next split can be many powers of ten away, so steps that change nothing grow.
    this.vainSteps = isAtRest && load === this.steeredLoad ? this.vainSteps + 1 : 0;
    this.steeredLoad = load;
    const grown = this.vainSteps > 0 ? step ** (1 + this.vainSteps) : step;
    const next = min(max(tolerance * max(grown, 0.1), this.wanted), COARSEST_TOLERANCE);
    if (!isAtRest || next > this.tooFine * 1.005) this.tolerance = next;
    else if (tolerance > this.tooFine * 1.01) this.tolerance = sqrt(tolerance * this.tooFine);
  }
}
