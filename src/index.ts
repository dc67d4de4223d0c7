export { HeightField, type HeightFieldOptions } from "./field/heightField.js";
export type { ProgressOptions } from "./field/slices.js";
