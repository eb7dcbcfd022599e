import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { RunRequests } from "../../../../services/tasks/run-requests.ts";
import { ScheduleBook, scheduleName } from "../../../../services/tasks/schedule-book.ts";
import { type Caller, type Route, route } from "../../route.ts";
import type { TasksContext } from "./context.ts";
import type { TaskStatus } from "./schemas.ts";
import { brokenFilesOf, statusOf } from "./status.ts";
import { shownTo } from "./views.ts";

const TICK_MS = 500;
/** An idle task is read again when there is a sign of change, or else after this long. */
const REFRESH_MS = 5000;
const NEWEST_RUNS = 10;
/** Proxies close a connection that stays silent. */
const KEEP_ALIVE_MS = 15_000;

/** The status of every task, read once a tick however many clients watch. */
class Board {
  #known = new Map<string, { status: TaskStatus; signs: string; at: number }>();
  #reading: { statuses: Promise<TaskStatus[]>; staleAt: number } | undefined;

  constructor(private readonly context: TasksContext) {}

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

export function progressRoute(context: TasksContext): Route {
  const board = new Board(context);

  /** Only what has changed is sent, and a slow client misses states instead of falling behind. */
  async function* events(only: string | undefined, caller: Caller, signal: AbortSignal): AsyncGenerator<string> {
    const frame = (event: string, data: unknown): string => `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`;
    let sent = new Map<string, string>();
    let sentAt = performance.now();
    yield "retry: 2000\n\n";
    while (!signal.aborted) {
      const statuses = (await board.statuses()).filter(({ id }) => id === (only ?? id));
      const frames = new Map(statuses.map((status) => [status.id, frame("task", shownTo(caller, status))]));
      const broken = brokenFilesOf(context).map((file) => shownTo(caller, file));
      if (only === undefined) frames.set("", frame("broken-files", broken));
      const news = [
        ...[...sent.keys()].filter((id) => !frames.has(id)).map((id) => frame("removed", { id })),
        ...[...frames].filter(([id, text]) => sent.get(id) !== text).map(([, text]) => text),
      ].join("");
      sent = frames;
      if (news || performance.now() - sentAt > KEEP_ALIVE_MS) {
        yield news || ":\n\n";
        sentAt = performance.now();
      }
      await sleep(TICK_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  return route({
    method: "GET",
    path: "/api/progress",
    summary:
      "Watch the tasks by server-sent events: `task` (an item of GET /api/tasks, at first and at each change), `removed` and `broken-files`",
    access: "reader",
    query: z.object({ task: z.string().optional().describe("Only this task") }),
    produces: "text/event-stream",
    handle({ query: { task }, caller, signal, reply }) {
      if (task !== undefined) context.tasks.get(task);
      reply.header("x-accel-buffering", "no");
      return Readable.from(events(task, caller, signal), { objectMode: false });
    },
  });
}
