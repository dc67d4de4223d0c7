import { pack } from "../samples.js";

const CODE_LENGTH_ORDER = [17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8];

/** A lossless WebP that spends 8 bits on every value. Unlike a canvas, it keeps the colour of transparent pixels. */
export function writeWebp({ columns, rows, values: rgba }) {
  const bytes = [];
  let length = 0;
  const put = (value, count) => {
    for (let k = 0; k < count; k++, length++) bytes[length >> 3] |= ((value >> k) & 1) << (length & 7);
  };
  put(0x2f, 8);
  put(columns - 1, 14);
  put(rows - 1, 14);
  put(1, 1); // Has alpha.
  put(0, 6); // Version 0, and no transform, colour cache or meta codes.
  // Green (with its 24 length symbols), red, blue and alpha: code lengths of 8 or 0, themselves coded in one bit.
  for (const symbols of [280, 256, 256, 256]) {
    put(0, 1);
    put(CODE_LENGTH_ORDER.length - 4, 4);
    for (const codeLength of CODE_LENGTH_ORDER) put(codeLength === 0 || codeLength === 8 ? 1 : 0, 3);
    put(0, 1);
    for (let symbol = 0; symbol < symbols; symbol++) put(symbol < 256 ? 1 : 0, 1);
  }
  put(1, 4); // Distances: a simple code of one symbol.
  for (let at = 0; at < rgba.length; at += 4) {
    for (const channel of [1, 0, 2, 3]) for (let bit = 7; bit >= 0; bit--) put(rgba[at + channel] >> bit, 1);
  }
  const data = Buffer.concat([Buffer.from(bytes)], bytes.length + (bytes.length % 2));
  const size = (value) => pack([value], "Uint32");
  return Buffer.concat([Buffer.from("RIFF"), size(data.length + 12), Buffer.from("WEBPVP8L"), size(data.length), data]);
}
