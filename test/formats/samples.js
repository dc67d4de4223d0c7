const { cos, floor, imul, round, sin } = Math;

/** Seeded numbers from 0 to 1; `between` gives a whole one, and `pick` one of a list. */
export function seeded(seed) {
  let state = imul(seed + 1, 0x9e3779b9);
  const random = () => {
    state = (imul(state, 1664525) + 1013904223) | 0;
    return (imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32;
  };
  random.between = (least, most) => least + floor(random() * (most - least + 1));
  random.pick = (list) => list[random.between(0, list.length - 1)];
  return random;
}

export const seeds = (count) => Array.from({ length: count }, (_, seed) => seed);

export function grid(columns, rows, valueAt) {
  const values = new Float64Array(columns * rows);
  for (let i = 0; i < values.length; i++) values[i] = valueAt(i % columns, floor(i / columns));
  return { columns, rows, values };
}

/** Rolling ground from `low` to `high`, with a little noise; `quantise` rounds each height as a format would. */
export function hills(random, columns, rows, low, high, quantise = round) {
  const [phaseX, phaseY] = [6 * random(), 6 * random()];
  return grid(columns, rows, (x, y) => {
    const share = 0.49 + 0.3 * sin(x / 11 + phaseX) * cos(y / 7 + phaseY) + 0.19 * sin((x + y) / 29) + 0.01 * random();
    return quantise(low + (high - low) * share);
  });
}

/** The greatest difference between two lists of heights; Infinity if one has NaN or another length. */
export function furthestApart(a, b) {
  let most = a.length === b.length ? 0 : Infinity;
  for (let i = 0; i < a.length; i++) most = a[i] - b[i] > most ? a[i] - b[i] : b[i] - a[i] <= most ? most : b[i] - a[i];
  return Number.isNaN(most) || a.some(Number.isNaN) ? Infinity : most;
}

export const named = (bytes, name) => new File([bytes], name);

/** Values as bytes. `type` is as in DataView's setters, such as "Int16". */
export function pack(values, type, isLittle = true) {
  const size = Number(/\d+/.exec(type)[0]) / 8;
  const view = new DataView(new ArrayBuffer(size * values.length));
  const set = view[`set${type}`].bind(view);
  for (let i = 0; i < values.length; i++) set(size * i, values[i], isLittle);
  return Buffer.from(view.buffer);
}

/** Heights as the red, green and blue of a tile, by each encoding's published formula. */
export function tileColors(values, encoding) {
  return Array.from(values).flatMap((height) => {
    const number = round(encoding === "terrarium" ? (height + 32768) * 256 : (height + 10000) * 10);
    return [number >> 16, (number >> 8) & 255, number & 255];
  });
}
