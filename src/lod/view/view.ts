import type { Grid } from "../../field/grid.js";
import type { Frustum } from "../../geometry/frustum.js";

import type { CameraView } from "./cameraView.js";
import { Eye, MARGIN, UNSEEN_ALLOWANCE } from "./eye.js";

const { abs, log, max, min } = Math;

/** The cameras are at rest once they have been still for this long. */
const REST_AFTER_MS = 200;
/** In motion, a priority may pass the tolerance by this much before it is noticed. At rest, all are measured again. */
const DRIFT = 1.12;
/** A node merges once its priority is under this share of the tolerance, and is noticed by this share of that. */
const MERGE_BELOW = 0.93;
const MERGE_NOTICED = 0.85;

/** @internal Changes what an eye has just measured of the node whose bounds start at `bounds[at]`. */
export interface Criterion {
  adjust(eye: Eye, bounds: Float32Array, at: number, view: View): void;
}

/**
 * The union of the cameras' views, as a strategy sees it: a node's error in pixels, the tolerance to hold it to, and
 * how far the cameras can move before its verdict may change.
 */
export class View {
  /** The error to hold nodes to, in pixels: `maxPixelError`, or more where the triangle cap asks for it. */
  tolerance = 0.5;
  /** The last measured node's error in pixels, for the camera that needs it most. */
  priority = 0.5;
  /** Whether any camera may see the last measured node. */
  isInView = false;
  /** Whether it is at least so close to a view that it is refined as if in it. */
  isNearView = false;
  /** Odometers: how far the cameras have moved, in world units, and turned or zoomed, in radians. */
  travel = 0.5;
  turn = 0.5;
  /** What the odometers will read when the last verdict may no longer hold. */
  travelDue = 0.5;
  turnDue = 0.5;
  /** Goes up when every verdict must be made again. */
  epoch = 0;
  /** The latest epoch that cannot wait. The verdicts of others are only a little off, and may take a few frames. */
  urgentEpoch = 0;
  /** Whether the cameras have been still for a while. */
  isAtRest = true;
  /** Whether a camera leapt in this frame, rather than moved. */
  hasJumped = false;
  /** Whether a camera turned so far in this frame that ground which was not being refined is now in view. */
  hasSwung = false;

  /** @internal `maxPixelError`, or a little above 0. */
  wantedTolerance = 0.5;
  /** @internal The same as `tolerance`, unless the mesh would then hold too many triangles out of view. */
  unseenTolerance = 0.5;
  /** @internal */
  readonly eyes: Eye[] = [];
  /** @internal */
  readonly frusta: Frustum[] = [];
  /** @internal The logarithm of this frame's change in magnification, or in the tolerance asked for. */
  zoomed = 0.5;
  /** @internal The greatest error in view that this frame has found too coarse. */
  worstFound = 0.5;
  /** @internal World units, in this frame. */
  travelled = 0.5;
  /** @internal World units a millisecond, lately. */
  speed = 0.5;
  /** @internal A strategy's own measure, in place of the projected error. */
  criterion: Criterion | undefined;
  /** @internal */
  hints: readonly Criterion[] = [];
  /** @internal Whether ground that leaves the view gives up its detail. Keeping it makes looking around free. */
  shedsUnseen = false;
  /** @internal Whether some verdicts of an earlier epoch have yet to be made again. */
  isSweeping = false;
  /** @internal Whether triangles are so scarce that ground in view keeps none to spare. */
  isTight = false;

  private readonly grid: Grid;
  private spin = 0.5;
  private stillMs = Infinity;
  /** Verdicts allow for a change of tolerance or of lens only from the first such change until the next rest. */
  private expectsZoom = false;

  /** @internal */
  constructor(grid: Grid) {
    this.grid = grid;
    this.travel = this.turn = this.speed = this.spin = 0;
  }

