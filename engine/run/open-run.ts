import { filterOf, type Plan } from "../../rdf/plan.ts";
import type { RunStart, RunState, RunStore, StoredRun, TaskLease } from "../contracts/run-store.ts";
import type { SharedTask } from "../contracts/sharing.ts";
import { ConflictError, UsageError } from "../errors.ts";
import { layoutOf } from "../records/record-view.ts";
import { planDigestOf, versionOf } from "./rule-digests.ts";
import { alone } from "./turns.ts";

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
  /** A hash of the rule file and its plug-ins. It is only stored. Default: a hash of the plan. */
  version?: string;
}

interface Opened {
  state: RunState;
  unfinishedListPages: number;
}

/** Goes on with the task's last run if that is safe, and else begins another. */
export function openRun(
  plan: Plan,
  store: RunStore,
  lease: TaskLease,
  options: OpenOptions,
  notice: (message: string) => void,
): Promise<Opened> {
  return alone(lease, () => choose(plan, store, lease, options, notice));
}

async function choose(
  plan: Plan,
  store: RunStore,
  lease: TaskLease,
  { source, mode, trigger, version = versionOf(plan) }: OpenOptions,
  notice: (message: string) => void,
): Promise<Opened> {
  const planDigest = planDigestOf(plan);
  const history = await store.runs({ task: plan.id, limit: RUNS_LOOKED_BACK });
  const [last] = history;
  const isSameRule = last?.planDigest === planDigest;
  const goOn = async (state: RunState): Promise<Opened> => ({
    state,
    unfinishedListPages: await unfinishedListPages(plan, store, history.slice(1)),
  });
  const nothingToJoin = new ConflictError("nothing-to-join", `task "${plan.id}" has no open run of this rule to join`);

  const [served] = trigger === undefined ? [] : await store.runs({ task: plan.id, trigger, limit: 1 });
  if (served && served.id !== last?.id) throw nothingToJoin;
  const startsAfresh = mode === "fresh" && !served;
  if (last?.status === "running" && lease.shared && (await hasCompany(plan, last, lease.shared, startsAfresh))) {
    notice(`joining run ${last.id}`);
    return goOn(await lease.resume(last));
  }
  if (served || mode === "join") {
    if (last?.status !== "running" || !isSameRule) throw nothingToJoin;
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

/** Whether other processes are at work on the run. Throws if this one can neither join them nor take it from them. */
async function hasCompany(plan: Plan, run: StoredRun, shared: SharedTask, startsAfresh: boolean): Promise<boolean> {
  const version = versionOf(plan);
  const peers = await shared.peers();
  if (!startsAfresh && peers.every((peer) => peer.version === version)) return peers.length > 0;
  const peer = await shared.livePeer();
  if (!peer) return false;
  const place = `run ${run.id} of task "${plan.id}" is going on (${peer.name})`;
  if (startsAfresh)
    throw new UsageError("already-running", `${place}; join it without --fresh, or stop its processes first`);
  throw new ConflictError(
    "other-version",
    `${place} with another version of the rule, its parameters or its plug-ins, so this process takes none of its work; give it the same files, or wait until that run has ended`,
  );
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
