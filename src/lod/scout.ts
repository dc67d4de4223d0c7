import { IntStack } from "../geometry/pools.js";
import type { Deferral } from "./deferral.js";
import type { StrategyContext } from "./strategy.js";

/** Each descent looks for leaves with at least this many times the tolerance. The last comes first. */
const BARS = [5, 20];
/** A step down the tree waits for memory, where waking does not. */
const STEP_WORK = 3;

export interface ScoutedTree {
  pushRoots(nodes: IntStack): void;
  /** Reviews a leaf or a merging node, and pushes the children of one that stays split. The node may have gone. */
  explore(node: number, nodes: IntStack): void;
}

/**
 * After a jump every node is due, and waking them all in the order of memory can take a second. The scout goes ahead:
 * it descends the tree only where the error is great, and so finds the few leaves that show most within a few frames.
 */
export class Scout {
  private readonly context: StrategyContext;
  private readonly deferral: Deferral;
  private readonly tree: ScoutedTree;
  private readonly nodes = new IntStack();
  private descentsLeft = 0;

  constructor(context: StrategyContext, deferral: Deferral, tree: ScoutedTree) {
    this.context = context;
    this.deferral = deferral;
    this.tree = tree;
  }

  get isDone(): boolean {
    return this.descentsLeft + this.nodes.size === 0;
  }

  /** Call at the start of each frame. It takes at most half of it. */
  advance(): void {
    const { nodes, tree } = this;
    const { view, budget } = this.context;
    if (view.hasJumped || !budget.isTimed) {
      nodes.size = 0;
      this.descentsLeft = budget.isTimed ? BARS.length : 0;
    }
    while (!this.isDone && budget.used < 0.5) {
      if (nodes.size === 0) {
        this.descentsLeft--;
        tree.pushRoots(nodes);
      }
      const node = nodes.pop();
      this.deferral.measure(node);
      if (view.priority > BARS[this.descentsLeft] * view.tolerance) tree.explore(node, nodes);
      budget.spend(STEP_WORK);
    }
  }
}
