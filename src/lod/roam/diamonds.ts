import { grown, IdPool, NONE } from "../../geometry/pools.js";

// A diamond's record. Triangle `2 * diamond + side` is one of its two.
/** Four triangle ids: the children, around the diamond's centre. */
const CHILDREN = 0;
/** For each side, its place among its parent's children, as an index into the records. `NONE` where it has no triangle yet. */
const PARENTS = 4;
const VERTEX = 6;
const RECORD_SHIFT = 3;

const STATE_MASK = 3;
const IS_ODD = 4;
const ONE_SPLIT_CHILD = 8;
/** In place of a parent, for the two triangles of the root. */
const NO_PARENT = -2;

export const FREE = 0;
export const LEAF = 1;
export const SPLIT = 2;
/** Split, but with its vertex sliding out. It merges when that is done. */
export const MERGING = 3;

/**
 * The binary triangle tree, stored by diamond: the pair of triangles that share a hypotenuse, and so split as one.
 *
 *           apex 0
 *          /  |  \          Side 0 is (apex 0, A, B), and side 1 is (apex 1, B, A).
 *         / 0 | 3 \         Splitting gives four children, each of them one side of a smaller diamond.
 *        A----+----B        The left child of a side is 2 * side, and its right child the one before that.
 *         \ 1 | 2 /
 *          \  |  /          Children that follow each other share an edge, which is how neighbours are found.
 *           apex 1
 */
export class Diamonds {
  private records = new Int32Array(0);
  /** Apart from the records, since waking reads only these, and they stay in the cache. */
  private flags = new Uint8Array(0);
  private readonly ids: IdPool;

  /** `resize` makes room for that many diamonds in the owner's arrays. */
  constructor(resize: (capacity: number) => void) {
    this.ids = new IdPool((capacity) => {
      this.records = grown(this.records, capacity << RECORD_SHIFT);
      this.flags = grown(this.flags, capacity);
      resize(capacity);
    });
  }

  /** Every diamond's id is below this. */
  get end(): number {
    return this.ids.end;
  }

  /** Leaves only the root, as diamond 0. */
  restart(): void {
    this.flags.fill(FREE);
    this.ids.clear();
    const at = this.create(0) << RECORD_SHIFT;
    this.records[at + PARENTS] = this.records[at + PARENTS + 1] = NO_PARENT;
  }

  stateOf(diamond: number): number {
    return this.flags[diamond] & STATE_MASK;
  }

  setState(diamond: number, state: number): void {
    this.flags[diamond] = (this.flags[diamond] & ~STATE_MASK) | state;
  }

  isAtEvenDepth(diamond: number): boolean {
    return (this.flags[diamond] & IS_ODD) === 0;
  }

  hasSplitChild(diamond: number): boolean {
    return this.flags[diamond] >= ONE_SPLIT_CHILD;
  }

  countSplitChildren(diamond: number, change: number): void {
    this.flags[diamond] += change * ONE_SPLIT_CHILD;
  }

  vertexOf(diamond: number): number {
    return this.records[(diamond << RECORD_SHIFT) + VERTEX];
  }

  setVertex(diamond: number, vertex: number): void {
    this.records[(diamond << RECORD_SHIFT) + VERTEX] = vertex;
  }

  hasSide(diamond: number, side: number): boolean {
    return this.records[(diamond << RECORD_SHIFT) + PARENTS + side] !== NONE;
  }

  /** A diamond is reached from both of its parents. This tells one way from the other, so that it is visited once. */
  isFirstSide(triangle: number): boolean {
    return (triangle & 1) === 0 || !this.hasSide(triangle >> 1, 0);
  }

  /** The diamond whose split made a side, or a negative number. */
  parentOf(diamond: number, side: number): number {
    return this.records[(diamond << RECORD_SHIFT) + PARENTS + side] >> RECORD_SHIFT;
  }

  /** A child triangle of a split diamond, or `NONE` past the edge of the tree. */
  childOf(diamond: number, place: number): number {
    return this.records[(diamond << RECORD_SHIFT) + CHILDREN + place];
  }

  /** The diamond that must split to give this one the side that it lacks, or `NONE` at the edge of the tree. */
  missingParentOf(diamond: number, side: number): number {
    const place = this.records[(diamond << RECORD_SHIFT) + PARENTS + 1 - side];
    return this.neighbourAcross(place >> RECORD_SHIFT, place & 3) >> 1;
  }

  /**
   * Makes a child triangle of a diamond that is splitting. If the neighbour across its hypotenuse is split, it is the
   * second side of a diamond that is there already. Otherwise it is side 0 of a new one, whose state is `FREE`.
   */
  addChild(diamond: number, place: number): number {
    const neighbour = this.neighbourAcross(diamond, place);
    let child: number;
    if (neighbour !== NONE && this.stateOf(neighbour >> 1) >= SPLIT) {
      child =
        this.childOf(neighbour >> 1, isLeftChild(place) ? rightChildOf(neighbour & 1) : leftChildOf(neighbour & 1)) ^ 1;
    } else {
      child = 2 * this.create(this.isAtEvenDepth(diamond) ? IS_ODD : 0);
    }
    const at = (diamond << RECORD_SHIFT) + CHILDREN + place;
    this.records[at] = child;
    this.records[((child >> 1) << RECORD_SHIFT) + PARENTS + (child & 1)] = at;
    return child;
  }

  /** Takes away a child triangle of a diamond that is merging. Returns whether its own diamond went with it. */
  removeChild(diamond: number, place: number): boolean {
    const child = this.childOf(diamond, place);
    this.records[(diamond << RECORD_SHIFT) + CHILDREN + place] = NONE;
    this.records[((child >> 1) << RECORD_SHIFT) + PARENTS + (child & 1)] = NONE;
    if (this.hasSide(child >> 1, 1 - (child & 1))) return false;
    this.setState(child >> 1, FREE);
    this.ids.release(child >> 1);
    return true;
  }

  /** The triangle, as large as this diamond's own, that lies across the hypotenuse of one of its children. */
  private neighbourAcross(diamond: number, place: number): number {
    const own = this.records[(diamond << RECORD_SHIFT) + PARENTS + sideOfChild(place)];
    if (own === NO_PARENT) return NONE;
    return this.records[(own & ~3) + ((own + (isLeftChild(place) ? 3 : 1)) & 3)];
  }

  private create(flags: number): number {
    const diamond = this.ids.take();
    const { records } = this;
    const at = diamond << RECORD_SHIFT;
    for (let field = CHILDREN; field < VERTEX; field++) records[at + field] = NONE;
    this.flags[diamond] = flags;
    return diamond;
  }
}

export function leftChildOf(side: number): number {
  return 2 * side;
}

export function rightChildOf(side: number): number {
  return 3 - 2 * side;
}

function isLeftChild(place: number): boolean {
  return (place & 1) === 0;
}

function sideOfChild(place: number): number {
  return ((place + 1) >> 1) & 1;
}
