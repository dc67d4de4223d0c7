import { treeSizeOf, type Area } from "../field/grid.js";
import type { HeightField } from "../field/heightField.js";
import { DrawList, RECTANGLE_VERTICES } from "../geometry/drawList.js";
import { RimClipper } from "../geometry/rimClipper.js";
import { TriangleList } from "../geometry/triangleList.js";
import { VertexPool } from "../geometry/vertexPool.js";
import { CapSteering } from "./capSteering.js";
import { FrameBudget } from "./frameBudget.js";
import { createHints, type Hint } from "./hints/hints.js";
import type { TerrainHints } from "./hints/options.js";
import type { Surroundings } from "./hints/surroundings.js";
import { Pace } from "./pace.js";
import { COARSEST_TOLERANCE, FINEST_TOLERANCE } from "./steering.js";
import type { StrategyContext, StrategyFactory, TerrainStrategy } from "./strategy.js";
import type { CameraView } from "./view/cameraView.js";
import { View } from "./view/view.js";

const { max } = Math;

/** The rest of the time budget is for culling and packing what the strategy has changed. */
const REFINING_SHARE = 0.88;
/** What a frame found and left undone is reported for some frames more, fading by this factor. */
const UNDONE_FADE = 0.97;

/** What a frame is asked for. */
export interface FrameRequest {
  /** Usable cameras only. */
  cameras: readonly CameraView[];
  deltaMs: number;
  timeBudgetMs: number;
  maxPixelError: number;
  maxTriangles: number;
  morphDurationMs: number;
  /** Whether some pass draws the ground that is out of view. */
  isAllSeen: boolean;
  hints: Readonly<TerrainHints>;
  surroundings: Surroundings;
}

/** One strategy with its mesh, taken from frame to frame: follow the cameras, refine, cull, and hold the cap. */
export class Refiner implements StrategyContext {
  readonly field: HeightField;
  readonly treeSize: number;
  readonly view: View;
  readonly vertices: VertexPool;
  readonly triangles: TriangleList;
  readonly drawList: DrawList;
  readonly budget: FrameBudget;
  readonly pace: Pace;
  readonly strategy: TerrainStrategy;
  /** Whether the last frame left nothing undone that the tolerance in force asks for. */
  hasCaughtUp = false;
  /** Whether nothing will change until a camera, a setting or the ground does. */
  isSettled = false;

  private readonly steering = new CapSteering(this);
  /** One frame that runs out of time may see none of the errors that remain, so this is kept over several. */
  private worstUndone = 0.5;
  private hasMoved = false;
  private hintOptions: Readonly<TerrainHints> | undefined;
  private hasExactAreas = false;
  private hints: readonly Hint[] = [];

  constructor(field: HeightField, factory: StrategyFactory) {
    const rim = new RimClipper(field);
    this.field = field;
    this.treeSize = treeSizeOf(field);
    this.view = new View(field);
    this.vertices = new VertexPool(field, rim.placeCount + RECTANGLE_VERTICES);
    this.triangles = new TriangleList(this.vertices, field.bounds);
    this.drawList = new DrawList(this.triangles, this.vertices, rim);
    this.budget = new FrameBudget(this.triangles);
    this.pace = new Pace(this.view, this.vertices, this.budget);
    this.strategy = factory(this);
  }

  /** Makes the coarsest mesh, once the strategy is prepared. */
  begin(): void {
    this.vertices.morphMs = 0;
    this.strategy.reset();
    this.draw();
  }

  /** Refines with no morph and no time limit, until there is nothing left to do. */
  complete(request: FrameRequest): void {
    this.budget.isWaived = true;
    this.takeUp(request);
    this.view.settle();
    this.pace.durationMs = 0;
    // The bound guards against a user's strategy that never says that it is done.
    for (let round = 0; round < 200 && !this.isSettled; round++) this.refine(Infinity);
    this.budget.isWaived = false;
  }

  /** One frame's work, within its budget. */
  step(request: FrameRequest): void {
    this.takeUp(request);
    this.vertices.advance(this.pace.advanceMs(request.deltaMs));
    if (!this.isSettled) this.refine(request.timeBudgetMs);
  }

  /** A frame with no camera to refine for: morphs run out, edits show, and the cap holds for the last cameras. */
  idle({ deltaMs, maxTriangles }: FrameRequest): void {
    this.vertices.advance(deltaMs);
    if (!this.isSettled) this.draw();
    if (this.drawList.visibleEnd <= 3 * maxTriangles || this.view.eyes.length === 0) return;
    this.budget.maxTriangles = maxTriangles;
    this.steering.measure();
    this.shed();
    this.isSettled = false;
  }

