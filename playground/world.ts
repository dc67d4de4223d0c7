import "@babylonjs/core/Culling/ray.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { ProgressOptions, TerrainLodMesh } from "babylon-terrain-lod";
import { Cameras } from "./cameras/cameras.js";
import { clamp } from "./landscape/noise.js";
import { bakeLightOf, type Scenery } from "./look/scenery.js";
import { cellOf, seaLevelOf } from "./measures.js";
import type { Balls } from "./play/balls.js";
import { Beacons } from "./play/beacons.js";
import { digCrater } from "./play/crater.js";
import { Props } from "./play/props.js";
import type { Settings } from "./settings.js";
import { Stages } from "./stages.js";
import type { Ground } from "./ui/code.js";
import { byId, withCommas } from "./ui/dom.js";

/** All that is in the scene, kept in step with the settings and the ground. */
export class World {
  readonly scene: Scene;
  readonly scenery: Scenery;
  readonly stages: Stages;
  readonly beacons: Beacons;
  readonly props: Props;
  ground: Ground;
  private readonly settings: Settings;
  private readonly cameras: Cameras;
  private balls: Promise<Balls> | undefined;
  private crater: { centre: Vector3; radius: number } | undefined;
  private relighting: AbortController | undefined;

  /** Call `show` next. `onSteer` is called when a key of movement is pressed. */
  constructor(scene: Scene, scenery: Scenery, ground: Ground, settings: Settings, onSteer: () => void) {
    this.scene = scene;
    this.scenery = scenery;
    this.ground = ground;
    this.settings = settings;
    this.stages = new Stages(ground.field, scene, scenery);
    this.cameras = new Cameras(this.terrain, onSteer);
    this.beacons = new Beacons(this.terrain);
    this.props = new Props(this.terrain, scenery.sun);
  }

  get terrain(): TerrainLodMesh {
    return this.stages.terrain;
  }

  apply(): void {
    const { settings } = this;
    this.cameras.use(settings.camera, settings.frozen);
    this.scenery.setFog(this.ground.field, settings.frozen || settings.camera === "orbit");
    this.beacons.apply(settings);
    this.stages.apply(settings, this.cameras, this.beacons.tops);
    this.scenery.sea.setEnabled(
      settings.water && settings.coloring === "none" && seaLevelOf(this.ground.field) !== undefined,
    );
  }

  /** The old ground stays until all of the new is ready. */
  async show(ground: Ground, progress: ProgressOptions): Promise<void> {
    const { field, title } = ground;
    const light = await bakeLightOf(field, progress);
    progress.signal?.throwIfAborted();
    this.relighting?.abort();
    this.props.clear();
    this.crater = undefined;
    this.ground = ground;
    for (const { terrain } of this.stages.all) terrain.heightField = field;
    this.scenery.drape(null);
    this.scenery.fit(field);
    this.scenery.setLight(field, light);
    this.cameras.reset();
    this.apply();
    const renderer = this.scene.getEngine().isWebGPU ? "WebGPU" : "WebGL2";
    byId("caption").textContent = `${title} · ${withCommas(field.columns)} × ${withCommas(field.rows)} · ${renderer}`;
  }

  /** The ground at a place on the canvas, in CSS pixels. */
  pick(x: number, y: number): { point: Vector3; distance: number } | undefined {
    const { terrain, camera } = this.stages.at(x / innerWidth, y / innerHeight);
    const { pickedPoint, distance } = this.scene.pick(x, y, (mesh) => mesh === terrain, false, camera);
    return pickedPoint ? { point: pickedPoint, distance } : undefined;
  }

  /** The ground just under the middle of the view, or else the middle of the field. */
  aim(): { point: Vector3; distance: number } {
    const point = new Vector3(0, this.terrain.getHeightAtCoordinates(0, 0), 0);
    return (
      this.pick(innerWidth / 2, 0.6 * innerHeight) ?? {
        point,
        distance: Vector3.Distance(point, this.cameras.viewer.position),
      }
    );
  }

  /** A crater is larger the farther away it is, so that it always shows. */
  async digAt(x: number, y: number): Promise<void> {
    const hit = this.pick(x, y);
    if (!hit) return;
    const { field } = this.ground;
    this.crater = { centre: hit.point, radius: this.craterRadiusAt(hit.distance) };
    digCrater(field, hit.point, this.crater.radius);
    this.props.settle();
    this.relighting?.abort();
    const { signal } = (this.relighting = new AbortController());
    try {
      this.scenery.setLight(field, await bakeLightOf(field, { signal }));
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  /** At the last crater if it is in view, or else straight ahead. Havok is loaded for the first ball. */
  async throwBall(): Promise<void> {
    this.balls ??= import("./play/balls.js").then(({ Balls }) => Balls.CreateAsync(this.terrain));
    const balls = await this.balls;
    const { crater, scene } = this;
    const isInView = crater && scene.frustumPlanes.every((plane) => plane.dotCoordinate(crater.centre) > 0);
    const { point, distance } = this.aim();
    const { centre, radius } = isInView ? crater : { centre: point, radius: this.craterRadiusAt(distance) };
    await this.props.add(balls.throw(this.cameras.viewer.position, centre, radius));
  }

  private craterRadiusAt(distance: number): number {
    const cell = cellOf(this.ground.field);
    return clamp(0.07 * distance, 3 * cell, 120 * cell);
  }
}
