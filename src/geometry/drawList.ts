import { Culling } from "./culling.js";
import type { Frustum } from "./frustum.js";
import { PackedRuns } from "./packedRuns.js";
import { NONE } from "./pools.js";
import type { RimClipper } from "./rimClipper.js";
import { RimWriter } from "./rimWriter.js";
import type { TriangleList } from "./triangleList.js";
import { deinterleave, HEIGHT, VERTEX_FLOATS, type MeshArrays } from "./vertexLayout.js";
import type { VertexPool } from "./vertexPool.js";

/** The vertex pool reserves a slot for each place on the rim, and then these. */
export const RECTANGLE_VERTICES = 4;

/** The index buffer: the triangles in view, and behind them those out of view if some pass needs them. */
export class DrawList {
  /** How many indices the cameras draw. */
  visibleEnd = 0;
  /** How many indices there are in all. */
  end = 0;
  /** Goes up each time that the indices are written. */
  version = 0;

  private readonly triangles: TriangleList;
  private readonly vertices: VertexPool;
  private readonly rimWriter: RimWriter;
  private readonly culling: Culling;
  private readonly visible: PackedRuns;
  private readonly hidden: PackedRuns;
  private trimmers: readonly Frustum[] | undefined;
  private hasHidden = false;

  constructor(triangles: TriangleList, vertices: VertexPool, rim: RimClipper) {
    this.triangles = triangles;
    this.vertices = vertices;
    this.rimWriter = new RimWriter(vertices, rim);
    this.culling = new Culling(triangles.runs);
    this.visible = new PackedRuns(triangles, this.rimWriter, true);
    this.hidden = new PackedRuns(triangles, this.rimWriter, false);
  }

  /** A new array replaces this when it grows. */
  get indices(): Uint32Array {
    return this.visible.indices;
  }

  /** Whether the next frame has packing to do even if nothing changes. */
  get isUnfinished(): boolean {
    return this.visible.isUnfinished || (this.end > this.visibleEnd && this.hidden.isUnfinished);
  }

  /**
   * Culls, and packs the triangles in view if they changed.
   * @param trims whether to cull single triangles at the edge of the view, and not only whole runs
   * @param isTimed whether sorting into strips may be left for later frames
   */
  update(frusta: readonly Frustum[], haveMoved: boolean, trims: boolean, isTimed: boolean): void {
    const { triangles, visible } = this;
    const trimmers = trims && frusta.length > 0 ? frusta : undefined;
    const hasNewRuns = (haveMoved || triangles.hasChange) && frusta.length > 0 && this.culling.label(frusta);
    const hasNewTrim = trimmers !== this.trimmers || (trims && (haveMoved || triangles.hasChange));
    const isStale = hasNewRuns || hasNewTrim || triangles.hasVisibleChange || visible.isUnfinished;
    if (isStale || triangles.hasChange || this.hidden.isUnfinished) this.hasHidden = false;
    triangles.hasChange = triangles.hasVisibleChange = false;
    this.rimWriter.frame++;
    if (!isStale) return;
    this.trimmers = trimmers;
    visible.update(trimmers, isTimed);
    this.end = this.visibleEnd = visible.end;
    triangles.drawnCount = visible.end / 3;
    this.version++;
  }

  /** Packs the triangles out of view behind the others, unless they are there already. */
  includeHidden(): void {
    const { visible, hidden } = this;
    if (this.hasHidden) return;
    this.hasHidden = true;
    hidden.update(this.trimmers, true);
    visible.reserve(hidden.end);
    visible.indices.set(hidden.indices.subarray(0, hidden.end), visible.end);
    this.end = visible.end + hidden.end;
    this.version++;
  }

  /** Draws the grid as two triangles, for a cap so low that even the clipped roots of a tree pass it. */
  drawRectangle(): void {
    const { placeCount: first, right, bottom } = this.rimWriter.rim;
    for (let corner = 0; corner < RECTANGLE_VERTICES; corner++) {
      this.vertices.pin(first + corner, (corner & 1) * right, (corner >> 1) * bottom);
      this.vertices.resample(first + corner);
    }
    this.visible.clear();
    this.indices.set([1, 0, 3, 2, 3, 0].map((corner) => first + corner));
    this.end = this.visibleEnd = 6;
    this.triangles.hasVisibleChange = this.hasHidden = true;
    this.version++;
  }

  /** A copy of the triangles in view as they are drawn now, with no unused vertex. */
  copyVisible(): MeshArrays {
    const { vertices } = this;
    const indices = this.indices.slice(0, this.visibleEnd);
    const renumbered = new Int32Array(vertices.capacity).fill(NONE);
    const data = new Float32Array(Math.min(indices.length, vertices.capacity) * VERTEX_FLOATS);
    let count = 0;
    indices.forEach((vertex, i) => {
      if (renumbered[vertex] === NONE) {
        data.set(vertices.data.subarray(vertex * VERTEX_FLOATS, (vertex + 1) * VERTEX_FLOATS), count * VERTEX_FLOATS);
        data[count * VERTEX_FLOATS + HEIGHT] = vertices.heightOf(vertex);
        renumbered[vertex] = count++;
      }
      indices[i] = renumbered[vertex];
    });
    return deinterleave(data, count, indices);
  }
}