  /** Whether the mesh is as fine as the settings allow, though it may not be settled. */
  get isRefined(): boolean {
    return (
      this.isSettled || (this.hasCaughtUp && (this.view.tolerance === this.steering.wanted || this.steering.load > 0.7))
    );
  }

  /** A true bound once settled. Before that, the tolerance in force, or the worst that is known of undone work. */
  get pixelError(): number {
    const { strategy, view } = this;
    return max(strategy.pixelError, this.isSettled ? 0 : view.tolerance, this.worstUndone);
  }

  /** Follows a change within an area: of the heights, or else of the hints alone. */
  refresh(area: Area, hasNewHeights: boolean): void {
    if (hasNewHeights) this.triangles.resample(area, true);
    this.strategy.refresh(area, hasNewHeights);
    this.steering.forget();
    this.isSettled = false;
  }

  finishMorphs(area: Area): void {
    if (this.vertices.isMorphing) this.triangles.resample(area, false);
  }

  /** Has every verdict made again, as after a change of hints. */
  reconsider(): void {
    this.view.reconsider();
    this.view.stir();
    this.isSettled = false;
  }

  private takeUp(request: FrameRequest): void {
    const { view, steering, budget, pace } = this;
    const wanted = max(request.maxPixelError, FINEST_TOLERANCE);
    const hasNewLimits = wanted !== steering.wanted || request.maxTriangles !== budget.maxTriangles;
    const tightening = Math.log(steering.wanted / wanted);
    if (hasNewLimits) view.stir();
    steering.wanted = view.wantedTolerance = wanted;
    budget.maxTriangles = request.maxTriangles;
    pace.durationMs = request.morphDurationMs;
    pace.isAllSeen = request.isAllSeen;
    this.followHints(request);
    const wasAtRest = view.isAtRest;
    if (view.follow(request.cameras, request.deltaMs)) this.hasMoved = true;
    if (tightening > 0) view.zoomed += tightening;
    if (view.isAtRest && wasAtRest && !this.hasMoved) return;
    steering.forget();
    this.isSettled = false;
    if (hasNewLimits) steering.followLimits(this.hasCaughtUp);
  }

  private followHints({ hints: options, surroundings }: FrameRequest): void {
    const hasExactAreas = surroundings.exactAreas.length > 0;
    if (options !== this.hintOptions || hasExactAreas !== this.hasExactAreas) {
      this.hintOptions = options;
      this.hasExactAreas = hasExactAreas;
      this.view.hints = this.hints = createHints(this.field, options, hasExactAreas);
      this.reconsider();
    }
    for (let i = 0; i < this.hints.length; i++) this.hints[i].follow?.(surroundings, this);
  }

  private refine(timeBudgetMs: number): void {
    const { view, steering, budget, vertices, strategy } = this;
    budget.start(REFINING_SHARE * timeBudgetMs);
    if (view.hasJumped && !budget.isWaived && strategy.prefersRestart?.()) strategy.reset();
    // Packing a wholly new view takes a while, and done first, it counts against the budget.
    else if (budget.isTimed && (view.hasJumped || view.hasSwung)) this.draw();
    this.hasCaughtUp = this.updateStrategy();
    budget.stop();
    if (steering.load > 1) this.shed();
    else steering.followFrame(this.hasCaughtUp, strategy.isBusy);
    this.worstUndone = this.hasCaughtUp ? 0 : max(view.worstFound, UNDONE_FADE * this.worstUndone);
    const isFinal = steering.isApplied && (this.hasCaughtUp || view.tolerance === COARSEST_TOLERANCE);
    this.isSettled =
      isFinal && view.isAtRest && !strategy.isBusy && !vertices.isMorphing && !this.drawList.isUnfinished;
  }

  private updateStrategy(): boolean {
    this.steering.apply();
    this.pace.beginRound();
    const hasCaughtUp = this.strategy.update();
    for (let i = 0; i < this.hints.length; i++) this.hints[i].finish?.(this);
    this.draw();
    return hasCaughtUp;
  }

  private draw(): void {
    const { view } = this;
    this.drawList.update(view.frusta, this.hasMoved, view.isAtRest || view.isTight, this.budget.isTimed);
    this.hasMoved = false;
    this.steering.measure();
  }

  /** The cap comes before the time budget and before smoothness. */
  private shed(): void {
    const { steering, budget } = this;
    const { isWaived } = budget;
    budget.isWaived = budget.isPressed = true;
    budget.start(Infinity);
    this.updateStrategy();
    while (steering.load > 1 && this.view.tolerance < COARSEST_TOLERANCE) {
      steering.raise();
      this.updateStrategy();
    }
    if (this.triangles.drawnCount > budget.maxTriangles) this.drawList.drawRectangle();
    budget.isWaived = isWaived;
    budget.isPressed = this.hasCaughtUp = false;
  }
}
