import { Curve3 } from "@babylonjs/core/Maths/math.path.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { TerrainLodMesh } from "babylon-terrain-lod";
import { extentOf, surfaceAt } from "../measures.js";

const { cos, floor, max, PI, sin } = Math;

const STOPS = 48;
const LAP_SECONDS = 150;
const FIRST_BEARING = -1.42;

/** A closed flight that swings in over the peaks and out to the coast, clear of the ground. */
export class Tour {
  private readonly path: Vector3[];
  private readonly centre: Vector3;
  private laps = 0;

  constructor(terrain: TerrainLodMesh) {
    const field = terrain.heightField;
    const placeAt = (stop: number) => {
      const turn = (2 * PI * stop) / STOPS;
      const reach = 0.35 + 0.17 * cos(3 * turn);
      return new Vector3(
        reach * field.width * cos(FIRST_BEARING + turn),
        0,
        reach * field.depth * sin(FIRST_BEARING + turn),
      );
    };
    const stops = Array.from({ length: STOPS }, (_, stop) => {
      let highest = -Infinity;
      for (let ahead = -1.5; ahead <= 1.5; ahead += 0.05) {
        const { x, z } = placeAt(stop + ahead);
        highest = max(highest, surfaceAt(terrain, x, z));
      }
      return placeAt(stop).addInPlaceFromFloats(0, highest + 0.06 * extentOf(field), 0);
    });
    this.path = Curve3.CreateCatmullRomSpline(stops, 32, true).getPoints();
    this.centre = new Vector3(0, 0.8 * field.minHeight + 0.2 * field.maxHeight, 0);
  }

  /** Flies on, and returns where the camera is and what it looks at. */
  advance(seconds: number): { position: Vector3; target: Vector3 } {
    this.laps += seconds / LAP_SECONDS;
    const ahead = this.pointAt(this.laps + 0.1);
    ahead.y = this.centre.y;
    return { position: this.pointAt(this.laps), target: Vector3.Lerp(ahead, this.centre, 0.8) };
  }

  private pointAt(laps: number): Vector3 {
    const place = (laps % 1) * (this.path.length - 1);
    return Vector3.Lerp(this.path[floor(place)], this.path[floor(place) + 1], place % 1);
  }
}
