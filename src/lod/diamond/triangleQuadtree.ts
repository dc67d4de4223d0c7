import { grown, IdPool, NONE } from "../../geometry/pools.js";
import type { StrategyContext } from "../strategy.js";

// A node's record. Nodes come in families of four, and the two roots are the first of family 0.
const CORNERS = 0;
/** The neighbours of its own level. `NONE` where the ground beside it is coarser, or the tree ends. */
const NEIGHBOURS = 3;
/** Its first child, if it is split. */
const CHILDREN = 6;

const RECORD_SHIFT = 3;

export const FREE = 0;
export const LEAF = 1;
export const SPLIT = 2;
/** Split, but with its own vertices sliding out. It merges when that is done. */
export const MERGING = 3;

const MIDDLE = 3;
const NEXT = [1, 2, 0];
const PREVIOUS = [2, 0, 1];

/**
 * The triangle quadtree with its neighbour links, and the triangles of its leaves. This decides nothing.
 *
 *             0                Edge e runs from corner e to the next, and child e keeps corner e. Corner 0 is the right
 *           / 0 \              angle. A neighbour is the same triangle turned half round, so both number their
 *         m0-----m2            shared edge alike.
 *        / 1 \ 3 / 2 \
 *       1------m1-----2        A leaf beside a split neighbour is mended: drawn in pieces that meet the T-vertex.
 */
export class TriangleQuadtree {
  private readonly context: StrategyContext;
  private readonly families: IdPool;
  private records = new Int32Array(0);
  private states = new Uint8Array(0);
  private parents = new Int32Array(0);

  /** `resize` makes room for that many nodes in the owner's arrays. */
  constructor(context: StrategyContext, resize: (capacity: number) => void) {
    this.context = context;
    this.families = new IdPool((capacity) => {
      this.records = grown(this.records, (4 * capacity) << RECORD_SHIFT);
      this.states = grown(this.states, 4 * capacity);
      this.parents = grown(this.parents, capacity);
      resize(4 * capacity);
    });
  }

  /** Every node's id is below this. */
  get end(): number {
    return 4 * this.families.end;
  }

  /** Leaves only the roots, nodes 0 and 1, which meet along the ground's own diagonal. */
  reset(): void {
    const { triangles, vertices, treeSize } = this.context;
    this.states.fill(FREE);
    this.families.clear();
    const family = this.families.take();
    this.parents[family] = NONE;
    triangles.clear();
    const topLeft = vertices.addCorner(0, 0);
    const bottomRight = vertices.addCorner(treeSize, treeSize);
    this.create(0, 0, vertices.addCorner(treeSize, 0), topLeft, bottomRight);
    this.create(1, 0, vertices.addCorner(0, treeSize), bottomRight, topLeft);
    this.link(0, 1, 1);
    this.putLeaf(0);
    this.putLeaf(1);
    triangles.begin();
  }

  stateOf(node: number): number {
    return this.states[node];
  }

  parentOf(node: number): number {
    return this.parents[node >> 2];
  }

  childOf(node: number, which: number): number {
    return this.records[(node << RECORD_SHIFT) + CHILDREN] + which;
  }

  cornerOf(node: number, which: number): number {
    return this.records[(node << RECORD_SHIFT) + CORNERS + which];
  }

  neighbourOf(node: number, edge: number): number {
    return this.records[(node << RECORD_SHIFT) + NEIGHBOURS + edge];
  }

  /** The vertex in the middle of an edge of a split node. */
  midpointOf(node: number, edge: number): number {
    return this.cornerOf(this.childOf(node, MIDDLE), PREVIOUS[edge]);
  }

  /** Whether a node is split, and no child of its own or beside it is. Merging it keeps neighbours within one level. */
  canMerge(node: number): boolean {
    if (this.stateOf(node) < SPLIT || this.stateOf(this.childOf(node, MIDDLE)) !== LEAF) return false;
    for (let corner = 0; corner < 3; corner++) {
      const child = this.childOf(node, corner);
      if (
        this.stateOf(child) !== LEAF ||
        this.isSplitAcross(child, corner) ||
        this.isSplitAcross(child, PREVIOUS[corner])
      )
        return false;
    }
    return true;
  }

