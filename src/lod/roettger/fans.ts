import { grown, IdPool, NONE } from "../../geometry/pools.js";
import { APEX, Bisection, LEFT, RIGHT } from "../bisection.js";
import type { StrategyContext } from "../strategy.js";
import { BEYOND, CLOSED, CLOSING, OPEN, QuadtreeMatrix } from "./quadtreeMatrix.js";

// A fan's record.
const CORNERS = 0;
const MIDPOINTS = 4;
const CHILDREN = 8;
const CENTRE = 12;
/** The quadrant that it opens: `4 * parent + corner`. */
const QUADRANT = 13;
const LEVEL = 14;
const X = 15;
const Y = 16;
const RECORD_INTS = 17;
/** Four triangles, one an edge, and two halves of each. */
const IDS_A_FAN = 12;

/** A fan with no triangles, whose fourth quadrant is the whole tree. */
export const ABOVE_ROOT = 0;
export const ROOT_QUADRANT = 3;
const CORNER_X = [1, 0, 0, 1];
const CORNER_Y = [0, 0, 1, 1];
export const EDGE_X = [0, -1, 0, 1];
export const EDGE_Y = [-1, 0, 1, 0];

/**
 * The triangles of the open nodes. Each is a fan around its centre, which skips the midpoint of an edge where the
 * neighbour is closed, and leaves out the quadrants that are open themselves. This decides nothing.
 *
 *     1 --- edge 0 --- 0       Edge e runs from corner e to the next. Its triangle is cut at the midpoint into a left
 *     |  \    |    /   |       half, at corner e, and a right half. The quadrant at corner k is the left half of edge k
 *     1    centre      3       and the right half of the edge before.
 *     |  /         \   |
 *     2 ------ 2 ----- 3
 */
export class Fans {
  readonly matrix: QuadtreeMatrix;
  readonly topLevel: number;
  private readonly context: StrategyContext;
  private readonly bisection: Bisection;
  private readonly ids: IdPool;
  private records = new Int32Array(0);

  /** `resize` makes room for that many fans in the owner's arrays. */
  constructor(context: StrategyContext, resize: (capacity: number) => void) {
    this.context = context;
    this.topLevel = Math.log2(context.treeSize);
    this.matrix = new QuadtreeMatrix(context.field, this.topLevel);
    this.bisection = new Bisection(context);
    this.ids = new IdPool((capacity) => {
      this.records = grown(this.records, capacity * RECORD_INTS);
      resize(capacity);
    });
  }

  /** Every fan's id is below this. */
  get end(): number {
    return this.ids.end;
  }

  reset(): void {
    const { triangles } = this.context;
    for (let fan = 1; fan < this.end; fan++) if (this.isInUse(fan)) this.setState(fan, CLOSED);
    this.ids.clear();
    const at = this.ids.take() * RECORD_INTS;
    const { records } = this;
    records.fill(NONE, at, at + RECORD_INTS);
    records[at + LEVEL] = this.topLevel + 1;
    records[at + X] = records[at + Y] = 0;
    const upper = leftHalf(ABOVE_ROOT, ROOT_QUADRANT);
    const lower = rightHalf(ABOVE_ROOT, ROOT_QUADRANT - 1);
    this.bisection.begin(upper, lower);
    records[at + MIDPOINTS + ROOT_QUADRANT] = triangles.corner(triangles.find(upper), APEX);
    records[at + CENTRE] = triangles.corner(triangles.find(upper), LEFT);
    records[at + CORNERS + ROOT_QUADRANT] = triangles.corner(triangles.find(upper), RIGHT);
    records[at + MIDPOINTS + ROOT_QUADRANT - 1] = triangles.corner(triangles.find(lower), APEX);
  }

  isInUse(fan: number): boolean {
    return this.quadrantOf(fan) !== NONE;
  }

  quadrantOf(fan: number): number {
    return this.records[fan * RECORD_INTS + QUADRANT];
  }

  /** The fan that opens a quadrant, or `NONE`. */
  fanIn(quadrant: number): number {
    return this.records[(quadrant >> 2) * RECORD_INTS + CHILDREN + (quadrant & 3)];
  }

  levelOf(quadrant: number): number {
    return this.records[(quadrant >> 2) * RECORD_INTS + LEVEL] - 1;
  }

  /** A quadrant's place among the nodes of its level. */
  xOf(quadrant: number): number {
    return quadrant === ROOT_QUADRANT
      ? 0
      : 2 * this.records[(quadrant >> 2) * RECORD_INTS + X] + CORNER_X[quadrant & 3];
  }

