/** Three figures are as many as a measurement here can bear. */
function textOf(value = "") {
  if (typeof value === "boolean") return value ? "yes" : "NO";
  if (typeof value !== "number") return String(value ?? "");
  if (Number.isInteger(value) || Math.abs(value) >= 100) return Math.round(value).toLocaleString("en");
  return Math.abs(value) < 0.01 ? value.toFixed(3) : value.toPrecision(3);
}

/** Prints rows as a Markdown table. */
export function printTable(title, rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))].map((key) => {
    const cells = [key, ...rows.map((row) => textOf(row[key]))];
    const width = Math.max(...cells.map(({ length }) => length));
    const isNumeric = rows.some((row) => typeof row[key] === "number");
    const padded = cells.map((cell) => (isNumeric ? cell.padStart(width) : cell.padEnd(width)));
    return padded.toSpliced(1, 0, (isNumeric ? ":" : "").padStart(width, "-"));
  });
  const lines = columns[0].map((_, line) => `| ${columns.map((cells) => cells[line]).join(" | ")} |`);
  console.log(`\n${title}\n\n${lines.join("\n")}`);
}

/** What was measured on one ground. Tables are printed as they come, and kept as `tables[section][name]`. */
export class Report {
  tables = {};
  targets = [];
  seconds = {};

  constructor(ground) {
    this.ground = ground;
  }

  /** What a section writes to. */
  section(section) {
    const tables = (this.tables[section] = {});
    return {
      table: (name, title, rows) => printTable(title, (tables[name] = rows)),
      target: (target) => this.targets.push(target),
    };
  }
}
