import type { VertexPool } from "../geometry/vertexPool.js";
import type { FrameBudget } from "./frameBudget.js";
import { BORN_IN, ERROR_SHOWN } from "./view/nodeBounds.js";
import type { View } from "./view/view.js";

const { max, min } = Math;

/** A morph skips ahead rather than leave the error above this many times the tolerance. */
const HURRY_ABOVE = 1.17;
/** From here on it skips all the way, since what is left of several nested morphs adds up. */
const SKIP_ABOVE = 1.3;
/** A morph ends before the camera has come a fifth of the way to it. To last a few frames, it may take twice that. */
const APPROACH = 0.2;
const FEW_FRAMES_MS = 80;
/** A zoom magnifies what is left of every morph, so they all end within this much of it. */
const ZOOM_A_MORPH = 0.1;

/** Chooses how the vertices of the node that the view measured last will morph. */
export class Pace {
  /** @internal 0 for no morphs. */
  durationMs = 0.5;
  /** @internal Whether shadow maps or mirrors draw the ground that is out of view. */
  isAllSeen = false;

  private round = 1;
  /** The greatest speed that the latest morphs allow for, and the same for those before them. */
  private safeSpeed = Infinity;
  private olderSafeSpeed = Infinity;
  private safeSpeedAgeMs = 0.5;
  /** In pixels: the error on the screen at the node being split, and at the one that forced it. */
  private shown = 0.5;
  private forcedShown = 0.5;
  private readonly view: View;
  private readonly vertices: VertexPool;
  private readonly budget: FrameBudget;

  /** @internal */
  constructor(view: View, vertices: VertexPool, budget: FrameBudget) {
    this.view = view;
    this.vertices = vertices;
    this.budget = budget;
    this.forcedShown = 0;
  }

  /** @internal How far morphs move on in this frame: its length, or more if the camera zooms or outruns them. */
  advanceMs(deltaMs: number): number {
    const { view, durationMs } = this;
    const byZoom = (durationMs * view.zoomed) / ZOOM_A_MORPH;
    const byTravel = view.travelled / min(this.safeSpeed, this.olderSafeSpeed);
    const advanceMs = max(deltaMs, min(max(byZoom, byTravel), durationMs));
    this.safeSpeedAgeMs += advanceMs;
    if (this.safeSpeedAgeMs >= durationMs) {
      this.olderSafeSpeed = this.safeSpeed;
      this.safeSpeed = Infinity;
      this.safeSpeedAgeMs = 0;
    }
    return advanceMs;
  }

  /** @internal */
  beginRound(): void {
    this.round = (this.round % 1_000_000) + 1;
  }

  /** Call when the measured node is to be split for its own sake. The splits that it forces hurry as much as it does. */
  beginSplit(bounds: Float32Array, at: number): void {
    this.findShown(bounds, at);
    this.forcedShown = this.view.isInView ? this.shown : 0;
  }

  endSplit(): void {
    this.forcedShown = 0;
  }

  /** Call before adding a node's vertices, or before sliding them back. */
  forSplit(bounds: Float32Array, at: number): void {
    const { view, vertices } = this;
    this.findShown(bounds, at);
    const excess = max(this.shown, this.forcedShown) / view.tolerance;
    const share = view.isNearView || this.isAllSeen ? min(1, (SKIP_ABOVE - excess) / (SKIP_ABOVE - HURRY_ABOVE)) : 0;
    vertices.morphShare = share;
    const approachMs = (APPROACH * view.clearance) / view.speed;
    vertices.morphMs = share > 0 ? min(this.durationMs, max(approachMs, FEW_FRAMES_MS), 2 * approachMs) : 0;
    if (vertices.morphMs > 0) this.safeSpeed = min(this.safeSpeed, (2 * APPROACH * view.clearance) / vertices.morphMs);
    if (share < 1) this.shown = Infinity;
  }

  /**
   * Call for each node that a split makes. A child's error can be greater than its parent's, but while the parent's
   * vertices have yet to move it is not on the screen, and no reason to hurry.
   * @param isNew false for a node that another split has made already
   */
  handDown(bounds: Float32Array, at: number, isNew: boolean): void {
    if (isNew) bounds[at + BORN_IN] = this.round;
    bounds[at + ERROR_SHOWN] = isNew ? this.shown : max(this.shown, bounds[at + ERROR_SHOWN]);
  }

  /** Call before sliding a node's vertices out. Returns false if the node should merge at once instead. */
  forMerge(): boolean {
    const { view, vertices } = this;
    // Every vertex crosses the screen at about one speed, so those with little way to go are soon done.
    const way = view.isNearView ? view.priority / view.tolerance : Number(this.isAllSeen);
    vertices.morphShare = 1;
    vertices.morphMs = this.durationMs * min(1, 1.25 * way);
    return way > 0.04 && this.durationMs > 0 && !this.budget.needsRoom;
  }

  private findShown(bounds: Float32Array, at: number): void {
    this.shown = min(this.view.priority, bounds[at + BORN_IN] === this.round ? bounds[at + ERROR_SHOWN] : Infinity);
  }
}
