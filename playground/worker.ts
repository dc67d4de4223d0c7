import { generateLandscape, type LandscapeOptions } from "./landscape/generateLandscape.js";
import { bakeLight } from "./look/bakeLight.js";
import { paintGrain, paintRipples, paintSky } from "./look/paintings.js";

const JOBS = {
  landscape: (options: LandscapeOptions) =>
    generateLandscape({ ...options, onProgress: (share) => postMessage({ share }) }),
  light: bakeLight,
  paintings: () => ({ sky: paintSky(), grain: paintGrain(), ripples: paintRipples() }),
};

export type Jobs = typeof JOBS;

onmessage = ({ data: { job, input } }) => {
  const result = JOBS[job as keyof Jobs](input);
  postMessage({ result }, { transfer: "heights" in result ? [result.heights.buffer] : [] });
};
