import path from "node:path";
import type { Problem, RunStore, StoredRun } from "../../engine/contracts/run-store.ts";
import { UsageError } from "../../engine/errors.ts";
import { type RunSummary, summarize } from "../../engine/run/summary.ts";
import { suggest } from "../../rdf/diagnostic.ts";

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

/** The last run of the task that a command names, by its id or by its rule file. */
export async function lastRunOf(store: RunStore, name: string): Promise<StoredRun> {
  const [byId] = await store.runs({ task: name, limit: 1 });
  if (byId) return byId;
  const all = await store.runs({ limit: 10_000 });
  const byFile = all.filter(({ source }) => source.file === path.resolve(name));
  const idsOf = (runs: StoredRun[]): string[] => [...new Set(runs.map(({ task }) => task))];
  if (idsOf(byFile).length > 1)
    throw new UsageError("unknown-task", `${name} has several tasks; name one of: ${idsOf(byFile).join(", ")}`);
  if (!byFile[0])
    throw new UsageError(
      "unknown-task",
      `no task "${name}" has run with this state folder; ${suggest(name, idsOf(all), "those that have are")}`,
    );
  return lastRunOf(store, byFile[0].task);
}
