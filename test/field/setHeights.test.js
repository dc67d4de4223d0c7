import { HeightField } from "../../src/field/heightField.js";
import { seeded, seeds } from "../formats/samples.js";

function watchedField(columns, rows) {
  const field = new HeightField({ heights: new Float32Array(columns * rows).map((_, i) => i % 7), columns, rows });
  const changes = [];
  return { field, changes, stop: field.onChange((region) => changes.push(region)) };
}

test.each(seeds(6))("an edit changes its region alone, with the range of heights (seed %i)", (seed) => {
  const random = seeded(seed);
  const { field, changes, stop } = watchedField(random.between(2, 70), random.between(2, 70));
  const expected = Array.from(field.heights);
  for (let edit = 0; edit < 10; edit++) {
    const [column, row] = [field.columns, field.rows].map((side) => random.between(0, side - 1));
    const [columns, rows] = [field.columns - column, field.rows - row].map((room) => random.between(1, room));
    const heights = Array.from({ length: columns * rows }, () => random.between(-50, 50));
    heights.forEach((y, i) => (expected[(row + Math.floor(i / columns)) * field.columns + column + (i % columns)] = y));
    field.setHeights({ column, row, columns, rows }, heights);
    expect([Array.from(field.heights), changes.pop()]).toEqual([expected, { column, row, columns, rows }]);
    expect([field.minHeight, field.maxHeight]).toEqual([Math.min(...expected), Math.max(...expected)]);
  }
  stop();
  field.setHeights({ column: 0, row: 0, columns: 1, rows: 1 }, [1]);
  expect(changes).toEqual([]);
});

test.each([
  [{ column: -1 }, [1, 2, 3, 4], /region.column/],
  [{ row: 0.5 }, [1, 2, 3, 4], /region.row/],
  [{ column: 8 }, [1, 2, 3, 4], /region.columns/],
  [{ rows: 0 }, [], /region.rows/],
  [{}, [1, 2, 3], /heights.length/],
  [{}, undefined, /heights.length/],
  [{}, [1, 2, 3, NaN], /finite/],
  [{}, [1, 2, 3, 1e39], /finite/],
])("a bad edit is refused, and changes nothing (%#)", (region, heights, message) => {
  const { field, changes } = watchedField(9, 6);
  const before = field.heights.slice();
  expect(() => field.setHeights({ column: 1, row: 1, columns: 2, rows: 2, ...region }, heights)).toThrow(message);
  expect([field.heights, changes]).toEqual([before, []]);
});
