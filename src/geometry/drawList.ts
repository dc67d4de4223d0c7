import { BOTTOM, BOX_FLOATS, RIGHT } from "./boxes.js";
import { DONT_KNOW, OUT } from "./chain.js";
import { Culling } from "./culling.js";
import type { Frustum } from "./frustum.js";
import { grown, NONE } from "./pools.js";
import { H, ON_RIM, POINT_FLOATS, VERTEX, X, Y, type RimClipper } from "./rimClipper.js";
import { RUN_LENGTH } from "./runs.js";
import { sortIntoStrips } from "./strips.js";
import type { TriangleList } from "./triangleList.js";
import { deinterleave, HEIGHT, VERTEX_FLOATS, type MeshArrays } from "./vertexLayout.js";
import type { VertexPool } from "./vertexPool.js";

const RUN_INDICES = 3 * RUN_LENGTH;
/** The vertex pool reserves a slot for each place on the rim, and then these. */
export const RECTANGLE_VERTICES = 4;

/** The index buffer: the triangles in view, packed together, and then those out of view if some pass needs them. */
export class DrawList {
  /** A new array replaces this when it grows. */
  indices = new Uint32Array(16 * RUN_INDICES);
  /** How many indices the cameras draw. */
  visibleEnd = 0;
  /** How many indices there are in all. */
  end = 0;
  /** Goes up each time that the indices are written. */
  version = 0;

  private readonly triangles: TriangleList;
  private readonly vertices: VertexPool;
  private readonly rim: RimClipper;
  private readonly culling: Culling;
  private frusta: readonly Frustum[] = [];
  private isTrimmed = false;
  private hasHidden = false;
  private isRimSliding = false;
  private readonly isSeen = new Uint8Array(RUN_LENGTH);
  /** The runs' corners in the order of drawing, and a view of each run, since making one allocates. */
  private ordered: Uint32Array = new Uint32Array(0);
  private runViews: Uint32Array[] = [];
  /** The `version` that each rim vertex was last set in. */
  private readonly rimVersions: Int32Array;

  constructor(triangles: TriangleList, vertices: VertexPool, rim: RimClipper) {
    this.triangles = triangles;
    this.vertices = vertices;
    this.rim = rim;
    this.culling = new Culling(triangles.runs);
    this.rimVersions = new Int32Array(rim.placeCount);
  }

  /**
   * Culls, and packs the triangles in view if they changed.
   * @param trims whether to cull single triangles at the edge of the view, and not only whole runs
   */
  update(frusta: readonly Frustum[], haveMoved: boolean, trims: boolean): void {
    const { triangles } = this;
    this.frusta = frusta;
    const hasNewRuns = (haveMoved || triangles.hasChange) && frusta.length > 0 && this.culling.label(frusta);
    const isStale =
      hasNewRuns || triangles.hasVisibleChange || this.isRimSliding || trims !== this.isTrimmed || (trims && haveMoved);
    if (isStale || triangles.hasChange) this.hasHidden = false;
    triangles.hasChange = triangles.hasVisibleChange = false;
    if (!isStale) return;
    this.isTrimmed = trims;
    this.isRimSliding = false;
    this.end = 0;
    this.pack(true);
    this.visibleEnd = this.end;
    triangles.drawnCount = this.end / 3;
  }

  /** Packs the triangles out of view behind the others, unless they are there already. */
  includeHidden(): void {
    if (this.hasHidden) return;
    this.hasHidden = true;
    this.end = this.visibleEnd;
    this.pack(false);
  }

