import type { Area } from "../field/grid.js";
import type { HeightBounds } from "../field/heightBounds.js";
import { BOX_FLOATS, boxTouches, HIGH, LOW, widenBox } from "./boxes.js";
import { OUT } from "./chain.js";
import { grown, NONE } from "./pools.js";
import { IS_SORTED, RUN_LENGTH, RUN_SHIFT, Runs } from "./runs.js";
import type { VertexPool } from "./vertexPool.js";

const MOST_STAGED = RUN_LENGTH / 2;

/**
 * The triangles of the mesh, in drawing order, each under an id of the strategy's choosing (a small whole number).
 * A strategy changes it by staging triangles with `put`, and then swapping them in with `replace`.
 * Each change costs the same however large the mesh is.
 */
export class TriangleList {
  /** How many triangles there are, in view or not. */
  count = 0;
  /** Set this if the order of the strategy's tree makes poor strips: triangles are then sorted as they are drawn. */
  needsSorting = false;

  /** @internal Those in view: exact after packing, and followed closely between two packings. */
  drawnCount = 0;
  /** @internal */
  hasVisibleChange = true;
  /** @internal */
  hasChange = true;
  /** @internal */
  readonly runs: Runs;

  private readonly vertices: VertexPool;
  private readonly stagedIds = new Int32Array(MOST_STAGED);
  private readonly stagedCorners = new Uint32Array(3 * MOST_STAGED);
  private stagedCount = 0;

  /** @internal */
  constructor(vertices: VertexPool, bounds: HeightBounds) {
    this.vertices = vertices;
    this.runs = new Runs(vertices, bounds);
  }

  /** The address of a triangle. It holds until the next `replace`. */
  find(id: number): number {
    const { ids, runOf } = this.runs;
    let address = runOf[id] << RUN_SHIFT;
    while (ids[address] !== id) {
      if (++address % RUN_LENGTH === 0)
        throw new Error(`The strategy asked for triangle ${id}, which is not in the mesh.`);
    }
    return address;
  }

  /** The address that follows another in drawing order. */
  after(address: number): number {
    const { sizes, next } = this.runs.chain;
    const run = address >> RUN_SHIFT;
    return (address % RUN_LENGTH) + 1 < sizes[run] ? address + 1 : next[run] << RUN_SHIFT;
  }

  /** Vertex 0, 1 or 2 of the triangle at an address. */
  corner(address: number, which: number): number {
    return this.runs.corners[3 * address + which];
  }

  /** Stages a triangle, up to 32 at a time. Its vertices turn as (column, row) = (0, 0), (0, 1), (1, 0) do. */
  put(id: number, a: number, b: number, c: number): void {
    const at = 3 * this.stagedCount;
    this.stagedIds[this.stagedCount++] = id;
    this.stagedCorners[at] = a;
    this.stagedCorners[at + 1] = b;
    this.stagedCorners[at + 2] = c;
    if (id >= this.runs.runOf.length) this.runs.runOf = grown(this.runs.runOf, 2 * id);
  }

  /** Empties the mesh, vertices and all, for a strategy to start again: add vertices, `put` the roots, then `begin`. */
  clear(): void {
    this.vertices.clear();
    this.runs.clear();
    this.count = this.drawnCount = 0;
  }

  /** Makes the staged triangles, which must cover the tree's square, the whole of a cleared mesh. */
  begin(): void {
    const run = this.runs.chain.first;
    this.replace(run << RUN_SHIFT, 0);
    this.runs.tighten(run);
  }

  /** Swaps the staged triangles in for `count` consecutive ones, from `address` on, that cover the same ground. */
  replace(address: number, count: number): void {
    const { runs, stagedCount } = this;
    const { chain } = runs;
    let run = address >> RUN_SHIFT;
    let place = address % RUN_LENGTH;
    if (chain.sizes[run] - Math.min(count, chain.sizes[run] - place) + stagedCount > RUN_LENGTH) {
      runs.halve(run);
      if (place >= chain.sizes[run]) {
        place -= chain.sizes[run];
        run = chain.next[run];
      }
    }
    const countHere = Math.min(count, chain.sizes[run] - place);
    if (countHere < count) this.removeFromNextRuns(run, count - countHere);
    this.resizeGap(run, place, countHere, stagedCount);
    this.writeStaged(run, place);
    if (stagedCount < count && runs.joinIfShort(run)) this.hasVisibleChange = true;
  }

