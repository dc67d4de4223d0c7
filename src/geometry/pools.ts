/** Stands for no vertex, triangle, run or node. */
export const NONE = -1;

type Pool = Uint8Array | Uint16Array | Uint32Array | Int32Array | Float32Array | Float64Array;

/** A longer copy of a pool, its new part filled with `fill`. */
export function grown<T extends Pool>(pool: T, length: number, fill = 0): T {
  const longer = new (pool.constructor as new (length: number) => T)(length);
  longer.set(pool);
  if (fill !== 0) longer.fill(fill, pool.length);
  return longer;
}

/** A stack of integers that grows by doubling, and never gives memory back to the collector. */
export class IntStack {
  items = new Int32Array(64);
  size = 0;

  push(item: number): void {
    if (this.size === this.items.length) this.items = grown(this.items, 2 * this.size);
    this.items[this.size++] = item;
  }

  pop(): number {
    return this.items[--this.size];
  }
}

/** Hands out small integer ids, the most recently released first, since its memory is still in the cache. */
export class IdPool {
  /** Every id ever handed out is below this. */
  end = 0;
  private capacity = 0;
  private readonly released = new IntStack();
  private readonly resize: (capacity: number) => void;

  /** `resize` makes room for that many ids in the owner's arrays. */
  constructor(resize: (capacity: number) => void) {
    this.resize = resize;
  }

  take(): number {
    if (this.released.size > 0) return this.released.pop();
    if (this.end === this.capacity) this.resize((this.capacity = Math.max(64, 2 * this.capacity)));
    return this.end++;
  }

  release(id: number): void {
    this.released.push(id);
  }

  clear(): void {
    this.end = this.released.size = 0;
  }
}

const prefetched = new Float64Array(1);

/**
 * Reads both ends of some records, to have them in the cache. A tight loop waits for many misses at once, where the
 * real work would wait for each in turn. The sum is kept only so that the reads are not optimised away.
 */
export function prefetch(pool: Float32Array, ids: Int32Array, count: number, stride: number): void {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += pool[ids[i] * stride] + pool[(ids[i] + 1) * stride - 1];
  prefetched[0] = sum;
}
