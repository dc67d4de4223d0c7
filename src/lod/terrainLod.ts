import type { Area } from "../field/grid.js";
import type { HeightField } from "../field/heightField.js";
import { runAtOnce, type Steps } from "../field/slices.js";
import { Surroundings } from "./hints/surroundings.js";
import { Refiner, type FrameRequest } from "./refiner.js";
import { factoryOf, withSettings, type LodSettings } from "./settings.js";
import type { CameraView } from "./view/cameraView.js";

const { max, min } = Math;

/** What the last frame drew, and what it cost. */
export interface TerrainStats {
  /** The triangles that the cameras drew. */
  triangles: number;
  /**
   * Once settled, a true bound on the error in view, in pixels. Before that, the tolerance in force, or the worst error
   * found lately by frames that could not finish. It is above `maxPixelError` when the cap or the time budget holds
   * detail back.
   */
  pixelError: number;
  /** The time that refining, culling and packing took. */
  updateMs: number;
  splits: number;
  merges: number;
  /** The bytes of vertices and indices sent to the GPU. */
  uploadedBytes: number;
  /** Whether the mesh will stay as it is until a camera, a setting or the ground changes. */
  isSettled: boolean;
}

/** A frame whose length is unknown counts as one of 60 a second, so that morphs never stall. */
const USUAL_FRAME_MS = 1000 / 60;
const LONGEST_FRAME_MS = 60_000;
/** Edits that pile up past this, as they do while a terrain is disabled, are followed as one. */
const MOST_EDITS = 256;
/** A new strategy that never catches up with a fast camera takes over after this many frames all the same. */
const LONGEST_HANDOVER = 240;

/** The level of detail of one terrain, with no engine in it: cameras go in, and vertex and index arrays come out. */
export class TerrainLod {
  readonly field: HeightField;
  readonly stats: TerrainStats = {
    triangles: 0,
    pixelError: Infinity,
    updateMs: 0.5,
    splits: 0,
    merges: 0,
    uploadedBytes: 0,
    isSettled: false,
  };
  /** The strategy and mesh being drawn. Another takes its place some frames after the strategy is changed. */
  refiner: Refiner;
  /** Set this when shadow maps, mirrors or probes draw the ground that is out of view. */
  isAllSeen = false;
  /** Keep this up to date before each `update`. */
  readonly surroundings = new Surroundings();

  private currentSettings: LodSettings;
  private successor: { refiner: Refiner; preparation: Steps | undefined; frames: number } | undefined;
  /** None after a frame has thrown, until a new mesh has taken over. */
  private drawnStrategy: LodSettings["strategy"] | undefined;
  private hasFirstFrame = false;
  private isMorphingOnCpu = false;
  private readonly edits: Area[] = [];
  private readonly request: FrameRequest;
  private readonly stopListening: () => void;

  constructor(field: HeightField, settings: LodSettings) {
    this.field = field;
    this.currentSettings = settings;
    this.drawnStrategy = settings.strategy;
    this.request = {
      ...settings,
      cameras: [],
      deltaMs: USUAL_FRAME_MS,
      isAllSeen: false,
      surroundings: this.surroundings,
    };
    this.refiner = new Refiner(field, factoryOf(settings.strategy));
    runAtOnce(this.refiner.strategy.prepare());
    this.refiner.begin();
    this.stats.updateMs = 0;
    this.stopListening = field.onChange((region) => this.noteEdit(field.areaAffectedBy(region)));
  }

  get settings(): Readonly<LodSettings> {
    return this.currentSettings;
  }

  /** Changes some settings, or throws and changes none. */
  configure(changes: Partial<LodSettings>): void {
    const settings = withSettings(this.currentSettings, changes);
    if (settings.strategy === this.drawnStrategy) {
      this.successor = undefined;
    } else if (settings.strategy !== this.currentSettings.strategy) {
      this.startSuccessor(settings);
    }
    this.currentSettings = settings;
    this.stats.isSettled = false;
  }

  /** From now on, the vertex buffer holds the heights as drawn, for shaders that cannot morph. */
  morphOnCpu(): void {
    this.isMorphingOnCpu = true;
    this.refiner.vertices.morphOnCpu();
  }

  get morphsOnCpu(): boolean {
    return this.isMorphingOnCpu;
  }

