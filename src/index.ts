export { HeightField, type HeightFieldOptions } from "./field/heightField.js";
export type { ProgressOptions } from "./field/slices.js";
export { LoadHeightFieldAsync } from "./formats/loadHeightField.js";
export type { HeightMapSource, LoadHeightFieldOptions, TileEncoding } from "./formats/options.js";
