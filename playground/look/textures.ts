import { RawTexture } from "@babylonjs/core/Materials/Textures/rawTexture.js";
import { Texture } from "@babylonjs/core/Materials/Textures/texture.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { Painting } from "./paintings.js";

export function createTexture({ pixels, width, height }: Painting, scene: Scene, isTiled = false): Texture {
  const sampling = isTiled ? Texture.TRILINEAR_SAMPLINGMODE : Texture.BILINEAR_SAMPLINGMODE;
  const texture = RawTexture.CreateRGBATexture(pixels, width, height, scene, isTiled, false, sampling);
  texture.wrapU = texture.wrapV = isTiled ? Texture.WRAP_ADDRESSMODE : Texture.CLAMP_ADDRESSMODE;
  // Or else the sky shows a seam where its longitude jumps.
  if (!isTiled) texture.anisotropicFilteringLevel = 1;
  return texture;
}
