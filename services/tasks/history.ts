import type { Problem, RunStore, StoredRun } from "../../engine/contracts/run-store.ts";
import { type RunSummary, summarize } from "../../engine/run/summary.ts";

export type ShownProblem = Problem;

/** The store cannot know that a run's process has died: it is still `running` there. */
export async function summaryOf(store: RunStore, run: StoredRun): Promise<RunSummary> {
  if (run.status !== "running" || (await store.isLeased(run.task))) return summarize(run);
  // It may have ended since it was read.
  const now = (await store.run(run.id)) ?? run;
  return summarize(now.status === "running" ? { ...now, status: "interrupted" } : now);
}

/** A problem that the first format stored has more to it. */
export function shownProblem({ kind, filter, url, code, message }: Problem): ShownProblem {
  return { kind, filter, url, code, message };
}
