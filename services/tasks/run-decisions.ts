// What the supervisor decides, as pure functions.
import type { StoredRun } from "../../engine/contracts/run-store.ts";
import type { RunSummary } from "../../engine/run/summary.ts";
import type { FilterPlan, Plan } from "../../rdf/plan.ts";
import { MAX_TIMES, mostTimesOf } from "../../rdf/steps.ts";
import type { RunRequest } from "./run-requests.ts";

/** The waits before the second attempt, the third, and so on. After them a run is given up. */
const BACKOFF_MS = [1000, 4000, 15_000, 60_000];
const REJOIN_AFTER_MS = 60_000;
/** Time for the other nodes to start their processes. */
const OTHERS_START_MS = 10_000;
/** A run that gets nowhere for this long gives up its place to another. */
const STUCK_AFTER_MS = 10_000;
/** However many runs are stuck, the processes stay within this multiple of the bound. */
const MOST_OVERBOOKING = 3;

type RunFacts = Pick<StoredRun, "id" | "status">;

export interface Facts {
  /** The run that the request has begun or taken over. */
  own: RunFacts | undefined;
  /** The task's last run. */
  last: RunFacts | undefined;
  /** Some process has the task. */
  isLeased: boolean;
  /** The state lets several processes work on one run. */
  isShared: boolean;
}

export type Step =
  | { kind: "wait" | "close" }
  /** Takes over a run that was cut short, instead of beginning another. */
  | { kind: "adopt"; run: number }
  | { kind: "launch"; mode: "fresh" | "retry" | "join" | undefined };

/** What to do about an open request that has no process on this node. */
export function nextStep({ mode }: Pick<RunRequest, "mode">, { own, last, isLeased, isShared }: Facts): Step {
  if (own && own.status !== "running") return { kind: "close" };
  const isAnothersRun = !own && last?.status === "running";
  if (isLeased && (!isShared || isAnothersRun)) return { kind: "wait" };
  if (own) return { kind: "launch", mode: "join" };
  if (isAnothersRun && mode === null) return { kind: "adopt", run: last.id };
  return { kind: "launch", mode: mode ?? undefined };
}

/** How a process ended. `lasting` is an error that another attempt would meet again. */
export type RunResult =
  { kind: "summary"; summary: RunSummary } | { kind: "error"; code: string; message: string; isLasting: boolean };

/** This node's failed attempts at one request. */
export interface Setback {
  attempts: number;
  error: string;
  failedAt: number;
  retryAt: number;
  /** The request fails, unless another process is working on it. */
  isFinal: boolean;
}

export function afterFailure(
  earlier: Setback | undefined,
  { error, isLasting, hasProgressed }: { error: string; isLasting: boolean; hasProgressed: boolean },
  now: number,
): Setback {
  const attempts = (hasProgressed ? 0 : (earlier?.attempts ?? 0)) + 1;
  const waitMs = isLasting ? undefined : BACKOFF_MS[attempts - 1];
  return { attempts, error, failedAt: now, retryAt: now + (waitMs ?? REJOIN_AFTER_MS), isFinal: waitMs === undefined };
}

/** The fault may be this node's alone, as with a full disk, and must not cost the cluster its run. */
export function isGivenUp(
  { isFinal, failedAt }: Setback,
  { isLeased, isShared }: Pick<Facts, "isLeased" | "isShared">,
  now: number,
): boolean {
  return isFinal && !isLeased && (!isShared || now - failedAt >= OTHERS_START_MS);
}

/** Whether another run may begin beside those that have got nowhere for these times. */
export function hasRoom(idleTimesMs: number[], maxRuns: number): boolean {
  const working = idleTimesMs.filter((idleMs) => idleMs < STUCK_AFTER_MS);
  return working.length < maxRuns && idleTimesMs.length < maxRuns * MOST_OVERBOOKING;
}

/** How long a run may get nowhere: the setting, or more if the rule's own timeouts allow one page to take longer. */
export function stallLimitMs({ http, filters }: Pick<Plan, "http" | "filters">, settingMs: number): number {
  const filtersMs = filters.reduce((total, { timeoutMs }) => total + timeoutMs, 0);
  // Each action of a browser has a timeout of its own, and a resumed run clicks through the pages that it has read.
  const actionsOf = ({ request, page }: FilterPlan): number =>
    (request.render?.steps ?? []).reduce(
      (total, step) => total + mostTimesOf(step),
      page?.kind === "click" ? MAX_TIMES : 1,
    );
  const requestMs = (http.timeoutMs + http.delayMs) * Math.max(1, ...filters.map(actionsOf));
  return Math.max(settingMs, 2 * (requestMs * (http.retries + 1) + filtersMs));
}
