import * as library from "../../src/index.js";
import { flightPose, groundOf } from "../oracle/grounds.js";
import { Stage } from "../oracle/stage.js";
import { STRATEGIES } from "../strategies.js";

const PAIRS = STRATEGIES.flatMap((from) => STRATEGIES.filter((to) => to !== from).map((to) => [from, to]));

test.each(PAIRS)("switches from %s to %s in flight, with no blank or coarse frame", async (from, to) => {
  const ground = groundOf("hills", 100, 90);
  const stage = await Stage.withTerrain(library, ground, flightPose(ground, 0), { strategy: from, timeBudgetMs: 50 });
  const before = stage.terrain.lod.refiner;
  stage.terrain.strategy = to;
  for (let frame = 1; frame <= 20; frame++) {
    if (frame % 2 === 0) stage.edit({ column: 4 * frame, row: 40, columns: 5, rows: 5 }, (height) => height + 2);
    stage.frame(flightPose(ground, frame));
    const { faults, pixels } = stage.judge();
    expect(faults).toEqual([]);
    expect(pixels).toBeLessThan(8);
  }
  stage.settle();
  expect(stage.judge().pixels).toBeLessThanOrEqual(2.004);
  expect(stage.terrain.lod.refiner.strategy.constructor).not.toBe(before.strategy.constructor);
  stage.dispose();
});

/** Four triangles around the centre if the camera needs them, and two if not. */
function pyramidStrategy({ field, treeSize, view, vertices, triangles, pace, budget }) {
  const bounds = new Float32Array(library.NodeBounds.FLOATS);
  let corners;
  let centre;
  return {
    pixelError: 0,
    splits: 0,
    merges: 0,
    isBusy: false,
    *prepare() {
      const peak = field.maxHeight;
      bounds[library.NodeBounds.COLUMN] = bounds[library.NodeBounds.ROW] = treeSize / 2;
      bounds[library.NodeBounds.RADIUS] = treeSize * Math.SQRT1_2;
      bounds[library.NodeBounds.HALF_HEIGHT] = bounds[library.NodeBounds.ERROR] = peak;
      yield 1;
    },
    reset() {
      triangles.clear();
      corners = [
        [1, 0],
        [0, 0],
        [0, 1],
        [1, 1],
      ].map(([x, y]) => vertices.addCorner(x * treeSize, y * treeSize));
      centre = undefined;
      triangles.put(0, corners[0], corners[1], corners[3]);
      triangles.put(1, corners[2], corners[3], corners[1]);
      triangles.begin();
    },
    update() {
      view.measure(bounds, 0);
      if (centre !== undefined || !view.wantsSplit()) return true;
      if (!budget.allowsSplit()) return false;
      pace.forSplit(bounds, 0);
      centre = vertices.addMidpoint(corners[1], corners[3]);
      corners.forEach((corner, k) => triangles.put(k, centre, corner, corners[(k + 1) % 4]));
      triangles.replace(triangles.find(0), 2);
      this.splits++;
      return true;
    },
    refresh() {},
  };
}

test("a user's own strategy gets culling, morphing and drawing", async () => {
  const ground = groundOf("flat", 9);
  ground.heights = ground.heights.map((_, i) => 4 - Math.max(Math.abs((i % 9) - 4), Math.abs(Math.floor(i / 9) - 4)));
  const from = (distance) => ({ eye: [0, 0, -distance], target: [0, 0, 0] });
  const stage = await Stage.withTerrain(library, ground, from(2000), { strategy: pyramidStrategy });
  expect(stage.submitted).toBe(2);

  const peaks = Array.from({ length: 60 }, (_, frame) => {
    stage.frame(from(900 - 2 * frame));
    return Math.max(...stage.terrain.getDrawnVertexData().positions.filter((_, i) => i % 3 === 1));
  });
  expect(peaks.filter((peak) => peak > 0 && peak < 4).length).toBeGreaterThan(10);
  expect([stage.submitted, peaks.at(-1)]).toEqual([4, 4]);
  stage.frame({ eye: [0, 0, -50], target: [0, 0, -99] });
  expect(stage.submitted).toBe(0);
  stage.dispose();
});

test.each(["prepare", "reset", "update", "refresh"])("recovers from a strategy whose %s throws", async (method) => {
  const ground = groundOf("hills", 40, 30);
  let isBroken = false;
  const fragile = (context) => {
    const strategy = library.DiamondResetMode(context);
    const work = strategy[method].bind(strategy);
    strategy[method] = (...given) => {
      if (isBroken) throw new Error("broken");
      return work(...given);
    };
    return strategy;
  };
  const stage = await Stage.withTerrain(library, ground, flightPose(ground, 0), { strategy: fragile, timeBudgetMs: 0 });
  const step = (frame) => {
    stage.edit({ column: frame, row: 9, columns: 3, rows: 3 }, (height) => height + 4);
    stage.frame(flightPose(ground, frame));
  };
  isBroken = true;
  if (method === "prepare") {
    stage.terrain.strategy = (context) => ({
      *prepare() {
        yield* fragile(context).prepare();
      },
    });
  }
  expect(() => step(1)).toThrow("broken");
  if (method !== "refresh") expect(() => step(2)).toThrow("broken");

  stage.terrain.strategy = "roam";
  stage.frame();
  const { faults, pixels } = stage.judge();
  expect(faults).toEqual([]);
  expect(pixels).toBeLessThanOrEqual(2.004);
  stage.dispose();
});

test.each([
  ["strategy", "quadtree", /"roam", "roettger", "diamond" or a function .* but got "quadtree"/],
  ["strategy", "constructor", /but got "constructor"/],
  ["maxPixelError", -1, /0 or more, but got -1/],
  ["maxPixelError", NaN, /but got NaN/],
  ["maxTriangles", 1, /from 2 to .* but got 1/],
  ["timeBudgetMs", "2", /but got "2"/],
  ["morphDurationMs", Infinity, /but got Infinity/],
])("refuses %s = %p, and goes on as before", async (name, value, message) => {
  const ground = groundOf("hills", 17);
  const stage = await Stage.withTerrain(library, ground, flightPose(ground, 0), {});
  const before = stage.terrain[name];
  expect(() => (stage.terrain[name] = value)).toThrow(message);
  expect(() => stage.addTerrain({ [name]: value })).toThrow(message);
  expect(stage.terrain[name]).toBe(before);
  stage.frame();
  expect(stage.judge().faults).toEqual([]);
  stage.dispose();
});
