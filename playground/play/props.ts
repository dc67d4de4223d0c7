import type { DirectionalLight } from "@babylonjs/core/Lights/directionalLight.js";
import type { ShadowGenerator } from "@babylonjs/core/Lights/Shadows/shadowGenerator.js";
import type { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import type { TerrainLodMesh } from "babylon-terrain-lod";
import { extentOf } from "../measures.js";

/** The things on the ground. They cast shadows through a shadow map, which is made for the first of them. */
export class Props {
  private readonly terrain: TerrainLodMesh;
  private readonly sun: DirectionalLight;
  private readonly all = new Set<TransformNode>();
  private readonly standing = new Set<TransformNode>();
  private shadows: ShadowGenerator | undefined;

  constructor(terrain: TerrainLodMesh, sun: DirectionalLight) {
    this.terrain = terrain;
    this.sun = sun;
  }

  async add(prop: TransformNode): Promise<void> {
    this.all.add(prop);
    prop.onDisposeObservable.add(() => [this.all, this.standing].forEach((props) => props.delete(prop)));
    const { ShadowGenerator } = await import("@babylonjs/core/Lights/Shadows/shadowGenerator.js");
    if (prop.isDisposed()) return;
    const extent = extentOf(this.terrain.heightField);
    Object.assign(this.sun, { shadowMinZ: -2 * extent, shadowMaxZ: 2 * extent });
    this.sun.position.setAll(0);
    this.shadows ??= Object.assign(new ShadowGenerator(2048, this.sun), { usePercentageCloserFiltering: true });
    for (const mesh of prop instanceof AbstractMesh ? [prop] : prop.getChildMeshes())
      this.shadows.addShadowCaster(mesh);
  }

  /** Adds a prop that stays on the ground, even when that is dug away. */
  stand(prop: TransformNode, place: Vector3): Promise<void> {
    prop.position.copyFrom(place);
    this.standing.add(prop);
    return this.add(prop);
  }

  settle(): void {
    for (const { position } of this.standing) position.y = this.terrain.getHeightAtCoordinates(position.x, position.z);
  }

  clear(): void {
    for (const prop of this.all) prop.dispose();
  }
}
