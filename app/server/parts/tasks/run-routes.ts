import { z } from "zod";
import type { StoredRun } from "../../../../engine/contracts/run-store.ts";
import { NotFoundError } from "../../../../engine/errors.ts";
import { shownProblem, summaryOf } from "../../../../services/tasks/history.ts";
import { RunRequests } from "../../../../services/tasks/run-requests.ts";
import { type Route, route } from "../../route.ts";
import type { TasksContext } from "./context.ts";
import { cursor, pageSize, problem, problemPage, type RunEntry, runEntry, runPage } from "./schemas.ts";
import { isoTime } from "./views.ts";

const runParams = z.object({ run: z.coerce.number().pipe(z.int32().min(1)) });

export function runRoutes({ db, store }: TasksContext): Route[] {
  async function entryOf(run: StoredRun): Promise<RunEntry> {
    const request = await new RunRequests(db).firstFor(run);
    return { ...(await summaryOf(store, run)), by: request?.by ?? null, due: isoTime(request?.due) };
  }

  async function find(id: number): Promise<StoredRun> {
    const run = await store.run(id);
    if (!run) throw new NotFoundError("unknown-run", `there is no run ${id}; only each task's last 100 are kept`);
    return run;
  }

  return [
    route({
      method: "GET",
      path: "/api/runs",
      summary: "List runs, the newest first",
      access: "reader",
      query: z.object({ task: z.string().optional(), after: cursor, limit: pageSize }),
      response: runPage,
      async handle({ query: { task, after, limit } }) {
        const runs = await store.runs({ task, beforeId: after, limit: limit + 1 });
        const items: RunEntry[] = [];
        for (const run of runs.slice(0, limit)) items.push(await entryOf(run));
        return { items, next: runs.length > limit ? (items.at(-1)?.run ?? null) : null };
      },
    }),
    route({
      method: "GET",
      path: "/api/runs/:run",
      summary: "Show a run",
      access: "reader",
      params: runParams,
      response: runEntry,
      handle: async ({ params }) => entryOf(await find(params.run)),
    }),
    route({
      method: "GET",
      path: "/api/runs/:run/problems",
      summary: "List a run's failures, and the pages that were gone or forbidden, each with its cause",
      access: "reader",
      params: runParams,
      query: z.object({ kind: problem.shape.kind.optional(), after: cursor, limit: pageSize }),
      response: problemPage,
      async handle({ params, query: { kind, after, limit } }) {
        const { id } = await find(params.run);
        const { items, total } = await store.problemPage(id, { kind, afterId: after, limit: limit + 1 });
        const page = items.slice(0, limit);
        return { items: page.map(shownProblem), next: items.length > limit ? (page.at(-1)?.id ?? null) : null, total };
      },
    }),
  ];
}
