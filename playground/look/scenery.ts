import { DirectionalLight } from "@babylonjs/core/Lights/directionalLight.js";
import { HemisphericLight } from "@babylonjs/core/Lights/hemisphericLight.js";
import { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import type { Texture } from "@babylonjs/core/Materials/Textures/texture.js";
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { Scene } from "@babylonjs/core/scene.js";
import type { HeightField, ProgressOptions } from "babylon-terrain-lod";
import { inWorker } from "../inWorker.js";
import { extentOf, seaLevelOf } from "../measures.js";
import type { Jobs } from "../worker.js";
import { GroundPlugin } from "./groundPlugin.js";
import { HAZE, paintPalette, TO_SUN, type Painting } from "./paintings.js";
import { createSea, createSky, HORIZON } from "./skyAndSea.js";
import { createTexture } from "./textures.js";

const LARGEST_LIGHT_MAP = 1025;

/** Works out the sun's shadows and the sky's light for a field, in a worker. */
export function bakeLightOf(field: HeightField, progress?: ProgressOptions): Promise<Painting> {
  const columns = Math.min(field.columns, LARGEST_LIGHT_MAP);
  const rows = Math.min(field.rows, LARGEST_LIGHT_MAP);
  const heights = new Float32Array(columns * rows);
  for (let row = 0; row < rows; row++) {
    const start = Math.round((1 - row / (rows - 1)) * (field.rows - 1)) * field.columns;
    for (let column = 0; column < columns; column++) {
      heights[row * columns + column] =
        field.heights[start + Math.round((column * (field.columns - 1)) / (columns - 1))];
    }
  }
  const seaLevel = seaLevelOf(field) ?? field.minHeight;
  const clearDepth = Math.min(0.06 * field.maxHeight, seaLevel - field.minHeight) || 1;
  return inWorker(
    "light",
    { heights, columns, rows, width: field.width, depth: field.depth, seaLevel, clearDepth },
    progress,
  );
}

/** Sun, sky, fog, sea and the ground's material, fitted to whichever field is shown. */
export class Scenery {
  readonly groundMaterial: StandardMaterial;
  readonly sun: DirectionalLight;
  readonly sea: Mesh & { material: StandardMaterial };
  private readonly skylight: HemisphericLight;
  private readonly sky: Mesh;
  private readonly ground: GroundPlugin;
  private readonly scene: Scene;

  constructor(scene: Scene, { sky, grain, ripples }: ReturnType<Jobs["paintings"]>) {
    this.scene = scene;
    scene.fogMode = Scene.FOGMODE_EXP;
    scene.fogColor = Color3.FromInts(...HAZE);
    scene.clearColor = scene.fogColor.toColor4();
    this.sun = new DirectionalLight("sun", new Vector3(-TO_SUN.x, -TO_SUN.y, -TO_SUN.z), scene);
    this.sun.diffuse = new Color3(1, 0.86, 0.68);
    this.sun.intensity = 1.7;
    this.skylight = new HemisphericLight("skylight", Vector3.Up(), scene);
    this.skylight.intensity = 0.55;
    this.skylight.specular = Color3.Black();
    this.sky = createSky(sky, scene);
    this.sea = createSea(sky, ripples, scene);
    this.groundMaterial = new StandardMaterial("ground", scene);
    this.groundMaterial.specularColor = Color3.Black();
    this.ground = new GroundPlugin(this.groundMaterial, {
      groundPalette: createTexture(paintPalette(), scene),
      groundGrain: createTexture(grain, scene, true),
      groundLight: createTexture({ pixels: new Uint8Array(4), width: 1, height: 1 }, scene),
    });
  }

  dress(terrain: AbstractMesh): void {
    terrain.material = this.groundMaterial;
    terrain.receiveShadows = true;
    // The ground's share of the sky's light is baked.
    this.skylight.excludedMeshes.push(terrain);
  }

  /** Lays a picture over the ground, or with `null` takes it off. */
  drape(picture: Texture | null): void {
    this.groundMaterial.diffuseTexture?.dispose();
    this.groundMaterial.diffuseTexture = picture;
  }

  fit(field: HeightField): void {
    const extent = extentOf(field);
    const relief = field.maxHeight - field.minHeight;
    const shore = seaLevelOf(field) ?? field.minHeight - 0.03 * relief;
    // Low hills get no snow.
    const peaks = Math.max(field.maxHeight - shore, 0.02 * extent);
    this.ground.frame.set(1 / field.width, 1 / field.depth, shore, 1 / peaks);
    this.sky.scaling.setAll(extent);
    this.sea.scaling.setAll(extent);
    this.sea.position.y = shore;
  }

  /** Cameras that look from afar get clearer air. */
  setFog(field: HeightField, isFromAfar: boolean): void {
    this.scene.fogDensity = (isFromAfar ? 0.22 : 0.55) / extentOf(field);
  }

  setLight(field: HeightField, light: Painting): void {
    const texture = createTexture(light, this.scene);
    this.ground.textures.groundLight.dispose();
    this.ground.textures.groundLight = this.sea.material.opacityTexture = texture;
    texture.uScale = (2 * HORIZON * extentOf(field)) / field.width;
    texture.vScale = (2 * HORIZON * extentOf(field)) / field.depth;
    texture.uOffset = (1 - texture.uScale) / 2;
    texture.vOffset = (1 - texture.vScale) / 2;
  }
}
