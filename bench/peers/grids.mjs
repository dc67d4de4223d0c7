// The regular grids that Babylon's own grounds are made of.
import { GroundMesh } from "@babylonjs/core/Meshes/groundMesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";

const { hypot, max, min } = Math;

/** Past this many samples a side, a peer that holds every one needs gigabytes. */
export const LARGEST_FOR_PEERS = 2049;

export function writePosition({ heights, columns, rows, width, depth }, column, row, positions, vertex) {
  positions[3 * vertex] = (column / (columns - 1) - 0.5) * width;
  positions[3 * vertex + 1] = heights[row * columns + column];
  positions[3 * vertex + 2] = (0.5 - row / (rows - 1)) * depth;
}

function writeShading({ heights, columns, rows, width, depth }, column, row, { normals, uvs }, vertex) {
  const at = row * columns + column;
  const x = ((heights[at - min(column, 1)] - heights[at + min(columns - 1 - column, 1)]) * (columns - 1)) / width;
  const z =
    ((heights[at + columns * min(rows - 1 - row, 1)] - heights[at - columns * min(row, 1)]) * (rows - 1)) / depth;
  const length = hypot(x, 2, z);
  normals[3 * vertex] = x / length;
  normals[3 * vertex + 1] = 2 / length;
  normals[3 * vertex + 2] = z / length;
  uvs[2 * vertex] = column / (columns - 1);
  uvs[2 * vertex + 1] = 1 - row / (rows - 1);
}

/** Every `stride`th sample of a square of `cells` cells. A `skirt` hangs that far down from its rim, to hide cracks. */
export function gridOf(ground, { left = 0, top = 0, cells = ground.columns - 1, stride = 1, skirt = 0 } = {}) {
  const steps = cells / stride;
  const border = skirt > 0 ? 1 : 0;
  const side = steps + 1 + 2 * border;
  const data = Object.assign(new VertexData(), {
    positions: new Float32Array(3 * side * side),
    normals: new Float32Array(3 * side * side),
    uvs: new Float32Array(2 * side * side),
    indices: new (side < 256 ? Uint16Array : Uint32Array)(6 * ((side - 1) ** 2 - 4 * border)),
  });
  for (let y = -border, vertex = 0, end = 0; y <= steps + border; y++) {
    for (let x = -border; x <= steps + border; x++, vertex++) {
      const column = left + stride * max(0, min(x, steps));
      const row = top + stride * max(0, min(y, steps));
      writePosition(ground, column, row, data.positions, vertex);
      writeShading(ground, column, row, data, vertex);
      if (min(x, y) < 0 || max(x, y) > steps) data.positions[3 * vertex + 1] -= skirt;
      const isCorner = (x < 0 || x === steps) && (y < 0 || y === steps);
      if (isCorner || max(x, y) === steps + border) continue;
      const opposite = vertex + side + 1;
      data.indices.set([vertex, opposite, vertex + 1, vertex + side, opposite, vertex], end);
      end += 6;
    }
  }
  return data;
}

/** A ground that never moves, with the usual savings for one. */
export function meshOf(data, scene) {
  const mesh = new GroundMesh("ground", scene);
  data.applyToMesh(mesh);
  mesh._setReady(true);
  return mesh.freezeWorldMatrix();
}
