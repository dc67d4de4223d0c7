import { GroundMesh } from "@babylonjs/core/Meshes/groundMesh.js";
import type { HeightField } from "../field/heightField.js";

/** The half of a terrain that answers for the true ground, whatever the camera does. */
export abstract class TerrainGround extends GroundMesh {
  /** The ground that this terrain stands for. */
  abstract get heightField(): HeightField;
}
