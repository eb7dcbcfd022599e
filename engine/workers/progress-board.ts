export interface Turn {
  /** Its index in the plan. */
  filter: number;
  thread: number;
  deadline: number;
}

const FIELDS = 3;

/** Shared memory in which each job in hand has a slot. A worker that spins cannot say so, but its slot shows it. */
export class ProgressBoard {
  constructor(readonly memory: Float64Array) {}

  static withSlots(count: number): ProgressBoard {
    return new ProgressBoard(new Float64Array(new SharedArrayBuffer(count * FIELDS * Float64Array.BYTES_PER_ELEMENT)));
  }

  note(slot: number, { filter, thread, deadline }: Turn): void {
    this.memory.set([filter, thread, deadline], slot * FIELDS);
  }

  clear(slot: number): void {
    this.memory.fill(0, slot * FIELDS, (slot + 1) * FIELDS);
  }

  /** Nothing if the slot's job has not begun, or has ended. */
  turnIn(slot: number): Turn | undefined {
    const [filter = 0, thread = 0, deadline = 0] = this.memory.subarray(slot * FIELDS);
    return deadline > 0 ? { filter, thread, deadline } : undefined;
  }

  overdueThreads(): number[] {
    const turns = Array.from({ length: this.memory.length / FIELDS }, (_, slot) => this.turnIn(slot));
    return turns.flatMap((turn) => (turn && turn.deadline < Date.now() ? turn.thread : []));
  }
}
