/** `header` is laid over the usual lines; a line set to undefined is left out. */
export function writeAsc({ columns, rows, values }, options = {}) {
  const { header, newline = "\n", gap = " ", spell = String, spellKey = String, valuesALine = columns } = options;
  const fields = { ncols: columns, nrows: rows, xllcorner: 500000, yllcorner: 4000000, cellsize: 5, ...header };
  const lines = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${spellKey(key)}${gap}${value}`);
  for (let i = 0; i < values.length; i += valuesALine) {
    lines.push(Array.from(values.slice(i, i + valuesALine), (value) => spell(value)).join(gap));
  }
  return Buffer.from(lines.join(newline) + newline);
}
