import { BoundingInfo } from "@babylonjs/core/Culling/boundingInfo.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";

import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import type { SubMesh } from "@babylonjs/core/Meshes/subMesh.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { check } from "../field/checks.js";
import { HeightField } from "../field/heightField.js";
import { DEFAULT_SETTINGS, withSettings, type LodSettings, type StrategyChoice } from "../lod/settings.js";
import { TerrainLod, type TerrainStats } from "../lod/terrainLod.js";
import { CameraView } from "../lod/view/cameraView.js";
import { readCamera } from "./cameraViews.js";
import { LiveBuffers } from "./liveBuffers.js";
import { readSurroundings } from "./surroundings.js";
import { TerrainGround } from "./terrainGround.js";

/** The options of level of detail. */
export type TerrainLodOptions = Partial<LodSettings>;

/** What a {@link TerrainLodMesh} is made from. */
export interface TerrainLodMeshOptions extends TerrainLodOptions {
  heightField: HeightField;
}

const NO_CAMERAS: readonly CameraView[] = [];

/** A `GroundMesh` that draws a height field of any size with continuous level of detail. */
export class TerrainLodMesh extends TerrainGround {
  /** @internal */
  lod: TerrainLod;
  private readonly buffers: LiveBuffers;
  private readonly cameraViews = [new CameraView()];
  private isUpdateDue = false;

  constructor(name: string, options: TerrainLodMeshOptions, scene?: Scene) {
    check(options?.heightField instanceof HeightField, "heightField", "a HeightField", options?.heightField);
    const lod = new TerrainLod(options.heightField, withSettings(DEFAULT_SETTINGS, options));
    super(name, scene);
    this.lod = lod;
    this.buffers = new LiveBuffers(this);
    this.upload();

    const { onBeforeRenderObservable, onBeforeRenderTargetsRenderObservable } = this.getScene();
    const observers = [
      onBeforeRenderObservable.add(() => (this.isUpdateDue = true)),
      // A later observer of the first may still move the camera. This one sees it where the frame is drawn from.
      onBeforeRenderTargetsRenderObservable.add(() => this.isUpdateDue && this.updateLod()),
    ];
    this.onDisposeObservable.add(() => {
      observers.forEach((observer) => observer.remove());
      this.lod.dispose();
    });
  }

  get heightField(): HeightField {
    return this.lod.field;
  }

  set heightField(field: HeightField) {
    const lod = new TerrainLod(field, this.lod.settings);
    this.lod.dispose();
    this.lod = lod;
    this.upload();
  }

  get stats(): Readonly<TerrainStats> {
    return this.lod.stats;
  }

  get strategy(): StrategyChoice {
    return this.lod.settings.strategy;
  }

  set strategy(strategy: StrategyChoice) {
    this.lod.configure({ strategy });
  }

  getDrawnVertexData(): VertexData {
    return Object.assign(new VertexData(), this.lod.refiner.drawList.copyVisible());
  }

  override _draw(subMesh: SubMesh, fillMode: number, instancesCount?: number): this {
    subMesh.indexCount = this.lod.refiner.drawList.visibleEnd;
    if (subMesh.indexCount > 0) super._draw(subMesh, fillMode, instancesCount);
    return this;
  }

  private updateLod(): void {
    this.isUpdateDue = false;
    const camera = this.getScene().activeCamera;
    if (camera) readCamera(camera, this.computeWorldMatrix(), this.cameraViews[0]);
    readSurroundings(this, this.lod.surroundings);
    this.lod.update(
      camera && this.cameraViews[0].isUsable ? this.cameraViews : NO_CAMERAS,
      this.getEngine().getDeltaTime(),
    );
    this.upload();
  }

  private upload(): void {
    const { vertices, drawList } = this.lod.refiner;
    const subMesh = this.subMeshes?.[0];
    this.lod.stats.uploadedBytes = this.buffers.upload(vertices, drawList);
    if (subMesh === this.subMeshes[0]) return;
    const { width, depth, minHeight, maxHeight } = this.heightField;
    this.setBoundingInfo(
      new BoundingInfo(
        new Vector3(-width / 2, minHeight, -depth / 2),
        new Vector3(width / 2, maxHeight, depth / 2),
        this.getWorldMatrix(),
      ),
    );
  }
}
