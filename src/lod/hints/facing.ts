import type { HeightField } from "../../field/heightField.js";
import { runAtOnce } from "../../field/slices.js";
import type { Eye } from "../view/eye.js";
import { COLUMN, ERROR, HALF_HEIGHT, MID_HEIGHT, RADIUS, ROW } from "../view/nodeBounds.js";
import type { Hint } from "./hints.js";
import type { TerrainHints } from "./options.js";
import { PER_COLUMN, PER_ROW, SlopeBounds } from "./slopeBounds.js";

const { abs, ceil, floor, max, min } = Math;

/** The hints that go by the ground's slopes: back faces, silhouettes and normal distortion. */
export class FacingHint implements Hint {
  private readonly table: SlopeBounds;
  private readonly backFaces: number;
  private readonly silhouettes: number;
  private readonly normals: number;

  constructor(field: HeightField, { backFaces = 1, silhouettes = 1, normals = 0 }: TerrainHints) {
    this.table = field.table(SlopeBounds);
    runAtOnce(this.table.prepare());
    this.backFaces = backFaces;
    this.silhouettes = silhouettes;
    this.normals = normals;
  }

  adjust(eye: Eye, bounds: Float32Array, at: number): void {
    const column = bounds[at + COLUMN];
    const row = bounds[at + ROW];
    const radius = bounds[at + RADIUS];
    if (bounds[at + ERROR] === 0) return;
    this.table.read(
      floor(column - radius) | 0,
      floor(row - radius) | 0,
      ceil(column + radius) | 0,
      ceil(row + radius) | 0,
    );
    const { slopes } = this.table;
    const spreadX = (slopes[PER_COLUMN + 1] - slopes[PER_COLUMN]) / 2;
    const spreadY = (slopes[PER_ROW + 1] - slopes[PER_ROW]) / 2;
    let factor = max(1, (this.normals * 0.1 * 2 * radius * 2 * max(spreadX, spreadY)) / bounds[at + ERROR]);

    if (!eye.camera.isOrthographic && this.backFaces * this.silhouettes > 1) {
      // Ground faces the camera if that lies above its tangent plane. This is how far above, give or take `doubt`.
      const slopeX = slopes[PER_COLUMN] + spreadX;
      const slopeY = slopes[PER_ROW] + spreadY;
      const x = eye.position[0] - column;
      const y = eye.position[2] - row;
      const steepest = abs(slopeX) + spreadX + abs(slopeY) + spreadY;
      const above = eye.position[1] - bounds[at + MID_HEIGHT] - slopeX * x - slopeY * y;
      const doubt = bounds[at + HALF_HEIGHT] + steepest * radius + spreadX * abs(x) + spreadY * abs(y);
      if (above < -doubt) factor /= this.backFaces;
      else if (above <= doubt) factor *= this.silhouettes;
      const perTravel = 1 / eye.heightScale + steepest / min(eye.columnScale, eye.rowScale);
      if (abs(above) > doubt) eye.leash = min(eye.leash, max((abs(above) - doubt) / perTravel, 0.03 * eye.clearance));
    }
    eye.priority *= factor;
    eye.priorityEver *= factor;
  }
}
