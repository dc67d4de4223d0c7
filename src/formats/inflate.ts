import { unzlibSync } from "fflate";
import { viewOf } from "./raster.js";

/** The most bytes whose sums fit 31 bits, so that the modulus is seldom taken. */
const ADLER_RUN = 3800;

function adler32(bytes: Uint8Array): number {
  let low = 1;
  let high = 0;
  for (let i = 0; i < bytes.length; low %= 65_521, high %= 65_521) {
    for (const end = Math.min(i + ADLER_RUN, bytes.length); i < end; i++) high = (high + (low += bytes[i])) | 0;
  }
  return high * 65_536 + low;
}

/** Inflates a zlib stream of a known length, and checks its checksum, which fflate does not. */
export function inflate(stream: Uint8Array, length: number): Uint8Array {
  const bytes = unzlibSync(stream, { out: new Uint8Array(length) });
  if (bytes.length !== length || adler32(bytes) !== viewOf(stream).getUint32(stream.length - 4)) {
    throw new Error("compressed data fails its checksum");
  }
  return bytes;
}
