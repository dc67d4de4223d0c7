import { Texture } from "@babylonjs/core/Materials/Textures/texture.js";
import type { Scene } from "@babylonjs/core/scene.js";

const GLANCE = 32;

/** Height maps are grey, so a picture in colour is more likely meant to be draped. */
export async function isInColor(file: File): Promise<boolean> {
  if (!/\.(png|jpe?g|webp|gif|bmp|avif)$/i.test(file.name)) return false;
  const picture = await createImageBitmap(file, { resizeWidth: GLANCE, resizeHeight: GLANCE }).catch(() => undefined);
  if (!picture) return false;
  const context = new OffscreenCanvas(GLANCE, GLANCE).getContext("2d")!;
  context.drawImage(picture, 0, 0);
  const { data } = context.getImageData(0, 0, GLANCE, GLANCE);
  return data.some((red, i) => i % 4 === 0 && Math.abs(red - data[i + 1]) + Math.abs(red - data[i + 2]) > 40);
}

/** A terrain's texture coordinates span the whole field, so this lies over it with north at +z. */
export function loadPicture(file: File, scene: Scene): Promise<Texture> {
  const url = URL.createObjectURL(file);
  return new Promise((resolve, reject) => {
    const texture: Texture = new Texture(url, scene, {
      onLoad: () => resolve(texture),
      onError() {
        texture.dispose();
        reject(new Error("It is not a picture that this browser can read."));
      },
    });
    texture.wrapU = texture.wrapV = Texture.CLAMP_ADDRESSMODE;
    texture.onDisposeObservable.add(() => URL.revokeObjectURL(url));
  });
}
