import { heightAtHalfSample, type Grid } from "../field/grid.js";
import { ChangedRanges } from "./changedRanges.js";
import { grown, IntStack } from "./pools.js";
import { HEIGHT, MORPH, VERTEX_FLOATS, writePlace } from "./vertexLayout.js";

const FREE = 0;
const STAYING = 1;
const LEAVING = 2;

/** The clock goes back to 0 past this, so that float32 always tells a thirtieth of a millisecond. */
const CLOCK_LIMIT_MS = 2 ** 18;

/**
 * The vertices of the mesh, and their morphs. A vertex is a slot in one interleaved buffer.
 *
 * Slots are handed out by a cursor that circles the pool, and a vertex that starts a new morph moves to a new slot.
 * So all that a frame writes lies close together, and goes to the GPU in one short range.
 */
export class VertexPool {
  /** How long the morphs started from now on take. With 0, vertices are in place at once. */
  morphMs = 0.5;
  /** How much of the way those morphs have left to go when they start. Below 1, they skip the rest. */
  morphShare = 0.5;

  /** @internal The interleaved buffer. A new array replaces it when the pool grows. */
  data = new Float32Array(0);
  /** @internal Each vertex's column and row, in half samples. */
  places = new Uint16Array(0);
  /** @internal The height at which each vertex's morph ends. */
  targets = new Float32Array(0);
  /** @internal The time that morphs are measured against, in milliseconds. */
  clock = 0.5;
  /** @internal How many vertices are sliding out. */
  leavingCount = 0;
  /** @internal */
  readonly changes = new ChangedRanges();

  private readonly grid: Grid;
  private readonly reserved: number;
  private states = new Uint8Array(0);
  private count = 0;
  private cursor = 0;
  private lastMorphEnd = 0.5;
  /** Kept only while morphed heights are written into the buffer, for shaders that cannot morph. */
  private sliding: IntStack | undefined;

  /** @internal The first `reserved` slots are never handed out. */
  constructor(grid: Grid, reserved: number) {
    this.grid = grid;
    this.reserved = reserved;
    this.resize(1024 * Math.ceil(1 + reserved / 1024));
    this.clock = this.lastMorphEnd = 0;
    this.clear();
  }

  /** Adds a vertex on the true ground, at a sample, with no morph. */
  addCorner(column: number, row: number): number {
    const vertex = this.add(2 * column, 2 * row);
    this.resample(vertex);
    return vertex;
  }

  /** Adds a vertex that slides from the middle of the edge between two others, as it is drawn now, to the true ground. */
  addMidpoint(a: number, b: number): number {
    const x2 = (this.places[2 * a] + this.places[2 * b]) >> 1;
    const y2 = (this.places[2 * a + 1] + this.places[2 * b + 1]) >> 1;
    const vertex = this.add(x2, y2);
    this.targets[vertex] = heightAtHalfSample(this.grid, x2, y2);
    this.startMorph(vertex, a, b);
    return vertex;
  }

  /** Starts a vertex sliding to the middle of the edge between two others. Returns the vertex that takes its place. */
  slideOut(vertex: number, a: number, b: number): number {
    const moved = this.add(this.places[2 * vertex], this.places[2 * vertex + 1]);
    this.targets[moved] = (this.targets[a] + this.targets[b]) / 2;
    this.startMorph(moved, vertex, vertex);
    this.remove(vertex);
    this.states[moved] = LEAVING;
    this.leavingCount++;
    return moved;
  }

  /** Turns a leaving vertex back to the true ground. Returns the vertex that takes its place. */
  slideBack(vertex: number): number {
    const moved = this.addMidpoint(vertex, vertex);
    this.remove(vertex);
    return moved;
  }

  /** Whether a vertex's morph is still under way. */
  isSliding(vertex: number): boolean {
    return this.data[vertex * VERTEX_FLOATS + MORPH + 1] > this.clock;
  }

  /** Whether `slideOut` gave this vertex. */
  isLeaving(vertex: number): boolean {
    return this.states[vertex] === LEAVING;
  }

  /** Frees a vertex that no triangle uses any more. */
  remove(vertex: number): void {
    if (this.states[vertex] === LEAVING) this.leavingCount--;
    this.states[vertex] = FREE;
    this.count--;
  }

  /** @internal The height as drawn now. */
  heightOf(vertex: number): number {
    const at = vertex * VERTEX_FLOATS + MORPH;
    return this.targets[vertex] + this.data[at] * Math.max(this.data[at + 1] - this.clock, 0);
  }

