import { TargetCamera } from "@babylonjs/core/Cameras/targetCamera.js";
import { ShaderMaterial } from "@babylonjs/core/Materials/shaderMaterial.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Scene } from "@babylonjs/core/scene.js";
import { DiamondResetMode } from "../../dist/index.js";
import { pointOver } from "../../test/oracle/grounds.js";
import { randomOf } from "../../test/oracle/random.js";
import { routeOf } from "../flights.mjs";
import { fly } from "../measure/fly.mjs";

const UNITS = 50;

function unitsOn(ground) {
  const random = randomOf(1);
  const somewhere = () => random.between(0, ground.columns - 1);
  const lift = ground.width / (ground.columns - 1);
  return Array.from({ length: UNITS }, () => Vector3.FromArray(pointOver(ground, somewhere(), somewhere(), lift)));
}

const hinted = (hintsOf) => (stage) => void (stage.terrain.hints = hintsOf(stage));

/** Each sets a stage up. All are ROAM, unless they say otherwise. */
const FEATURES = {
  plain: () => {},
  "no morphs": ({ terrain }) => void (terrain.morphDurationMs = 0),
  "a budget of 2 ms": ({ terrain }) => void (terrain.timeBudgetMs = 2),
  "CPU morph": ({ terrain, scene }) => {
    const sources = { vertexSource: "void main() {}", fragmentSource: "void main() {}" };
    terrain.material = new ShaderMaterial("without the plugin", scene, sources);
  },
  "two cameras, back to back": ({ scene, camera }) => {
    const behind = new TargetCamera("behind", Vector3.Zero(), scene);
    Object.assign(behind, { parent: camera, minZ: camera.minZ, maxZ: camera.maxZ }).rotation.y = Math.PI;
    scene.activeCameras = [camera, behind];
  },
  [`fullDetailUnder ${UNITS} points`]: hinted(({ ground }) => ({ fullDetailUnder: unitsOn(ground) })),
  [`linesOfSight, ${UNITS / 2}`]: hinted(({ ground }) => {
    const units = unitsOn(ground);
    return { linesOfSight: units.slice(UNITS / 2).map((from, i) => ({ from, to: units[i] })) };
  }),
  "fog, whole at half the field": hinted(({ scene, ground }) => {
    Object.assign(scene, { fogMode: Scene.FOGMODE_LINEAR, fogStart: 0, fogEnd: ground.width / 2 });
    return { fog: true };
  }),
  "backFaces: 4": hinted(() => ({ backFaces: 4 })),
  "silhouettes: 2": hinted(() => ({ silhouettes: 2 })),
  "normals: 1": hinted(() => ({ normals: 1 })),
};

/** What each option adds to a frame in flight. */
export async function run({ workshop, frames, report, sizes = [257, 2049] }) {
  const rows = [];
  for (const size of sizes) {
    const route = routeOf(workshop.ground(size), "in flight", frames);
    const run = async (setUp, strategy) => {
      const stage = await workshop.stage(size, { strategy });
      setUp(stage);
      await stage.scene.whenReadyAsync();
      const figures = fly(stage, route);
      stage.dispose();
      return figures;
    };
    const results = [];
    for (const [feature, setUp] of Object.entries(FEATURES)) results.push({ feature, ...(await run(setUp)) });
    const reset = await run(({ terrain }) => (terrain.strategy = DiamondResetMode), "diamond");
    results.push({ feature: "DiamondResetMode", ...reset });
    rows.push(...results.map((result) => ({ size, ...result, timeOverPlain: result.meanMs / results[0].meanMs })));
  }
  report.table("frames", "Options and hints, in flight at 2 px (fog and backFaces are meant to raise the error)", rows);
}
