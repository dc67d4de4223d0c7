import type { Area, Grid } from "../../field/grid.js";
import type { Eye } from "../view/eye.js";
import { COLUMN, ERROR, HALF_HEIGHT, MID_HEIGHT, RADIUS, ROW } from "../view/nodeBounds.js";
import type { View } from "../view/view.js";
import type { Hint, HintedMesh } from "./hints.js";
import type { HintPoint, TerrainHints } from "./options.js";
import type { Surroundings } from "./surroundings.js";
import { TrackedPoints } from "./trackedPoints.js";

const { ceil, max, min } = Math;

/** A priority that goes before all others and skips its morph. It is finite, so that the triangle cap still wins. */
const REQUIRED = 1e9;

const area: Area = { left: 0, top: 0, right: 0, bottom: 0 };

/**
 * Has a node split in its own time, with a morph. Under a triangle cap such nodes give way one by one, those with the
 * least error first, and all of them by the time that the tolerance in force is six times the one asked for.
 */
export function favour(eye: Eye, { tolerance, wantedTolerance }: View): void {
  const worth = wantedTolerance * (1.1 + 5 * min(eye.priority / wantedTolerance, 1) ** 0.25);
  eye.priority = max(eye.priority, min(1.1 * tolerance, worth));
}

/** ROAM's object positioning: ground under a point is split until it is exact. */
export class PointsHint implements Hint {
  private readonly sources: readonly HintPoint[];
  private readonly worldRadius: number | undefined;
  private readonly points: TrackedPoints;
  private radius = 0.5;

  constructor(grid: Grid, { fullDetailUnder = [], fullDetailRadius }: TerrainHints) {
    this.sources = fullDetailUnder;
    this.worldRadius = fullDetailRadius;
    this.points = new TrackedPoints(grid);
  }

  follow(surroundings: Surroundings, mesh: HintedMesh): void {
    const { points, sources } = this;
    points.begin(sources.length, surroundings.localToWorld);
    for (let i = 0; i < sources.length; i++) points.set(i, sources[i]);
    const radius = this.worldRadius === undefined ? 1 : this.worldRadius / points.cellScale || 0;
    if (radius > 1.01 * this.radius || radius < 0.9 * this.radius) {
      this.radius = radius;
      mesh.reconsider();
    }
    for (let i = 0; i < points.count; i++) {
      if (!points.hasMoved(i)) continue;
      mesh.refresh(around(points.before, 3 * i, this.radius), false);
      mesh.refresh(around(points.now, 3 * i, this.radius), false);
    }
  }

  /** A point can outrun the morphs ahead of it. */
  finish(mesh: HintedMesh): void {
    for (let i = 0; i < this.points.count; i++) mesh.finishMorphs(around(this.points.now, 3 * i, 1));
  }

  adjust(eye: Eye, bounds: Float32Array, at: number, view: View): void {
    const { now, count } = this.points;
    if (bounds[at + ERROR] === 0) return;
    let nearest = Infinity;
    for (let i = 0; i < 3 * count; i += 3) {
      const squared = (now[i] - bounds[at + COLUMN]) ** 2 + (now[i + 2] - bounds[at + ROW]) ** 2;
      if (squared < nearest) nearest = squared;
    }
    const gap = Math.sqrt(nearest) - bounds[at + RADIUS];
    // Ground ahead of the point need only be split, and has the time to morph.
    if (gap <= 0) eye.priority = max(eye.priority, REQUIRED);
    else if (gap <= this.radius) favour(eye, view);
  }
}

/** ROAM's line-of-sight correction: a node is split while a segment passes between its triangles and the true ground. */
export class SightLinesHint implements Hint {
  private readonly lines: NonNullable<TerrainHints["linesOfSight"]>;
  private readonly ends: TrackedPoints;

  constructor(grid: Grid, { linesOfSight = [] }: TerrainHints) {
    this.lines = linesOfSight;
    this.ends = new TrackedPoints(grid);
  }

  follow(surroundings: Surroundings, mesh: HintedMesh): void {
    const { ends, lines } = this;
    ends.begin(2 * lines.length, surroundings.localToWorld);
    for (let i = 0; i < lines.length; i++) {
      ends.set(2 * i, lines[i].from);
      ends.set(2 * i + 1, lines[i].to);
    }
    for (let i = 0; i < ends.count; i += 2) {
      if (!ends.hasMoved(i) && !ends.hasMoved(i + 1)) continue;
      refreshAlong(ends.before, 3 * i, mesh);
      refreshAlong(ends.now, 3 * i, mesh);
    }
  }

  adjust(eye: Eye, bounds: Float32Array, at: number): void {
    const { now, count } = this.ends;
    if (bounds[at + ERROR] === 0) return;
    for (let i = 0; i < 3 * count; i += 6) if (crosses(now, i, bounds, at)) eye.priority = max(eye.priority, REQUIRED);
  }
}

function around(points: Float64Array, at: number, radius: number): Area {
  area.left = points[at] - radius;
  area.right = points[at] + radius;
  area.top = points[at + 2] - radius;
  area.bottom = points[at + 2] + radius;
  return area;
}

/** In pieces, since the rectangle around a long, slanting segment holds far more ground than lies under it. */
function refreshAlong(ends: Float64Array, at: number, mesh: HintedMesh): void {
  const across = ends[at + 3] - ends[at];
  const down = ends[at + 5] - ends[at + 2];
  const pieces = min(ceil(min(Math.abs(across), Math.abs(down)) / 32 + 1e-9), 32);
  for (let piece = 0; piece < pieces; piece++) {
    area.left = ends[at] + (across * (across > 0 ? piece : piece + 1)) / pieces;
    area.right = area.left + Math.abs(across) / pieces;
    area.top = ends[at + 2] + (down * (down > 0 ? piece : piece + 1)) / pieces;
    area.bottom = area.top + Math.abs(down) / pieces;
    mesh.refresh(area, false);
  }
}

/** The slab test of a segment against the box around a node. */
function crosses(ends: Float64Array, first: number, bounds: Float32Array, at: number): boolean {
  let enter = 0;
  let leave = 1;
  for (let axis = 0; axis < 3; axis++) {
    const offset = bounds[at + (axis === 0 ? COLUMN : axis === 1 ? MID_HEIGHT : ROW)] - ends[first + axis];
    const extent = bounds[at + (axis === 1 ? HALF_HEIGHT : RADIUS)];
    const length = ends[first + 3 + axis] - ends[first + axis] || 1e-30;
    enter = max(enter, min((offset - extent) / length, (offset + extent) / length));
    leave = min(leave, max((offset - extent) / length, (offset + extent) / length));
  }
  return enter <= leave;
}
