import type { ServiceContext } from "../context.ts";
import { RunRequests } from "./run-requests.ts";
import { ScheduleBook, scheduleName } from "./schedule-book.ts";
import type { TaskStatus } from "./schemas.ts";
import { statusOf } from "./status.ts";

export const TICK_MS = 500;
/** An idle task is read again when there is a sign of change, or else after this long. */
const REFRESH_MS = 5000;
const NEWEST_RUNS = 10;

/** The status of every task, read once a tick however many clients watch. */
export class StatusBoard {
  #known = new Map<string, { status: TaskStatus; signs: string; at: number }>();
  #reading: { statuses: Promise<TaskStatus[]>; staleAt: number } | undefined;

  constructor(private readonly context: ServiceContext) {}

  statuses(): Promise<TaskStatus[]> {
    if (!this.#reading || this.#reading.staleAt <= performance.now()) {
      const statuses = this.#read().finally(() => (reading.staleAt = performance.now() + TICK_MS / 2));
      const reading = { statuses, staleAt: Infinity };
      this.#reading = reading;
    }
    return this.#reading.statuses;
  }

  async #read(): Promise<TaskStatus[]> {
    const { db, store, tasks } = this.context;
    const [open, entries] = [await new RunRequests(db).open(), await new ScheduleBook(db).all()];
    const newest = await store.runs({ limit: NEWEST_RUNS });
    const before = this.#known;
    this.#known = new Map();
    for (const task of tasks.list()) {
      const { id } = task.plan;
      const [request, run] = [open.find((each) => each.task === id), newest.find((each) => each.task === id)];
      const file = tasks.catalogue.file(task.file);
      const signs = JSON.stringify([request, run?.id, run?.endedAt, entries.get(scheduleName(id)), task.version, file]);
      const [known, at] = [before.get(id), performance.now()];
      const isCurrent = known?.signs === signs && known.status.state === "idle" && at - known.at < REFRESH_MS;
      this.#known.set(id, isCurrent ? known : { status: await statusOf(this.context, task), signs, at });
    }
    return [...this.#known.values()].map(({ status }) => status);
  }
}
