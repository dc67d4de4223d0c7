import { viewOf } from "../raster.js";

const HEADER_LENGTH = 20;
const MAX_CODE_LENGTH = 58;
/** In the table of code lengths, these stand for runs of unused symbols. */
const [SHORT_GAP, LONG_GAP] = [59, 63];
const LOOKUP_BITS = 12;

/** Up to 25 bits, highest first, from any bit of `bytes`. */
function bitsAt(bytes: Uint8Array, bit: number, count: number): number {
  const at = bit >> 3;
  const word = (bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3];
  return (word << (bit & 7)) >>> (32 - count);
}

/** The symbols of each code length, in rising order, and the byte at which the coded data begins. */
function readCodeLengths(bytes: Uint8Array, firstSymbol: number, lastSymbol: number) {
  const symbols = Array.from({ length: MAX_CODE_LENGTH + 1 }, (): number[] => []);
  let bit = 8 * HEADER_LENGTH;
  for (let symbol = firstSymbol; symbol <= lastSymbol;) {
    const length = bitsAt(bytes, bit, 6);
    bit += 6;
    if (length === LONG_GAP) {
      symbol += bitsAt(bytes, bit, 8) + 6;
      bit += 8;
    } else if (length >= SHORT_GAP) symbol += length - SHORT_GAP + 2;
    else symbols[length].push(symbol++);
  }
  return { symbols, dataStart: Math.ceil(bit / 8) };
}

/** Codes are canonical, with the longest counted from 0. A short one is looked up as `symbol * 64 + length`. */
function assignCodes(symbols: number[][]) {
  const firstCodes = new Float64Array(MAX_CODE_LENGTH + 1);
  const lookup = new Int32Array(1 << LOOKUP_BITS);
  for (let length = MAX_CODE_LENGTH, code = 0; length > 0; length--) {
    firstCodes[length] = code;
    const spare = LOOKUP_BITS - length;
    if (spare >= 0) {
      symbols[length].forEach((symbol, k) =>
        lookup.fill(symbol * 64 + length, (code + k) << spare, (code + k + 1) << spare),
      );
    }
    code = (code + symbols[length].length) >> 1;
  }
  return { firstCodes, lookup };
}

/** OpenEXR's Huffman coding of 16-bit words. Its last symbol means "repeat the word before", with an 8-bit count. */
export function decodeHuffman(bytes: Uint8Array, count: number): Uint16Array {
  const [firstSymbol, repeatSymbol, , bitCount] = [0, 4, 8, 12].map((at) => viewOf(bytes).getUint32(at, true));
  if (repeatSymbol > 65_536 || bitCount > 8 * bytes.length) throw new Error("a block has no valid code table");
  const { symbols, dataStart } = readCodeLengths(bytes, firstSymbol, repeatSymbol);
  const { firstCodes, lookup } = assignCodes(symbols);

  const words = new Uint16Array(count);
  const endBit = 8 * dataStart + bitCount;
  let bit = 8 * dataStart;
  let done = 0;
  while (done < count && bit < endBit) {
    let code = bitsAt(bytes, bit, LOOKUP_BITS);
    let symbol = lookup[code] >> 6;
    let length = lookup[code] & 63;
    if (length === 0) {
      length = LOOKUP_BITS;
      do code = 2 * code + bitsAt(bytes, bit + length, 1);
      while (++length < MAX_CODE_LENGTH && code < firstCodes[length]);
      symbol = symbols[length][code - firstCodes[length]] ?? -1;
      if (symbol < 0) throw new Error("a block holds an unknown code");
    }
    bit += length;
    if (symbol === repeatSymbol) {
      words.fill(words[done - 1], done, (done += bitsAt(bytes, bit, 8)));
      bit += 8;
    } else words[done++] = symbol;
  }
  if (done !== count || bit !== endBit) throw new Error("a block has the wrong length");
  return words;
}
