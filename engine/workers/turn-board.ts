/** The filter that a thread is running. */
export interface Turn {
  /** The number that the pool gave the job. */
  job: number;
  /** Its index in the plan. */
  filter: number;
  startedAt: number;
  deadline: number;
}

const FIELDS = 4;

/** Shared memory in which a thread notes what it is doing. One that spins cannot say so, but this shows it. */
export class TurnBoard {
  constructor(readonly memory = new Float64Array(new SharedArrayBuffer(FIELDS * Float64Array.BYTES_PER_ELEMENT))) {}

  note({ job, filter, startedAt, deadline }: Turn): void {
    const { memory } = this;
    [memory[0], memory[1], memory[2], memory[3]] = [job, filter, startedAt, deadline];
  }

  clear(): void {
    this.memory[3] = 0;
  }

  get turn(): Turn | undefined {
    const { 0: job = 0, 1: filter = 0, 2: startedAt = 0, 3: deadline = 0 } = this.memory;
    return deadline > 0 ? { job, filter, startedAt, deadline } : undefined;
  }
}
