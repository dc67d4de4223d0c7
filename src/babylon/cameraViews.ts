import type { Camera } from "@babylonjs/core/Cameras/camera.js";
import type { Matrix } from "@babylonjs/core/Maths/math.vector.js";
import type { CameraView } from "../lod/view/cameraView.js";

/** Describes a camera from its own matrices, so that any lens, rig or hand-set projection is followed as it is drawn. */
export function readCamera(camera: Camera, world: Matrix, into: CameraView): void {
  const scene = camera.getScene();
  const engine = scene.getEngine();
  const view = camera.getViewMatrix().m;
  const projection = camera.getProjectionMatrix().m;
  const forward = scene.useRightHandedSystem ? -1 : 1;

  // In doubles: far from the origin, the two translations nearly cancel.
  const local = world.m;
  for (let row = 0; row < 16; row += 4) {
    for (let k = 0; k < 3; k++) {
      const value =
        local[row] * view[k] +
        local[row + 1] * view[4 + k] +
        local[row + 2] * view[8 + k] +
        local[row + 3] * view[12 + k];
      into.localToView[row + k] = k === 2 ? forward * value : value;
    }
  }

  into.isOrthographic = projection[11] === 0;
  const shiftX = into.isOrthographic ? projection[12] : forward * projection[8];
  const shiftY = into.isOrthographic ? projection[13] : forward * projection[9];
  into.left = -shiftX / projection[0] - 1 / Math.abs(projection[0]);
  into.right = -shiftX / projection[0] + 1 / Math.abs(projection[0]);
  into.bottom = -shiftY / projection[5] - 1 / Math.abs(projection[5]);
  into.top = -shiftY / projection[5] + 1 / Math.abs(projection[5]);
  into.near = camera.minZ;
  into.far = camera.maxZ === 0 && !into.isOrthographic ? Infinity : camera.maxZ;

  const target = camera.outputRenderTarget;
  into.width = camera.viewport.width * (target ? target.getRenderWidth() : engine.getRenderWidth(true));
  into.height = camera.viewport.height * (target ? target.getRenderHeight() : engine.getRenderHeight(true));
}
