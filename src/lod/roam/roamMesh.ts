import { BintreeErrors } from "../../field/bintreeErrors.js";
import { NONE } from "../../geometry/pools.js";
import { Bisection, boundDiamond, LEFT, RIGHT } from "../bisection.js";
import type { Deferral } from "../deferral.js";
import type { StrategyContext } from "../strategy.js";
import { COLUMN, ERROR, NODE_FLOATS, ROW } from "../view/nodeBounds.js";
import { leftChildOf, LEAF, MERGING, rightChildOf, SPLIT, type Diamonds } from "./diamonds.js";

export const ROOT = 0;

/** Carries out splits and merges on the tree and on its triangles together. It decides nothing. */
export class RoamMesh {
  readonly errors: BintreeErrors;
  private readonly context: StrategyContext;
  private readonly diamonds: Diamonds;
  private readonly deferral: Deferral;
  private readonly bisection: Bisection;

  constructor(context: StrategyContext, diamonds: Diamonds, deferral: Deferral) {
    this.context = context;
    this.diamonds = diamonds;
    this.deferral = deferral;
    this.bisection = new Bisection(context);
    this.errors = context.field.table(BintreeErrors);
  }

  reset(): void {
    this.diamonds.restart();
    this.diamonds.setState(ROOT, LEAF);
    this.bound(ROOT, this.context.treeSize, this.context.treeSize);
    this.bisection.begin(2 * ROOT, 2 * ROOT + 1);
  }

  /** Splits a leaf that has all the sides it can have. Diamonds that this makes are left `FREE`, for the caller to take up. */
  split(diamond: number): void {
    const { diamonds } = this;
    const isLeftFirst = diamonds.isAtEvenDepth(diamond);
    let vertex = NONE;
    for (let side = 0; side < 2; side++) {
      if (!diamonds.hasSide(diamond, side)) continue;
      const left = diamonds.addChild(diamond, leftChildOf(side));
      const right = diamonds.addChild(diamond, rightChildOf(side));
      vertex = this.bisection.cut(2 * diamond + side, left, right, isLeftFirst, vertex);
    }
    diamonds.setVertex(diamond, vertex);
    diamonds.setState(diamond, SPLIT);
  }

  /** Starts a split diamond's vertex sliding out, or a merging one's sliding back. */
  reverse(diamond: number): void {
    const { diamonds } = this;
    const { triangles, vertices } = this.context;
    const old = diamonds.vertexOf(diamond);
    const wasMerging = diamonds.stateOf(diamond) === MERGING;
    const side = diamonds.hasSide(diamond, 0) ? 0 : 1;
    const left = triangles.corner(triangles.find(diamonds.childOf(diamond, leftChildOf(side))), RIGHT);
    const right = triangles.corner(triangles.find(diamonds.childOf(diamond, rightChildOf(side))), LEFT);
    const vertex = wasMerging ? vertices.slideBack(old) : vertices.slideOut(old, left, right);
    for (let place = 0; place < 4; place++) {
      if (diamonds.childOf(diamond, place) !== NONE)
        triangles.swapVertex(diamonds.childOf(diamond, place), old, vertex);
    }
    diamonds.setVertex(diamond, vertex);
    diamonds.setState(diamond, wasMerging ? SPLIT : MERGING);
  }

  /** Joins a diamond's triangles. Its children are the caller's to remove. */
  merge(diamond: number): void {
    const { diamonds } = this;
    const isLeftFirst = diamonds.isAtEvenDepth(diamond);
    for (let side = 0; side < 2; side++) {
      if (!diamonds.hasSide(diamond, side)) continue;
      this.bisection.join(
        2 * diamond + side,
        diamonds.childOf(diamond, leftChildOf(side)),
        diamonds.childOf(diamond, rightChildOf(side)),
        isLeftFirst,
      );
    }
    this.context.vertices.remove(diamonds.vertexOf(diamond));
    diamonds.setState(diamond, LEAF);
  }

  /** Gives a new diamond its bounds. Its centre is the midpoint of its one triangle's hypotenuse. */
  boundNew(diamond: number): void {
    const { triangles, vertices } = this.context;
    const address = triangles.find(2 * diamond);
    const left = 2 * triangles.corner(address, LEFT);
    const right = 2 * triangles.corner(address, RIGHT);
    const { places } = vertices;
    this.bound(diamond, (places[left] + places[right]) >> 1, (places[left + 1] + places[right + 1]) >> 1);
  }

  /** Reads a diamond's bounds again, after an edit. */
  boundAgain(diamond: number): void {
    const { bounds } = this.deferral;
    this.bound(
      diamond,
      (2 * bounds[diamond * NODE_FLOATS + COLUMN]) | 0,
      (2 * bounds[diamond * NODE_FLOATS + ROW]) | 0,
    );
  }

  private bound(diamond: number, x2: number, y2: number): void {
    const { bounds } = this.deferral;
    this.errors.read(x2, y2);
    bounds[diamond * NODE_FLOATS + ERROR] = this.errors.error;
    boundDiamond(this.context.field, x2, y2, bounds, diamond * NODE_FLOATS);
  }
}
