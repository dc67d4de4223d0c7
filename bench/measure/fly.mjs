import { drawnError } from "../stages.mjs";
import { allocatedBytes } from "./memory.mjs";
import { mean, quantile } from "./numbers.mjs";

/**
 * Flies a route, and times whole frames of the headless scene: everything that the main thread does short of the driver.
 * `errorOf(stage)` is asked at each stop, outside the time and the count of garbage.
 */
export function fly(stage, { poses, warmFrames, stops }, errorOf = drawnError) {
  const times = new Float64Array(poses.length - warmFrames);
  const [triangles, uploads] = [times.slice(), times.slice()];
  let [frame, garbage, errorPx] = [0, 0, 0];
  while (frame < warmFrames) stage.frame(poses[frame++]);
  for (const stop of stops) {
    garbage += allocatedBytes(() => {
      for (; frame <= stop; frame++) {
        stage.look(poses[frame]);
        const start = performance.now();
        stage.frame();
        times[frame - warmFrames] = performance.now() - start;
        triangles[frame - warmFrames] = stage.submitted;
        uploads[frame - warmFrames] = stage.terrain?.stats.uploadedBytes ?? 0;
      }
    });
    errorPx = Math.max(errorPx, errorOf(stage));
  }
  return {
    triangles: Math.round(mean(triangles)),
    errorPx,
    meanMs: mean(times),
    p99Ms: quantile(times, 0.99),
    uploadKB: mean(uploads) / 1e3,
    garbageKB: garbage / times.length / 1e3,
  };
}

export const unjudged = () => 0;
