import { LoadHeightFieldAsync } from "../../src/formats/loadHeightField.js";
import { furthestApart, grid, hills, pack, seeded, seeds } from "./samples.js";

const load = ({ columns, rows, values }, options) =>
  LoadHeightFieldAsync(pack(values, "Float32"), { columns, rows, byteOrder: "little", ...options });

/** The valid heights that border the void which holds a sample. */
function rimAround({ columns, rows, values }, start) {
  const seen = new Set([start]);
  for (const i of seen) {
    if (!Number.isNaN(values[i])) continue;
    const [x, y] = [i % columns, Math.floor(i / columns)];
    const neighbours = [x > 0 && i - 1, x < columns - 1 && i + 1, y > 0 && i - columns, y < rows - 1 && i + columns];
    for (const neighbour of neighbours) if (neighbour !== false) seen.add(neighbour);
  }
  return [...seen].map((i) => values[i]).filter((value) => !Number.isNaN(value));
}

test.each(seeds(20))(
  "voids are counted and filled within their rims, and nothing else moves (seed %i)",
  async (seed) => {
    const random = seeded(seed);
    const map = hills(random, random.between(2, 30), random.between(2, 30), -100, 2000);
    const share = random.pick([0.05, 0.5, 0.97]);
    for (let i = 1; i < map.values.length; i++) if (random() < share) map.values[i] = NaN;
    const { heights, noDataCount } = await load(map);
    expect(noDataCount).toBe(map.values.filter(Number.isNaN).length);
    const isRight = (height, i) => {
      const rim = rimAround(map, i);
      return rim.some((other) => other <= height) && rim.some((other) => other >= height);
    };
    expect(heights.every(isRight)).toBe(true);
  },
);

test("a wide void in a slope is filled with that slope", async () => {
  const slope = (x, y) => 3 * x + 2 * y;
  const { heights } = await load(grid(201, 160, (x, y) => (Math.hypot(x - 90, y - 75) < 60 ? NaN : slope(x, y))));
  const riseAcross = 120 * Math.hypot(3, 2);
  expect(furthestApart(heights, grid(201, 160, slope).values)).toBeLessThan(0.03 * riseAcross);
});

test("noDataValue declares what the file does not", async () => {
  const field = await load({ columns: 2, rows: 2, values: [0, 5, 5, 5] }, { noDataValue: 0 });
  expect([field.noDataCount, ...field.heights]).toEqual([1, 5, 5, 5, 5]);
});

test("a map with no heights at all is refused", async () => {
  await expect(load(grid(3, 3, () => NaN))).rejects.toThrow(/every sample is no-data/);
});
