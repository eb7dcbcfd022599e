import { filterOf, type Plan } from "../../rdf/plan.ts";
import type { RunStart, RunState, RunStore, StoredRun, TaskLease } from "../contracts/run-store.ts";
import { ConflictError, UsageError } from "../errors.ts";
import { layoutOf } from "../records/record-view.ts";
import { digestOf } from "../values.ts";

const RUNS_LOOKED_BACK = 100;

export interface OpenOptions {
  source: RunStart["source"];
  /**
   * `fresh` abandons a half-done run; `retry` takes up only the failures of the last one; `join` goes on with an open
   * run, and fails with the code `nothing-to-join` if there is none.
   */
  mode?: "fresh" | "retry" | "join";
  /** Stored with the run that this begins. If it has begun one already, the mode is `join`, for that run only. */
  trigger?: string;
  /** A hash of the rule file and its plug-ins. Default: a hash of the plan. */
  version?: string;
}

/**
 * Covers what a run's jobs and records depend on, and where the records go. Timeouts, headers, passwords, the code of
 * plug-ins and the text of `<sql>` may change under a run, so that a failure can be cured and retried.
 */
function planDigestOf(plan: Plan): string {
  const filters = plan.filters.map((filter) => ({
    ...filter,
    timeoutMs: 0,
    class: filter.class && { ...filter.class, version: "" },
    request: { ...filter.request, headers: [], expect: "" },
  }));
  const blocks = plan.blocks.map((block) => ({
    ...block,
    connection: block.connection?.location?.replace(/\/\/.*@/, "//").replace(/\?.*/, ""),
    sqls: [],
    class: block.class?.name,
  }));
  return digestOf([plan.timezone, filters, blocks]);
}

/** Goes on with the task's last run if that is safe, and else begins another. */
export async function openRun(
  plan: Plan,
  store: RunStore,
  lease: TaskLease,
  { source, mode, trigger, version }: OpenOptions,
  notice: (message: string) => void,
): Promise<{ state: RunState; unfinishedListPages: number }> {
  const planDigest = planDigestOf(plan);
  const history = await store.runs({ task: plan.id, limit: RUNS_LOOKED_BACK });
  const [last] = history;
  const isSameRule = last?.planDigest === planDigest;
  const goOn = async (state: RunState): ReturnType<typeof openRun> => ({
    state,
    unfinishedListPages: await unfinishedListPages(plan, store, history.slice(1)),
  });

  const [served] = trigger === undefined ? [] : await store.runs({ task: plan.id, trigger, limit: 1 });
  if (served || mode === "join") {
    if (last?.status !== "running" || !isSameRule || (served && served.id !== last.id))
      throw new ConflictError("nothing-to-join", `task "${plan.id}" has no open run of this rule to join`);
    return goOn(await lease.resume(last));
  }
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
  const unfinished = await unfinishedListPages(plan, store, history);
  return {
    state: await lease.begin({ planDigest, layout: layoutOf(plan), source, startedAt: Date.now(), trigger, version }),
    unfinishedListPages: unfinished,
  };
}

/** How far into a list with `until="known"` earlier runs left work undone. They come newest first. */
async function unfinishedListPages(plan: Plan, store: RunStore, runs: StoredRun[]): Promise<number> {
  const lists = plan.filters.filter(({ page }) => page?.untilKnown).map(({ id }) => id);
  let deepest = 0;
  for (const run of lists.length > 0 ? runs : []) {
    if (run.status === "ok") break;
    if (run.status !== "failed") return Infinity;
    const problems = await store.problems(run.id);
    deepest = problems.reduce((most, { listPage = 0 }) => Math.max(most, listPage), deepest);
    // A run that could not read the list itself has not made up for the run before it.
    const isInList = (filter: string): boolean => lists.some((id) => filterOf(plan, id).path.includes(filter));
    if (!problems.some(({ kind, filter }) => kind === "page" && isInList(filter))) break;
  }
  return deepest;
}