  /**
   * Runs one frame. The first that has a camera is complete; later ones keep to the time budget.
   * @param cameras usable ones only. With none, only edits are followed.
   */
  update(cameras: readonly CameraView[], deltaMs: number): void {
    const startMs = performance.now();
    const { request, refiner, currentSettings: settings } = this;
    const { splits, merges } = refiner.strategy;
    request.cameras = cameras;
    request.deltaMs = deltaMs > 0 ? min(deltaMs, LONGEST_FRAME_MS) : USUAL_FRAME_MS;
    request.isAllSeen = this.isAllSeen;
    request.hints = settings.hints;
    request.maxPixelError = settings.maxPixelError;
    request.maxTriangles = settings.maxTriangles;
    request.morphDurationMs = settings.morphDurationMs;
    request.timeBudgetMs = this.successor ? settings.timeBudgetMs / 2 : settings.timeBudgetMs;

    try {
      if (!this.drawnStrategy && !this.successor) this.startSuccessor(settings);
      if (this.edits.length > 0) this.followEdits();
      if (cameras.length === 0) refiner.idle(request);
      else if (this.successor && (!this.hasFirstFrame || settings.timeBudgetMs === Infinity)) this.handOverAtOnce();
      else if (!this.hasFirstFrame) refiner.complete(request);
      else refiner.step(request);
      if (this.successor && cameras.length > 0) this.advanceSuccessor(startMs + settings.timeBudgetMs);
    } catch (error) {
      // A strategy that threw may be halfway through a change, so the next frame starts afresh.
      this.drawnStrategy = this.successor = undefined;
      this.hasFirstFrame = false;
      this.edits.length = 0;
      throw error;
    }
    this.hasFirstFrame ||= cameras.length > 0;

    const { stats } = this;
    const { drawList, isSettled } = this.refiner;
    stats.triangles = drawList.visibleEnd / 3;
    stats.isSettled = isSettled && !this.successor;
    if (this.hasFirstFrame) stats.pixelError = this.refiner.pixelError;
    stats.splits = refiner.strategy.splits - splits;
    stats.merges = refiner.strategy.merges - merges;
    stats.updateMs = performance.now() - startMs;
  }

  dispose(): void {
    this.stopListening();
    this.successor = undefined;
  }

  private noteEdit(area: Area): void {
    const { edits } = this;
    this.stats.isSettled = false;
    if (edits.length < MOST_EDITS) return void edits.push(area);
    const last = edits[MOST_EDITS - 1];
    last.left = min(last.left, area.left);
    last.top = min(last.top, area.top);
    last.right = max(last.right, area.right);
    last.bottom = max(last.bottom, area.bottom);
  }

  private followEdits(): void {
    for (const area of this.edits) {
      this.refiner.refresh(area, true);
      if (this.successor && !this.successor.preparation) this.successor.refiner.refresh(area, true);
    }
    this.edits.length = 0;
  }

  private startSuccessor({ strategy }: LodSettings): void {
    const refiner = new Refiner(this.field, factoryOf(strategy));
    this.successor = { refiner, preparation: refiner.strategy.prepare(), frames: 0 };
  }

  private handOverAtOnce(): void {
    const { refiner, preparation } = this.successor!;
    if (preparation) {
      runAtOnce(preparation);
      refiner.begin();
    }
    refiner.complete(this.request);
    this.handOver(refiner);
  }

  /** The new strategy prepares and refines out of sight, in what is left of each frame's time. */
  private advanceSuccessor(deadlineMs: number): void {
    const successor = this.successor!;
    const { refiner, preparation } = successor;
    if (preparation) {
      // The count ends the frame if the clock has stalled.
      for (let steps = 0; steps < 16; steps++) {
        if (preparation.next().done) {
          successor.preparation = undefined;
          return refiner.begin();
        }
        if (performance.now() >= deadlineMs) break;
      }
      return;
    }
    this.request.morphDurationMs = 0;
    refiner.step(this.request);
    if (refiner.isRefined || ++successor.frames > LONGEST_HANDOVER) this.handOver(refiner);
  }

  private handOver(refiner: Refiner): void {
    if (this.isMorphingOnCpu) refiner.vertices.morphOnCpu();
    this.refiner = refiner;
    this.drawnStrategy = this.currentSettings.strategy;
    this.successor = undefined;
  }
}
