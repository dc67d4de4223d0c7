import { tagAt, viewOf } from "../raster.js";

export const [UINT, HALF, FLOAT] = [0, 1, 2];

export interface Channel {
  name: string;
  type: number;
  /** Bytes a sample. */
  size: number;
  isSubsampled: boolean;
}

export interface ExrHeader {
  channels: Channel[];
  compression: number;
  top: number;
  columns: number;
  rows: number;
  tile?: { columns: number; rows: number };
  /** Where the table of block offsets begins. */
  end: number;
}

function textAt(bytes: Uint8Array, at: number): string {
  const length = bytes.subarray(at, at + 256).indexOf(0);
  if (length < 0) throw new Error("its header has no end");
  return tagAt(bytes, at, length);
}

function readChannels(bytes: Uint8Array): Channel[] {
  const view = viewOf(bytes);
  const channels = [];
  for (let at = 0, name; (name = textAt(bytes, at)) !== ""; at += 16) {
    at += name.length + 1;
    const type = view.getUint32(at, true);
    if (type > FLOAT) throw new Error(`channel ${name} has no known type`);
    const isSubsampled = view.getInt32(at + 8, true) !== 1 || view.getInt32(at + 12, true) !== 1;
    channels.push({ name, type, size: type === HALF ? 2 : 4, isSubsampled });
  }
  return channels;
}

/** After 8 bytes of signature and flags come attributes, each a name, a type, a length and a value. */
export function readHeader(bytes: Uint8Array): ExrHeader {
  const attributes = new Map<string, Uint8Array>();
  let at = 8;
  for (let name; (name = textAt(bytes, at)) !== "";) {
    at += name.length + 1;
    at += textAt(bytes, at).length + 1;
    const length = viewOf(bytes).getUint32(at, true);
    attributes.set(name, bytes.subarray(at + 4, (at += 4 + length)));
  }
  const attribute = (name: string) => {
    const value = attributes.get(name);
    if (!value) throw new Error(`its header has no ${name}`);
    return value;
  };
  const integer = (name: string, index: number) => viewOf(attribute(name)).getInt32(4 * index, true);
  const [left, top, right, bottom] = [0, 1, 2, 3].map((index) => integer("dataWindow", index));
  const tile = bytes[5] & 2 ? { columns: integer("tiles", 0), rows: integer("tiles", 1) } : undefined;
  if (tile && !(tile.columns > 0 && tile.rows > 0)) throw new Error("its tiles have no size");
  return {
    channels: readChannels(attribute("channels")),
    compression: attribute("compression")[0],
    top,
    columns: right - left + 1,
    rows: bottom - top + 1,
    tile,
    end: at + 1,
  };
}
