import type { Grid } from "../field/grid.js";
import { heightAt } from "../field/surface.js";
import type { EyePose } from "../lod/view/eyePose.js";

const { abs, max, min, sqrt } = Math;

/** A triangle's sides are cut in at most this many parts, which makes 15 points. */
const MOST_PARTS = 4;

/**
 * How far on screen a triangle is drawn from the true ground, at the worst of some points on it. It owes nothing to
 * the strategy's own bounds, and so can show them wrong.
 * @param c (column, height, row) of each corner
 * @returns pixels, or -1 if no camera sees any of the points
 */
export function sampledPixelError(grid: Grid, eyes: readonly EyePose[], c: Float64Array): number {
  const span = max(abs(c[3] - c[0]), abs(c[6] - c[0]), abs(c[5] - c[2]), abs(c[8] - c[2]));
  const parts = span > 2 ? MOST_PARTS : 2;
  let worst = -1;
  for (let i = 0; i <= parts; i++) {
    for (let j = 0; i + j <= parts; j++) {
      const b = i / parts;
      const d = j / parts;
      const a = 1 - b - d;
      const column = a * c[0] + b * c[3] + d * c[6];
      const row = a * c[2] + b * c[5] + d * c[8];
      if (column > grid.columns - 1 || row > grid.rows - 1) continue;
      const height = heightAt(grid, column, row);
      const lift = a * c[1] + b * c[4] + d * c[7] - height;
      for (const eye of eyes) worst = max(worst, pixelsMoved(eye, column, height, row, lift));
    }
  }
  return worst;
}

/** How far a point moves on the screen when it is lifted, or -1 if it is out of view. */
function pixelsMoved(eye: EyePose, column: number, height: number, row: number, lift: number): number {
  const { toView: m, camera } = eye;
  const x = column * m[0] + height * m[3] + row * m[6] + m[9];
  const y = column * m[1] + height * m[4] + row * m[7] + m[10];
  const z = column * m[2] + height * m[5] + row * m[8] + m[11];
  const scale = camera.isOrthographic ? 1 : 1 / z;
  const u = x * scale;
  const v = y * scale;
  if (min(z - camera.near, camera.far - z, u - camera.left, camera.right - u, v - camera.bottom, camera.top - v) < 0) {
    return -1;
  }
  const liftedScale = camera.isOrthographic ? 1 : 1 / max(z + lift * m[5], camera.near);
  const across = ((x + lift * m[3]) * liftedScale - u) * eye.focalX;
  const up = ((y + lift * m[4]) * liftedScale - v) * eye.focalY;
  return sqrt(across * across + up * up);
}
