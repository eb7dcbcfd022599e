import type { Plan } from "../../rdf/plan.ts";
import type { RunStart, RunState, RunStore, StoredRun, TaskLease } from "../contracts/run-store.ts";
import { UsageError } from "../errors.ts";
import { layoutOf } from "../records/record-view.ts";
import { digestOf } from "../values.ts";

export interface OpenOptions {
  source: RunStart["source"];
  /** `fresh` abandons a half-done run; `retry` takes up only the failures of the last one. */
  mode?: "fresh" | "retry";
}

/** Covers what a run's jobs and records depend on. Timeouts, headers, passwords and SQL text may change under a run. */
function planDigestOf(plan: Plan): string {
  const filters = plan.filters.map((filter) => ({
    ...filter,
    timeoutMs: 0,
    class: filter.class && { ...filter.class, version: "" },
    request: { ...filter.request, headers: [], expect: "" },
  }));
  const blocks = plan.blocks.map(({ id, hashcode, uses, needs, connection, for: filter }) => [
    id,
    filter,
    hashcode,
    uses,
    needs,
    connection?.dialect === "sqlite" && connection.location,
  ]);
  return digestOf([plan.timezone, filters, blocks]);
}

/** Goes on with the task's last run if that is safe, and else begins another. */
export async function openRun(
  plan: Plan,
  store: RunStore,
  lease: TaskLease,
  { source, mode }: OpenOptions,
  notice: (message: string) => void,
): Promise<{ state: RunState; unfinishedListPages: number }> {
  const planDigest = planDigestOf(plan);
  const [last, previous] = await store.runs({ task: plan.id, limit: 2 });
  const isSameRule = last?.planDigest === planDigest;
  const goOn = async (state: RunState): ReturnType<typeof openRun> => ({
    state,
    unfinishedListPages: await unfinishedListPages(store, previous),
  });

  if (mode === "retry") {
    if (!last || last.status === "ok")
      throw new UsageError("nothing-to-retry", `the last run of task "${plan.id}" has no failures to retry`);
    if (!isSameRule)
      throw new UsageError(
        "rule-changed",
        `the rule has changed since run ${last.id}, so its failures cannot be taken up alone; use "sluice run"`,
      );
    notice(`retrying the failures of run ${last.id}`);
    const state = await lease.reopen(last);
    await state.requeueRefused(true);
    return goOn(state);
  }
  if (last?.status === "running") {
    if (isSameRule && mode !== "fresh") {
      notice(`resuming run ${last.id} where it stopped (--fresh would start again)`);
      return goOn(await lease.resume(last));
    }
    const reason = mode === "fresh" ? "" : "the rule or its parameters changed since it was cut short, so ";
    notice(`${reason}run ${last.id} is abandoned and the task starts again; the records that it finished are kept`);
  }
  const unfinished = await unfinishedListPages(store, last);
  return {
    state: await lease.begin({ planDigest, layout: layoutOf(plan), source, startedAt: Date.now() }),
    unfinishedListPages: unfinished,
  };
}

async function unfinishedListPages(store: RunStore, run: StoredRun | undefined): Promise<number> {
  if (!run || run.status === "ok") return 0;
  if (run.status !== "failed") return Infinity;
  return (await store.problems(run.id)).reduce((deepest, { listPage = 0 }) => Math.max(deepest, listPage), 0);
}