  /** Measures the node whose bounds start at `bounds[at]`. The other methods speak of that node. */
  measure(bounds: Float32Array, at: number): void {
    const { eyes, criterion, hints } = this;
    this.priority = 0;
    this.isInView = this.isNearView = false;
    for (let i = 0; i < eyes.length; i++) {
      const eye = eyes[i];
      eye.measure(bounds, at);
      criterion?.adjust(eye, bounds, at, this);
      for (let k = 0; k < hints.length; k++) hints[k].adjust(eye, bounds, at, this);
      this.priority = max(this.priority, eye.priority);
      if (eye.isInView) this.isInView = true;
      if (eye.isNearView) this.isNearView = true;
    }
  }

  /** Whether the node should split. If not, sets `travelDue` and `turnDue`. */
  wantsSplit(): boolean {
    if (this.priority > this.tolerance) {
      if (this.isInView) this.worstFound = max(this.worstFound, this.priority);
      return true;
    }
    const { eyes, expectsZoom, speed, spin } = this;
    const perLimit = 1 / (DRIFT * this.tolerance);
    let travel = Infinity;
    let turn = Infinity;
    for (let i = 0; i < eyes.length; i++) {
      const eye = eyes[i];
      travel = min(travel, eye.leash);
      // Moving and turning share the slack, as they have lately been using it up.
      const slack = 1 - eye.priority * perLimit;
      const share = min(max(speed / (speed + spin * min(eye.reach, eye.distance) + 1e-30), 0.1), 0.9);
      let eyeTravel = Infinity;
      let eyeTurn = Infinity;
      if (eye.isNearView || expectsZoom) {
        eyeTravel = share * slack * eye.reach;
        eyeTurn = ((1 - share) * slack) / eye.turnGain;
      }
      if (!eye.isNearView) {
        eyeTravel = min(eyeTravel, slack * eye.clearance, share * eye.gap);
        eyeTurn = min(eyeTurn, ((1 - share) * eye.gap) / eye.distance);
      }
      // A node that is fine wherever the camera looks can ignore turns, if that lets it sleep for longer.
      const slackAround = 1 - (eye.priorityEver * perLimit * eye.gainAround) / eye.gainEver;
      const travelAround = slackAround * eye.clearance;
      if (!expectsZoom && slackAround > 0.03 && (travelAround > eyeTravel || travelAround * spin > eyeTurn * speed)) {
        eyeTravel = travelAround;
        eyeTurn = Infinity;
      }
      travel = min(travel, eyeTravel);
      turn = min(turn, eyeTurn);
    }
    this.travelDue = this.travel + travel;
    this.turnDue = this.turn + turn;
    return false;
  }

  /** Whether the node, which is split, has no more need to be. If it has, sets `travelDue` and `turnDue`. */
  wantsMerge(): boolean {
    const { eyes } = this;
    let need = 0;
    let scale = Infinity;
    for (let i = 0; i < eyes.length; i++) {
      const eye = eyes[i];
      const keepsSpare = eye.isNearView ? !this.isTight && !this.isAtRest : !this.shedsUnseen;
      need = max(need, eye.priority, keepsSpare ? eye.priorityInCorner : 0);
      scale = min(scale, eye.clearance, eye.distance);
    }
    const mergeBelow = MERGE_BELOW * this.tolerance;
    if (need < mergeBelow) return true;
    // A late merge costs only triangles, so these are estimates and not bounds.
    const slack = need / (MERGE_NOTICED * mergeBelow) - 1;
    this.travelDue = this.travel + scale * (this.shedsUnseen ? min(slack, 0.5) : min(slack, 2));
    this.turnDue = this.turn + (this.expectsZoom ? min(slack / 2, 0.4) : Infinity);
    return false;
  }

  /** @internal The most that the last measured node's priority can become by turning alone. */
  get priorityEver(): number {
    let priority = 0;
    for (let i = 0; i < this.eyes.length; i++) priority = max(priority, this.eyes[i].priorityEver);
    return priority;
  }

