import type { StrategyContext } from "./strategy.js";

/** In each stage, the least priority that may split, in tolerances. Ground out of view counts for a quarter. */
const BARS = [64, 16, 5, 2, 1, 0];
const AFTER_A_TURN = BARS.indexOf(2);
const AFTER_A_JUMP = BARS.indexOf(5);
const LAST = BARS.length - 1;

/**
 * For strategies with no sorted queue, which would otherwise finish one corner while the rest stays coarse. When there
 * is more to do than fits in a frame, they go over the mesh several times, lowering the bar each time.
 */
export class Stages {
  private readonly context: StrategyContext;
  private stage = LAST;

  constructor(context: StrategyContext) {
    this.context = context;
  }

  get isLast(): boolean {
    return this.stage === LAST;
  }

  /** Whether the bar is so high that few nodes pass it. */
  get isEarly(): boolean {
    return this.stage <= AFTER_A_JUMP;
  }

  restart(): void {
    this.stage = 0;
  }

  /** Call at the start of each frame. */
  follow(): void {
    const { view, budget } = this.context;
    if (!budget.isTimed) this.stage = LAST;
    else if (view.hasJumped) this.stage = Math.min(this.stage, AFTER_A_JUMP);
    else if (view.hasSwung) this.stage = Math.min(this.stage, AFTER_A_TURN);
  }

  advance(): void {
    this.stage++;
  }

  /** Whether the node that the view measured last, which is too coarse, may split in this stage. */
  admits(): boolean {
    const { view } = this.context;
    return view.priority > BARS[this.stage] * view.tolerance * (view.isNearView ? 1 : 4);
  }
}
