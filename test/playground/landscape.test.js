import { generateLandscape } from "../../playground/landscape/generateLandscape.js";

test("a seed always gives the same island, with sea all around it", () => {
  const size = 129;
  const shares = [];
  const { heights } = generateLandscape({ size, seed: 4, onProgress: (share) => shares.push(share) });
  expect(heights).toEqual(generateLandscape({ size, seed: 4 }).heights);
  expect(heights).not.toEqual(generateLandscape({ size, seed: 5 }).heights);
  expect(heights).toHaveLength(size * size);
  expect(heights.every(Number.isFinite)).toBe(true);
  const isOnRim = (i) => [i % size, Math.floor(i / size)].some((place) => place % (size - 1) === 0);
  expect(Math.max(...heights.filter((_, i) => isOnRim(i)))).toBeLessThan(0);
  expect(Math.max(...heights)).toBeGreaterThan(500);
  expect(shares).toEqual(shares.toSorted((a, b) => a - b));
  expect(shares.at(-1)).toBe(1);
});

test.each([100, 17, NaN])("a size of %d is refused", (size) => {
  expect(() => generateLandscape({ size })).toThrow(`got ${size}`);
});
