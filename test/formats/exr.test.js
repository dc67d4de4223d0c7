import { readdirSync, readFileSync } from "node:fs";
import { LoadHeightFieldAsync } from "../../src/formats/loadHeightField.js";
import { furthestApart, grid, hills, seeded, seeds } from "./samples.js";
import { NONE, RLE, writeExr, ZIP, ZIPS } from "./writers/exr.js";

const QUANTISE = {
  float: Math.fround,
  half: (value) => Math.round(value * 4) / 4,
  uint: (value) => Math.round(value + 500),
};

test.each(seeds(40))("reads back in any layout (seed %i)", async (seed) => {
  const random = seeded(seed);
  const [columns, rows] = [random.between(2, 50), random.between(2, 50)];
  const [wanted, ...others] = random.pick([
    ["Y"],
    ["R"],
    ["elevation"],
    ["R", "A", "B", "G"],
    ["Y", "A"],
    ["View.R", "View.G"],
  ]);
  const channels = [wanted, ...others].sort().map((name) => {
    const type = random.pick(Object.keys(QUANTISE));
    return { name, type, values: hills(random, columns, rows, -400, random.pick([-399, 400]), QUANTISE[type]).values };
  });
  const exr = writeExr({ columns, rows }, channels, {
    compression: random.pick([NONE, RLE, ZIPS, ZIP]),
    tile: random.pick([0, 0, 16]),
    isBottomUp: random() < 0.5,
    origin: random.between(-9, 9),
  });
  const field = await LoadHeightFieldAsync(exr);
  const { values } = channels.find(({ name }) => name === wanted);
  expect([field.columns, furthestApart(field.heights, values)]).toEqual([columns, 0]);
});

const FIXTURES = new URL("fixtures/", import.meta.url);
const fixtures = readdirSync(FIXTURES).filter((name) => name.endsWith(".exr"));

test.each(fixtures)("%s, written by the OpenEXR library, reads back", async (name) => {
  const { heights, columns, rows } = await LoadHeightFieldAsync(readFileSync(new URL(name, FIXTURES)));
  const steps = (x, y) => (x < 9 ? 0 : (((x * x + 3 * x * y) >> 3) % 1500) / 4 - 100);
  const wide = (x, y) => 2 ** 23 + x + columns * y;
  expect(furthestApart(heights, grid(columns, rows, name.includes("wide") ? wide : steps).values)).toBe(0);
});

test("what cannot be read is refused by name", async () => {
  const map = hills(seeded(0), 4, 4, 0, 9);
  const write = (names, options) =>
    writeExr(
      map,
      names.map((name) => ({ name, type: "float", ...map })),
      options,
    );
  await expect(LoadHeightFieldAsync(write(["Y"], { compression: 8 }))).rejects.toThrow(/DWAA is not supported/);
  await expect(LoadHeightFieldAsync(write(["flow", "wear"]))).rejects.toThrow(/it has: flow, wear/);
});