  /** @internal The distance from the last measured node to the nearest camera. */
  get clearance(): number {
    let clearance = Infinity;
    for (let i = 0; i < this.eyes.length; i++) clearance = min(clearance, this.eyes[i].clearance);
    return clearance;
  }

  /** @internal Takes up this frame's cameras, all of them usable, and returns whether any has changed. */
  follow(cameras: readonly CameraView[], deltaMs: number): boolean {
    const { eyes } = this;
    let isNew = cameras.length !== eyes.length;
    if (isNew) this.setEyeCount(cameras.length);
    let hasMoved = isNew;
    let travelled = 0;
    let turned = 0;
    let zoomed = 0;
    const hadJumped = this.hasJumped;
    this.hasJumped = false;
    for (let i = 0; i < eyes.length; i++) {
      const eye = eyes[i];
      if (cameras[i].equals(eye.camera)) continue;
      hasMoved = true;
      isNew ||= cameras[i].isOrthographic !== eye.camera.isOrthographic;
      eye.follow(cameras[i]);
      travelled = max(travelled, eye.travelled);
      turned = max(turned, eye.turned);
      zoomed = max(zoomed, eye.zoomed);
      this.hasJumped ||= eye.travelled > 16 * eye.cellScale;
      if (eye.hasOutgrownGain) {
        // A sweep that takes its time can cover a slow tilt only.
        if (eye.gainNow * eye.cornerSec > 1.02 * eye.gainAround) this.reconsider();
        else this.epoch++;
        eye.fitGain(0.12);
      }
    }
    this.zoomed = isNew ? 0 : zoomed;
    this.travelled = isNew ? 0 : travelled;
    this.worstFound = 0;
    this.hasSwung = turned + zoomed > MARGIN;
    if (hasMoved) this.stir();
    else this.stillMs += deltaMs;
    if (isNew || !(travelled + turned + zoomed < 1e12)) {
      this.reconsider();
    } else {
      this.travel += travelled;
      this.turn += turned;
      if (zoomed > 0) this.zoom(zoomed);
      // Morphs are paced by the speed, so it rises at once. A single jump is no speed.
      if (hadJumped || !this.hasJumped) this.speed = max(travelled / deltaMs, 0.8 * this.speed);
      this.spin += 0.1 * ((turned + zoomed) / deltaMs - this.spin);
    }
    if (!this.isAtRest && this.stillMs >= REST_AFTER_MS) this.settle();
    return hasMoved;
  }

  /** @internal Begins the rest. */
  settle(): void {
    this.isAtRest = true;
    this.expectsZoom = false;
    this.speed = this.spin = 0;
    for (const eye of this.eyes) eye.fitGain(0.04);
    this.epoch++;
  }

  /** @internal Has every verdict made again, at once. */
  reconsider(): void {
    this.urgentEpoch = ++this.epoch;
  }

  /** @internal Ends the rest, as moving a camera would. */
  stir(): void {
    this.stillMs = 0;
    this.isAtRest = false;
  }

  /** @internal */
  setTolerances(tolerance: number, unseenTolerance: number): void {
    for (let i = 0; i < this.eyes.length; i++)
      this.eyes[i].unseenShare = tolerance / unseenTolerance / UNSEEN_ALLOWANCE;
    if (tolerance === this.tolerance && unseenTolerance === this.unseenTolerance) return;
    if (this.isAtRest) this.epoch++;
    else this.zoom(max(abs(log(tolerance / this.tolerance)), abs(log(unseenTolerance / this.unseenTolerance))));
    this.tolerance = tolerance;
    this.unseenTolerance = unseenTolerance;
  }

  private zoom(logOfFactor: number): void {
    if (!this.expectsZoom) this.reconsider();
    this.expectsZoom = true;
    this.turn += logOfFactor;
  }

  private setEyeCount(count: number): void {
    this.eyes.length = this.frusta.length = 0;
    for (let i = 0; i < count; i++) {
      this.eyes.push(new Eye(this.grid));
      this.frusta.push(this.eyes[i].frustum);
    }
  }
}
