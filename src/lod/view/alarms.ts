import { grown, NONE, prefetch } from "../../geometry/pools.js";
import type { View } from "./view.js";

const { min } = Math;

const BLOCK_SHIFT = 3;
const BLOCK = 1 << BLOCK_SHIFT;
const BLOCKS_A_BATCH = 64;
/** A set alarm's travel is always finite, since every eye has a leash. */
const UNSET = Infinity;
const RINGING = -Infinity;

/**
 * An alarm for each node, which rings when either of the view's odometers passes its setting. Each block of 8 nodes
 * keeps its earliest settings, so a frame looks only into the blocks where something is due, and in memory order.
 */
export class Alarms {
  /** The nodes that `collect` found ringing. */
  readonly batch = new Int32Array(BLOCKS_A_BATCH * BLOCK);
  private readonly view: View;
  /** (travel, turn) for each node and for each block, counted from the origins below, which keeps float32 precise. */
  private settings = new Float32Array(0);
  private earliest = new Float32Array(0);
  private travelOrigin = 0.5;
  private turnOrigin = 0.5;
  private blockCount = 0;
  /** The block that the round looks at next, and how many it has yet to look at. */
  private block = 0;
  private blocksLeft = 0;
  private readonly dueBlocks = new Int32Array(BLOCKS_A_BATCH);

  constructor(view: View) {
    this.view = view;
  }

  /** Sets a node's alarm for the view's last verdict. */
  set(node: number): void {
    const { view } = this;
    const block = node >> BLOCK_SHIFT;
    if (block >= this.blockCount) this.makeRoom(block);
    const { settings, earliest } = this;
    const travel = (settings[2 * node] = view.travelDue - this.travelOrigin);
    const turn = (settings[2 * node + 1] = view.turnDue - this.turnOrigin);
    earliest[2 * block] = min(earliest[2 * block], travel);
    earliest[2 * block + 1] = min(earliest[2 * block + 1], turn);
  }

  unset(node: number): void {
    if (node >> BLOCK_SHIFT < this.blockCount) this.settings[2 * node] = this.settings[2 * node + 1] = UNSET;
  }

  ring(node: number): void {
    const block = node >> BLOCK_SHIFT;
    if (block >= this.blockCount) this.makeRoom(block);
    this.settings[2 * node] = this.earliest[2 * block] = RINGING;
  }

  /** Rings the set alarms of up to `count` nodes from `first` on. Returns where to go on, or `NONE` at the end. */
  ringSome(first: number, count: number): number {
    const end = min(first + count, this.blockCount << BLOCK_SHIFT);
    for (let node = first; node < end; node++) if (this.settings[2 * node] !== UNSET) this.ring(node);
    return end < this.blockCount << BLOCK_SHIFT ? end : NONE;
  }

  /** How many nodes there is room for. */
  get extent(): number {
    return this.blockCount << BLOCK_SHIFT;
  }

  /** Starts a round of the blocks, from wherever the last one stopped. */
  beginRound(): void {
    const { view } = this;
    this.blocksLeft = this.blockCount;
    if (view.eyes.length === 0) return;
    const isFarFromOrigin =
      view.travel - this.travelOrigin > 32_768 * view.eyes[0].cellScale || view.turn - this.turnOrigin > 1024;
    if (isFarFromOrigin) this.moveOrigins();
  }

  /** Whether the round has looked at every block. */
  get isRoundOver(): boolean {
    return this.blocksLeft === 0;
  }

  /** Fills `batch` with some more of the round's ringing nodes, unsets their alarms, and returns how many there are. */
  collect(): number {
    const { settings, earliest, dueBlocks, batch } = this;
    const travel = this.view.travel - this.travelOrigin;
    const turn = this.view.turn - this.turnOrigin;
    const dueCount = this.findDueBlocks();
    prefetch(settings, dueBlocks, dueCount, 2 * BLOCK);
    let count = 0;
    for (let i = 0; i < dueCount; i++) {
      const block = dueBlocks[i];
      let earliestTravel = UNSET;
      let earliestTurn = UNSET;
      for (let node = block << BLOCK_SHIFT, end = node + BLOCK; node < end; node++) {
        const nodeTravel = settings[2 * node];
        const nodeTurn = settings[2 * node + 1];
        if (nodeTravel < travel || nodeTurn < turn) {
          batch[count++] = node;
          settings[2 * node] = settings[2 * node + 1] = UNSET;
        } else {
          earliestTravel = min(earliestTravel, nodeTravel);
          earliestTurn = min(earliestTurn, nodeTurn);
        }
      }
      earliest[2 * block] = earliestTravel;
      earliest[2 * block + 1] = earliestTurn;
    }
    return count;
  }

  clear(): void {
    this.settings.fill(UNSET);
    this.earliest.fill(UNSET);
    this.blockCount = this.block = this.blocksLeft = 0;
  }

  private findDueBlocks(): number {
    const { earliest, dueBlocks } = this;
    const travel = this.view.travel - this.travelOrigin;
    const turn = this.view.turn - this.turnOrigin;
    const first = this.block < this.blockCount ? this.block : 0;
    const end = min(this.blockCount, first + this.blocksLeft);
    let count = 0;
    let block = first;
    for (; block < end && count < BLOCKS_A_BATCH; block++) {
      if (earliest[2 * block] < travel || earliest[2 * block + 1] < turn) dueBlocks[count++] = block;
    }
    this.block = block;
    this.blocksLeft -= block - first;
    return count;
  }

  private moveOrigins(): void {
    const { travel, turn } = this.view;
    for (const values of [this.settings, this.earliest]) {
      for (let at = 0; at < values.length; at += 2) {
        values[at] -= travel - this.travelOrigin;
        values[at + 1] -= turn - this.turnOrigin;
      }
    }
    this.travelOrigin = travel;
    this.turnOrigin = turn;
  }

  private makeRoom(block: number): void {
    this.blockCount = block + 1;
    if (2 * block < this.earliest.length) return;
    this.earliest = grown(this.earliest, 4 * this.blockCount, UNSET);
    this.settings = grown(this.settings, BLOCK * this.earliest.length, UNSET);
  }
}