  /** @internal */
  get isMorphing(): boolean {
    return this.lastMorphEnd > this.clock;
  }

  /** @internal */
  get capacity(): number {
    return this.states.length;
  }

  /** @internal Puts a vertex on the true ground at once, as after an edit. */
  resample(vertex: number): void {
    this.targets[vertex] = heightAtHalfSample(this.grid, this.places[2 * vertex], this.places[2 * vertex + 1]);
    this.pin(vertex, this.places[2 * vertex], this.places[2 * vertex + 1]);
  }

  /** @internal Holds a vertex still at a place, at the height in `targets`. */
  pin(vertex: number, x2: number, y2: number): void {
    const at = vertex * VERTEX_FLOATS;
    this.place(vertex, x2, y2);
    this.data[at + HEIGHT] = this.targets[vertex];
    this.data[at + MORPH] = this.data[at + MORPH + 1] = 0;
  }

  /** @internal Moves every morph on. */
  advance(deltaMs: number): void {
    if (!this.isMorphing) return;
    this.clock = Math.fround(this.clock + deltaMs);
    if (this.clock > CLOCK_LIMIT_MS) this.rewindClock();
    if (this.sliding) this.writeHeights(this.sliding);
  }

  /** @internal From now on the buffer holds the heights as drawn, and shaders must not morph them again. */
  morphOnCpu(): void {
    if (this.sliding) return;
    this.sliding = new IntStack();
    for (let vertex = 0; vertex < this.capacity; vertex++) if (this.isSliding(vertex)) this.sliding.push(vertex);
    this.writeHeights(this.sliding);
  }

  /** @internal */
  clear(): void {
    this.states.fill(FREE).fill(STAYING, 0, this.reserved);
    this.count = this.cursor = this.reserved;
    this.leavingCount = 0;
  }

  private add(x2: number, y2: number): number {
    // A pool that is never over two thirds full keeps the cursor's steps, and so the uploads, short.
    if (3 * (this.count - this.reserved) >= 2 * (this.capacity - this.reserved)) this.resize(2 * this.capacity);
    const { states } = this;
    let vertex = this.cursor;
    while (states[vertex] !== FREE) vertex = vertex + 1 < states.length ? vertex + 1 : this.reserved;
    this.cursor = vertex;
    this.count++;
    states[vertex] = STAYING;
    this.place(vertex, x2, y2);
    return vertex;
  }

  private place(vertex: number, x2: number, y2: number): void {
    this.places[2 * vertex] = x2;
    this.places[2 * vertex + 1] = y2;
    writePlace(this.grid, x2, y2, this.data, vertex * VERTEX_FLOATS);
    this.changes.mark(vertex);
  }

  /** Starts `vertex` on its way to its target, from midway between `a` and `b`. */
  private startMorph(vertex: number, a: number, b: number): void {
    const { data, clock } = this;
    const at = vertex * VERTEX_FLOATS;
    const end = Math.fround(clock + this.morphMs);
    data[at + HEIGHT] = this.targets[vertex];
    data[at + MORPH] = data[at + MORPH + 1] = 0;
    if (end <= clock) return;
    const way = this.morphShare * ((this.heightOf(a) + this.heightOf(b)) / 2 - this.targets[vertex]);
    data[at + MORPH] = way / (end - clock);
    data[at + MORPH + 1] = end;
    if (end > this.lastMorphEnd) this.lastMorphEnd = end;
    if (!this.sliding) return;
    data[at + HEIGHT] += way;
    this.sliding.push(vertex);
  }

  private writeHeights(sliding: IntStack): void {
    let kept = 0;
    for (let i = 0; i < sliding.size; i++) {
      const vertex = sliding.items[i];
      this.data[vertex * VERTEX_FLOATS + HEIGHT] = this.heightOf(vertex);
      this.changes.mark(vertex);
      if (this.isSliding(vertex)) sliding.items[kept++] = vertex;
    }
    sliding.size = kept;
  }

  private rewindClock(): void {
    for (let vertex = 0; vertex < this.capacity; vertex++) {
      const end = vertex * VERTEX_FLOATS + MORPH + 1;
      this.data[end] = Math.max(this.data[end] - this.clock, 0);
      this.changes.mark(vertex);
    }
    this.lastMorphEnd -= this.clock;
    this.clock = 0;
  }

  private resize(capacity: number): void {
    this.data = grown(this.data, capacity * VERTEX_FLOATS);
    this.places = grown(this.places, 2 * capacity);
    this.targets = grown(this.targets, capacity);
    this.states = grown(this.states, capacity);
    this.changes.resize(capacity);
  }
}
