import { STRATEGIES } from "../../test/strategies.js";
import { FLIGHTS, routeOf } from "../flights.mjs";
import { fly, unjudged } from "../measure/fly.mjs";
import { heldBytes } from "../measure/memory.mjs";
import { gridOf, meshOf } from "../peers/grids.mjs";
import { openStage } from "../stages.mjs";

const TOLERANCES = [1, 2, 4];

/** Every strategy, size, tolerance and flight. */
export async function run({ workshop, frames, report, sizes = [257, 1025, 4097, 8193] }) {
  for (const strategy of STRATEGIES) {
    const rows = [];
    for (const size of sizes) {
      const { firstFrameMs, tableBytes } = await workshop.prepared(size, strategy);
      for (const maxPixelError of TOLERANCES) {
        for (const flight of FLIGHTS) {
          const before = await workshop.bytesAtRest();
          const { held, ...figures } = await measureFlight(workshop, size, { strategy, maxPixelError }, flight, frames);
          const memoryMB = (held.all - before.all + tableBytes) / 1e6;
          rows.push({ size, maxPixelError, flight, ...figures, memoryMB, firstFrameMs });
        }
      }
    }
    report.table(
      strategy,
      `${strategy}: a headless frame at 1080p (memory leaves out the heights' 4 bytes a sample)`,
      rows,
    );
  }
  report.table("baseline", "The same frame with a plain mesh of two triangles", [
    await baseline(workshop.ground(sizes[0]), frames),
  ]);
}

async function measureFlight(workshop, size, options, flight, frames) {
  const stage = await workshop.stage(size, options);
  const figures = { ...fly(stage, routeOf(stage.ground, flight, frames)), held: heldBytes() };
  stage.dispose();
  return figures;
}

async function baseline(ground, frames) {
  const stage = openStage(ground);
  meshOf(gridOf(ground, { stride: ground.columns - 1 }), stage.scene).alwaysSelectAsActiveMesh = true;
  await stage.scene.whenReadyAsync();
  const { triangles, meanMs, p99Ms, garbageKB } = fly(stage, routeOf(ground, "in flight", frames), unjudged);
  stage.dispose();
  return { triangles, meanMs, p99Ms, garbageKB };
}
