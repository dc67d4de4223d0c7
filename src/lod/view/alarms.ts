import { grown, NONE, prefetch } from "../../geometry/pools.js";
import type { View } from "./view.js";

const { min } = Math;

/** A block is 8 nodes, and a shelf 8 blocks. */
const SHIFT = 3;
const WIDTH = 1 << SHIFT;
const BLOCKS_A_BATCH = 64;
/** A set alarm's travel is always finite, since every eye has a leash. */
const UNSET = Infinity;
const RINGING = -Infinity;

/**
 * An alarm for each node, which rings when either of the view's odometers passes its setting. Blocks of nodes, and
 * shelves of blocks, keep their earliest settings. So a frame looks only where something is due, and in memory order.
 */
export class Alarms {
  /** The nodes that `collect` found ringing. */
  readonly batch = new Int32Array((BLOCKS_A_BATCH + WIDTH) * WIDTH);

  private readonly view: View;
  /** Pairs of (travel, turn), counted from the origins below, which keeps float32 precise. */
  private nodes = new Float32Array(0);
  private blocks = new Float32Array(0);
  private shelves = new Float32Array(0);
  private travelOrigin = 0.5;
  private turnOrigin = 0.5;
  private shelfCount = 0;
  /** The shelf that the round looks at next, and how many it has yet to look at. */
  private shelf = 0;
  private shelvesLeft = 0;
  private readonly dueBlocks = new Int32Array(BLOCKS_A_BATCH + WIDTH);

  constructor(view: View) {
    this.view = view;
  }

  /** How many nodes there is room for. */
  get extent(): number {
    return this.shelfCount << (2 * SHIFT);
  }

  /** Whether the round has looked at every shelf. */
  get isRoundOver(): boolean {
    return this.shelvesLeft === 0;
  }

  /** Sets a node's alarm for the view's last verdict. */
  set(node: number): void {
    if (node >= this.extent) this.makeRoom(node);
    this.nodes[2 * node] = this.view.travelDue - this.travelOrigin;
    this.nodes[2 * node + 1] = this.view.turnDue - this.turnOrigin;
    passUp(this.nodes, node, this.blocks);
    passUp(this.blocks, node >> SHIFT, this.shelves);
  }

  unset(node: number): void {
    if (node < this.extent) this.nodes[2 * node] = this.nodes[2 * node + 1] = UNSET;
  }

  ring(node: number): void {
    if (node >= this.extent) this.makeRoom(node);
    this.nodes[2 * node] = this.blocks[2 * (node >> SHIFT)] = this.shelves[2 * (node >> (2 * SHIFT))] = RINGING;
  }

  /** Rings the set alarms of up to `count` nodes from `first` on. Returns where to go on, or `NONE` at the end. */
  ringSome(first: number, count: number): number {
    const end = min(first + count, this.extent);
    for (let node = first; node < end; node++) if (this.nodes[2 * node] !== UNSET) this.ring(node);
    return end < this.extent ? end : NONE;
  }

  /** Starts a round of the shelves, from wherever the last one stopped. */
  beginRound(): void {
    const { travel, turn, eyes } = this.view;
    this.shelvesLeft = this.shelfCount;
    if (eyes.length === 0) return;
    if (travel - this.travelOrigin > 32_768 * eyes[0].cellScale || turn - this.turnOrigin > 1024) this.moveOrigins();
  }

  /** Fills `batch` with some more of the round's ringing nodes, unsets their alarms, and returns how many there are. */
  collect(): number {
    const { shelves, dueBlocks, shelfCount } = this;
    const travel = this.view.travel - this.travelOrigin;
    const turn = this.view.turn - this.turnOrigin;
    let { shelf, shelvesLeft } = this;
    let dueCount = 0;
    for (
      ;
      shelvesLeft > 0 && dueCount < BLOCKS_A_BATCH;
      shelvesLeft--, shelf = shelf + 1 < shelfCount ? shelf + 1 : 0
    ) {
      if (shelves[2 * shelf] < travel || shelves[2 * shelf + 1] < turn)
        dueCount = this.takeDue(this.blocks, shelves, shelf, dueBlocks, dueCount);
    }
    this.shelf = shelf;
    this.shelvesLeft = shelvesLeft;

    prefetch(this.nodes, dueBlocks, dueCount, 2 * WIDTH);
    let count = 0;
    for (let i = 0; i < dueCount; i++) {
      count = this.takeDue(this.nodes, this.blocks, dueBlocks[i], this.batch, count);
      passUp(this.blocks, dueBlocks[i], shelves);
    }
    return count;
  }

  clear(): void {
    for (const settings of [this.nodes, this.blocks, this.shelves]) settings.fill(UNSET);
    this.shelfCount = this.shelf = this.shelvesLeft = 0;
  }

  /** Appends the members of a group that are due to `list` and unsets them. The group gets the earliest of the rest. */
  private takeDue(members: Float32Array, groups: Float32Array, group: number, list: Int32Array, start: number): number {
    const travel = this.view.travel - this.travelOrigin;
    const turn = this.view.turn - this.turnOrigin;
    let count = start;
    let earliestTravel = UNSET;
    let earliestTurn = UNSET;
    for (let member = group << SHIFT, end = member + WIDTH; member < end; member++) {
      const memberTravel = members[2 * member];
      const memberTurn = members[2 * member + 1];
      if (memberTravel < travel || memberTurn < turn) {
        list[count++] = member;
        members[2 * member] = members[2 * member + 1] = UNSET;
      } else {
        earliestTravel = min(earliestTravel, memberTravel);
        earliestTurn = min(earliestTurn, memberTurn);
      }
    }
    groups[2 * group] = earliestTravel;
    groups[2 * group + 1] = earliestTurn;
    return count;
  }

  private moveOrigins(): void {
    const { travel, turn } = this.view;
    for (const settings of [this.nodes, this.blocks, this.shelves]) {
      for (let at = 0; at < settings.length; at += 2) {
        settings[at] -= travel - this.travelOrigin;
        settings[at + 1] -= turn - this.turnOrigin;
      }
    }
    this.travelOrigin = travel;
    this.turnOrigin = turn;
  }

  private makeRoom(node: number): void {
    this.shelfCount = (node >> (2 * SHIFT)) + 1;
    if (2 * this.shelfCount <= this.shelves.length) return;
    this.shelves = grown(this.shelves, 4 * this.shelfCount, UNSET);
    this.blocks = grown(this.blocks, WIDTH * this.shelves.length, UNSET);
    this.nodes = grown(this.nodes, WIDTH * this.blocks.length, UNSET);
  }
}

/** Makes a group no later than one of its members. */
function passUp(members: Float32Array, member: number, groups: Float32Array): void {
  const at = 2 * (member >> SHIFT);
  groups[at] = min(groups[at], members[2 * member]);
  groups[at + 1] = min(groups[at + 1], members[2 * member + 1]);
}
