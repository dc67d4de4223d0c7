import type { Area } from "../../field/grid.js";
import type { Eye } from "../view/eye.js";
import { COLUMN, ERROR, RADIUS, ROW } from "../view/nodeBounds.js";
import type { View } from "../view/view.js";
import { favour } from "./fullDetail.js";
import type { Hint, HintedMesh } from "./hints.js";
import type { Surroundings } from "./surroundings.js";

/** Splits the ground under decals until it is exact. Any error at all, however few pixels it is, would bury them. */
export class ExactAreasHint implements Hint {
  private areas: readonly Area[] = [];

  follow({ exactAreas }: Surroundings, mesh: HintedMesh): void {
    const before = this.areas;
    if (exactAreas === before) return;
    this.areas = exactAreas;
    for (const area of [...before, ...exactAreas]) {
      if (before.includes(area) !== exactAreas.includes(area)) mesh.refresh(area, false);
    }
  }

  adjust(eye: Eye, bounds: Float32Array, at: number, view: View): void {
    if (bounds[at + ERROR] === 0) return;
    const column = bounds[at + COLUMN];
    const row = bounds[at + ROW];
    for (let i = 0; i < this.areas.length; i++) {
      const { left, top, right, bottom } = this.areas[i];
      if (Math.max(left - column, column - right, top - row, row - bottom) >= bounds[at + RADIUS]) continue;
      return favour(eye, view);
    }
  }
}
