import type { Eye } from "../view/eye.js";
import type { Hint, HintedMesh } from "./hints.js";
import { EXPONENTIAL_FOG, LINEAR_FOG, NO_FOG, type Surroundings } from "./surroundings.js";

const { abs, exp, max, min } = Math;

/** Ground lost in fog still draws an outline against the sky, and casts shadows. */
const LEAST_VISIBILITY = 1 / 16;
/** The fog is taken as it is a tenth of the way nearer. That allows for the camera to move, and for the fog to thin. */
const MAY_MOVE = 0.07;
const MAY_THIN = 0.03;

/** Weighs an error by how much of the ground shows through the fog. */
export class FogHint implements Hint {
  private mode = NO_FOG;
  private density = 0.5;
  private start = 0.5;
  private end = 0.5;

  follow({ fogMode, fogDensity, fogStart, fogEnd }: Surroundings, mesh: HintedMesh): void {
    const isAlike =
      fogMode === LINEAR_FOG
        ? max(abs(fogStart - this.start), abs(fogEnd - this.end)) <= MAY_THIN * abs(this.start)
        : abs(fogDensity - this.density) <= MAY_THIN * this.density;
    if (fogMode === this.mode && (isAlike || fogMode === NO_FOG)) return;
    this.mode = fogMode;
    this.density = fogDensity;
    this.start = fogStart;
    this.end = fogEnd;
    mesh.reconsider();
  }

  adjust(eye: Eye): void {
    if (this.mode === NO_FOG) return;
    const distance = (1 - MAY_MOVE - MAY_THIN) * eye.nearest;
    const thickness = distance * this.density;
    const shown =
      this.mode === LINEAR_FOG
        ? (this.end - distance) / (this.end - this.start)
        : exp(this.mode === EXPONENTIAL_FOG ? -thickness : -thickness * thickness);
    if (!(shown < 1)) return;
    eye.priority *= max(shown, LEAST_VISIBILITY);
    eye.priorityEver *= max(shown, LEAST_VISIBILITY);
    eye.leash = min(eye.leash, MAY_MOVE * eye.nearest);
  }
}
