import type { Plan } from "../../rdf/plan.ts";
import type { Problem, RunStart, RunState, RunStore, StoredRun, TaskLease } from "../contracts/run-store.ts";
import type { SharedTask } from "../contracts/sharing.ts";
import { ConflictError, UsageError } from "../errors.ts";
import type { Layout } from "../records/record-view.ts";
import { noChanges } from "../publish/changes.ts";
import { isDigestOf, planDigestOf, versionOf } from "./rule-digests.ts";
import { alone } from "./lock.ts";

const RUNS_LOOKED_BACK = 100;
const LOGIN_FAILED = "failed login";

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

/** Where a run stands among its task's runs. */
export interface Timeline {
  isFirstRun: boolean;
  /** When this process took up a run that no other was working on. */
  resumedAt?: number;
  /** No page counts as read before this, so that a clock which was set back makes no version seem older than the last. */
  earliest: number;
}

interface Opened extends Timeline {
  state: RunState;
}

/** Goes on with the task's last run if that is safe, and else begins another. */
export function openRun(
  plan: Plan,
  store: RunStore,
  lease: TaskLease,
  options: OpenOptions & { layout: Layout },
  notice: (message: string) => void,
): Promise<Opened> {
  return alone(lease, () => choose(plan, store, lease, options, notice));
}

/** Enters a login that failed as a run of its own. A run that waits to be resumed or retried is left as it is. */
export function recordFailedLogin(
  plan: Plan,
  store: RunStore,
  lease: TaskLease,
  { source, mode, trigger, version = versionOf(plan), layout }: OpenOptions & { layout: Layout },
  problem: Problem,
): Promise<StoredRun | undefined> {
  return alone(lease, async () => {
    const [last] = await store.runs({ task: plan.id, limit: 1 });
    const [served] = trigger === undefined ? [] : await store.runs({ task: plan.id, trigger, limit: 1 });
    if (served || last?.status === "running" || mode === "retry" || mode === "join") return undefined;
    const start = { planDigest: planDigestOf(plan), layout, source, startedAt: Date.now(), trigger, version };
    const state = await lease.begin(start);
    await state.commit({ ...noChanges(), problems: [problem], counts: { "failed pages": 1, [LOGIN_FAILED]: 1 } });
    await state.end("failed");
    return store.run(state.run.id);
  });
}

async function choose(
  plan: Plan,
  store: RunStore,
  lease: TaskLease,
  { source, mode, trigger, version = versionOf(plan), layout }: OpenOptions & { layout: Layout },
  notice: (message: string) => void,
): Promise<Opened> {
  const planDigest = planDigestOf(plan);
  const history = await store.runs({ task: plan.id, limit: RUNS_LOOKED_BACK });
  const [last] = history;
  const isSameRule = isDigestOf(plan, last?.planDigest);
  const goOn = (state: RunState, resumedAt?: number): Opened => ({ state, resumedAt, ...after(history.slice(1)) });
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
    return goOn(await lease.resume(last), Date.now());
  }
  // A run in which nothing matched, or whose login failed, has no failed page to take up, and no record to spare: all of it is read anew.
  if (mode === "retry" && !(last?.status === "failed" && (last.counts.unmatched ?? last.counts[LOGIN_FAILED]))) {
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
    return goOn(state, Date.now());
  }
  if (last?.status === "running") {
    if (isSameRule && mode !== "fresh") {
      notice(`resuming run ${last.id} where it stopped (--fresh would start again)`);
      return goOn(await lease.resume(last), Date.now());
    }
    const reason =
      mode === "fresh" || plan.replayAt !== undefined
        ? ""
        : "the rule or its parameters changed since it was cut short, so ";
    notice(`${reason}run ${last.id} is abandoned and the task starts again; the records that it finished are kept`);
  }
  const state = await lease.begin({ planDigest, layout, source, startedAt: Date.now(), trigger, version });
  return { state, ...after(history) };
}

/** The earlier runs come newest first. */
function after(runs: StoredRun[]): Timeline {
  const ends = runs.map(({ startedAt, endedAt = startedAt }, age) => Math.max(startedAt, endedAt) + age + 1);
  return { isFirstRun: runs.every(({ counts }) => counts[LOGIN_FAILED]), earliest: Math.max(0, ...ends) };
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
