import type { StrategyContext } from "./strategy.js";

const SAMPLE_SIZE = 256;
/** A mesh is given up if looking at its outdated nodes would take the budget of more frames than this. */
const MOST_FRAMES = 20;

/**
 * Whether building the mesh again from the top is cheaper than mending it, as after a teleport: most of it would have
 * to merge, or nearly all of it is outdated and that is too much to go over in good time. It judges by a sample of the
 * nodes below `end`.
 * @param measureIfSplit has the view measure a node, unless it is a leaf or unused, and returns whether it did
 * @param nodesASplit how many nodes there are among those for each split one
 */
export function isRestartCheaper(
  { view, budget }: StrategyContext,
  end: number,
  measureIfSplit: (node: number) => boolean,
  nodesASplit: number,
): boolean {
  if (end < SAMPLE_SIZE) return false;
  let split = 0;
  let spare = 0;
  let outdated = 0;
  for (let i = 0; i < SAMPLE_SIZE; i++) {
    if (!measureIfSplit(Math.floor((i * end) / SAMPLE_SIZE))) continue;
    split++;
    // Many a node is split for a neighbour's sake, with a priority somewhat under the tolerance.
    if (view.priorityEver < view.tolerance / 2) spare++;
    if (view.clearance < 2 * view.travelled) outdated++;
  }
  const isTooLarge = (outdated * nodesASplit * end) / SAMPLE_SIZE > MOST_FRAMES * budget.workAFrame;
  return spare > split / 2 || (outdated > 0.75 * split && isTooLarge);
}
