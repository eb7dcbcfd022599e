import type { Knex } from "knex";
import nodeSchedule from "node-schedule";
import type { Logger } from "pino";
import type { Leadership } from "../../cluster/leadership.ts";
import { codeOf } from "../../engine/errors.ts";
import { Loop } from "../loop.ts";
import { ScheduleBook, type ScheduleChange, type ScheduleEntry } from "./schedule-book.ts";
import { decide, type Timing } from "./timetable.ts";

/** Between looks at the book, which other nodes change, and which holds the due times that are still owed. */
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

/**
 * Fires each due time once, whichever node leads at the time. Every schedule has a node-schedule job for its next due
 * time. A job is given one date, since with a recurrence it would fire every tick that it had missed, and fire twice
 * or not at all where the clocks are changed.
 */
export class Scheduler {
  readonly #loop: Loop;
  readonly #jobs = new Map<string, { due: number; job: nodeSchedule.Job | null }>();
  #lastAction: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: SchedulerOptions) {
    const step = (): Promise<void> => this.look(Date.now());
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
    await this.#serially(() => this.#keepJobsOf([]));
  }

  /** Brings the jobs in line with the book, and serves what is owed after downtime, a failover or a long run. */
  look(now: number): Promise<void> {
    return this.#serially(async () => {
      const entries = await new ScheduleBook(this.options.db).all();
      const items = this.#ownItems();
      this.#keepJobsOf(items);
      for (const item of items) await this.#serve(item, entries.get(item.name), now);
    });
  }

  #fire(name: string): Promise<void> {
    return this.#serially(async () => {
      const item = this.#jobs.has(name) && this.#ownItems().find((each) => each.name === name);
      this.#setJob(name, Infinity);
      if (item) await this.#serve(item, await new ScheduleBook(this.options.db).find(name), Date.now());
    });
  }

  #serially(action: () => Promise<void> | void): Promise<void> {
    const done = this.#lastAction.then(action);
    this.#lastAction = done.catch(() => undefined);
    return done;
  }

  #ownItems(): Scheduled[] {
    return this.options.scheduled().filter(({ isLocal }) => isLocal || this.options.leadership.isLeader);
  }

  #keepJobsOf(items: Scheduled[]): void {
    const names = new Set(items.map(({ name }) => name));
    for (const name of this.#jobs.keys()) if (!names.has(name)) this.#setJob(name, Infinity);
  }

  async #serve(item: Scheduled, entry: ScheduleEntry | undefined, now: number): Promise<void> {
    try {
      const due = await this.#attend(item, entry, now);
      this.#setJob(item.name, due > now ? due : Infinity);
    } catch (error) {
      // The next leader finds the due time still owed.
      if (codeOf(error) !== "not-leader") throw error;
    }
  }

  #setJob(name: string, due: number): void {
    const old = this.#jobs.get(name);
    if (old?.due === due) return;
    old?.job?.cancel();
    this.#jobs.delete(name);
    if (due === Infinity) return;
    // node-schedule takes no date that has just passed. That time, like one whose firing fails, is owed.
    if (due <= Date.now()) return this.wake();
    this.#jobs.set(name, {
      due,
      job: nodeSchedule.scheduleJob(new Date(due), () => this.#fire(name).catch(this.#loop.wake)),
    });
  }

  /** Fires it if it is due. Gives its next due time. */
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
}
