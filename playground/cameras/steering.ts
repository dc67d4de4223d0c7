import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";

/** By `KeyboardEvent.code`, which names a key's place, so that any layout works. */
const DIRECTIONS: Record<string, Vector3> = {
  KeyW: Vector3.Forward(),
  KeyS: Vector3.Backward(),
  KeyA: Vector3.Left(),
  KeyD: Vector3.Right(),
  KeyE: Vector3.Up(),
  KeyQ: Vector3.Down(),
};
const TURNS: Record<string, Vector3> = {
  ArrowLeft: Vector3.Down(),
  ArrowRight: Vector3.Up(),
  ArrowUp: Vector3.Left(),
  ArrowDown: Vector3.Right(),
};

/** Whether a key press is meant for the scene, and not for the panel or the browser. */
export const isForScene = (event: KeyboardEvent): boolean =>
  !(event.ctrlKey || event.metaKey || event.altKey || (event.target as Element).closest("#panel"));

/** The keys that are held, on a keyboard or on the screen's pad. */
export class Steering {
  private readonly held = new Set<string>();

  constructor(onSteer: () => void) {
    const press = (code: string) => {
      this.held.add(code);
      if (code in DIRECTIONS || code in TURNS) onSteer();
    };
    addEventListener("keydown", (event) => isForScene(event) && press(event.code));
    addEventListener("keyup", ({ code }) => this.held.delete(code));
    addEventListener("blur", () => this.held.clear());
    for (const button of document.querySelectorAll<HTMLElement>("[data-key]")) {
      button.onpointerdown = () => press(button.dataset.key!);
      button.onpointerup = button.onpointerleave = () => this.held.delete(button.dataset.key!);
      button.oncontextmenu = (event) => event.preventDefault();
    }
  }

  /** In the camera's own space. It is longer while Shift is held. */
  get direction(): Vector3 {
    const isHurried = this.held.has("ShiftLeft") || this.held.has("ShiftRight");
    return this.sum(DIRECTIONS).scale(isHurried ? 4 : 1);
  }

  /** About the camera's x and y axes. */
  get turn(): Vector3 {
    return this.sum(TURNS);
  }

  private sum(vectors: Record<string, Vector3>): Vector3 {
    const sum = Vector3.Zero();
    for (const code of this.held) if (code in vectors) sum.addInPlace(vectors[code]);
    return sum.normalize();
  }
}
