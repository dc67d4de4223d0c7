import type { Grid } from "../../field/grid.js";
import { Frustum } from "../../geometry/frustum.js";
import { CameraView } from "./cameraView.js";

const { abs, log, max, min, sqrt } = Math;

/** What follows from one camera, once a frame: where it is over the grid, what it sees, and how far it has moved. */
export class EyePose {
  readonly camera = new CameraView();
  readonly frustum = new Frustum();
  /** From (column, height, row) to the camera's space: the images of the three axes, then that of the origin. */
  readonly toView = new Float64Array(12);
  /** The camera's place, as (column, height, row). */
  readonly position = new Float64Array(3);
  /** The length in the world of a unit of height, and the most that a step of one sample along the ground can be. */
  heightScale = 0.5;
  cellScale = 0.5;
  columnScale = 0.5;
  rowScale = 0.5;
  /** Above 1 if the terrain is sheared, so that heights are not square to the ground. */
  shear = 0.5;
  /** Pixels for each unit across and up the view, and the greater of the two. */
  focalX = 0.5;
  focalY = 0.5;
  focal = 0.5;
  /** The tangent of the angle from the camera's axis to the farthest corner of the screen, and its secant. */
  cornerTan = 0.5;
  cornerSec = 0.5;
  /** For each side of the view, the factor that turns its plane's equation into a distance. */
  readonly sideScales = new Float64Array(4);
  /** The most pixels that a unit of height covers at unit depth, anywhere on the screen as the camera is now. */
  gainNow = 0.5;
  /** The most pixels that it covers at unit distance, however the camera turns. */
  gainEver = 0.5;
  /** The same, as long as the camera tilts no more than it has lately: it may still look all around. */
  gainAround = 0.5;

  /** Since the last camera: world units moved, radians turned, and the logarithm of the change in magnification. */
  travelled = 0.5;
  turned = 0.5;
  zoomed = 0.5;

  private readonly grid: Grid;
  private readonly fromView = new Float64Array(9);
  private readonly previous = new Float64Array(9);

  constructor(grid: Grid) {
    this.grid = grid;
  }

  /** Takes up a camera. The measures of motion mean nothing after the first. */
  follow(camera: CameraView): void {
    const { toView, previous, camera: old, gainEver, focalX, focalY, heightScale } = this;
    for (let i = 0; i < 9; i++) previous[i] = toView[i];
    const widened = max(
      abs(camera.left - old.left),
      abs(camera.right - old.right),
      abs(camera.top - old.top),
      abs(camera.bottom - old.bottom),
    );
    const nearer = camera.isOrthographic || camera.near >= old.near ? 0 : log(old.near / camera.near);
    old.copy(camera);
    this.place();
    this.measureLens();
    this.buildFrustum();

    const tilt =
      sqrt((toView[3] - previous[3]) ** 2 + (toView[4] - previous[4]) ** 2 + (toView[5] - previous[5]) ** 2) /
      heightScale;
    // A tilt counts twice: it moves the ground across the screen, and the point that heights run towards as well.
    this.turned += tilt;
    if (camera.isOrthographic) this.travelled += widened;
    else this.turned += widened;
    // The terrain's own scale is part of the turn, so the last term leaves it out.
    this.zoomed =
      nearer +
      max(
        abs(log(this.focalX / focalX)),
        abs(log(this.focalY / focalY)),
        abs(log((this.gainEver * heightScale) / (gainEver * this.heightScale))),
      );
    if (this.zoomed < 1e-12) this.zoomed = 0;
  }

  /** Whether the camera has tilted past what `gainAround` allows for. */
  get hasOutgrownGain(): boolean {
    return this.gainAround < this.gainEver && this.gainNow * this.cornerSec > this.gainAround;
  }

  /** Sets `gainAround` for the present tilt, with a share to spare. */
  fitGain(spare: number): void {
    this.gainAround = min(this.gainNow * this.cornerSec * (1 + spare), this.gainEver);
  }

