import { HeightField, type ProgressOptions } from "babylon-terrain-lod";
import { inWorker } from "../inWorker.js";
import { literal, type Ground } from "../ui/code.js";

const SHARE_OF_GENERATING = 0.5;

/** Generates heights in a worker and prepares them in slices, so that the page keeps drawing. */
export async function loadLandscape(
  size: number,
  seed: number,
  { onProgress, signal }: ProgressOptions,
): Promise<Ground> {
  const part = (start: number, length: number) => ({
    signal,
    onProgress: (done: number) => onProgress?.(start + length * done),
  });
  const landscape = await inWorker("landscape", { size, seed }, part(0, SHARE_OF_GENERATING));
  const { columns, rows, width, depth } = landscape;
  return {
    title: `Island ${seed}`,
    field: await HeightField.CreateAsync(landscape, part(SHARE_OF_GENERATING, 1 - SHARE_OF_GENERATING)),
    imports: "HeightField",
    code: `const heights = new Float32Array(${columns} * ${rows}); // Yours, row by row.
const heightField = await HeightField.CreateAsync({ heights, ${literal({ columns, rows, width, depth }).slice(2)});`,
  };
}
