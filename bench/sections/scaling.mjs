import { STRATEGIES } from "../../test/strategies.js";
import { FLIGHTS, routeOf } from "../flights.mjs";
import { fly, unjudged } from "../measure/fly.mjs";
import { atMost, median } from "../measure/numbers.mjs";

const ROUNDS = 3;
const MOST_MATCHING_FLIGHTS = 4;
/** Triangles go roughly as the tolerance to this power. */
const COUNT_EXPONENT = -1.3;

/** How the cost of preparing, and of a frame, grows from the first size to the last. */
export async function run({ workshop, frames, report, sizes = [1025, 4097, 8193] }) {
  const [small, large] = [sizes[0], sizes.at(-1)];
  const [preparing, framing] = [[], []];
  for (const strategy of STRATEGIES) {
    const rows = [];
    for (const size of sizes) rows.push(await preparingRow(workshop, size, strategy));
    preparing.push(...rows);
    const growthOf = (key) => rows.at(-1)[key] / rows[0][key];
    const against = `a sample and level, ${large} over ${small}`;
    report.target(atMost(`${strategy}: time to prepare, ${against}`, growthOf("nsPerSampleLevel"), 1));
    report.target(atMost(`${strategy}: memory, ${against}`, growthOf("bytesPerSampleLevel"), 1));
    for (const flight of FLIGHTS) {
      const row = await framingRow(workshop, [small, large], strategy, flight, frames);
      framing.push(row);
      report.target(atMost(`${strategy} ${flight}: a frame on ${large} over one on ${small}`, row.largeOverSmall, 1.3));
    }
  }
  report.table("preparing", "From bare heights to the first frame, and the tables that the field keeps", preparing);
  report.table("frames", `A frame at the same triangle count, on ${small} (at 2 px) and on ${large}`, framing);
}

async function preparingRow(workshop, size, strategy) {
  const { firstFrameMs, tableBytes } = await workshop.prepared(size, strategy);
  const [samples, levels] = [size * size, Math.log2(size - 1)];
  return {
    strategy,
    size,
    firstFrameMs,
    nsPerSampleLevel: (1e6 * firstFrameMs) / samples / levels,
    tablesMB: tableBytes / 1e6,
    bytesPerSample: tableBytes / samples,
    bytesPerSampleLevel: tableBytes / samples / levels,
  };
}

async function framingRow(workshop, [small, large], strategy, flight, frames) {
  const run = async (size, maxPixelError) => {
    const stage = await workshop.stage(size, { strategy, maxPixelError });
    const figures = fly(stage, routeOf(stage.ground, flight, Math.ceil(frames / 2)), unjudged);
    stage.dispose();
    return figures;
  };
  const { triangles: smallTriangles } = await run(small, 2);
  let largePx = 2;
  for (let tries = 0; tries < MOST_MATCHING_FLIGHTS; tries++) {
    const excess = (await run(large, largePx)).triangles / smallTriangles;
    largePx /= excess ** (1 / COUNT_EXPONENT);
    if (Math.abs(excess - 1) < 0.1) break;
  }
  // Taking turns spreads a change in the machine's speed over both.
  const [smalls, larges] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    smalls.push(await run(small, 2));
    larges.push(await run(large, largePx));
  }
  const [smallMs, largeMs] = [smalls, larges].map((runs) => median(runs.map(({ meanMs }) => meanMs)));
  const largeTriangles = larges[0].triangles;
  return {
    strategy,
    flight,
    smallTriangles,
    largeTriangles,
    largePx,
    smallMs,
    largeMs,
    largeOverSmall: largeMs / smallMs,
  };
}
