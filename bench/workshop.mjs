import { setTimeout } from "node:timers/promises";
import * as library from "../dist/index.js";
import { resized } from "./fields.mjs";
import { FLIGHTS, posesOf } from "./flights.mjs";
import { heldBytes } from "./measure/memory.mjs";
import { addTerrain, openStage } from "./stages.mjs";

const WARM_FRAMES = 150;

/** Makes each ground, and prepares it for each strategy, once for all sections. */
export class Workshop {
  #made = new Map();

  constructor(source) {
    this.source = source;
  }

  ground(size) {
    return this.#once(`${size}`, () => resized(this.source, size));
  }

  /** A height field that only `strategy` has used, the time from bare heights to its first frame, and what it keeps. */
  prepared(size, strategy) {
    return this.#once(`${size} ${strategy}`, async () => {
      await this.#once(`warm ${strategy}`, () => warmUp(resized(this.source, 257), strategy));
      const ground = this.ground(size);
      const before = await this.bytesAtRest();
      const { heightField, firstFrameMs } = await drawFirstFrame(ground, strategy);
      return { heightField, firstFrameMs, tableBytes: (await this.bytesAtRest()).arrays - before.arrays };
    });
  }

  /** A stage with a terrain on the prepared field. The caller disposes of it. */
  async stage(size, { strategy = "roam", ...options } = {}) {
    const { heightField } = await this.prepared(size, strategy);
    return addTerrain(openStage(this.ground(size)), { heightField, strategy, ...options });
  }

  /** Babylon keeps its last engine and the last mesh that it compiled a shader for, so a tiny terrain takes their place. */
  async bytesAtRest() {
    await drawFirstFrame(this.ground(9), "roam");
    await setTimeout(20);
    return heldBytes();
  }

  #once(key, make) {
    if (!this.#made.has(key)) this.#made.set(key, make());
    return this.#made.get(key);
  }
}

/** Has the strategy's code compiled, so that whichever section comes first is not the slower for it. */
async function warmUp(ground, strategy) {
  const stage = await addTerrain(openStage(ground), { heightField: new library.HeightField(ground), strategy });
  for (const flight of FLIGHTS) for (const pose of posesOf(ground, flight, WARM_FRAMES)) stage.frame(pose);
  stage.dispose();
}

async function drawFirstFrame(ground, strategy) {
  const stage = openStage(ground);
  const [pose] = posesOf(ground, "in flight", 1);
  const start = performance.now();
  const heightField = new library.HeightField(ground);
  await addTerrain(stage, { heightField, strategy });
  stage.frame(pose);
  const firstFrameMs = performance.now() - start;
  stage.dispose();
  return { heightField, firstFrameMs };
}