  /** Splits a leaf whose neighbours are no coarser than itself. */
  split(node: number): void {
    const { triangles } = this.context;
    const pieces = this.piecesOf(node);
    const m0 = this.claimMidpoint(node, 0);
    const m1 = this.claimMidpoint(node, 1);
    const m2 = this.claimMidpoint(node, 2);
    const family = this.families.take();
    const first = 4 * family;
    this.parents[family] = node;
    this.records[(node << RECORD_SHIFT) + CHILDREN] = first;
    this.states[node] = SPLIT;
    this.create(first, 0, this.cornerOf(node, 0), m0, m2);
    this.create(first + 1, 1, this.cornerOf(node, 1), m1, m0);
    this.create(first + 2, 2, this.cornerOf(node, 2), m2, m1);
    this.create(first + MIDDLE, 0, m1, m2, m0);
    for (let child = first; child < first + 4; child++) this.putLeaf(child);
    triangles.replace(triangles.find(4 * node), pieces);

    for (let edge = 0; edge < 3; edge++) {
      const neighbour = this.neighbourOf(node, edge);
      this.link(first + PREVIOUS[edge], first + MIDDLE, edge);
      if (neighbour === NONE) continue;
      if (this.stateOf(neighbour) === LEAF) {
        this.mend(neighbour, -1);
      } else {
        this.link(first + edge, this.childOf(neighbour, NEXT[edge]), edge);
        this.link(first + NEXT[edge], this.childOf(neighbour, edge), edge);
      }
    }
  }

  /** Starts a split node merging, or a merging one back. Vertices that a split neighbour needs stay where they are. */
  reverse(node: number): void {
    const { vertices } = this.context;
    const isMerging = this.stateOf(node) === SPLIT;
    this.states[node] = isMerging ? MERGING : SPLIT;
    for (let edge = 0; edge < 3; edge++) {
      const neighbour = this.neighbourOf(node, edge);
      if (neighbour !== NONE && this.stateOf(neighbour) === SPLIT) continue;
      const old = this.midpointOf(node, edge);
      const moved = isMerging
        ? vertices.slideOut(old, this.cornerOf(node, edge), this.cornerOf(node, NEXT[edge]))
        : vertices.slideBack(old);
      this.swapMidpoint(node, edge, moved);
      if (neighbour === NONE) continue;
      if (this.stateOf(neighbour) === LEAF) this.mend(neighbour, 0);
      else this.swapMidpoint(neighbour, edge, moved);
    }
  }

  /** Merges a node that can merge. */
  merge(node: number): void {
    const { triangles, vertices } = this.context;
    const first = this.childOf(node, 0);
    this.states[node] = LEAF;
    this.putLeaf(node);
    triangles.replace(triangles.find(4 * first), 4);
    for (let edge = 0; edge < 3; edge++) {
      const neighbour = this.neighbourOf(node, edge);
      if (this.isSplitAcross(node, edge)) {
        this.records[(this.childOf(neighbour, edge) << RECORD_SHIFT) + NEIGHBOURS + edge] = NONE;
        this.records[(this.childOf(neighbour, NEXT[edge]) << RECORD_SHIFT) + NEIGHBOURS + edge] = NONE;
        continue;
      }
      if (neighbour !== NONE) this.mend(neighbour, 1);
      vertices.remove(this.midpointOf(node, edge));
    }
    for (let child = first; child < first + 4; child++) this.states[child] = FREE;
    this.families.release(first >> 2);
  }

  /** The vertex that a splitting leaf gets on an edge: its neighbour's, or a new one. */
  private claimMidpoint(node: number, edge: number): number {
    const { vertices } = this.context;
    if (!this.isSplitAcross(node, edge))
      return vertices.addMidpoint(this.cornerOf(node, edge), this.cornerOf(node, NEXT[edge]));
    const neighbour = this.neighbourOf(node, edge);
    const midpoint = this.midpointOf(neighbour, edge);
    if (vertices.isLeaving(midpoint)) this.swapMidpoint(neighbour, edge, vertices.slideBack(midpoint));
    return this.midpointOf(neighbour, edge);
  }

