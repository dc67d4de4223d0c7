import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { PhysicsShapeHeightField, type PhysicsShape } from "@babylonjs/core/Physics/v2/physicsShape.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { HeightField, Region } from "../field/heightField.js";
import { heightsIn } from "../field/regions.js";

const { ceil, max, min } = Math;

const LEAST_TILE_CELLS = 128;
const MOST_TILES_A_SIDE = 32;

/** One of the height-field shapes that a terrain's body is made of. */
export interface Tile {
  readonly region: Region;
  shape?: PhysicsShape;
  isStale: boolean;
}

/**
 * Havok cannot change a shape, so tiles keep the cost of an edit small. They are square because Babylon scrambles the
 * samples of any other; where they do not divide the field, the last ones move back and overlap their neighbours.
 */
export function tilesOf({ columns, rows }: HeightField): Tile[] {
  const wanted = max(LEAST_TILE_CELLS, ceil((max(columns, rows) - 1) / MOST_TILES_A_SIDE));
  const cells = min(wanted, columns - 1, rows - 1);
  const starts = (samples: number): number[] =>
    Array.from({ length: ceil((samples - 1) / cells) }, (_, i) => min(i * cells, samples - 1 - cells));
  return starts(rows).flatMap((row) =>
    starts(columns).map((column) => ({ region: { column, row, columns: cells + 1, rows: cells + 1 }, isStale: true })),
  );
}

export function overlaps(a: Region, b: Region): boolean {
  return (
    max(a.column, b.column) < min(a.column + a.columns, b.column + b.columns) &&
    max(a.row, b.row) < min(a.row + a.rows, b.row + b.rows)
  );
}

/** A tile's shape, centred on its own origin. */
export function shapeOf(field: HeightField, region: Region, scaling: Vector3, scene: Scene): PhysicsShape {
  const heights = heightsIn(field, region);
  for (let i = 0; i < heights.length; i++) heights[i] *= scaling.y;
  const sizeX = (scaling.x * field.width * (region.columns - 1)) / (field.columns - 1);
  const sizeZ = (scaling.z * field.depth * (region.rows - 1)) / (field.rows - 1);
  return new PhysicsShapeHeightField(sizeX, sizeZ, region.columns, region.rows, heights, scene);
}

/** Where a tile's origin lies in the body. */
export function centreOf(field: HeightField, { column, row, columns, rows }: Region, scaling: Vector3): Vector3 {
  const x = ((column + (columns - 1) / 2) / (field.columns - 1) - 0.5) * field.width;
  const z = (0.5 - (row + (rows - 1) / 2) / (field.rows - 1)) * field.depth;
  return new Vector3(x * scaling.x, 0, z * scaling.z);
}
