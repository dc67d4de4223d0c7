import { EyePose } from "./eyePose.js";
import { COLUMN, ERROR, HALF_HEIGHT, MID_HEIGHT, RADIUS, ROW } from "./nodeBounds.js";

const { abs, max, min, sqrt } = Math;

/** Ground far out of view has this many times the tolerance. With the drift of a priority, that stays under 4. */
export const UNSEEN_ALLOWANCE = 3.5;
/** Ground within this angle of the view, in radians, is refined as if in it. */
export const MARGIN = 0.12;
/** A finite stand-in for an endless distance, which unlike `Infinity` can be multiplied by 0. */
const ENDLESS = 1e30;

/**
 * Measures a node's error in pixels, for one camera. The results are fields, which unlike returned numbers are never boxed.
 *
 * A point at (u, v) on the screen at unit depth, when lifted by e along the up vector (a, b, c), moves on the screen by
 * e |(a - c u, b - c v)| / depth. This is ROAM's projected thickness, bounded over a sphere around the node.
 */
export class Eye extends EyePose {
  /** The share of `priorityEver` that counts wherever the camera looks. */
  unseenShare = 1 / UNSEEN_ALLOWANCE;
  /** The error in pixels, where the node is in or near the view. Elsewhere, that share of `priorityEver`. */
  priority = 0.5;
  /** The most that `priority` can become by turning alone. */
  priorityEver = 0.5;
  /** From the camera to the far and to the near side of the sphere. */
  distance = 0.5;
  nearest = 0.5;
  /** The distance that `priorityEver` is inversely proportional to. */
  clearance = 0.5;
  /** How far the sphere lies outside the view, less a quarter of the margin. */
  gap = 0.5;
  isInView = false;
  isNearView = false;
  /** Moving a small share of this distance changes `priority` by at most that share. */
  reach = 0.5;
  /** Turning by a small angle changes `priority` by at most this many times that share. */
  turnGain = 0.5;
  /** How far the camera can move before a hint must be asked again. */
  leash = 0.5;
  /** The node's centre along the up vector, as seen from the camera. */
  private rise = 0.5;

  measure(bounds: Float32Array, at: number): void {
    const { toView: m, camera, sideScales } = this;
    const column = bounds[at + COLUMN];
    const height = bounds[at + MID_HEIGHT];
    const row = bounds[at + ROW];
    const error = bounds[at + ERROR];
    const x = column * m[0] + height * m[3] + row * m[6] + m[9];
    const y = column * m[1] + height * m[4] + row * m[7] + m[10];
    const z = column * m[2] + height * m[5] + row * m[8] + m[11];
    const wide = bounds[at + RADIUS] * this.cellScale;
    const tall = bounds[at + HALF_HEIGHT] * this.heightScale;
    const radius = sqrt((wide * wide + tall * tall) * this.shear);
    const distance = sqrt(x * x + y * y + z * z);
    const spread = camera.isOrthographic ? 1 : z;
    const outside =
      max(
        (camera.left * spread - x) * sideScales[0],
        (x - camera.right * spread) * sideScales[1],
        (camera.bottom * spread - y) * sideScales[2],
        (y - camera.top * spread) * sideScales[3],
      ) - radius;
    const margin = MARGIN * (camera.isOrthographic ? camera.top - camera.bottom : distance);
    this.distance = distance + radius;
    this.nearest = max(distance - radius, 0);
    this.gap = outside - margin / 4;
    this.isInView = outside <= 0;
    this.isNearView = outside <= margin;
    this.leash = ENDLESS;
    this.rise = (x * m[3] + y * m[4] + z * m[5]) / this.heightScale;

    if (camera.isOrthographic) {
      this.priorityEver = error * this.gainEver;
      this.priority = max(this.isNearView ? error * this.gainNow : 0, this.priorityEver * this.unseenShare);
      this.clearance = this.reach = ENDLESS;
      this.turnGain = 1 / this.unseenShare;
      return;
    }

    const clearance = (this.clearance = this.reach = max(distance - radius, camera.near, 1e-9));
    this.priorityEver = (error * this.gainEver) / clearance;
    this.priority = this.priorityEver * this.unseenShare;
    this.turnGain = max(1, this.cornerTan);
    if (!this.isNearView) return;

    // Ground in view is no nearer than the near plane, however far the sphere reaches behind it.
    const lean = abs(m[5]);
    const depth = max(z - radius, max(clearance / this.cornerSec, camera.near) - lean * error, 1e-9);
    const leanGain = lean * this.focal * this.cornerSec;
    let gain = this.gainNow;
    if (z > radius) {
      const perDepth = 1 / z;
      const across = this.focalX * (m[3] - m[5] * min(max(x * perDepth, camera.left), camera.right));
      const up = this.focalY * (m[4] - m[5] * min(max(y * perDepth, camera.bottom), camera.top));
      gain = min(gain, sqrt(across * across + up * up) + leanGain * radius * perDepth);
    }
    // Under this gain, the share of `priorityEver` is what counts.
    gain = max(gain, (this.unseenShare * this.gainEver * depth) / clearance);
    this.priority = (error * gain) / depth;
    this.reach = (depth * gain) / (gain + leanGain);
  }

  /** What the last node's priority would be in a corner of the screen. A node kept to this survives a look around. */
  get priorityInCorner(): number {
    if (this.camera.isOrthographic) return this.priority;
    const steepness = this.rise / this.distance;
    return (this.priorityEver / this.cornerSec) * sqrt(1 - steepness * steepness);
  }
}
