import path from "node:path";
import type { Archive } from "../../adapters/http/exchange.ts";
import type { StoredRun } from "../../engine/contracts/run-store.ts";
import { messageOf, UsageError } from "../../engine/errors.ts";
import { type Diagnostic, RuleError, suggest } from "../../rdf/diagnostic.ts";
import type { Plan } from "../../rdf/plan.ts";
import { compileRules } from "../../rdf/rules.ts";
import { createRuleHost, readRuleBytes } from "./rule-host.ts";

export interface LoadedTask {
  /** Set if it is to run on its archive. */
  replay?: Archive;
  plan: Plan;
  /** How to load it again. */
  source: { file: string; params: Record<string, string> };
}

export interface LoadedRules {
  tasks: LoadedTask[];
  warnings: Diagnostic[];
  /** The absolute paths of the files that they include. */
  fragments?: string[];
}

/** Loads rule files. The mistakes of all of them come in one RuleError. */
export async function loadRules(files: string[], params: Record<string, string> = {}): Promise<LoadedRules> {
  const loaded: LoadedRules = { tasks: [], warnings: [] };
  const mistakes: Diagnostic[] = [];
  const declared: string[] = [];
  for (const file of files) {
    const absolute = path.resolve(file);
    try {
      const compiled = await compileRules(
        file,
        await readRuleFile(file),
        createRuleHost(path.dirname(absolute), params),
      );
      const own = Object.fromEntries(Object.entries(params).filter(([name]) => compiled.params.includes(name)));
      loaded.tasks.push(...compiled.plans.map((plan) => ({ plan, source: { file: absolute, params: own } })));
      loaded.warnings.push(...compiled.warnings);
      loaded.fragments = [...(loaded.fragments ?? []), ...compiled.fragments];
      declared.push(...compiled.params);
    } catch (error) {
      if (!(error instanceof RuleError)) throw error;
      mistakes.push(...error.diagnostics);
    }
  }
  if (mistakes.length > 0) throw new RuleError(mistakes);
  const unknown = Object.keys(params).find((name) => !declared.includes(name));
  if (unknown !== undefined)
    throw new UsageError(
      "unknown-param",
      `no task has a <param id="${unknown}">; ${suggest(unknown, declared, "the parameters are")}`,
    );
  const twice = loaded.tasks.find(
    (task, index) => loaded.tasks.findIndex(({ plan }) => plan.id === task.plan.id) < index,
  );
  if (twice)
    throw new UsageError("duplicate-task", `two of the files have a task "${twice.plan.id}"; give each its own id`);
  return loaded;
}

/** Loads only the task of a run, from the file and with the parameters that the run had. */
export async function loadTaskOfRun({ task, source }: StoredRun): Promise<LoadedRules> {
  const rules = await loadRules([source.file], source.params);
  const tasks = rules.tasks.filter(({ plan }) => plan.id === task);
  if (tasks.length === 0) throw new UsageError("unknown-task", `${source.file} no longer has a task "${task}"`);
  return { ...rules, tasks };
}

async function readRuleFile(file: string): Promise<Uint8Array> {
  try {
    return await readRuleBytes(file);
  } catch (error) {
    throw new UsageError("rule-file", `cannot read the rule file ${file}: ${messageOf(error)}`, { cause: error });
  }
}

/** Compiles a rule that need not be saved. Its paths are relative to `file`. */
export async function compileText(
  file: string,
  text: string,
  params: Record<string, string> = {},
): Promise<{ plans: Plan[]; warnings: Diagnostic[] }> {
  return compileRules(path.basename(file), text, createRuleHost(path.dirname(path.resolve(file)), params));
}

/** The tasks that are meant: the named one, else those that have the named filter, else all. */
export function chooseTasks(plans: Plan[], { task, filter }: { task?: string; filter?: string }): [Plan, ...Plan[]] {
  const named = plans.filter(({ id }) => task === undefined || id === task);
  const ids = (list: { id: string }[]): string[] => list.map(({ id }) => id);
  if (named.length === 0)
    throw new UsageError(
      "unknown-task",
      `there is no task "${task}"; ${suggest(task ?? "", ids(plans), "the tasks are")}`,
    );
  const [first, ...others] = named.filter(({ filters }) => filter === undefined || ids(filters).includes(filter));
  if (first) return [first, ...others];
  const known = named.flatMap(({ filters }) => ids(filters));
  throw new UsageError(
    "unknown-filter",
    `there is no filter "${filter}"; ${suggest(filter ?? "", known, "the filters are")}`,
  );
}

/** Compiles a rule that was made from a command's options. A mistake is in those, so there is no file to show it in. */
export async function compileFromOptions(name: string, text: string, directory: string): Promise<Plan> {
  try {
    return (await compileRules(name, text, createRuleHost(directory, {}))).plans[0] as Plan;
  } catch (error) {
    if (!(error instanceof RuleError)) throw error;
    throw new UsageError("option", error.diagnostics.map(({ message }) => message).join("; "));
  }
}
