import type { StrategyContext } from "./strategy.js";

const SAMPLE_SIZE = 256;

/**
 * Whether building the mesh again from the top is cheaper than merging what is no longer needed, as after a teleport.
 * It judges by a sample of the nodes below `end`.
 * @param measureIfSplit has the view measure a node, unless it is a leaf or unused, and returns whether it did
 */
export function isRestartCheaper(
  { view, budget }: StrategyContext,
  end: number,
  measureIfSplit: (node: number) => boolean,
): boolean {
  if (!view.hasJumped || budget.isWaived || end < SAMPLE_SIZE) return false;
  let balance = 0;
  for (let i = 0; i < SAMPLE_SIZE; i++) {
    // Many a node is split for a neighbour's sake, with a priority somewhat under the tolerance.
    if (measureIfSplit(Math.floor((i * end) / SAMPLE_SIZE))) balance += view.priorityEver < view.tolerance / 2 ? 1 : -1;
  }
  return balance > 0;
}