  private place(): void {
    const { toView: m, fromView: inverse, position, grid } = this;
    const local = this.camera.localToView;
    for (let k = 0; k < 3; k++) {
      m[k] = (local[k] * grid.width) / (grid.columns - 1);
      m[3 + k] = local[4 + k];
      m[6 + k] = (-local[8 + k] * grid.depth) / (grid.rows - 1);
      m[9 + k] = local[12 + k] - (local[k] * grid.width) / 2 + (local[8 + k] * grid.depth) / 2;
    }

    // Where the old camera lies in the new one's space, and how far old-to-new is from leaving directions alone.
    let travelled = 0;
    let turned = 0;
    for (let k = 0; k < 3; k++) {
      travelled += (position[0] * m[k] + position[1] * m[3 + k] + position[2] * m[6 + k] + m[9 + k]) ** 2;
      for (let j = 0; j < 3; j++) {
        turned +=
          (inverse[3 * j] * m[k] + inverse[3 * j + 1] * m[3 + k] + inverse[3 * j + 2] * m[6 + k] - (j === k ? 1 : 0)) **
          2;
      }
    }
    this.travelled = sqrt(travelled);
    this.turned = sqrt(turned / 2);

    invert(m, inverse);
    for (let k = 0; k < 3; k++) position[k] = -(m[9] * inverse[k] + m[10] * inverse[3 + k] + m[11] * inverse[6 + k]);
    const across = dot(m, 0, 0);
    const down = dot(m, 6, 6);
    this.columnScale = sqrt(across);
    this.rowScale = sqrt(down);
    this.heightScale = sqrt(dot(m, 3, 3));
    this.cellScale = sqrt((across + down) / 2 + sqrt(((across - down) / 2) ** 2 + dot(m, 0, 6) ** 2));
    this.shear = 1 + min(1, sqrt(dot(m, 0, 3) ** 2 + dot(m, 6, 3) ** 2) / (this.cellScale * this.heightScale));
  }

  private measureLens(): void {
    const { toView: m, sideScales } = this;
    const { left, right, bottom, top, width, height, isOrthographic } = this.camera;
    this.focalX = width / (right - left);
    this.focalY = height / (top - bottom);
    this.focal = max(this.focalX, this.focalY);
    const perspective = isOrthographic ? 0 : 1;
    this.cornerTan = perspective * sqrt(max(left * left, right * right) + max(bottom * bottom, top * top));
    this.cornerSec = sqrt(1 + this.cornerTan ** 2);
    sideScales[0] = 1 / sqrt(1 + perspective * left * left);
    sideScales[1] = 1 / sqrt(1 + perspective * right * right);
    sideScales[2] = 1 / sqrt(1 + perspective * bottom * bottom);
    sideScales[3] = 1 / sqrt(1 + perspective * top * top);
    const lean = perspective * m[5];
    const x = this.focalX * max(abs(m[3] - lean * left), abs(m[3] - lean * right));
    const y = this.focalY * max(abs(m[4] - lean * bottom), abs(m[4] - lean * top));
    this.gainNow = sqrt(x * x + y * y);
    this.gainEver = this.focal * this.heightScale * this.cornerSec ** 2;
  }

  private buildFrustum(): void {
    const { toView: m, camera } = this;
    const { planes } = this.frustum;
    for (let k = 0; k < 4; k++) {
      const x = m[3 * k];
      const y = m[3 * k + 1];
      const z = m[3 * k + 2];
      const one = k === 3 ? 1 : 0;
      const spread = camera.isOrthographic ? one : z;
      planes[k] = x - camera.left * spread;
      planes[4 + k] = camera.right * spread - x;
      planes[8 + k] = y - camera.bottom * spread;
      planes[12 + k] = camera.top * spread - y;
      planes[16 + k] = z - camera.near * one;
      planes[20 + k] = camera.far === Infinity ? one : camera.far * one - z;
    }
  }
}

function dot(m: Float64Array, a: number, b: number): number {
  return m[a] * m[b] + m[a + 1] * m[b + 1] + m[a + 2] * m[b + 2];
}

/** Inverts the 3 x 3 matrix at the start of `m`, by cofactors. */
export function invert(m: Float64Array, inverse: Float64Array): void {
  for (let row = 0; row < 3; row++) {
    const a = 3 * ((row + 1) % 3);
    const b = 3 * ((row + 2) % 3);
    for (let k = 0; k < 3; k++) {
      inverse[3 * k + row] = m[a + ((k + 1) % 3)] * m[b + ((k + 2) % 3)] - m[a + ((k + 2) % 3)] * m[b + ((k + 1) % 3)];
    }
  }
  const determinant = m[0] * inverse[0] + m[1] * inverse[3] + m[2] * inverse[6];
  for (let i = 0; i < 9; i++) inverse[i] /= determinant;
}
