import { grown } from "./pools.js";

const PAGE_SHIFT = 5;
const MOST_RANGES = 12;

/** Notes which vertices changed, and sums them up in a few ranges, since each upload has a fixed cost. */
export class ChangedRanges {
  /** After `collect`: the first vertex of each range, and the one past its last. */
  readonly ranges = new Int32Array(2 * MOST_RANGES);
  private isChanged = new Uint8Array(0);
  private firstPage = 0;
  private endPage = 0;

  /** `capacity` is a multiple of the page size. */
  resize(capacity: number): void {
    this.isChanged = grown(this.isChanged, capacity >> PAGE_SHIFT);
  }

  mark(vertex: number): void {
    const page = vertex >> PAGE_SHIFT;
    this.isChanged[page] = 1;
    if (page < this.firstPage || this.endPage === 0) this.firstPage = page;
    if (page >= this.endPage) this.endPage = page + 1;
  }

  /** Fills `ranges` with what changed since the last call, and returns how many there are. */
  collect(): number {
    let gap = 8;
    let count = this.join(gap);
    while (count > MOST_RANGES) count = this.join((gap *= 2));
    this.isChanged.fill(0, this.firstPage, this.endPage);
    this.firstPage = this.endPage = 0;
    return count;
  }

  /** Joins changed pages no more than `gap` apart. Gives up once there are too many ranges. */
  private join(gap: number): number {
    const { isChanged, ranges } = this;
    let count = 0;
    let lastPage = -gap - 1;
    for (let page = this.firstPage; page < this.endPage; page++) {
      if (!isChanged[page]) continue;
      if (page - lastPage > gap) {
        if (count === MOST_RANGES) return count + 1;
        ranges[2 * count++] = page << PAGE_SHIFT;
      }
      ranges[2 * count - 1] = (page + 1) << PAGE_SHIFT;
      lastPage = page;
    }
    return count;
  }
}
