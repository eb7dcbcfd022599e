import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { StatusBoard, TICK_MS } from "../../../../services/tasks/status-board.ts";
import { brokenFilesOf } from "../../../../services/tasks/status.ts";
import { shownTo } from "../../../../services/tasks/views.ts";
import type { Caller } from "../../../../services/users/roles.ts";
import type { ServerContext } from "../../context.ts";
import { type Route, route } from "../../route.ts";

/** Proxies close a connection that stays silent. */
const KEEP_ALIVE_MS = 15_000;

export function progressRoute(context: ServerContext): Route {
  const board = new StatusBoard(context);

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
