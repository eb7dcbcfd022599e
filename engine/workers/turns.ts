import { setImmediate as nextTurn } from "node:timers/promises";
import type { TurnBoard } from "./turn-board.ts";

/** Responses wait no longer than this behind pages that are quickly read. */
const SLICE_MS = 20;

/** Does a job's work, and gives what hands its outcome over. */
type Waiting = () => Promise<() => void>;

/** Has a worker's jobs take turns, so that only one page's tree is alive and each filter is timed on its own work. */
export class Turns {
  /** The time that all turns have taken. */
  busyMs = 0;
  readonly #waiting: Waiting[] = [];
  #isServing = false;
  #job = 0;

  constructor(
    private readonly board: TurnBoard,
    private readonly beforeWork: () => void,
  ) {}

  take<Result>(job: number, isUrgent: boolean, work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve) => {
      this.#waiting[isUrgent ? "unshift" : "push"](() => {
        this.#job = job;
        const outcome = work();
        const handOver = (): (() => void) => () => resolve(outcome);
        return outcome.then(handOver, handOver);
      });
      if (!this.#isServing) void this.#serve();
    });
  }

  /** Says which filter works from now on, and for how much longer it may. */
  note(filter: number, remainingMs: number): void {
    const now = Date.now();
    this.board.note({
      job: this.#job,
      filter,
      startedAt: this.board.turn?.startedAt ?? now,
      deadline: now + remainingMs,
    });
  }

  async #serve(): Promise<void> {
    this.#isServing = true;
    while (this.#waiting.length > 0) {
      await nextTurn();
      this.beforeWork();
      const startedAt = performance.now();
      const done: (() => void)[] = [];
      do {
        done.push(await (this.#waiting.shift() as Waiting)());
        this.board.clear();
      } while (this.#waiting.length > 0 && performance.now() - startedAt < SLICE_MS);
      this.busyMs += performance.now() - startedAt;
      // The jobs go on together. One step for many pages finds its code in the processor's cache, and is a tenth quicker.
      for (const handOver of done) handOver();
    }
    this.#isServing = false;
  }
}
