import type { Grid } from "../field/grid.js";
import type { Region } from "../field/heightField.js";
import { CELL_CORNERS } from "../field/surface.js";
import { deinterleave, HEIGHT, VERTEX_FLOATS, writePlace, type MeshArrays } from "./vertexLayout.js";

/** Every `columnStep`th and `rowStep`th sample of a region, with vertices and triangles in a `GroundMesh`'s order. */
export function gridMesh(grid: Grid, region: Region, columnStep = 1, rowStep = 1): MeshArrays {
  const columns = (region.columns - 1) / columnStep + 1;
  const rows = (region.rows - 1) / rowStep + 1;
  const data = new Float32Array(columns * rows * VERTEX_FLOATS);
  const indices = new Uint32Array(6 * (columns - 1) * (rows - 1));
  for (let y = 0, vertex = 0, end = 0; y < rows; y++) {
    for (let x = 0; x < columns; x++, vertex++) {
      const column = region.column + x * columnStep;
      const row = region.row + y * rowStep;
      writePlace(grid, 2 * column, 2 * row, data, vertex * VERTEX_FLOATS);
      data[vertex * VERTEX_FLOATS + HEIGHT] = grid.heights[row * grid.columns + column];
      if (x === columns - 1 || y === rows - 1) continue;
      for (const corner of CELL_CORNERS) indices[end++] = vertex + (corner & 1) + (corner >> 1) * columns;
    }
  }
  return deinterleave(data, columns * rows, indices);
}
