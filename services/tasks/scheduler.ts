import type { Knex } from "knex";
import nodeSchedule from "node-schedule";
import type { Logger } from "pino";
import type { Leadership } from "../../cluster/leadership.ts";
import { codeOf } from "../../engine/errors.ts";
import { Loop } from "./loop.ts";
import { ScheduleBook, type ScheduleChange, type ScheduleEntry } from "./schedule-book.ts";
import { decide, type Timing } from "./timetable.ts";

/** Timers stand still while a machine is suspended, and other nodes change the book, so the alarm is not enough. */
const LOOK_INTERVAL_MS = 1000;

/** A task or a chore, as the scheduler sees it. */
export interface Scheduled extends Timing {
  name: string;
  version?: string;
  /** Whether this node fires it even when it does not lead. */
  isLocal?: boolean;
  isBusy(): Promise<boolean>;
  /** Commits together with the schedule's step to its next due time. */
  record(due: number, db: Knex.Transaction): Promise<unknown>;
  /** Called after that commit. */
  fired(): void;
}

export interface SchedulerOptions {
  db: Knex;
  leadership: Leadership;
  log: Logger;
  scheduled(): Scheduled[];
}

/** Fires each due time once, whichever node leads at the time. */
export class Scheduler {
  readonly #loop: Loop;
  #alarm: nodeSchedule.Job | null = null;

  constructor(private readonly options: SchedulerOptions) {
    const step = async (): Promise<void> => this.#setAlarm(await this.look(Date.now()));
    this.#loop = new Loop("the scheduler", options.log, step, () => LOOK_INTERVAL_MS);
    options.leadership.onChange(this.#loop.wake);
  }

  start(): void {
    this.#loop.start();
  }

  wake(): void {
    this.#loop.wake();
  }

  async stop(): Promise<void> {
    await this.#loop.stop();
    this.#alarm?.cancel();
  }

  /** Fires what is due. Gives the next time at which something will be. */
  async look(now: number): Promise<number> {
    const { db, leadership } = this.options;
    const entries = await new ScheduleBook(db).all();
    let soonest = Infinity;
    for (const item of this.options.scheduled()) {
      if (!item.isLocal && !leadership.isLeader) continue;
      try {
        const due = await this.#attend(item, entries.get(item.name), now);
        if (due > now) soonest = Math.min(soonest, due);
      } catch (error) {
        // The next leader finds the due time still owed.
        if (codeOf(error) !== "not-leader") throw error;
      }
    }
    return soonest;
  }

  async #attend(item: Scheduled, entry: ScheduleEntry | undefined, now: number): Promise<number> {
    const { db, leadership } = this.options;
    const isPaused = typeof entry?.pausedBy === "string";
    const isBusy = (entry?.due ?? Infinity) <= now && (await item.isBusy());
    const { fire, next } = decide(item, entry, { now, isPaused, isBusy });
    const version = item.version ?? null;
    if (next || entry?.version !== version) {
      const change: ScheduleChange = { ...next, version };
      const write = async (transaction: Knex.Transaction): Promise<boolean> => {
        const book = new ScheduleBook(transaction);
        if (fire === undefined || !entry) return book.change(item.name, change).then(() => false);
        const isMine = await book.advance(entry, change);
        if (isMine) await item.record(fire, transaction);
        return isMine;
      };
      if (await (item.isLocal ? db.transaction(write) : leadership.transaction(write))) item.fired();
    }
    return (next ?? entry)?.due ?? Infinity;
  }

  /** One date at a time: given a recurrence, node-schedule would fire every tick that it had missed. */
  #setAlarm(at: number): void {
    this.#alarm?.cancel();
    if (at === Infinity) return;
    this.#alarm = nodeSchedule.scheduleJob(new Date(at), this.#loop.wake);
    if (at <= Date.now()) this.#loop.wake();
  }
}
