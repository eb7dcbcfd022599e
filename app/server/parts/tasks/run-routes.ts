import * as z from "zod";
import type { StoredRun } from "../../../../engine/contracts/run-store.ts";
import { NotFoundError } from "../../../../engine/errors.ts";
import { pageOf } from "../../../../services/rows.ts";
import { shownProblem, summaryOf } from "../../../../services/tasks/history.ts";
import { RunRequests } from "../../../../services/tasks/run-requests.ts";
import { problem, problemPage, type RunEntry, runEntry, runPage } from "../../../../services/tasks/schemas.ts";
import { isoTime } from "../../../../services/tasks/views.ts";
import type { ServerContext } from "../../context.ts";
import { paging } from "../../paging.ts";
import { type Route, route } from "../../route.ts";

const runParams = z.object({ run: z.coerce.number().pipe(z.int32().min(1)) });

export function runRoutes({ db, store }: ServerContext): Route[] {
  async function entryOf(run: StoredRun): Promise<RunEntry> {
    const request = await new RunRequests(db).firstFor(run);
    return { ...(await summaryOf(store, run)), by: request?.requestedBy ?? null, due: isoTime(request?.due) };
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
      query: z.object({ task: z.string().optional(), ...paging }),
      response: runPage,
      async handle({ query: { task, after, limit } }) {
        const page = pageOf(await store.runs({ task, beforeId: after, limit: limit + 1 }), limit, ({ id }) => id);
        const items: RunEntry[] = [];
        for (const run of page.items) items.push(await entryOf(run));
        return { items, next: page.next };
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
      query: z.object({ kind: problem.shape.kind.optional(), ...paging }),
      response: problemPage,
      async handle({ params, query: { kind, after, limit } }) {
        const { id } = await find(params.run);
        const { items, total } = await store.problemPage(id, { kind, afterId: after, limit: limit + 1 });
        const page = pageOf(items, limit, (each) => each.id);
        return { items: page.items.map(shownProblem), next: page.next, total };
      },
    }),
  ];
}
