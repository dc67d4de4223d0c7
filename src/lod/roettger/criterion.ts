import type { Eye } from "../view/eye.js";
import { COLUMN, ERROR, HALF_HEIGHT, MID_HEIGHT, RADIUS, ROW } from "../view/nodeBounds.js";
import type { Criterion, View } from "../view/view.js";
import { C } from "./roughness.js";

const { abs, max, min, sqrt, SQRT2 } = Math;

/** Past this tolerance the least resolution gives way too, or a low triangle cap could never be met. */
const C_HOLDS_UP_TO = 2;

/**
 * Röttger's decision variable, f = l / (d C max(c d2, 1)), as the priority tolerance / f: a node opens when f < 1.
 *
 * l is the L1 distance along the ground, which is up to √2 times the true one. So the pixel error is held if
 * C c = √2 gain / tolerance, with the gain of the worst place on the screen. Steering the tolerance steers c.
 */
export class DecisionVariable implements Criterion {
  adjust(eye: Eye, bounds: Float32Array, at: number, view: View): void {
    // Distance means nothing to an orthographic camera, so the projected error stands.
    if (eye.camera.isOrthographic) return;
    const { position } = eye;
    const side = bounds[at + RADIUS];
    const along =
      abs(position[0] - bounds[at + COLUMN]) * eye.columnScale + abs(position[2] - bounds[at + ROW]) * eye.rowScale;
    const above = max(abs(position[1] - bounds[at + MID_HEIGHT]) - bounds[at + HALF_HEIGHT], 0) * eye.heightScale;
    const d = side * eye.cellScale;
    // Under a sheared transform, only the sphere's distance is sure to be no more than the true one.
    const l = max(
      min(sqrt(max(along - d, 0) ** 2 + 2 * above * above), SQRT2 * eye.clearance),
      SQRT2 * eye.camera.near,
      1e-9,
    );

    const leastResolution = side > 1 ? C * d * min(view.tolerance, C_HOLDS_UP_TO) : 0;
    const priority = max(SQRT2 * eye.gainAround * bounds[at + ERROR], leastResolution) / l;
    eye.priorityEver = (priority * eye.gainEver) / eye.gainAround;
    eye.priority = max(eye.isNearView ? priority : 0, eye.priorityEver * eye.unseenShare);
    eye.clearance = eye.reach = l / SQRT2;
  }
}