  yOf(quadrant: number): number {
    return quadrant === ROOT_QUADRANT
      ? 0
      : 2 * this.records[(quadrant >> 2) * RECORD_INTS + Y] + CORNER_Y[quadrant & 3];
  }

  /** The quadrant of a fan that holds the node (x, y) of a finer level. */
  quadrantTowards(fan: number, level: number, x: number, y: number): number {
    if (fan === ABOVE_ROOT) return ROOT_QUADRANT;
    const shift = this.records[fan * RECORD_INTS + LEVEL] - 1 - level;
    const isLower = (y >> shift) & 1;
    return 4 * fan + 2 * isLower + (((x >> shift) & 1) ^ isLower ^ 1);
  }

  isClosing(fan: number): boolean {
    return this.context.vertices.isLeaving(this.records[fan * RECORD_INTS + CENTRE]);
  }

  isSliding(fan: number): boolean {
    const { vertices } = this.context;
    for (let edge = 0; edge < 4; edge++) {
      const midpoint = this.records[fan * RECORD_INTS + MIDPOINTS + edge];
      if (midpoint !== NONE && vertices.isSliding(midpoint)) return true;
    }
    return vertices.isSliding(this.records[fan * RECORD_INTS + CENTRE]);
  }

  hasOpenQuadrant(fan: number): boolean {
    const at = fan * RECORD_INTS + CHILDREN;
    return (this.records[at] & this.records[at + 1] & this.records[at + 2] & this.records[at + 3]) !== NONE;
  }

  /** Whether a finer node next to a fan stands on one of its midpoints. */
  isLeanedOn(fan: number): boolean {
    for (let edge = 0; edge < 4; edge++) {
      const neighbour = this.neighbourOf(fan, edge);
      if (neighbour === NONE) continue;
      if (this.fanIn(4 * neighbour + (edge ^ 2)) !== NONE || this.fanIn(4 * neighbour + ((edge + 3) & 3)) !== NONE)
        return true;
    }
    return false;
  }

  /** The fan of the same level that shares an edge's midpoint, or `NONE`. */
  neighbourOf(fan: number, edge: number): number {
    return this.records[fan * RECORD_INTS + MIDPOINTS + edge] === NONE ? NONE : this.fanAcross(fan, edge);
  }

  /** Opens a quadrant, whose parent must have the midpoints on either side of it. Returns the new fan. */
  open(quadrant: number): number {
    const fan = this.ids.take();
    const { records, bisection } = this;
    const parent = quadrant >> 2;
    const k = quadrant & 3;
    const at = fan * RECORD_INTS;
    const above = parent * RECORD_INTS;
    for (let field = MIDPOINTS; field < CENTRE; field++) records[at + field] = NONE;
    records[at + CORNERS + k] = records[above + CORNERS + k];
    records[at + CORNERS + ((k + 1) & 3)] = records[above + MIDPOINTS + k];
    records[at + CORNERS + (k ^ 2)] = records[above + CENTRE];
    records[at + CORNERS + ((k + 3) & 3)] = records[above + MIDPOINTS + ((k + 3) & 3)];
    records[at + QUADRANT] = quadrant;
    records[at + LEVEL] = this.levelOf(quadrant);
    records[at + X] = this.xOf(quadrant);
    records[at + Y] = this.yOf(quadrant);
    records[above + CHILDREN + k] = fan;
    const centre = bisection.cut(leftHalf(parent, k), whole(fan, k + 1), whole(fan, k), true, NONE);
    records[at + CENTRE] = bisection.cut(rightHalf(parent, k + 3), whole(fan, k + 3), whole(fan, k + 2), true, centre);
    this.setState(fan, OPEN);
    this.agreeOnEdges(fan, true);
    return fan;
  }

  /** Starts an open fan's vertices sliding out, or a closing one's sliding back. It has no open quadrant. */
  reverse(fan: number): void {
    const { records } = this;
    const { vertices, triangles } = this.context;
    const at = fan * RECORD_INTS;
    const k = records[at + QUADRANT] & 3;
    const old = records[at + CENTRE];
    const wasClosing = this.isClosing(fan);
    const centre = wasClosing
      ? vertices.slideBack(old)
      : vertices.slideOut(old, records[at + CORNERS + k], records[at + CORNERS + (k ^ 2)]);
    records[at + CENTRE] = centre;
    for (let edge = 0; edge < 4; edge++) {
      if (records[at + MIDPOINTS + edge] === NONE) triangles.swapVertex(whole(fan, edge), old, centre);
      else this.swapInHalves(fan, edge, old, centre);
    }
    this.setState(fan, wasClosing ? OPEN : CLOSING);
    this.agreeOnEdges(fan, wasClosing);
  }

