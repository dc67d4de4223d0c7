import * as library from "../dist/index.js";
import { Stage } from "../test/oracle/stage.js";
import { pixelError } from "./measure/trueError.mjs";

export const FULL_HD = [1920, 1080];

/** A headless 1080p scene whose clock ticks 60 times a second. */
export const openStage = (ground) => Object.assign(new Stage(library, ground), { size: FULL_HD });

/** With no time budget, so that a frame's time is all that its work takes, and its triangles are the same in every run. */
export async function addTerrain(stage, options) {
  stage.terrain = new library.TerrainLodMesh("terrain", { timeBudgetMs: Infinity, ...options }, stage.scene);
  await stage.scene.whenReadyAsync();
  return stage;
}

/** The true error, in pixels, of the terrain's last frame. */
export const drawnError = ({ ground, terrain, view }) => pixelError(ground, [terrain.getDrawnVertexData()], view);

/** What the camera sees at each of a route's stops. */
export function viewsOf(stage, { poses, stops }) {
  return stops.map((stop) => {
    stage.look(poses[stop]);
    return stage.view;
  });
}
