import { randomOf } from "./random.js";

const { abs, cos, floor, max, min, round, sin } = Math;

/** Each makes a function from (column, row) to a height, in cells. */
export const SHAPES = {
  flat: (random) => {
    const level = random.between(-5, 5);
    return () => level;
  },
  spike: (random, columns, rows) => {
    const [x, y] = [random.whole(0, columns - 1), random.whole(0, rows - 1)];
    return (column, row) => (column === x && row === y ? 9 : 0);
  },
  cliffs: (random) => {
    const [a, b] = [random.between(-0.2, 0.2), random.between(0.05, 0.2)];
    return (column, row) => 4 * (abs(floor(a * column + b * row + sin(row / 9))) % 3);
  },
  noise: (random) => () => random.between(-1, 1),
  hills: (random) => {
    const waves = Array.from({ length: 24 }, (_, i) => {
      const [frequency, heading] = [0.02 * 1.23 ** i, random.between(0, 7)];
      return [frequency * cos(heading), frequency * sin(heading), random.between(0, 7), 0.035 / frequency ** 1.2];
    });
    return (column, row) =>
      waves.reduce((sum, [x, y, phase, size]) => sum + size * sin(x * column + y * row + phase), 0);
  },
};

/** The options of a `HeightField`. */
export function groundOf(shape, columns, rows = columns, seed = 1, cell = [1, 1]) {
  const heightAt = SHAPES[shape](randomOf(seed), columns, rows);
  const heights = Float32Array.from(
    { length: columns * rows },
    (_, i) => cell[0] * heightAt(i % columns, floor(i / columns)),
  );
  return { heights, columns, rows, width: (columns - 1) * cell[0], depth: (rows - 1) * cell[1] };
}

/** Any shape and size, with the sizes around powers of two more often than the others. */
export function randomGround(random, largest = 100) {
  const side = () =>
    min(largest, random.pick([2, 3, 17, 32, 33, 34, 65, random.whole(2, largest), random.whole(30, largest), largest]));
  const columns = side();
  const cell = random.pick([0.25, 1, 30]);
  const shape = random.pick([...Object.keys(SHAPES), "hills", "hills"]);
  return groundOf(shape, columns, random.next() < 0.4 ? columns : side(), random.whole(0, 1e6), [
    cell,
    cell * random.pick([1, 1, 0.6, 2]),
  ]);
}

/** The true height at a point in samples: each cell is cut from (row, column) to (row + 1, column + 1). */
export function trueHeight({ heights, columns, rows }, column, row) {
  const x = min(floor(column), columns - 2);
  const y = min(floor(row), rows - 2);
  const [u, v, at] = [column - x, row - y, y * columns + x];
  const [start, end] = [heights[at], heights[at + columns + 1]];
  return u >= v
    ? start + (u - v) * (heights[at + 1] - start) + v * (end - start)
    : start + (v - u) * (heights[at + columns] - start) + u * (end - start);
}

/** The point in local space that lies `lift` above the ground at a place in samples, which may be past the rim. */
export function pointOver(ground, column, row, lift = 0) {
  const { columns, rows, width, depth } = ground;
  const height = trueHeight(ground, max(0, min(column, columns - 1)), max(0, min(row, rows - 1)));
  return [(column / (columns - 1) - 0.5) * width, height + lift, (0.5 - row / (rows - 1)) * depth];
}

/** On foot, in the air, straight down, far outside or under the ground. */
export function randomPose(random, ground) {
  const { columns, rows, width } = ground;
  const cell = width / (columns - 1);
  const span = max(columns, rows);
  const somewhere = () => [random.between(0, columns - 1), random.between(0, rows - 1)];
  const [column, row] = somewhere();
  const target = pointOver(ground, ...somewhere());
  return random.pick([
    () => ({ eye: pointOver(ground, column, row, 0.6 * cell), target }),
    () => ({ eye: pointOver(ground, column, row, random.between(2, span / 2 + 2) * cell), target }),
    () => ({ eye: pointOver(ground, column, row, span * cell), target: pointOver(ground, column + 1e-3, row) }),
    () => ({ eye: pointOver(ground, -2 * span, round(row), span * cell), target }),
    () => ({ eye: pointOver(ground, column, row, -3 * cell), target }),
  ])();
}

/** A circuit of the ground at `speed` cells a frame and `lift` cells above it, looking ahead and from side to side. */
export function flightPose(ground, frame, { speed = 0.3, lift = 12, glance = 0.6 } = {}) {
  const { columns, rows, width } = ground;
  const cell = width / (columns - 1);
  const radius = 0.3 * (min(columns, rows) - 1);
  const placeAt = (angle) => [(columns - 1) / 2 + radius * cos(angle), (rows - 1) / 2 + radius * sin(angle)];
  const angle = (speed * frame) / radius;
  const eye = pointOver(ground, ...placeAt(angle));
  const around = [-6, -3, 0, 3, 6].map((ahead) => pointOver(ground, ...placeAt(angle + ahead / radius))[1]);
  eye[1] = max(around.reduce((sum, height) => sum + height) / around.length + lift * cell, eye[1] + 0.3 * cell);
  const heading = angle + 2.2 + glance * sin(frame / 90);
  return { eye, target: [eye[0] + 50 * cell * cos(heading), eye[1] - 8 * cell, eye[2] - 50 * cell * sin(heading)] };
}
