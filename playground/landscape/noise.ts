const { floor, imul } = Math;

/** A number from 0 to 1 that looks random, and is always the same for one lattice point and seed. */
export function hash(x: number, y: number, seed: number): number {
  let bits = imul(x, 0x27d4eb2d) ^ imul(y, 0x165667b1) ^ imul(seed + 1, 0x9e3779b1);
  bits = imul(bits ^ (bits >>> 15), 0x85ebca6b);
  bits = imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 8) / 0x1000000;
}

export const mix = (from: number, to: number, share: number): number => from + (to - from) * share;

export const clamp = (value: number, least: number, most: number): number =>
  value < least ? least : value > most ? most : value;

/** Eases from 0 at `from` to 1 at `to`. */
export function smoothstep(from: number, to: number, value: number): number {
  const t = clamp((value - from) / (to - from), 0, 1);
  return t * t * (3 - 2 * t);
}

function valueNoise(x: number, y: number, seed: number, mask: number): number {
  const left = floor(x);
  const top = floor(y);
  const across = smoothstep(0, 1, x - left);
  const upper = mix(hash(left & mask, top & mask, seed), hash((left + 1) & mask, top & mask, seed), across);
  const lower = mix(hash(left & mask, (top + 1) & mask, seed), hash((left + 1) & mask, (top + 1) & mask, seed), across);
  return mix(upper, lower, smoothstep(0, 1, y - top));
}

/** Octaves of noise, from about -1 to 1. With a `period`, a power of two, it tiles. */
export function fractalNoise(x: number, y: number, seed: number, octaves: number, period = 0, gain = 0.5): number {
  let sum = 0;
  for (let octave = 0, scale = 1, weight = 1; octave < octaves; octave++, scale *= 2, weight *= gain) {
    sum += weight * (valueNoise(x * scale, y * scale, 16 * seed + octave, period * scale - 1) - 0.5);
  }
  return sum;
}
