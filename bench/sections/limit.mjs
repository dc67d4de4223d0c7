import { HeightField, LoadHeightFieldAsync } from "../../dist/index.js";
import { STRATEGIES } from "../../test/strategies.js";
import { bytesOf } from "../fields.mjs";
import { routeOf } from "../flights.mjs";
import { fly } from "../measure/fly.mjs";
import { atMost } from "../measure/numbers.mjs";

const LARGEST = 16_385;
const ONE_FRAME_MS = 16;

/** The largest field flies, and one sample more is refused at once. It takes about 5 GB. */
export async function run({ workshop, frames, report, sizes = [LARGEST] }) {
  const rows = [];
  for (const size of sizes) {
    for (const strategy of STRATEGIES) {
      const { firstFrameMs, tableBytes } = await workshop.prepared(size, strategy);
      const stage = await workshop.stage(size, { strategy });
      const figures = fly(stage, routeOf(stage.ground, "in flight", frames));
      rows.push({ size, strategy, firstFrameMs, tablesMB: tableBytes / 1e6, ...figures });
      stage.dispose();
    }
  }
  report.table("flights", "The largest field, in flight at 2 px", rows);

  const [columns, samples] = [LARGEST + 1, (LARGEST + 1) ** 2];
  const [heights, file] = [new Float32Array(samples), bytesOf(new Uint16Array(samples))];
  const attempts = {
    "new HeightField": async () => new HeightField({ heights, columns, rows: columns }),
    "a RAW file": () => LoadHeightFieldAsync(file, { fileName: "map.r16" }),
  };
  const refusals = [];
  for (const [call, attempt] of Object.entries(attempts)) {
    const start = performance.now();
    const message = await attempt().then(
      () => undefined,
      (error) => error.message,
    );
    const ms = message ? performance.now() - start : Infinity;
    refusals.push({ call, ms, message });
    report.target(atMost(`${call} of ${columns} a side: ms to refuse`, ms, ONE_FRAME_MS));
  }
  report.table("refusals", "One sample past the limit", refusals);
}
