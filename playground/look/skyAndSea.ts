import { FresnelParameters } from "@babylonjs/core/Materials/fresnelParameters.js";
import { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import { Texture } from "@babylonjs/core/Materials/Textures/texture.js";
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import { CreateGround } from "@babylonjs/core/Meshes/Builders/groundBuilder.js";
import { CreateSphere } from "@babylonjs/core/Meshes/Builders/sphereBuilder.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { Painting } from "./paintings.js";
import { createTexture } from "./textures.js";

/** How far the sky is, in widths of the terrain. Both meshes are made for a terrain of width 1, and scaled. */
export const HORIZON = 12;

export function createSky(sky: Painting, scene: Scene): Mesh {
  const material = new StandardMaterial("sky", scene);
  material.disableLighting = true;
  material.reflectionTexture = createTexture(sky, scene);
  material.reflectionTexture.coordinatesMode = Texture.FIXED_EQUIRECTANGULAR_MODE;
  const dome = CreateSphere("sky", { diameter: 2 * HORIZON, segments: 12, sideOrientation: Mesh.BACKSIDE }, scene);
  return Object.assign(dome, { material, infiniteDistance: true, applyFog: false, isPickable: false });
}

export function createSea(sky: Painting, ripples: Painting, scene: Scene): Mesh & { material: StandardMaterial } {
  const material = new StandardMaterial("sea", scene);
  material.diffuseColor = new Color3(0.02, 0.19, 0.33);
  material.specularColor = new Color3(0.5, 0.46, 0.38);
  material.specularPower = 220;
  material.useReflectionOverAlpha = material.useSpecularOverAlpha = false;
  material.reflectionTexture = createTexture(sky, scene);
  material.reflectionTexture.coordinatesMode = Texture.EQUIRECTANGULAR_MODE;
  material.reflectionFresnelParameters = new FresnelParameters({
    leftColor: new Color3(0.75, 0.62, 0.52),
    rightColor: new Color3(0.04, 0.04, 0.04),
    power: 0.35,
  });
  const waves = (material.bumpTexture = createTexture(ripples, scene, true));
  waves.uScale = waves.vScale = 60 * HORIZON;
  waves.level = 0.22;
  scene.onBeforeRenderObservable.add(() => (waves.vOffset = (performance.now() / 90_000) % 1));
  const sea = CreateGround("sea", { width: 2 * HORIZON, height: 2 * HORIZON, subdivisions: 24 }, scene);
  return Object.assign(sea, { material, isPickable: false });
}
