import type { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { HeightField } from "babylon-terrain-lod";

const { ceil, floor, hypot, max, min } = Math;

/** In radii: how deep the bowl is, how high its lip, and how far the lip reaches. */
const DEPTH = 0.45;
const LIP = 0.1;
const REACH = 1.6;

/** Digs a bowl with a raised lip. Every terrain on the field follows, and so does its physics body. */
export function digCrater(field: HeightField, centre: Vector3, radius: number): void {
  const cellWidth = field.width / (field.columns - 1);
  const cellDepth = field.depth / (field.rows - 1);
  const middleColumn = (centre.x + field.width / 2) / cellWidth;
  const middleRow = (field.depth / 2 - centre.z) / cellDepth;
  const column = max(floor(middleColumn - (REACH * radius) / cellWidth), 0);
  const row = max(floor(middleRow - (REACH * radius) / cellDepth), 0);
  const columns = min(ceil(middleColumn + (REACH * radius) / cellWidth) + 1, field.columns) - column;
  const rows = min(ceil(middleRow + (REACH * radius) / cellDepth) + 1, field.rows) - row;

  const heights = new Float32Array(columns * rows).map((_, i) => {
    const x = column + (i % columns);
    const y = row + floor(i / columns);
    const out = hypot((x - middleColumn) * cellWidth, (y - middleRow) * cellDepth) / radius;
    const nearness = min(max((REACH - out) / (REACH - 1), 0), 1);
    const shape = out < 1 ? (DEPTH + LIP) * out * out - DEPTH : LIP * nearness ** 2;
    // On a hillside, the bowl is partly levelled, so that it holds a ball.
    const old = field.heights[y * field.columns + x];
    return old + 0.6 * nearness * (centre.y - old) + radius * shape;
  });
  field.setHeights({ column, row, columns, rows }, heights);
}
