import { HeightField } from "../src/field/heightField.js";

/** Seeded value noise, 100 units a side, with detail down to a few cells. */
export function hills(columns, rows = columns, { seed = 1, relief = 22, roughness = 0.45 } = {}) {
  const lattice = (x, y, octave) => {
    let hash = Math.imul(x, 374761393) + Math.imul(y, 668265263) + Math.imul(seed + 31 * octave, 1442695041);
    hash = Math.imul(hash ^ (hash >>> 13), 1274126177);
    return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32 - 0.5;
  };
  const mix = (a, b, t) => a + (b - a) * t * t * (3 - 2 * t);
  const heights = new Float32Array(columns * rows);
  for (let octave = 0, cells = 4; 4 * cells < columns; octave++, cells *= 2) {
    const amplitude = relief * roughness ** octave;
    for (let i = 0; i < heights.length; i++) {
      const x = ((i % columns) * cells) / (columns - 1);
      const y = (((i / columns) | 0) * cells) / (rows - 1);
      const along = (row) => mix(lattice(x | 0, row, octave), lattice((x | 0) + 1, row, octave), x % 1);
      heights[i] += amplitude * mix(along(y | 0), along((y | 0) + 1), y % 1);
    }
  }
  return new HeightField({ heights, columns, rows, width: 100, depth: 100 });
}
