import { deflateSync } from "node:zlib";
import { pack } from "../samples.js";

export const [NONE, RLE, ZIPS, ZIP] = [0, 1, 2, 3];
const TYPES = ["uint", "half", "float"];

/** For a normal number that a half holds exactly, or 0. */
function halfBits(value) {
  if (value === 0) return 0;
  const exponent = Math.floor(Math.log2(Math.abs(value)));
  return (value < 0 ? 0x8000 : 0) | ((exponent + 15) << 10) | (Math.abs(value) * 2 ** (10 - exponent) - 1024);
}

const packSamples = (values, type) =>
  type === "half" ? pack(values.map(halfBits), "Uint16") : pack(values, type === "uint" ? "Uint32" : "Float32");

function runLengths(bytes) {
  const out = [];
  for (let at = 0, run; at < bytes.length; at += run) {
    for (run = 1; run < 128 && bytes[at + run] === bytes[at];) run++;
    if (run > 1) out.push(run - 1, bytes[at]);
    else out.push(-(run = Math.min(3, bytes.length - at)), ...bytes.subarray(at, at + run));
  }
  return Buffer.from(out);
}

function compress(bytes, compression) {
  if (compression === NONE) return bytes;
  const split = Buffer.alloc(bytes.length);
  for (let i = 0; i < bytes.length; i++) split[(i >> 1) + (i & 1 ? bytes.length / 2 : 0)] = bytes[i];
  for (let i = split.length - 1; i > 0; i--) split[i] += 128 - split[i - 1];
  const packed = compression === RLE ? runLengths(split) : deflateSync(split, { level: 1 });
  return packed.length < bytes.length ? packed : bytes;
}

const text = (value) => Buffer.from(`${value}\0`);
const attribute = (name, type, ...parts) => {
  const value = Buffer.concat(parts);
  return Buffer.concat([text(name), text(type), pack([value.length], "Int32"), value]);
};

/** `channels` is a list of `{ name, type, values }`, in the order of their names. */
export function writeExr({ columns, rows }, channels, { compression = NONE, tile, isBottomUp, origin = 0 } = {}) {
  const box = pack([origin, origin, origin + columns - 1, origin + rows - 1], "Int32");
  const list = channels.flatMap(({ name, type }) => [text(name), pack([TYPES.indexOf(type), 0, 1, 1], "Int32")]);
  const header = Buffer.concat([
    pack([20000630, tile ? 0x202 : 2], "Int32"),
    attribute("channels", "chlist", ...list, text("")),
    attribute("compression", "compression", Buffer.of(compression)),
    attribute("dataWindow", "box2i", box),
    attribute("displayWindow", "box2i", box),
    attribute("lineOrder", "lineOrder", Buffer.of(isBottomUp ? 1 : 0)),
    ...(tile ? [attribute("tiles", "tiledesc", pack([tile, tile], "Int32"), Buffer.of(0))] : []),
    text(""),
  ]);
  const [width, height] = tile ? [tile, tile] : [columns, compression === ZIP ? 16 : 1];
  const blocks = [];
  for (let top = 0; top < rows; top += height) {
    for (let left = 0; left < columns; left += width) {
      const lines = [];
      for (let y = top; y < Math.min(top + height, rows); y++) {
        const [start, end] = [y * columns + left, y * columns + Math.min(left + width, columns)];
        for (const { type, values } of channels) lines.push(packSamples(values.slice(start, end), type));
      }
      const data = compress(Buffer.concat(lines), compression);
      const place = tile ? [left / tile, top / tile, 0, 0] : [origin + top];
      blocks.push(Buffer.concat([pack([...place, data.length], "Int32"), data]));
    }
  }
  const stored = isBottomUp ? blocks.toReversed() : blocks;
  let offset = header.length + 8 * blocks.length;
  const offsets = new Map(stored.map((block) => [block, BigInt((offset += block.length) - block.length)]));
  const table = blocks.map((block) => offsets.get(block));
  return Buffer.concat([header, pack(table, "BigUint64"), ...stored]);
}
