import {
  HeightField,
  LoadHeightFieldAsync,
  type LoadHeightFieldOptions,
  type ProgressOptions,
} from "babylon-terrain-lod";
import { literal, type Ground } from "../ui/code.js";

/** Pictures and RAW files say nothing of their size, and the library's default of 0 to 1 would look flat. */
export function firstOptionsFor({ name }: File): LoadHeightFieldOptions {
  const isNormalised = /\.(png|jpe?g|webp|gif|bmp|avif|raw|r8|r16)(\.zip|\.gz)?$/i.test(name);
  return isNormalised ? { width: 12_000, maxHeight: 1500, smooth: true } : {};
}

/** With only one of `width` and `depth`, the other is set to keep the cells square. */
export async function loadHeightMap(
  file: File,
  options: LoadHeightFieldOptions,
  progress: ProgressOptions,
): Promise<Ground> {
  const side = options.width ?? options.depth;
  const used = side === undefined ? { ...options } : { width: side, depth: side, ...options };
  // An elevation tile holds true heights, so the fields for black and white do not apply.
  if (options.encoding) for (const name of ["minHeight", "maxHeight"] as const) delete used[name];
  let field = await LoadHeightFieldAsync(file, { ...used, ...progress });

  const { heights, columns, rows, noDataCount } = field;
  if (side !== undefined && columns !== rows && !(options.width && options.depth)) {
    if (options.width) used.depth = (side * (rows - 1)) / (columns - 1);
    else used.width = (side * (columns - 1)) / (rows - 1);
    field = await HeightField.CreateAsync(
      { heights, columns, rows, noDataCount, width: used.width, depth: used.depth },
      progress,
    );
  }
  const code = `const heightField = await LoadHeightFieldAsync(${literal(file.name)}, ${literal(used)});`;
  return { title: file.name, field, imports: "LoadHeightFieldAsync", code };
}
