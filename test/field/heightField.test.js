import { HeightField } from "../../src/field/heightField.js";
import { groundOf } from "../oracle/grounds.js";

const good = { heights: new Float32Array(6), columns: 3, rows: 2 };

test.each([
  [{ heights: Float32Array.of(0, 0, 0, 0, NaN, 0) }, /height at column 1, row 1 to be finite, but got NaN/],
  [{ heights: Float32Array.of(0, 0, Infinity, 0, 0, 0) }, /column 2, row 0 .* Infinity/],
  [{ heights: new Float32Array(5) }, /3 x 2 = 6, but got 5/],
  [{ heights: [0, 0, 0, 0, 0, 0] }, /a Float32Array, but got .*Array/],
  [{ columns: 16_386 }, /columns to be a whole number from 2 to 16385, but got 16386/],
  [{ rows: 1 }, /rows .* but got 1/],
  [{ columns: 2.5 }, /columns .* but got 2.5/],
  [{ width: 0 }, /width to be a finite number above 0, but got 0/],
  [{ depth: "9" }, /depth .* but got "9"/],
])("refuses %p, at once or in slices", async (change, message) => {
  expect(() => new HeightField({ ...good, ...change })).toThrow(message);
  await expect(HeightField.CreateAsync({ ...good, ...change })).rejects.toThrow(message);
});

test("keeps its array, and takes a unit for a cell", () => {
  const field = new HeightField(good);
  expect(field.heights).toBe(good.heights);
  expect([field.width, field.depth, field.noDataCount]).toEqual([2, 1, 0]);
});

test("preparing reports progress that only rises, and can be aborted", async () => {
  const ground = groundOf("noise", 1025);
  const shares = [];
  await HeightField.CreateAsync(ground, { onProgress: (share) => shares.push(share) });
  expect(shares.length).toBeGreaterThan(0);
  expect(shares).toEqual(shares.toSorted((a, b) => a - b));
  expect(shares.at(-1)).toBeLessThanOrEqual(1);

  const control = new AbortController();
  const aborted = HeightField.CreateAsync(ground, {
    signal: control.signal,
    onProgress: () => control.abort(new Error("enough")),
  });
  await expect(aborted).rejects.toThrow("enough");
});