  close(fan: number): void {
    const { records, bisection } = this;
    const { vertices } = this.context;
    const at = fan * RECORD_INTS;
    for (let edge = 0; edge < 4; edge++) {
      const midpoint = records[at + MIDPOINTS + edge];
      if (midpoint === NONE) continue;
      const neighbour = this.fanAcross(fan, edge);
      this.skipMidpoint(fan, edge);
      if (neighbour !== NONE) this.skipMidpoint(neighbour, edge ^ 2);
      vertices.remove(midpoint);
    }
    const parent = records[at + QUADRANT] >> 2;
    const k = records[at + QUADRANT] & 3;
    bisection.join(leftHalf(parent, k), whole(fan, k + 1), whole(fan, k), true);
    bisection.join(rightHalf(parent, k + 3), whole(fan, k + 3), whole(fan, k + 2), true);
    vertices.remove(records[at + CENTRE]);
    this.setState(fan, CLOSED);
    records[parent * RECORD_INTS + CHILDREN + k] = records[at + QUADRANT] = NONE;
    this.ids.release(fan);
  }

  /** An edge's midpoint is on the true ground only while both of its nodes are open: it follows the coarser one. */
  private agreeOnEdges(fan: number, isOpen: boolean): void {
    const { records } = this;
    const { vertices } = this.context;
    const at = fan * RECORD_INTS;
    for (let edge = 0; edge < 4 && records[at + LEVEL] > 0; edge++) {
      const across = this.stateAcross(fan, edge);
      const isWanted = isOpen && (across === OPEN || across === BEYOND);
      const old = records[at + MIDPOINTS + edge];
      if (isWanted === (old !== NONE && !vertices.isLeaving(old))) continue;
      const from = records[at + CORNERS + edge];
      const to = records[at + CORNERS + ((edge + 1) & 3)];
      let midpoint: number;
      if (old === NONE) midpoint = vertices.addMidpoint(from, to);
      else midpoint = isWanted ? vertices.slideBack(old) : vertices.slideOut(old, from, to);
      this.setMidpoint(fan, edge, midpoint);
      if (across !== BEYOND) this.setMidpoint(this.fanAcross(fan, edge), edge ^ 2, midpoint);
    }
  }

  private setMidpoint(fan: number, edge: number, midpoint: number): void {
    const old = this.records[fan * RECORD_INTS + MIDPOINTS + edge];
    this.records[fan * RECORD_INTS + MIDPOINTS + edge] = midpoint;
    if (old === NONE) this.bisection.cut(whole(fan, edge), leftHalf(fan, edge), rightHalf(fan, edge), false, midpoint);
    else this.swapInHalves(fan, edge, old, midpoint);
  }

  private skipMidpoint(fan: number, edge: number): void {
    this.records[fan * RECORD_INTS + MIDPOINTS + edge] = NONE;
    this.bisection.join(whole(fan, edge), leftHalf(fan, edge), rightHalf(fan, edge), false);
  }

  private swapInHalves(fan: number, edge: number, old: number, vertex: number): void {
    this.context.triangles.swapVertex(leftHalf(fan, edge), old, vertex);
    this.context.triangles.swapVertex(rightHalf(fan, edge), old, vertex);
  }

  private setState(fan: number, state: number): void {
    const at = fan * RECORD_INTS;
    this.matrix.set(this.records[at + LEVEL], this.records[at + X], this.records[at + Y], state);
  }

  private stateAcross(fan: number, edge: number): number {
    const at = fan * RECORD_INTS;
    return this.matrix.get(
      this.records[at + LEVEL],
      this.records[at + X] + EDGE_X[edge],
      this.records[at + Y] + EDGE_Y[edge],
    );
  }

  /** The neighbour of a fan, which must not be closed: a sibling, or else a child of the parent's own neighbour. */
  private fanAcross(fan: number, edge: number): number {
    if (this.stateAcross(fan, edge) === BEYOND) return NONE;
    const quadrant = this.quadrantOf(fan);
    const isOuter = ((quadrant - edge) & 3) < 2;
    const mirrored = (2 * edge + 3 - quadrant) & 3;
    return this.fanIn(4 * (isOuter ? this.fanAcross(quadrant >> 2, edge) : quadrant >> 2) + mirrored);
  }
}

function whole(fan: number, edge: number): number {
  return fan * IDS_A_FAN + (edge & 3);
}

function leftHalf(fan: number, edge: number): number {
  return fan * IDS_A_FAN + 4 + (edge & 3);
}

function rightHalf(fan: number, edge: number): number {
  return fan * IDS_A_FAN + 8 + (edge & 3);
}
