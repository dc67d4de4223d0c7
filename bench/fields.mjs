// The ground that is measured: one source, cut or mirrored to each size, so that its cells and its character stay.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { LoadHeightFieldAsync } from "../dist/index.js";

export const CACHE = fileURLToPath(new URL("../.cache/bench/", import.meta.url));
const GENERATOR = fileURLToPath(new URL("../playground/landscape/generateLandscape.ts", import.meta.url));
const ISLAND_SIZE = 2049;
const INLAND_SIZE = 1025;
/** The island is made to impress. At this share of its height it takes about as many triangles as surveyed mountains. */
const RELIEF = 0.3;

/** The middle `size` x `size` samples of a ground, which is mirrored at its rims as often as that takes. */
export function resized({ heights, columns, rows, width, depth }, size) {
  const sourcesOf = (count) =>
    Int32Array.from({ length: size }, (_, i) => {
      const period = 2 * (count - 1);
      const place = Math.abs(i + ((count - size) >> 1)) % period;
      return Math.min(place, period - place);
    });
  const [across, down] = [sourcesOf(columns), sourcesOf(rows)];
  const result = new Float32Array(size * size);
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < size; column++) {
      result[row * size + column] = heights[down[row] * columns + across[column]];
    }
  }
  return {
    heights: result,
    columns: size,
    rows: size,
    width: (width / (columns - 1)) * (size - 1),
    depth: (depth / (rows - 1)) * (size - 1),
  };
}

/** The playground's island without its sea, which would cost nothing to draw. It is cached by its generator's text. */
export async function proceduralSource() {
  const { outputFiles } = await build({ entryPoints: [GENERATOR], bundle: true, format: "esm", write: false });
  const [{ text }] = outputFiles;
  const path = `${CACHE}inland-${createHash("sha1").update(text).digest("hex").slice(0, 12)}.f32`;
  if (!existsSync(path)) {
    const { generateLandscape } = await import(`data:text/javascript,${encodeURIComponent(text)}`);
    const { heights, width } = resized(generateLandscape({ size: ISLAND_SIZE }), INLAND_SIZE);
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(`${path}.${process.pid}`, Buffer.concat([Float32Array.of(width), heights].map(bytesOf)));
    renameSync(`${path}.${process.pid}`, path);
  }
  const floats = new Float32Array(new Uint8Array(readFileSync(path)).buffer);
  const [width] = floats;
  return {
    name: "procedural",
    heights: floats.subarray(1).map((height) => RELIEF * height),
    columns: INLAND_SIZE,
    rows: INLAND_SIZE,
    width,
    depth: width,
  };
}

/** `options` are those of `LoadHeightFieldAsync`. */
export async function fileSource(path, options) {
  const name = basename(path);
  const field = await LoadHeightFieldAsync(new Uint8Array(readFileSync(path)), { fileName: name, ...options });
  const { heights, columns, rows, width, depth } = field;
  return { name, heights, columns, rows, width, depth };
}

export const bytesOf = ({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength);
