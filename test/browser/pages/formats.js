import { LoadHeightFieldAsync } from "../../../src/formats/loadHeightField.js";

export async function load(source, options) {
  const { heights, columns, rows, noDataCount } = await LoadHeightFieldAsync(source, options);
  return { heights: Array.from(heights), columns, rows, noDataCount };
}

/** The browser's own encoding of opaque RGBA pixels. WebP at quality 1 is lossless. */
export async function encode(rgba, columns, type, quality) {
  const image = new ImageData(Uint8ClampedArray.from(rgba), columns);
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return Array.from(new Uint8Array(await (await canvas.convertToBlob({ type, quality })).arrayBuffer()));
}
