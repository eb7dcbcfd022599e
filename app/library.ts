import { explainAddon } from "../adapters/state/sqlite-addon.ts";
import type { Problem as StoredProblem } from "../engine/contracts/run-store.ts";
import { UsageError } from "../engine/errors.ts";
import type { RunSummary } from "../engine/run/summary.ts";
import type { Values } from "../engine/values.ts";
import { type Diagnostic, suggest } from "../rdf/diagnostic.ts";
import type { LoadedTask } from "../services/rules/load.ts";

/** A page or record that failed, or a page that is gone or forbidden. */
export type Problem = Pick<StoredProblem, "kind" | "filter" | "url" | "code" | "message">;

export type RunEvent = { kind: "notice" | "warning"; message: string } | { kind: "problem"; problem: Problem };

export interface LoadOptions {
  /** Which task of a file that has several. */
  task?: string;
  /** Values for the rule's `<param>`s. */
  params?: Record<string, string>;
}

export interface RunOptions {
  /** The state folder. Default: `.sluice`. */
  state?: string;
  /** Stops the run cleanly, with the status `interrupted`. The next run goes on from there. */
  signal?: AbortSignal;
  /** Abandons a run that was cut short, instead of resuming it. */
  fresh?: boolean;
  /** Reads the task's archive in place of the web. */
  replay?: boolean;
  /** Told of notices, warnings and failures as they happen. */
  onEvent?: (event: RunEvent) => void;
}

export interface Run {
  /** Rejects only if the run could not go on. Failed pages and records are in the summary. */
  readonly done: Promise<RunSummary>;
  /** Each distinct record that the run extracts, as it comes. Leaving the loop does not stop the run. */
  records(): AsyncIterable<Values>;
  /** The same, with a type of your own. A `json` key needs one, since its value is nested. */
  records<Shape extends object>(): AsyncIterable<Shape>;
}

export interface Task {
  readonly id: string;
  readonly warnings: Diagnostic[];
  /** Starts a run at once. */
  run(options?: RunOptions): Run;
}

/** Reads and checks a rule file. Rejects with a RuleError that holds every mistake in it. */
export async function loadTask(file: string, { task: id, params }: LoadOptions = {}): Promise<Task> {
  // Loaded here, so that a plug-in which imports the base classes does not load the engine.
  const { loadRules } = await import("../services/rules/load.ts");
  const { tasks, warnings } = await loadRules([file], params);
  const ids = tasks.map(({ plan }) => plan.id);
  const task = id === undefined && tasks.length === 1 ? tasks[0] : tasks.find(({ plan }) => plan.id === id);
  if (!task) {
    const hint = id === undefined ? `they are: ${ids.join(", ")}` : suggest(id, ids, "they are");
    throw new UsageError("unknown-task", `name one of the tasks in ${file} with the option "task"; ${hint}`);
  }
  return { id: task.plan.id, warnings, run: (options = {}) => startRun(task, options) };
}

function startRun(task: LoadedTask, { state, signal, fresh, replay, onEvent }: RunOptions): Run {
  const started = Promise.all([import("../services/run/runtime.ts"), import("../adapters/state/state-folder.ts")])
    .then(async ([{ Runtime }, { StateFolder }]) => {
      const folder = new StateFolder(state);
      const ready = replay ? await (await import("../services/run/archive.ts")).forReplay(task, folder) : task;
      const runtime = new Runtime(folder);
      return { folder, runtime, run: runtime.start(ready, { signal, onEvent, mode: fresh ? "fresh" : undefined }) };
    })
    .catch((error: unknown) => {
      throw explainAddon(error);
    });
  const done = started.then(({ runtime, run }) => run.done.finally(() => runtime.close()));
  return {
    done,
    records() {
      // Whoever reads the records learns of a failure there, and need not also await `done`.
      done.catch(() => undefined);
      return (async function* () {
        const { folder, run } = await started;
        // The reader may be slower than the run, so it has a connection that outlives the run's.
        const store = folder.openStore();
        try {
          yield* run.records(store) as AsyncIterable<Values>;
        } finally {
          await store.close();
        }
        await done;
      })();
    },
  };
}
