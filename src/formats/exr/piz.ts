import { viewOf } from "../raster.js";
import type { Block } from "./compression.js";
import { decodeHuffman } from "./huffman.js";

/** Turns the mean at `a` and the difference at `b` back into the two words. */
type Unmix = (words: Uint16Array, a: number, b: number) => void;

const unmix14Bits: Unmix = (words, a, b) => {
  const difference = (words[b] << 16) >> 16;
  const first = words[a] + (difference & 1) + (difference >> 1);
  words[a] = first;
  words[b] = first - difference;
};

const unmix16Bits: Unmix = (words, a, b) => {
  const difference = words[b];
  const second = words[a] - (difference >> 1);
  words[a] = second + difference - 0x8000;
  words[b] = second;
};

/** Undoes a Haar wavelet, from the coarsest level, on one plane whose words lie `strideX` apart. */
function undoWavelet(words: Uint16Array, strideX: number, { columns, rows }: Block, unmix: Unmix): void {
  const strideY = strideX * columns;
  for (let span = 1 << (31 - Math.clz32(Math.min(columns, rows))); span > 1; span >>= 1) {
    const half = span >> 1;
    const right = half * strideX;
    const below = half * strideY;
    for (let y = 0; y + half <= rows; y += span) {
      const hasBelow = y + span <= rows;
      for (let x = 0; x + half <= columns; x += span) {
        const hasRight = x + span <= columns;
        const at = y * strideY + x * strideX;
        if (hasBelow) unmix(words, at, at + below);
        if (hasBelow && hasRight) {
          unmix(words, at + right, at + right + below);
          unmix(words, at + below, at + right + below);
        }
        if (hasRight) unmix(words, at, at + right);
      }
    }
  }
}

/** PIZ numbers the 16-bit words that occur, by a bitmap of them; 0 is always among them. */
function wordsInUse(bitmap: Uint8Array, firstByte: number): number[] {
  const used = [0];
  for (let bit = firstByte === 0 ? 1 : 0; bit < 8 * bitmap.length; bit++) {
    if (bitmap[bit >> 3] & (1 << (bit & 7))) used.push(8 * firstByte + bit);
  }
  return used;
}

export function unpackPiz(packed: Uint8Array, block: Block): Uint8Array {
  const view = viewOf(packed);
  const firstByte = view.getUint16(0, true);
  const bitmapEnd = 4 + Math.max(view.getUint16(2, true) - firstByte + 1, 0);
  const used = Uint16Array.from(wordsInUse(packed.subarray(4, bitmapEnd), firstByte));
  const codedLength = view.getUint32(bitmapEnd, true);
  const words = decodeHuffman(packed.subarray(bitmapEnd + 4, bitmapEnd + 4 + codedLength), block.length / 2);

  // The words hold one channel after another; a float is two planes, interleaved.
  const { channels, columns, rows } = block;
  const unmix = used.length <= 1 << 14 ? unmix14Bits : unmix16Bits;
  const unpacked = new Uint16Array(words.length);
  let wordsBefore = 0;
  for (const { size } of channels) {
    const rowWords = (columns * size) / 2;
    const channel = words.subarray(wordsBefore * rows);
    for (let plane = 0; plane < size / 2; plane++) undoWavelet(channel.subarray(plane), size / 2, block, unmix);
    for (let row = 0; row < rows; row++) {
      const to = (row * words.length) / rows + wordsBefore;
      for (let k = 0; k < rowWords; k++) unpacked[to + k] = used[channel[row * rowWords + k]];
    }
    wordsBefore += rowWords;
  }
  return new Uint8Array(unpacked.buffer);
}
