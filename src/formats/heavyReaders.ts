/** The formats that few games need. A build that ships them apart has only this module to replace. */
export const HEAVY_READERS = {
  archive: () => import("./archive.js"),
  asc: () => import("./asc.js"),
  exr: () => import("./exr/exr.js"),
  geotiff: () => import("./geotiff.js"),
  hgt: () => import("./hgt.js"),
};
