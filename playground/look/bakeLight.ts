import { clamp, mix, smoothstep } from "../landscape/noise.js";
import { paint, TO_SUN, type Painting } from "./paintings.js";

const { floor, hypot, max, min, round } = Math;

/** Heights from the -z row up, as a texture's rows run. */
export interface LightInput {
  heights: Float32Array;
  columns: number;
  rows: number;
  width: number;
  depth: number;
  seaLevel: number;
  /** The depth at which water hides its bed. */
  clearDepth: number;
}

/** Red: how much of the sun the ground sees. Green: of the sky. Blue: ridge or gully. Alpha: how opaque water is. */
export function bakeLight(input: LightInput): Painting {
  const { heights, columns, rows, width, seaLevel, clearDepth } = input;
  const cell = width / (columns - 1);
  const sunlight = castShadows(input);
  const reach = max(round(columns / 40), 1);
  const near = blurred(input, 2);
  const far = blurred(input, reach);
  return paint(columns, rows, (u, v) => {
    const column = floor(u * columns);
    const row = floor(v * rows);
    const at = row * columns + column;
    const ridge = (heights[at] - near[at]) / cell;
    const openness = 0.8 + (0.9 * (heights[at] - far[at])) / (reach * cell) + 0.5 * ridge;
    // The open sea takes on the border's texels.
    const isBorder = min(column, row, columns - 1 - column, rows - 1 - row) === 0;
    const murk = isBorder ? 1 : clamp((seaLevel - heights[at]) / clearDepth, 0, 1) ** 0.6;
    return [255 * sunlight[at], 255 * clamp(openness, 0.3, 1), 128 + 300 * ridge, 255 * murk];
  });
}

/** Sweeps away from the sun, carrying the top of the shadow and how far it has come, which sets how soft it is. */
function castShadows({ heights, columns, rows, width, depth }: LightInput): Float32Array {
  const cell = width / (columns - 1);
  const rowsAStep = ((TO_SUN.z / -TO_SUN.x) * cell * (rows - 1)) / depth;
  const fall = (cell * TO_SUN.y) / -TO_SUN.x;
  const stride = hypot(cell, fall);
  const sunlight = new Float32Array(columns * rows).fill(1);
  let tops = Float32Array.from({ length: rows }, (_, row) => heights[row * columns]);
  let lengths = new Float32Array(rows);
  for (let column = 1; column < columns; column++) {
    const [newTops, newLengths] = [new Float32Array(rows), new Float32Array(rows)];
    for (let row = 0; row < rows; row++) {
      const from = clamp(row + rowsAStep, 0, rows - 1.001);
      const before = floor(from);
      const top = mix(tops[before], tops[before + 1], from - before) - fall;
      const length = mix(lengths[before], lengths[before + 1], from - before) + stride;
      const height = heights[row * columns + column];
      sunlight[row * columns + column] = smoothstep(0.3 * cell + 0.03 * length, 0, top - height);
      newTops[row] = max(top, height);
      newLengths[row] = top > height ? length : 0;
    }
    [tops, lengths] = [newTops, newLengths];
  }
  return sunlight;
}

/** The mean height of a square around each sample. */
function blurred({ heights, columns, rows }: LightInput, reach: number): Float32Array {
  const along = (values: Float32Array, lines: number, lineStride: number, length: number, stride: number) => {
    const means = new Float32Array(values.length);
    for (let line = 0; line < lines; line++) {
      const valueAt = (i: number) => values[line * lineStride + clamp(i, 0, length - 1) * stride];
      let sum = 0;
      for (let i = -reach; i <= reach; i++) sum += valueAt(i);
      for (let i = 0; i < length; i++) {
        means[line * lineStride + i * stride] = sum / (2 * reach + 1);
        sum += valueAt(i + reach + 1) - valueAt(i - reach);
      }
    }
    return means;
  };
  return along(along(heights, rows, columns, columns, 1), columns, 1, rows, columns);
}
