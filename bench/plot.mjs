// One SVG: a row for each method, a panel for each measure, and a dot for each flight, on logarithmic scales.
import { FLIGHTS } from "./flights.mjs";

const [LABELS, PANEL, GAP, TOP, ROW] = [170, 220, 36, 84, 26];
const COLOURS = ["#d9730d", "#1f6fc4"];
const NAMES = { roam: "ROAM", "roam, no anisotropy": "ROAM, no anisotropy", roettger: "Röttger", diamond: "Diamond" };

const text = (x, y, words, attributes = "") => `<text x="${x.toFixed(1)}" y="${y}" ${attributes}>${words}</text>`;
const tickOf = (value) => value.toLocaleString("en", { notation: "compact" });
const middleOf = (row) => TOP + ROW * (row + 0.5);

/** On foot is a ring around in flight's dot, so both show where they coincide. */
function marker(x, y, flight) {
  const look =
    flight === 0 ? `r="6" fill="none" stroke="${COLOURS[0]}" stroke-width="2"` : `r="4" fill="${COLOURS[1]}"`;
  return `<circle cx="${x.toFixed(1)}" cy="${y}" ${look}/>`;
}

function panelsOf({ peers, chromium }) {
  const size = peers?.frames.at(-1).size;
  const headless = peers?.frames.filter((row) => row.size === size) ?? [];
  const rendered = chromium?.frames ?? [];
  return [
    { title: "Triangles drawn", size, rows: headless, key: "triangles" },
    { title: "Main thread, ms a frame", size, rows: headless, key: "meanMs" },
    { title: "Whole frame in Chromium, ms", size: chromium?.renderer[0].size, rows: rendered, key: "frameMs" },
  ]
    .map((panel) => ({ ...panel, rows: panel.rows.filter((row) => row[panel.key] > 0) }))
    .filter(({ rows }) => rows.length > 0);
}

function drawPanel({ title, size, rows, key }, left, methods) {
  const powers = rows.map((row) => Math.log10(row[key]));
  const least = Math.floor(Math.min(...powers));
  const most = Math.floor(Math.max(...powers)) + 1;
  const xOf = (power) => left + (PANEL * (power - least)) / (most - least);
  const bottom = TOP + ROW * methods.length;
  const parts = [
    text(left, TOP - 26, title, 'font-weight="600"'),
    text(left, TOP - 10, `${size} x ${size} samples`, 'fill="#666"'),
  ];
  for (let power = least; power <= most; power++) {
    parts.push(`<path d="M${xOf(power).toFixed(1)} ${TOP}V${bottom}" stroke="#ccc"/>`);
    parts.push(text(xOf(power), bottom + 16, tickOf(10 ** power), 'text-anchor="middle" fill="#666"'));
  }
  const dotOf = (row, i) => marker(xOf(powers[i]), middleOf(methods.indexOf(row.method)), FLIGHTS.indexOf(row.flight));
  return [...parts, ...rows.map(dotOf)];
}

/** Nothing, unless the peers or the chromium section has run. */
export function plotOf(tables) {
  const panels = panelsOf(tables);
  if (panels.length === 0) return undefined;
  const measured = new Set(panels.flatMap(({ rows }) => rows.map(({ method }) => method)));
  const methods = [...new Set([...Object.keys(NAMES).filter((method) => measured.has(method)), ...measured])];
  const [width, height] = [LABELS + panels.length * (PANEL + GAP), TOP + ROW * methods.length + 30];
  const rowOf = (method, i) => [
    ...(i % 2 === 0 ? [`<rect y="${TOP + ROW * i}" width="${width}" height="${ROW}" fill="#f4f5f7"/>`] : []),
    text(12, middleOf(i) + 4, NAMES[method] ?? method, method in NAMES ? 'font-weight="600"' : ""),
  ];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-family="Arial, sans-serif" font-size="12" fill="#222">`,
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    text(
      12,
      24,
      "At the same true error, about 2 px at 1080p. Further left is better.",
      'font-size="14" font-weight="600"',
    ),
    ...FLIGHTS.flatMap((flight, i) => [marker(19, TOP - 30 + 16 * i, i), text(32, TOP - 26 + 16 * i, flight)]),
    ...methods.flatMap(rowOf),
    ...panels.flatMap((panel, i) => drawPanel(panel, LABELS + i * (PANEL + GAP), methods)),
    "</svg>\n",
  ].join("\n");
}
