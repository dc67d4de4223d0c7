import type { Eye } from "../view/eye.js";

export interface Hints {
  adjust(eye: Eye, bounds: Float32Array, at: number): void;
}
