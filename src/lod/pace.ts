import type { VertexPool } from "../geometry/vertexPool.js";
import type { FrameBudget } from "./frameBudget.js";
import type { View } from "./view/view.js";

const { max, min } = Math;

/** A morph skips ahead rather than leave the error above this many times the tolerance. */
const HURRY_ABOVE = 1.18;
/** A morph ends before the camera has come this share of the way to it, but it takes a few frames whatever the speed. */
const APPROACH = 0.2;
const SHORTEST_MS = 80;

/** Chooses how the vertices of the node that the view measured last will morph. */
export class Pace {
  /**
   * The priority of the split that set off the present one. A child's error can be greater than its parent's, but it
   * was never on the screen, so it is no reason to hurry.
   */
  urgency = Infinity;
  /** @internal 0 for no morphs. */
  durationMs = 0.5;
  /** @internal Whether shadow maps or mirrors draw the ground that is out of view. */
  isAllSeen = false;

  private readonly view: View;
  private readonly vertices: VertexPool;
  private readonly budget: FrameBudget;

  /** @internal */
  constructor(view: View, vertices: VertexPool, budget: FrameBudget) {
    this.view = view;
    this.vertices = vertices;
    this.budget = budget;
  }

  /** Call before adding a node's vertices, or before sliding them back. */
  forSplit(): void {
    const { view, vertices } = this;
    if (!view.isNearView && !this.isAllSeen) return void (vertices.morphMs = 0);
    const excess = min(view.priority, this.urgency) / view.tolerance;
    vertices.morphShare = excess > HURRY_ABOVE ? (HURRY_ABOVE - 1) / (excess - 1) : 1;
    vertices.morphMs = min(this.durationMs, max(SHORTEST_MS, (APPROACH * view.clearance) / view.speed));
  }

  /** Call before sliding a node's vertices out. Returns false if the node should merge at once instead. */
  forMerge(): boolean {
    const { view, vertices } = this;
    // Every vertex crosses the screen at about one speed, so those with little way to go are soon done.
    const way = view.isNearView ? view.priority / view.tolerance : Number(this.isAllSeen);
    vertices.morphShare = 1;
    vertices.morphMs = this.durationMs * min(1, 1.25 * way);
    return way > 0.04 && this.durationMs > 0 && !this.budget.isOverCap;
  }
}
