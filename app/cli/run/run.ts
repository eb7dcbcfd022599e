import { checkOutput, encodeRecords, formatOf } from "../../../adapters/files/export.ts";
import { writeOutput } from "../../../adapters/files/output.ts";
import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { acceptDrift } from "../../../engine/drift/memory.ts";
import { UsageError } from "../../../engine/errors.ts";
import type { RunEvent } from "../../../engine/run/context.ts";
import type { TaskRun, TaskRunOptions } from "../../../engine/run/task-run.ts";
import type { ExportedRecord } from "../../../engine/values.ts";
import { renderDiagnostic } from "../../../rdf/diagnostic.ts";
import { type LoadedRules, type LoadedTask, loadRules, loadTaskOfRun } from "../../../services/rules/load.ts";
import { Runtime } from "../../../services/run/runtime.ts";
import type { Threads } from "../../../services/run/threads.ts";
import { lastRunOf } from "../../../services/tasks/history.ts";
import { print, printJson, say, warn } from "../output.ts";
import { report } from "../report.ts";
import { statusAfter, stopOnSignals } from "../signals.ts";
import { describeProblem, describeSummary, showProgress } from "./progress.ts";

export interface RunOptions {
  param?: Record<string, string>;
  state: string;
  out?: string;
  fresh?: boolean;
  replay?: boolean;
  acceptDrift?: boolean;
  json?: boolean;
}

export async function run(files: string[], options: RunOptions, threads?: Threads): Promise<void> {
  if (options.json && options.out === "-")
    throw new UsageError("usage", "--json and --out - would both write to standard output; give --out a file");
  if (options.out !== undefined && options.out !== "-") await checkOutput(options.out);
  const rules = await loadRules(files, options.param);
  if (options.replay) {
    const { forReplay } = await import("../../../services/run/archive.ts");
    rules.tasks = await Promise.all(rules.tasks.map((task) => forReplay(task, new StateFolder(options.state))));
  }
  await runTasks(rules, options, options.fresh ? "fresh" : undefined, threads);
}

export async function retry(name: string, options: RunOptions): Promise<void> {
  const last = await new StateFolder(options.state).readStore((store) => lastRunOf(store, name));
  if (last.status === "ok") return say(`${last.task}: its last run had no failures, so there is nothing to retry`);
  await runTasks(await loadTaskOfRun(last), options, "retry");
}

async function runTasks(
  { tasks, warnings }: LoadedRules,
  { state, out, json, acceptDrift: isNewNormal }: RunOptions,
  mode: TaskRunOptions["mode"],
  threads?: Threads,
): Promise<void> {
  for (const warning of warnings) say(renderDiagnostic(warning));
  const signal = stopOnSignals();
  signal.addEventListener("abort", () => say("stopping; press Ctrl-C again to exit at once"));
  const runtime = new Runtime(new StateFolder(state), { threads });
  for (const { plan } of isNewNormal ? tasks : []) await acceptDrift(runtime.store, plan.id);
  const runs = tasks.map((task) =>
    runtime.start(task, { mode, signal, onEvent: (event) => say(`${task.plan.id}: ${describeEvent(event)}`) }),
  );
  const stopProgress = showProgress(() =>
    runs.flatMap(({ progress }) => (progress?.status === "running" ? progress : [])),
  );
  try {
    const printing = out === "-" ? runs.map((each) => print(encodeRecords("jsonl", [], each.records(), warn))) : [];
    const statuses = await Promise.all(
      runs.map((each, index) => conclude(each, tasks[index] as LoadedTask, signal, json)),
    );
    await Promise.all(printing);
    // Half a run's records must not replace a whole file.
    if (out !== undefined && out !== "-" && runs.every(({ progress }) => progress?.endedAt)) {
      const columns = [...new Map(tasks.flatMap(({ plan }) => plan.columns.map((each) => [each.name, each]))).values()];
      await writeOutput(out, encodeRecords(formatOf(out), columns, recordsOf(runs), warn));
    }
    process.exitCode = Math.max(...statuses);
  } finally {
    stopProgress();
    await runtime.close();
  }
}

/** Tells how a run ended, and gives its exit status. */
async function conclude(
  taskRun: TaskRun,
  { plan: { id: task }, replay }: LoadedTask,
  signal: AbortSignal,
  json = false,
): Promise<number> {
  try {
    const summary = await taskRun.done;
    // A run that was resumed is timed from this process's start.
    const since = Math.max(Date.parse(summary.startedAt), performance.timeOrigin);
    const until = summary.endedAt ? Date.parse(summary.endedAt) : Date.now();
    if (json) await printJson(summary);
    if (taskRun.progress) say(describeSummary(summary, until - since));
    if (summary.status === "interrupted") {
      say(`${task}: nothing is lost; run the same command again to go on, or add --fresh to start over`);
      return statusAfter(signal);
    }
    if (summary.pages.failed + summary.records.failed > 0 && !replay)
      say(`${task}: "sluice retry ${task}" takes up only the failures`);
    if (summary.drift.length > 0)
      say(`${task}: if the site has changed, "sluice repair" proposes a new rule; if all is well, add --accept-drift`);
    if (summary.review.waiting > 0) say(`${task}: "sluice review" lists the records that wait`);
    return summary.status === "ok" ? 0 : 1;
  } catch (error) {
    const status = report(error, `${task}: `);
    if (taskRun.progress) say(`${task}: what was finished is kept, and the next run goes on from there`);
    return status;
  }
}

function describeEvent(event: RunEvent): string {
  return event.kind === "problem"
    ? describeProblem(event.problem)
    : `${event.kind === "warning" ? "warning: " : ""}${event.message}`;
}

async function* recordsOf(runs: TaskRun[]): AsyncGenerator<ExportedRecord> {
  for (const each of runs) yield* each.records();
}