  /** Draws the grid as two triangles, for a cap so low that even the clipped roots of a tree pass it. */
  drawRectangle(): void {
    const { placeCount: first, right, bottom } = this.rim;
    for (let corner = 0; corner < RECTANGLE_VERTICES; corner++) {
      this.vertices.pin(first + corner, (corner & 1) * right, (corner >> 1) * bottom);
      this.vertices.resample(first + corner);
    }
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

  private pack(wantsVisible: boolean): void {
    const { runs, needsSorting } = this.triangles;
    const { chain, groups, firstRunOf, isEdited } = runs;
    const { next, labels, sizes } = chain;
    this.version++;
    this.followGrowth();
    for (let group = groups.first; group !== NONE; group = groups.next[group]) {
      if (wantsVisible && groups.labels[group] === OUT) continue;
      for (let run = firstRunOf[group], left = groups.sizes[group]; left > 0; run = next[run], left--) {
        const isTrimmed = this.isTrimmed && labels[run] === DONT_KNOW;
        if (!isTrimmed && (labels[run] !== OUT) !== wantsVisible) continue;
        if (needsSorting && isEdited[run]) sortIntoStrips(runs.corners, this.ordered, run * RUN_INDICES, sizes[run]);
        isEdited[run] = 0;
        // Clipping can make three triangles of one.
        if (this.end + 3 * RUN_INDICES > this.indices.length)
          this.indices = grown(this.indices, 2 * this.indices.length);
        if (isTrimmed || this.passesRim(run)) {
          this.packOneByOne(run, isTrimmed, wantsVisible);
        } else {
          // The next run overwrites what this copies past its size.
          this.indices.set(this.runViews[run], this.end);
          this.end += 3 * sizes[run];
        }
      }
    }
  }

  private followGrowth(): void {
    const { runs, needsSorting } = this.triangles;
    if (this.ordered.length === runs.corners.length) return;
    const ordered = (this.ordered = needsSorting ? grown(this.ordered, runs.corners.length) : runs.corners);
    this.runViews = Array.from(runs.isEdited, (_, run) => ordered.subarray(run * RUN_INDICES, (run + 1) * RUN_INDICES));
  }

  private passesRim(run: number): boolean {
    const { runs } = this.triangles;
    const { boxes, isLoose } = runs.chain;
    const box = run * BOX_FLOATS;
    if (this.rim.placeCount === 0) return false;
    if (2 * boxes[box + RIGHT] <= this.rim.right && 2 * boxes[box + BOTTOM] <= this.rim.bottom) return false;
    // Trimming must see the same box when it packs the rest.
    if (isLoose[run] && !this.isTrimmed) runs.tighten(run);
    return true;
  }

  private packOneByOne(run: number, isTrimmed: boolean, wantsVisible: boolean): void {
    const { ordered, indices, isSeen, frusta } = this;
    const { chain } = this.triangles.runs;
    const { places } = this.vertices;
    const { right, bottom } = this.rim;
    const first = run * RUN_INDICES;
    const count = chain.sizes[run];
    if (isTrimmed) {
      isSeen.fill(frusta.length === 0 ? 1 : 0);
      for (let i = 0; i < frusta.length; i++)
        frusta[i].markSeen(chain.boxes, run, ordered, first, count, places, isSeen);
    }
    for (let i = 0; i < count; i++) {
      if (isTrimmed && (isSeen[i] === 1) !== wantsVisible) continue;
      const a = ordered[first + 3 * i];
      const b = ordered[first + 3 * i + 1];
      const c = ordered[first + 3 * i + 2];
      if (
        Math.max(places[2 * a], places[2 * b], places[2 * c]) <= right &&
        Math.max(places[2 * a + 1], places[2 * b + 1], places[2 * c + 1]) <= bottom
      ) {
        indices[this.end++] = a;
        indices[this.end++] = b;
        indices[this.end++] = c;
      } else if (
        Math.min(places[2 * a], places[2 * b], places[2 * c]) < right &&
        Math.min(places[2 * a + 1], places[2 * b + 1], places[2 * c + 1]) < bottom
      ) {
        this.packClipped(first + 3 * i);
      }
    }
  }

  private packClipped(first: number): void {
    const { vertices, indices } = this;
    const { points } = this.rim;
    for (let k = 0; k < 3; k++) {
      const vertex = this.ordered[first + k];
      points[k * POINT_FLOATS + X] = vertices.places[2 * vertex];
      points[k * POINT_FLOATS + Y] = vertices.places[2 * vertex + 1];
      points[k * POINT_FLOATS + H] = vertices.heightOf(vertex);
      points[k * POINT_FLOATS + VERTEX] = vertex;
      // A blend of two morphs is not a morph, so the CPU moves the rim's vertices, frame by frame.
      if (vertices.isSliding(vertex)) this.isRimSliding = true;
    }
    for (let k = 2, count = this.rim.clip(); k < count; k++) {
      indices[this.end++] = this.vertexAt(0);
      indices[this.end++] = this.vertexAt((k - 1) * POINT_FLOATS);
      indices[this.end++] = this.vertexAt(k * POINT_FLOATS);
    }
  }

  /** Each place on the rim has one of the pool's reserved vertices, which the triangles that meet there share. */
  private vertexAt(point: number): number {
    const { vertices, rimVersions } = this;
    const { points } = this.rim;
    if (points[point + VERTEX] !== ON_RIM) return points[point + VERTEX] | 0;
    const x2 = points[point + X] | 0;
    const y2 = points[point + Y] | 0;
    const vertex = this.rim.placeOf(x2, y2);
    const height = Math.fround(points[point + H]);
    if (rimVersions[vertex] === 0 || (rimVersions[vertex] !== this.version && vertices.targets[vertex] !== height)) {
      vertices.targets[vertex] = height;
      vertices.pin(vertex, x2, y2);
    }
    rimVersions[vertex] = this.version;
    return vertex;
  }
}
