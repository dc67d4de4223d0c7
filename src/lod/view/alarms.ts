import { grown, NONE } from "../../geometry/pools.js";
import type { View } from "./view.js";

const { min } = Math;

const BLOCK_SHIFT = 4;
const BLOCK = 1 << BLOCK_SHIFT;
const UNSET = Infinity;
const RINGING = -Infinity;

/**
 * An alarm for each node, which rings when either of the view's odometers passes its setting. Each block of 16 nodes
 * keeps its earliest settings, so a frame looks only into the blocks where something is due, and in memory order.
 */
export class Alarms {
  private readonly view: View;
  /** (travel, turn) for each node and for each block, counted from the origins below, which keeps float32 precise. */
  private settings = new Float32Array(0);
  private earliest = new Float32Array(0);
  private travelOrigin = 0.5;
  private turnOrigin = 0.5;
  private blockCount = 0;
  /** The block being emptied, its ringing nodes as bits, and how many blocks this round has yet to look at. */
  private block = 0;
  private ringing = 0;
  private blocksLeft = 0;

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
      view.travel - this.travelOrigin > 4096 * view.eyes[0].cellScale || view.turn - this.turnOrigin > 1024;
    if (isFarFromOrigin) this.moveOrigins();
  }

  /** The next ringing node, whose alarm is now unset, or `NONE` at the end of the round. */
  next(): number {
    while (this.ringing === 0) if (!this.emptyNextBlock()) return NONE;
    const bit = 31 - Math.clz32(this.ringing);
    this.ringing ^= 1 << bit;
    return (this.block << BLOCK_SHIFT) + bit;
  }

  clear(): void {
    this.settings.fill(UNSET);
    this.earliest.fill(UNSET);
    this.blockCount = this.block = this.ringing = this.blocksLeft = 0;
  }

  private emptyNextBlock(): boolean {
    const { settings, earliest, blockCount } = this;
    const travel = this.view.travel - this.travelOrigin;
    const turn = this.view.turn - this.turnOrigin;
    let { block, blocksLeft } = this;
    do {
      if (blocksLeft-- === 0) {
        this.blocksLeft = 0;
        return false;
      }
      if (++block >= blockCount) block = 0;
    } while (earliest[2 * block] >= travel && earliest[2 * block + 1] >= turn);

    let ringing = 0;
    let earliestTravel = UNSET;
    let earliestTurn = UNSET;
    for (let bit = 0, at = 2 * BLOCK * block; bit < BLOCK; bit++, at += 2) {
      if (settings[at] < travel || settings[at + 1] < turn) {
        ringing |= 1 << bit;
        settings[at] = settings[at + 1] = UNSET;
      } else {
        earliestTravel = min(earliestTravel, settings[at]);
        earliestTurn = min(earliestTurn, settings[at + 1]);
      }
    }
    earliest[2 * block] = earliestTravel;
    earliest[2 * block + 1] = earliestTurn;
    this.block = block;
    this.blocksLeft = blocksLeft;
    this.ringing = ringing;
    return true;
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
