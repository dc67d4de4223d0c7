import type { Area } from "../field/grid.js";
import type { HeightField } from "../field/heightField.js";
import type { Steps } from "../field/slices.js";
import type { TriangleList } from "../geometry/triangleList.js";
import type { VertexPool } from "../geometry/vertexPool.js";
import type { FrameBudget } from "./frameBudget.js";
import type { Pace } from "./pace.js";
import type { View } from "./view/view.js";

/** What a strategy works with. Culling, clipping at the rim, morphing, uploads and the cap are done for it. */
export interface StrategyContext {
  readonly field: HeightField;
  /** The side, in cells, of the 2^n square that the triangles must cover. It reaches past the rim of most fields. */
  readonly treeSize: number;
  readonly view: View;
  readonly vertices: VertexPool;
  readonly triangles: TriangleList;
  readonly pace: Pace;
  readonly budget: FrameBudget;
}

/** Decides which triangles exist, and nothing else. The mesh must be whole and free of cracks whenever a call returns. */
export interface TerrainStrategy {
  /** A bound on the error of the ground in view, in pixels, once the cameras are at rest and `update` has caught up. */
  readonly pixelError: number;
  /** How many splits and merges it has made so far. */
  readonly splits: number;
  readonly merges: number;
  /** Whether it has work planned for later frames even if nothing changes, such as merges that wait for their morphs. */
  readonly isBusy: boolean;
  /** Works out whatever it needs of the field, in short steps. It runs once, before anything else. */
  prepare(): Steps;
  /** Asked when a camera has jumped: whether to start again with `reset`, rather than mend the mesh. */
  prefersRestart?(): boolean;
  /** Makes the coarsest mesh: clears the triangles, puts the roots and begins. */
  reset(): void;
  /** Splits and merges towards the view's tolerance, within the budget. Returns whether it caught up. */
  update(): boolean;
  /** The hints have changed within an area, or the heights have, in which case its vertices are on the new ground already. */
  refresh(area: Area, hasNewHeights: boolean): void;
}

/** Makes a strategy for one terrain. */
export type StrategyFactory = (context: StrategyContext) => TerrainStrategy;
