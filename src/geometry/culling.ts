import { ALL_IN, DONT_KNOW, OUT } from "./chain.js";
import { ALL_PLANES, NO_PLANES, OUTSIDE, type Frustum } from "./frustum.js";
import { grown, NONE } from "./pools.js";
import type { Runs } from "./runs.js";

/**
 * Labels each run against the union of some frusta, as ROAM labels its triangles. A group that was OUT or ALL_IN and
 * still is, is skipped whole. The runs of the others inherit its flags, and test only the planes that cross it.
 */
export class Culling {
  private readonly runs: Runs;
  private frusta: readonly Frustum[] = [];
  private noFlags = new Int32Array(0);
  private groupFlags = new Int32Array(0);
  private runFlags = new Int32Array(0);

  constructor(runs: Runs) {
    this.runs = runs;
  }

  /** Returns whether any run entered or left the view. */
  label(frusta: readonly Frustum[]): boolean {
    const { runs } = this;
    const { groups } = runs;
    this.frusta = frusta;
    if (frusta.length > this.noFlags.length) {
      this.noFlags = grown(this.noFlags, frusta.length, NO_PLANES);
      this.groupFlags = this.noFlags.slice();
      this.runFlags = this.noFlags.slice();
    }
    let hasChanged = false;
    for (let group = groups.first; group !== NONE; group = groups.next[group]) {
      const label = this.classify(groups.boxes, group, this.noFlags, this.groupFlags);
      if (label === groups.labels[group] && label !== DONT_KNOW) continue;
      groups.labels[group] = label;
      if (this.labelRuns(group, label)) hasChanged = true;
      if (groups.isLoose[group]) runs.tightenGroup(group);
    }
    return hasChanged;
  }

  private labelRuns(group: number, groupLabel: number): boolean {
    const { runs } = this;
    const { next, labels, boxes, isLoose } = runs.chain;
    let hasChanged = false;
    for (let run = runs.firstRunOf[group], left = runs.groups.sizes[group]; left > 0; run = next[run], left--) {
      let label = groupLabel;
      if (label === DONT_KNOW) label = this.classify(boxes, run, this.groupFlags, this.runFlags);
      // Only here, at the edge of the view, does a tight box pay for itself.
      if (label === DONT_KNOW && isLoose[run]) {
        runs.tighten(run);
        label = this.classify(boxes, run, this.noFlags, this.runFlags);
      }
      if ((label === OUT) !== (labels[run] === OUT)) hasChanged = true;
      labels[run] = label;
    }
    return hasChanged;
  }

  private classify(boxes: Float32Array, box: number, inherited: Int32Array, flags: Int32Array): number {
    const { frusta } = this;
    let label = OUT;
    for (let i = 0; i < frusta.length; i++) {
      flags[i] = inherited[i] === OUTSIDE ? OUTSIDE : frusta[i].classify(boxes, box, inherited[i]);
      if (flags[i] === ALL_PLANES) return ALL_IN;
      if (flags[i] !== OUTSIDE) label = DONT_KNOW;
    }
    return label;
  }
}
