import { PointerEventTypes } from "@babylonjs/core/Events/pointerEvents.js";
import { Scene } from "@babylonjs/core/scene.js";
import { isForScene } from "./cameras/steering.js";
import { createEngine } from "./engine.js";
import { acceptFiles } from "./files/openFiles.js";
import { inWorker } from "./inWorker.js";
import { loadLandscape } from "./landscape/loadLandscape.js";
import { Scenery } from "./look/scenery.js";
import { readSettings, writeSettings, type Settings } from "./settings.js";
import { copyCode } from "./ui/code.js";
import { byId } from "./ui/dom.js";
import { showFigures } from "./ui/figures.js";
import { reasonOf, runTask, showError } from "./ui/notices.js";
import { createPanel } from "./ui/panel.js";
import { createToolbar } from "./ui/toolbar.js";
import { World } from "./world.js";

/** Also how often the URL may be written: browsers refuse a page that does so on every move of a slider. */
const REFRESH_MS = 400;

const { settings, problems } = readSettings(location.search);
problems.forEach(showError);
addEventListener("unhandledrejection", ({ reason }) => showError(reasonOf(reason)));

const landscapeTitle = () => `Raising an island of ${settings.size} × ${settings.size}`;

runTask(landscapeTitle(), async (progress) => {
  const [ground, paintings, engine] = await Promise.all([
    loadLandscape(settings.size, settings.seed, progress),
    inWorker("paintings", undefined),
    createEngine(byId("canvas") as HTMLCanvasElement, settings.engine),
  ]);
  const scene = new Scene(engine);
  scene.skipPointerMovePicking = scene.skipPointerDownPicking = scene.skipPointerUpPicking = true;
  let takeOver = () => {};
  const world = new World(scene, new Scenery(scene, paintings), ground, settings, () => takeOver());
  await world.show(ground, progress);
  const change = connectControls(world);
  takeOver = () => settings.camera === "tour" && !settings.frozen && change({ camera: "fly" });
  connectPointer(world, takeOver);
  engine.runRenderLoop(() => scene.render());
  // For the browser's console.
  Object.assign(window, { scene, terrain: world.terrain });
  await scene.whenReadyAsync();
});

/** Returns the function that changes settings. */
function connectControls(world: World): (changes?: Partial<Settings>) => void {
  const startingEngine = settings.engine;
  let urlTimer: number | undefined;
  const change = (changes: Partial<Settings> = {}) => {
    Object.assign(settings, changes);
    world.apply();
    refreshToolbar();
    panel.refresh();
    clearTimeout(urlTimer);
    urlTimer = setTimeout(() => {
      writeSettings(settings);
      // A canvas keeps the first kind of context that it is given.
      if (settings.engine !== startingEngine) location.reload();
    }, REFRESH_MS);
  };
  const panel = createPanel(settings, world.terrain, {
    change: () => change(),
    copyCode: () => copyCode(settings, world.ground, world.beacons.tops),
    generate: () =>
      runTask(landscapeTitle(), async (progress) =>
        world.show(await loadLandscape(settings.size, settings.seed, progress), progress),
      ),
  });
  const refreshToolbar = createToolbar(settings, change, {
    "Throw a ball": () => world.throwBall(),
    "Open…": () => byId("file").click(),
  });
  acceptFiles(world, panel.pane);
  addEventListener("keydown", (event) => isForScene(event) && event.code === "KeyB" && world.throwBall());
  addEventListener("resize", () => world.apply());
  setInterval(() => showFigures(world.stages.all), REFRESH_MS);
  change();
  return change;
}

function connectPointer(world: World, takeOver: () => void): void {
  const { scene } = world;
  scene.onPointerObservable.add(({ type, event }) => {
    if (type === PointerEventTypes.POINTERTAP && event.button === 0) world.digAt(scene.pointerX, scene.pointerY);
    if (type === PointerEventTypes.POINTERMOVE && event.buttons !== 0) takeOver();
  });
}
