import { setImmediate as nextTurn } from "node:timers/promises";
import type { ServedTask } from "../../engine/contracts/rule-version.ts";
import { type RunSummary, summarize } from "../../engine/run/summary.ts";
import { machineZone } from "../../engine/time.ts";
import type { ServiceContext } from "../context.ts";
import { summaryOf } from "./history.ts";
import { isStopping, type RunRequest, RunRequests } from "./run-requests.ts";
import { ScheduleBook, scheduleName } from "./schedule-book.ts";
import type { RuleFile, TaskStatus } from "./schemas.ts";
import { decide } from "./timetable.ts";
import { isoTime } from "./views.ts";

const RUNS_CHARTED = 30;

/** It is read from the shared state, so it covers runs on other nodes and those of `sluice run` too. */
export async function statusOf({ db, store, tasks }: ServiceContext, task: ServedTask): Promise<TaskStatus> {
  const { id, schedule, timezone } = task.plan;
  // SQLite answers on this thread, and a folder may have hundreds of tasks.
  await nextTurn();
  const request = await new RunRequests(db).latest(id);
  const entry = await new ScheduleBook(db).find(scheduleName(id));
  const [last, ...earlier] = await store.runs({ task: id, limit: RUNS_CHARTED });
  const lastRun = last && (await summaryOf(store, last));
  const runs = [...(lastRun ? [lastRun] : []), ...earlier.map(summarize)];
  const ended = runs.find(({ status }) => status === "ok" || status === "failed");
  const setback = request && lastRun?.status !== "running" ? tasks.supervisor.setbackOf(request) : undefined;
  const isSuperseded = Date.parse(ended?.endedAt ?? "") > (request?.closedAt ?? 0);
  const error = setback?.error ?? (isSuperseded ? null : (request?.error ?? null));
  const { isBroken = false, diagnostics = [] } = tasks.catalogue.file(task.file) ?? {};
  const differs = tasks.differing().includes(id);
  const pausedBy = entry?.pausedBy ?? null;
  // The leader may not have looked at a new schedule yet.
  const situation = { now: Date.now(), isPaused: pausedBy !== null, isBusy: true };
  const appointed = differs ? undefined : decide(task.plan, entry, situation).next;
  return {
    id,
    file: task.file,
    version: task.version,
    differs,
    state: stateOf(request, lastRun, tasks.running().includes(id)),
    health: isBroken ? "broken" : healthOf(ended, error),
    error,
    retryAt: setback && !setback.isFinal ? isoTime(setback.retryAt) : null,
    schedule,
    timezone: timezone ?? machineZone(),
    pausedBy,
    nextRun: isoTime((appointed ?? entry)?.due),
    lastRun: lastRun ?? null,
    drift: ended?.drift ?? [],
    diagnostics,
    recentRuns: runs
      .map(({ run, status, startedAt, endedAt, records, review }) => ({
        run,
        status,
        startedAt,
        endedAt,
        records,
        review,
      }))
      .reverse(),
  };
}

export function brokenFilesOf({ tasks }: ServiceContext): RuleFile[] {
  return tasks.catalogue.files().filter((file) => file.isBroken && file.tasks.length === 0);
}

function stateOf(request: RunRequest | undefined, last: RunSummary | undefined, isHere: boolean): TaskStatus["state"] {
  const isAtWork = last?.status === "running";
  if (request?.status === "open") return isHere || isAtWork ? "running" : "waiting";
  if (isStopping(request) && (isHere || (isAtWork && (request?.run ?? last.run) === last.run))) return "stopping";
  return isAtWork ? "running" : "idle";
}

function healthOf(ended: RunSummary | undefined, error: string | null): TaskStatus["health"] {
  if (error !== null || ended?.status === "failed") return "failing";
  if (!ended) return "new";
  return ended.drift.length > 0 ? "drifting" : "ok";
}
