import { TargetCamera } from "@babylonjs/core/Cameras/targetCamera.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Viewport } from "@babylonjs/core/Maths/math.viewport.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { TerrainLodMesh, type HeightField, type HintPoint } from "babylon-terrain-lod";
import { TerrainDebugView } from "babylon-terrain-lod/debug";
import type { Cameras } from "./cameras/cameras.js";
import { lodOptionsOf, type StrategyName } from "./lodOptions.js";
import type { Scenery } from "./look/scenery.js";
import { RULES, type Settings } from "./settings.js";

/** A terrain with its part of the screen. */
export interface Stage {
  terrain: TerrainLodMesh;
  debug: TerrainDebugView;
  /** Rides on the user's camera, and sees this stage's terrain and no other. */
  camera: TargetCamera;
}

/** One terrain on the whole screen, or one for each strategy side by side. They share one height field. */
export class Stages {
  readonly all: Stage[] = [];
  private readonly scene: Scene;
  private readonly scenery: Scenery;

  constructor(heightField: HeightField, scene: Scene, scenery: Scenery) {
    this.scene = scene;
    this.scenery = scenery;
    this.add(heightField);
  }

  /** The terrain that is always there. */
  get terrain(): TerrainLodMesh {
    return this.all[0].terrain;
  }

  apply(settings: Settings, { pilot, viewer }: Cameras, beacons: HintPoint[]): void {
    const { heightField } = this.terrain;
    const strategies: readonly StrategyName[] = settings.compare ? RULES.strategy.choices! : [settings.strategy];
    while (this.all.length < strategies.length) this.add(heightField);
    for (const { terrain, camera } of this.all.splice(strategies.length)) {
      terrain.dispose();
      camera.dispose();
    }
    this.all.forEach(({ terrain, debug, camera }, i) => {
      const options = lodOptionsOf(settings, strategies[i], heightField, beacons);
      // New hints have every triangle judged again.
      if (JSON.stringify(options.hints) === JSON.stringify(terrain.hints)) options.hints = terrain.hints;
      // The old hints may be ones that the new strategy refuses.
      if (terrain.strategy !== options.strategy) terrain.hints = {};
      Object.assign(terrain, options, { isLodFrozen: settings.frozen, lodCameras: settings.frozen ? [pilot] : null });
      Object.assign(debug, { coloring: settings.coloring, wireframe: settings.wireframe });
      Object.assign(camera, { parent: viewer, minZ: viewer.minZ, maxZ: viewer.maxZ });
      camera.viewport = this.viewportOf(i);
      camera.fov = viewer.fov = pilot.fov = this.fovOf(camera.viewport);
    });
    pilot.viewport = this.viewportOf(0);
    this.scene.activeCameras = this.all.map(({ camera }) => camera);
  }

  /** The stage at a place on the screen, from (0, 0) at the top left to (1, 1). */
  at(x: number, y: number): Stage {
    return this.all[Math.min(Math.floor(this.all.length * (this.isPortrait ? y : x)), this.all.length - 1)];
  }

  private get isPortrait(): boolean {
    return this.scene.getEngine().getScreenAspectRatio() <= 1;
  }

  private viewportOf(i: number): Viewport {
    const share = 1 / this.all.length;
    return this.isPortrait ? new Viewport(0, 1 - (i + 1) * share, 1, share) : new Viewport(i * share, 0, share, 1);
  }

  /** A tall view gets a taller angle, or it would be a slit. */
  private fovOf({ width, height }: Viewport): number {
    return (this.scene.getEngine().getScreenAspectRatio() * width) / height < 1 ? 1.1 : 0.8;
  }

  private add(heightField: HeightField): void {
    const layerMask = 1 << this.all.length;
    const terrain = new TerrainLodMesh(`terrain ${this.all.length}`, { heightField }, this.scene);
    const camera = new TargetCamera(`stage ${this.all.length}`, Vector3.Zero(), this.scene);
    terrain.layerMask = camera.layerMask = layerMask;
    this.scenery.dress(terrain);
    this.all.push({ terrain, camera, debug: new TerrainDebugView(terrain) });
  }
}
