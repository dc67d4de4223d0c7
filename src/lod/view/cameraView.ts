/** A camera as the terrain sees it, free of any engine's conventions. */
export class CameraView {
  /** From the terrain's local space to the camera's, where +x is right, +y up and +z forward. Row vectors, 4 x 4. */
  readonly localToView = new Float64Array(16).fill(1, 15);
  isOrthographic = false;
  /** The edges of the view: at z = 1 for a perspective camera, and at any z for an orthographic one. */
  left = -0.5;
  right = 0.5;
  bottom = -0.5;
  top = 0.5;
  near = 0.5;
  /** May be `Infinity`. */
  far = Infinity;
  /** The viewport, in pixels. */
  width = 0.5;
  height = 0.5;

  /** False for a camera that can show nothing: a NaN, a zero scale, an empty viewport. */
  get isUsable(): boolean {
    const m = this.localToView;
    const volume =
      m[0] * (m[5] * m[10] - m[6] * m[9]) - m[1] * (m[4] * m[10] - m[6] * m[8]) + m[2] * (m[4] * m[9] - m[5] * m[8]);
    const pixels = (this.width / (this.right - this.left)) * (this.height / (this.top - this.bottom));
    return (
      volume !== 0 &&
      pixels > 0 &&
      this.far > this.near &&
      Number.isFinite(volume + pixels + this.near + m[12] + m[13] + m[14])
    );
  }

  hasLensOf(other: CameraView): boolean {
    return (
      this.isOrthographic === other.isOrthographic &&
      this.left === other.left &&
      this.right === other.right &&
      this.bottom === other.bottom &&
      this.top === other.top &&
      this.near === other.near &&
      this.far === other.far &&
      this.width === other.width &&
      this.height === other.height
    );
  }

  equals(other: CameraView): boolean {
    for (let i = 0; i < 16; i++) if (this.localToView[i] !== other.localToView[i]) return false;
    return this.hasLensOf(other);
  }

  copy(other: CameraView): void {
    this.localToView.set(other.localToView);
    this.isOrthographic = other.isOrthographic;
    this.left = other.left;
    this.right = other.right;
    this.bottom = other.bottom;
    this.top = other.top;
    this.near = other.near;
    this.far = other.far;
    this.width = other.width;
    this.height = other.height;
  }
}
