import { StateFolder } from "../../../adapters/state/state-folder.ts";
import type { RunSummary } from "../../../engine/run/summary.ts";
import { formatDate, formatDuration } from "../../../engine/time.ts";
import { translate } from "../../../messages/translate.ts";
import { lastRunOf, type ShownProblem, shownProblem, summaryOf } from "../../../services/tasks/history.ts";
import { messages, print, printJson, table } from "../output.ts";
import { describeProblem } from "./progress.ts";

export interface RunsOptions {
  state: string;
  limit: number;
  json?: boolean;
}

type Entry = RunSummary & { problems: ShownProblem[] };

export async function runs(name: string | undefined, { state, limit, json }: RunsOptions): Promise<void> {
  const entries = await new StateFolder(state).readStore(async (store) => {
    const task = name === undefined ? undefined : (await lastRunOf(store, name)).task;
    const found: Entry[] = [];
    for (const run of await store.runs({ task, limit }))
      found.push({ ...(await summaryOf(store, run)), problems: (await store.problems(run.id)).map(shownProblem) });
    return found;
  });
  await (json ? printJson(entries) : print(describe(entries)));
}

function describe(entries: Entry[]): string {
  const hasReview = entries.some(({ review }) => review.waiting > 0);
  const rows = entries.map(({ run, task, status, startedAt, endedAt, pages, records, review }) =>
    [
      run,
      task,
      translate(status),
      formatDate(new Date(startedAt), "yyyy-MM-dd HH:mm:ss"),
      endedAt && status !== "abandoned" ? formatDuration(Date.parse(endedAt) - Date.parse(startedAt)) : "",
      pages.fetched,
      records.new,
      records.changed,
      records.unchanged,
      pages.failed + records.failed,
      hasReview ? review.waiting : "",
    ].map(String),
  );
  // Only each task's last run can still be retried.
  const latest = entries.filter(
    (entry) => entry.problems.length > 0 && entries.find(({ task }) => task === entry.task) === entry,
  );
  return [
    table([
      [
        "run",
        "task",
        "status",
        "started",
        "took",
        "pages",
        "new",
        "changed",
        "unchanged",
        "failed",
        hasReview ? "to review" : "",
      ].map(translate),
      ...rows,
    ]),
    ...latest.map(({ run, task, problems }) =>
      messages([`run ${run} of ${task}:`, ...problems.map((problem) => `  ${describeProblem(problem)}`)]),
    ),
  ].join("\n");
}
