import { sampleIndex, type Grid } from "../field/grid.js";
import { NONE } from "../geometry/pools.js";
import type { TriangleList } from "../geometry/triangleList.js";
import type { VertexPool } from "../geometry/vertexPool.js";
import type { StrategyContext } from "./strategy.js";
import { COLUMN, ERROR, HALF_HEIGHT, MID_HEIGHT, RADIUS, ROW } from "./view/nodeBounds.js";

/** A right triangle's corners, in the order that they are stored. */
export const APEX = 0;
export const LEFT = 1;
export const RIGHT = 2;

/**
 * Cuts right triangles in two across the hypotenuse, and joins them again. ROAM's mesh and Röttger's are both made so.
 *
 *            apex                 left half:  (middle, apex, left)
 *           /  |  \               right half: (middle, right, apex)
 *       left-middle-right
 *
 * Halves take their parent's place in the drawing order, the left one first at even depths and last at odd ones. That
 * is Sierpinski's curve, along which each triangle shares an edge with the next: the whole mesh is one strip.
 */
export class Bisection {
  private readonly context: StrategyContext;
  private readonly triangles: TriangleList;
  private readonly vertices: VertexPool;

  constructor(context: StrategyContext) {
    this.context = context;
    this.triangles = context.triangles;
    this.vertices = context.vertices;
  }

  /** Starts the mesh again as two triangles, upper right and lower left, on the ground's own diagonal. */
  begin(upperId: number, lowerId: number): void {
    const { triangles, vertices } = this;
    const size = this.context.treeSize;
    triangles.clear();
    const topLeft = vertices.addCorner(0, 0);
    const bottomRight = vertices.addCorner(size, size);
    triangles.put(upperId, vertices.addCorner(size, 0), topLeft, bottomRight);
    triangles.put(lowerId, vertices.addCorner(0, size), bottomRight, topLeft);
    triangles.begin();
  }

  /** Cuts a triangle at `middle`, or at a new vertex if that is `NONE`. Returns the vertex. */
  cut(id: number, leftId: number, rightId: number, isLeftFirst: boolean, middle: number): number {
    const { triangles } = this;
    const address = triangles.find(id);
    const apex = triangles.corner(address, APEX);
    const left = triangles.corner(address, LEFT);
    const right = triangles.corner(address, RIGHT);
    const vertex = middle === NONE ? this.vertices.addMidpoint(left, right) : middle;
    if (isLeftFirst) triangles.put(leftId, vertex, apex, left);
    triangles.put(rightId, vertex, right, apex);
    if (!isLeftFirst) triangles.put(leftId, vertex, apex, left);
    triangles.replace(address, 1);
    return vertex;
  }

  /** Joins two halves. The vertex between them is the caller's to remove. */
  join(id: number, leftId: number, rightId: number, isLeftFirst: boolean): void {
    const { triangles } = this;
    const first = triangles.find(isLeftFirst ? leftId : rightId);
    const leftHalf = isLeftFirst ? first : triangles.after(first);
    const rightHalf = isLeftFirst ? triangles.after(first) : first;
    triangles.put(
      id,
      triangles.corner(leftHalf, LEFT),
      triangles.corner(leftHalf, RIGHT),
      triangles.corner(rightHalf, LEFT),
    );
    triangles.replace(first, 2);
  }
}

/**
 * Completes the bounds of the diamond at (x2, y2), in half samples, whose error is already in place. Its corners are
 * those of a square around it, or the same turned by 45 degrees.
 */
export function boundDiamond(grid: Grid, x2: number, y2: number, bounds: Float32Array, at: number): void {
  const { heights } = grid;
  const size = (x2 | y2) & -(x2 | y2);
  const isSquare = (x2 & y2 & size) !== 0;
  const turn = isSquare ? size : 0;
  const a = heights[sampleIndex(grid, (x2 + size) >> 1, (y2 + turn) >> 1)];
  const b = heights[sampleIndex(grid, (x2 - size) >> 1, (y2 - turn) >> 1)];
  const c = heights[sampleIndex(grid, (x2 - turn) >> 1, (y2 + size) >> 1)];
  const d = heights[sampleIndex(grid, (x2 + turn) >> 1, (y2 - size) >> 1)];
  const low = Math.min(a, b, c, d);
  const high = Math.max(a, b, c, d);
  bounds[at + COLUMN] = x2 / 2;
  bounds[at + ROW] = y2 / 2;
  bounds[at + RADIUS] = size * (isSquare ? Math.SQRT1_2 : 0.5);
  bounds[at + MID_HEIGHT] = (low + high) / 2;
  bounds[at + HALF_HEIGHT] = (high - low) / 2 + bounds[at + ERROR];
}
