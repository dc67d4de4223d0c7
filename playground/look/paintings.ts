import { clamp, fractalNoise, mix, smoothstep } from "../landscape/noise.js";

const { abs, cos, exp, hypot, max, PI, sin } = Math;

/** Red, green and blue, from 0 to 255. */
export type Rgb = readonly [number, number, number];

/** RGBA bytes, from the bottom row up. */
export interface Painting {
  pixels: Uint8Array;
  width: number;
  height: number;
}

/** A unit vector. The light map's sweep needs the sun nearer to -x than to any other side. */
export const TO_SUN = { x: -0.85, y: 0.375, z: -0.37 };
export const HAZE: Rgb = [190, 208, 226];
export const SHORE = 0.1;

export const blend = (from: Rgb, to: Rgb, share: number): Rgb => [
  mix(from[0], to[0], share),
  mix(from[1], to[1], share),
  mix(from[2], to[2], share),
];

export function paint(width: number, height: number, colorAt: (u: number, v: number) => readonly number[]): Painting {
  const pixels = new Uint8ClampedArray(4 * width * height).fill(255);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const color = colorAt((x + 0.5) / width, (y + 0.5) / height);
      for (let k = 0; k < color.length; k++) pixels[4 * (y * width + x) + k] = color[k];
    }
  }
  return { pixels: new Uint8Array(pixels.buffer), width, height };
}

/** All around, by longitude and latitude. It meets the fog's colour at the horizon. */
export function paintSky(): Painting {
  return paint(2048, 1024, (u, v) => {
    if (v < 0.5) return blend(HAZE, [30, 62, 92], smoothstep(0.5, 0.41, v));
    const y = -cos(v * PI);
    const x = -cos(2 * PI * u) * sin(v * PI);
    const z = -sin(2 * PI * u) * sin(v * PI);
    const fromSun = hypot(x - TO_SUN.x, y - TO_SUN.y, z - TO_SUN.z);
    const clear = blend(blend(HAZE, [112, 166, 224], 1 - exp(-6 * y)), [44, 96, 184], smoothstep(0.1, 1, y));
    const cloud = fractalNoise((1.3 * x) / (y + 0.12), (2 * z) / (y + 0.12), 5, 6, 0, 0.56);
    const cloudColor = blend([255, 251, 244], [206, 214, 230], smoothstep(0.25, 0.7, cloud));
    const sky = blend(clear, cloudColor, 0.9 * smoothstep(0.05, 0.42, cloud) * smoothstep(0.01, 0.14, y));
    const glow = 0.6 * exp(-3.5 * fromSun) + exp(-((fromSun / 0.045) ** 2));
    return blend(sky, [255, 247, 226], clamp(glow, 0, 1) * smoothstep(0, 0.1, y));
  });
}

/** Three tiling noises, which break up the ground's colours: patches, speckles and cracks. */
export function paintGrain(): Painting {
  return paint(512, 512, (u, v) => [
    128 + 130 * fractalNoise(8 * u, 8 * v, 1, 6, 8, 0.62),
    128 + 110 * fractalNoise(32 * u, 32 * v, 2, 4, 32, 0.85),
    60 + 330 * abs(fractalNoise(16 * u, 16 * v, 3, 5, 16, 0.6)),
  ]);
}

/** A tiling normal map. */
export function paintRipples(): Painting {
  const tilt = (u: number, v: number, seed: number) => 128 + 60 * fractalNoise(16 * u, 32 * v, seed, 4, 16, 0.75);
  return paint(256, 256, (u, v) => [tilt(u, v, 6), tilt(u, v, 7), 255]);
}

/** The ground's colour, by height along u, with the shore at `SHORE`, and by steepness along v. */
export function paintPalette(): Painting {
  return paint(512, 64, (u, steepness) => {
    const height = (u - SHORE) / (1 - SHORE);
    const woods = smoothstep(0.1, 0.24, steepness) * smoothstep(0.02, 0.05, height) * smoothstep(0.36, 0.22, height);
    const meadow = blend([116, 138, 68], [150, 142, 86], smoothstep(0.15, 0.55, height));
    const green = blend(meadow, [58, 88, 50], woods);
    const rock = blend([160, 144, 124], [112, 104, 102], smoothstep(0.35, 0.8, steepness));
    const bareFrom = max(0.56 - 0.8 * max(height - 0.2, 0), -0.1);
    const land = blend(green, rock, smoothstep(bareFrom, bareFrom + 0.09, steepness));
    const snowUpTo = 2.4 * (height - 0.4);
    const snowy = blend(
      land,
      [246, 248, 255],
      smoothstep(0.025, -0.025, steepness - Math.min(snowUpTo, 0.63)) * smoothstep(0.42, 0.48, height),
    );
    const shallows = blend([150, 214, 196], [30, 140, 160], smoothstep(0, -0.02, height));
    const beach = blend(shallows, [222, 204, 160], smoothstep(-0.003, 0.001, height));
    return blend(beach, snowy, smoothstep(0.001, 0.006, height));
  });
}
