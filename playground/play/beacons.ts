import { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateTube } from "@babylonjs/core/Meshes/Builders/tubeBuilder.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { TerrainLodMesh } from "babylon-terrain-lod";
import { metreOf, surfaceAt } from "../measures.js";
import type { Settings } from "../settings.js";

/** In shares of the field's width and depth. */
const PLACES = [
  [0.02, -0.2],
  [0.24, -0.08],
];

/** Two masts, for the hints that need places: full detail under each, and a line of sight between their tops. */
export class Beacons {
  readonly tops = PLACES.map(() => Vector3.Zero());
  private readonly terrain: TerrainLodMesh;
  private readonly material: StandardMaterial;
  private meshes: Mesh[] = [];

  constructor(terrain: TerrainLodMesh) {
    this.terrain = terrain;
    this.material = new StandardMaterial("beacon", terrain.getScene());
    Object.assign(this.material, { emissiveColor: new Color3(1, 0.3, 0.25), disableLighting: true });
  }

  apply({ fullDetail, lineOfSight }: Settings): void {
    const { terrain, tops, material } = this;
    const { width, depth } = terrain.heightField;
    const metre = metreOf(terrain.heightField);
    const feet = PLACES.map(([x, z]) => new Vector3(x * width, surfaceAt(terrain, x * width, z * depth), z * depth));
    feet.forEach((foot, i) => tops[i].set(foot.x, foot.y + 160 * metre, foot.z));
    const paths = fullDetail || lineOfSight ? feet.map((foot, i) => [foot, tops[i]]) : [];
    if (lineOfSight) paths.push(tops);
    for (const mesh of this.meshes) mesh.dispose();
    this.meshes = paths.map((path) => {
      const tube = CreateTube("beacon", { path, radius: 5 * metre, tessellation: 8 }, terrain.getScene());
      return Object.assign(tube, { material, isPickable: false });
    });
  }
}
