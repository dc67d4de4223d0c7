// The benchmark. After `npm run build`:  npm run bench -- --help
import { mkdirSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { dirname, relative } from "node:path";
import { CACHE, fileSource, proceduralSource } from "./fields.mjs";
import { optionsOf, orExit, USAGE } from "./options.mjs";
import { plotOf } from "./plot.mjs";
import { printTable, Report } from "./report.mjs";
import { Workshop } from "./workshop.mjs";

const options = await orExit(() => optionsOf(process.argv.slice(2)));
const {
  files,
  sections,
  sizes,
  frames,
  load,
  json = `${CACHE}results.json`,
  plot = `${CACHE}performance.svg`,
} = options;
if (options.help) {
  console.log(USAGE);
  process.exit();
}

function save(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

const sources = await orExit(() =>
  Promise.all(files.length > 0 ? files.map((file) => fileSource(file, load)) : [proceduralSource()]),
);
const machine = { processor: cpus()[0]?.model, cores: cpus().length, node: process.version };
const reports = [];
printTable("Machine", [machine]);

for (const source of sources) {
  const { name, columns, rows, width, heights } = source;
  const relief = heights.reduce((a, b) => Math.max(a, b)) - heights.reduce((a, b) => Math.min(a, b));
  const report = new Report({ name, columns, rows, cell: width / (columns - 1), relief });
  const workshop = new Workshop(source);
  reports.push(report);
  printTable("Ground", [report.ground]);
  for (const section of sections) {
    const start = performance.now();
    const { run } = await import(`./sections/${section}.mjs`);
    await run({ workshop, sizes, frames, report: report.section(section) });
    report.seconds[section] = (performance.now() - start) / 1e3;
    // After each section, so that a run that is cut short keeps what it has.
    save(json, JSON.stringify({ date: new Date(), machine, frames, reports }, undefined, 2));
  }
  if (report.targets.length > 0) printTable("Targets", report.targets);
  printTable("Seconds taken", [report.seconds]);
}

const svg = plotOf(reports[0].tables);
if (svg) save(plot, svg);
console.log(`\nWrote ${[json, ...(svg ? [plot] : [])].map((path) => relative(".", path)).join(" and ")}.`);
