import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import { STRATEGIES } from "../../test/strategies.js";
import { FLIGHTS, routeOf } from "../flights.mjs";
import { fly, unjudged } from "../measure/fly.mjs";
import { pixelError } from "../measure/trueError.mjs";
import { gridOf, LARGEST_FOR_PEERS, meshOf } from "../peers/grids.mjs";
import { coarsestMesh, DelatinMesher, MartiniMesher } from "../peers/meshers.mjs";
import { TiledGround, tilesName } from "../peers/tiles.mjs";
import { openStage, viewsOf } from "../stages.mjs";

const TILE_CELLS = [32, 64, 128];

/** Each method on the same flights, held to the true error that ROAM was measured to have at 2 px. */
export async function run({ workshop, frames, report, sizes = [1025] }) {
  const rows = [];
  for (const size of sizes) {
    const ground = workshop.ground(size);
    const races = FLIGHTS.map((flight) => ({ flight, route: routeOf(ground, flight, frames), entries: [] }));
    for (const strategy of STRATEGIES) await enterTerrain(workshop, size, strategy, races);
    for (const race of races) race.goalPx = Math.max(2, race.entries[0].errorPx);
    if (size <= LARGEST_FOR_PEERS) {
      for (const cells of TILE_CELLS.filter((cells) => cells < size)) await enterTiles(ground, cells, races);
      for (const Mesher of [MartiniMesher, DelatinMesher]) await enterMesher(new Mesher(ground), races);
      await enterFullGround(ground, races);
    } else races[0].entries.push({ method: "every peer", note: "skipped: too large" });
    for (const { flight, entries } of races)
      rows.push(...entries.map((entry) => rowOf(size, flight, entry, entries[0])));
  }
  report.table("frames", "Beside the peers at the same true error: the main thread only, with nothing rendered", rows);
}

function rowOf(size, flight, { method, note, triangles, errorPx, meanMs, p99Ms, buildMs }, roam) {
  if (note) return { size, flight, method, note };
  const ratios = { trianglesOverRoam: triangles / roam.triangles, timeOverRoam: meanMs / roam.meanMs };
  return { size, flight, method, triangles, errorPx, meanMs, p99Ms, buildMs, ...ratios };
}

async function enterTerrain(workshop, size, strategy, races) {
  const { firstFrameMs } = await workshop.prepared(size, strategy);
  for (const { route, entries } of races) {
    const stage = await workshop.stage(size, { strategy });
    entries.push({ method: strategy, ...fly(stage, route), buildMs: firstFrameMs });
    stage.dispose();
  }
}

async function enterTiles(ground, cells, races) {
  const stage = openStage(ground);
  const start = performance.now();
  const tiles = new TiledGround(stage, cells);
  const buildMs = performance.now() - start;
  await stage.scene.whenReadyAsync();
  for (const { route, goalPx, entries } of races) {
    tiles.tune(route, goalPx);
    entries.push({ method: tilesName(cells), ...fly(stage, route, () => tiles.error()), buildMs });
  }
  stage.dispose();
}

/** A static mesh must be as fine everywhere as the nearest ground needs. The flight needs less, so it comes first. */
async function enterMesher(mesher, races) {
  const { ground, name: method } = mesher;
  let loosest = (2 * ground.width) / (ground.columns - 1);
  for (const { route, goalPx, entries } of races.toReversed()) {
    const stage = openStage(ground);
    const views = viewsOf(stage, route);
    const errorIn = (view, mesh, giveUpOver) => pixelError(ground, [mesh], view, { atSamplesOnly: true, giveUpOver });
    const found = coarsestMesh(mesher, loosest, (mesh) => views.every((view) => errorIn(view, mesh, goalPx) <= goalPx));
    if (found) {
      loosest = found.tolerance;
      meshOf(Object.assign(new VertexData(), found.mesh), stage.scene);
      await stage.scene.whenReadyAsync();
      entries.push({ method, ...fly(stage, route, ({ view }) => errorIn(view, found.mesh)), buildMs: mesher.spentMs });
    } else entries.push({ method, note: "skipped: too slow" });
    stage.dispose();
  }
}

async function enterFullGround(ground, races) {
  const stage = openStage(ground);
  const start = performance.now();
  const data = gridOf(ground);
  meshOf(data, stage.scene);
  const buildMs = performance.now() - start;
  await stage.scene.whenReadyAsync();
  for (const { route, entries } of races) {
    const figures = fly(stage, route, unjudged);
    entries.push({ method: "full GroundMesh", ...figures, errorPx: pixelError(ground, [data], stage.view), buildMs });
  }
  stage.dispose();
}
