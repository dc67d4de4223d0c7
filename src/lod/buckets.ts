import { grown, NONE } from "../geometry/pools.js";

const NOT_QUEUED = 0xffff;

/** Numbered stacks of nodes. A node is in at most one, and goes in or comes out in constant time. */
export class Buckets {
  /** How many nodes there are in all. */
  size = 0;
  private readonly tops: Int32Array;
  private bucketOf = new Uint16Array(0);
  /** For each node, the one under it and the one over it. */
  private links = new Int32Array(0);
  private highest = 0;

  constructor(bucketCount: number) {
    this.tops = new Int32Array(bucketCount).fill(NONE);
  }

  resize(capacity: number): void {
    this.bucketOf = grown(this.bucketOf, capacity, NOT_QUEUED);
    this.links = grown(this.links, 2 * capacity);
  }

  /** Puts a node on top of a bucket, taking it out of the one that it was in. */
  push(bucket: number, node: number): void {
    this.remove(node);
    const { tops, links } = this;
    const under = tops[bucket];
    links[2 * node] = under;
    links[2 * node + 1] = NONE;
    if (under !== NONE) links[2 * under + 1] = node;
    tops[bucket] = node;
    this.bucketOf[node] = bucket;
    if (bucket > this.highest) this.highest = bucket;
    this.size++;
  }

  /** Takes a node out, if it is in. */
  remove(node: number): void {
    const bucket = this.bucketOf[node];
    if (bucket === NOT_QUEUED) return;
    const { links } = this;
    const under = links[2 * node];
    const over = links[2 * node + 1];
    if (over === NONE) this.tops[bucket] = under;
    else links[2 * over] = under;
    if (under !== NONE) links[2 * under + 1] = over;
    this.bucketOf[node] = NOT_QUEUED;
    this.size--;
  }

  /** The node on top of a bucket, or `NONE`. */
  top(bucket: number): number {
    return this.tops[bucket];
  }

  /** The node on top of the highest bucket that has any, or `NONE`. */
  topOfHighest(): number {
    if (this.size === 0) return NONE;
    while (this.tops[this.highest] === NONE) this.highest--;
    return this.tops[this.highest];
  }

  clear(): void {
    this.tops.fill(NONE);
    this.bucketOf.fill(NOT_QUEUED);
    this.size = this.highest = 0;
  }
}
