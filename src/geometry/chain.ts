import { BOX_FLOATS, emptyBox } from "./boxes.js";
import { grown, IdPool, NONE } from "./pools.js";

/** Where something lies against the view. */
export const OUT = 0;
export const DONT_KNOW = 1;
export const ALL_IN = 2;

/** A doubly linked list whose links each hold some things, with a box around them and a label for the view. */
export class Chain {
  first = NONE;
  next = new Int32Array(0);
  previous = new Int32Array(0);
  /** How many things each link holds. */
  sizes = new Int32Array(0);
  boxes = new Float32Array(0);
  /** Whether a box, though it holds all that it must, may be larger than it need be. */
  isLoose = new Uint8Array(0);
  labels = new Uint8Array(0);
  private readonly ids: IdPool;

  /** `resize` makes room for that many links in the owner's arrays. */
  constructor(resize: (capacity: number) => void) {
    this.ids = new IdPool((capacity) => {
      this.next = grown(this.next, capacity);
      this.previous = grown(this.previous, capacity);
      this.sizes = grown(this.sizes, capacity);
      this.boxes = grown(this.boxes, capacity * BOX_FLOATS);
      this.isLoose = grown(this.isLoose, capacity);
      this.labels = grown(this.labels, capacity);
      resize(capacity);
    });
  }

  /** Leaves one empty link, and returns it. */
  restart(): number {
    this.ids.clear();
    const link = (this.first = this.ids.take());
    this.next[link] = this.previous[link] = NONE;
    this.sizes[link] = 0;
    this.labels[link] = DONT_KNOW;
    this.isLoose[link] = 1;
    emptyBox(this.boxes, link);
    return link;
  }

  /** Counts the later half of a link's things to a new link after it, which starts with the same box and label. */
  halve(link: number): number {
    const half = this.ids.take();
    const after = this.next[link];
    this.next[link] = half;
    this.previous[half] = link;
    this.next[half] = after;
    if (after !== NONE) this.previous[after] = half;
    this.sizes[half] = this.sizes[link] >> 1;
    this.sizes[link] -= this.sizes[half];
    this.boxes.copyWithin(half * BOX_FLOATS, link * BOX_FLOATS, (link + 1) * BOX_FLOATS);
    this.labels[half] = this.labels[link];
    this.isLoose[half] = this.isLoose[link] = 1;
    return half;
  }

  remove(link: number): void {
    const before = this.previous[link];
    const after = this.next[link];
    if (before === NONE) this.first = after;
    else this.next[before] = after;
    if (after !== NONE) this.previous[after] = before;
    this.ids.release(link);
  }
}