  /** The node's children are all plain leaves. */
  private swapMidpoint(node: number, edge: number, vertex: number): void {
    this.swapCorner(this.childOf(node, edge), NEXT[edge], vertex);
    this.swapCorner(this.childOf(node, NEXT[edge]), edge, vertex);
    this.swapCorner(this.childOf(node, MIDDLE), PREVIOUS[edge], vertex);
  }

  private swapCorner(leaf: number, which: number, vertex: number): void {
    this.context.triangles.swapVertex(4 * leaf, this.cornerOf(leaf, which), vertex);
    this.records[(leaf << RECORD_SHIFT) + CORNERS + which] = vertex;
  }

  /** Draws a leaf again, which had `piecesBefore` more pieces than it has now. */
  private mend(leaf: number, piecesBefore: number): void {
    const { triangles } = this.context;
    this.putLeaf(leaf);
    triangles.replace(triangles.find(4 * leaf), this.piecesOf(leaf) + piecesBefore);
  }

  private putLeaf(leaf: number): void {
    const { triangles } = this.context;
    const pieces = this.piecesOf(leaf);
    // Turn the leaf so that its T-vertices are on the first edges.
    let edge = 0;
    while (edge < 2 && pieces > 1 && (!this.isSplitAcross(leaf, edge) || this.isSplitAcross(leaf, PREVIOUS[edge])))
      edge++;
    const a = this.cornerOf(leaf, edge);
    const b = this.cornerOf(leaf, NEXT[edge]);
    const c = this.cornerOf(leaf, PREVIOUS[edge]);
    const id = 4 * leaf;
    if (pieces === 1) return triangles.put(id, a, b, c);
    const ab = this.midpointOf(this.neighbourOf(leaf, edge), edge);
    if (pieces === 2) {
      triangles.put(id, a, ab, c);
      return triangles.put(id + 1, ab, b, c);
    }
    const bc = this.midpointOf(this.neighbourOf(leaf, NEXT[edge]), NEXT[edge]);
    const ca = pieces === 3 ? c : this.midpointOf(this.neighbourOf(leaf, PREVIOUS[edge]), PREVIOUS[edge]);
    triangles.put(id, ab, b, bc);
    triangles.put(id + 1, ab, bc, ca);
    triangles.put(id + 2, a, ab, ca);
    if (pieces === 4) triangles.put(id + 3, ca, bc, c);
  }

  private piecesOf(leaf: number): number {
    return (
      1 +
      Number(this.isSplitAcross(leaf, 0)) +
      Number(this.isSplitAcross(leaf, 1)) +
      Number(this.isSplitAcross(leaf, 2))
    );
  }

  private isSplitAcross(node: number, edge: number): boolean {
    const neighbour = this.neighbourOf(node, edge);
    return neighbour !== NONE && this.stateOf(neighbour) >= SPLIT;
  }

  /** Makes a leaf whose corners, from corner `from` on, are a, b and c. */
  private create(node: number, from: number, a: number, b: number, c: number): void {
    const { records } = this;
    const at = node << RECORD_SHIFT;
    records[at + CORNERS + from] = a;
    records[at + CORNERS + NEXT[from]] = b;
    records[at + CORNERS + PREVIOUS[from]] = c;
    records[at + NEIGHBOURS] = records[at + NEIGHBOURS + 1] = records[at + NEIGHBOURS + 2] = NONE;
    this.states[node] = LEAF;
  }

  private link(node: number, neighbour: number, edge: number): void {
    this.records[(node << RECORD_SHIFT) + NEIGHBOURS + edge] = neighbour;
    this.records[(neighbour << RECORD_SHIFT) + NEIGHBOURS + edge] = node;
  }
}