  /** Gives a triangle another vertex in place of `old`. */
  swapVertex(id: number, old: number, vertex: number): void {
    const address = this.find(id);
    const a = this.corner(address, 0);
    const b = this.corner(address, 1);
    const c = this.corner(address, 2);
    this.put(id, a === old ? vertex : a, b === old ? vertex : b, c === old ? vertex : c);
    this.replace(address, 1);
  }

  /**
   * @internal Puts the vertices of an area on the true ground at once: all of them, as after an edit, or only those
   * that are on their way there.
   */
  resample(area: Area, isEdited: boolean): void {
    const { chain, groups, firstRunOf } = this.runs;
    for (let group = groups.first; group !== NONE; group = groups.next[group]) {
      if (!boxTouches(groups.boxes, group, area)) continue;
      for (let run = firstRunOf[group], left = groups.sizes[group]; left > 0; run = chain.next[run], left--) {
        if (boxTouches(chain.boxes, run, area)) this.resampleRun(run, area, isEdited);
      }
    }
  }

  private resampleRun(run: number, { left, top, right, bottom }: Area, isEdited: boolean): void {
    const { runs, vertices } = this;
    const { places } = vertices;
    for (let at = 3 * (run << RUN_SHIFT), end = at + 3 * runs.chain.sizes[run]; at < end; at++) {
      const vertex = runs.corners[at];
      const x = places[2 * vertex] / 2;
      const y = places[2 * vertex + 1] / 2;
      if (x < left || x > right || y < top || y > bottom) continue;
      if (isEdited || (vertices.isSliding(vertex) && !vertices.isLeaving(vertex))) vertices.resample(vertex);
    }
    if (!isEdited) return;
    runs.tighten(run);
    // Its cuts at the rim, if it has any, are out of date.
    runs.flags[run] &= IS_SORTED;
    this.hasChange = this.hasVisibleChange = true;
  }

  private removeFromNextRuns(run: number, count: number): void {
    const { runs } = this;
    for (let left = count; left > 0;) {
      const after = runs.chain.next[run];
      const taken = Math.min(left, runs.chain.sizes[after]);
      this.resizeGap(after, 0, taken, 0);
      runs.takeInBox(run, after);
      if (runs.chain.sizes[after] === 0) runs.remove(after);
      left -= taken;
    }
  }

  /** Shifts the end of a run, so that the `count` triangles at `place` leave room for `newCount`. */
  private resizeGap(run: number, place: number, count: number, newCount: number): void {
    const { ids, corners, chain } = this.runs;
    const shift = newCount - count;
    const start = (run << RUN_SHIFT) + place + count;
    const end = (run << RUN_SHIFT) + chain.sizes[run];
    if (shift !== 0 && start < end) {
      ids.copyWithin(start + shift, start, end);
      corners.copyWithin(3 * (start + shift), 3 * start, 3 * end);
    }
    chain.sizes[run] += shift;
    this.count += shift;
    this.runs.flags[run] = 0;
    this.hasChange = true;
    if (chain.labels[run] === OUT) return;
    this.drawnCount += shift;
    this.hasVisibleChange = true;
  }

  private writeStaged(run: number, place: number): void {
    const { stagedIds, stagedCorners, stagedCount } = this;
    const { ids, corners, runOf, chain, groups, groupOf } = this.runs;
    const { targets } = this.vertices;
    const address = (run << RUN_SHIFT) + place;
    for (let i = 0; i < stagedCount; i++) runOf[(ids[address + i] = stagedIds[i])] = run;
    const box = run * BOX_FLOATS;
    for (let i = 0; i < 3 * stagedCount; i++) {
      const height = targets[(corners[3 * address + i] = stagedCorners[i])];
      if (height >= chain.boxes[box + LOW] && height <= chain.boxes[box + HIGH]) continue;
      // A leaving vertex heads for an edge, which may pass under or over this run's ground.
      chain.boxes[box + LOW] = Math.min(chain.boxes[box + LOW], height);
      chain.boxes[box + HIGH] = Math.max(chain.boxes[box + HIGH], height);
      widenBox(groups.boxes, groupOf[run], chain.boxes, run);
    }
    this.stagedCount = 0;
  }
}
