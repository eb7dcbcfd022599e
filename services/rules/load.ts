import path from "node:path";
import type { Archive } from "../../adapters/http/exchange.ts";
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

async function readRuleFile(file: string): Promise<Uint8Array> {
  try {
    return await readRuleBytes(file);
  } catch (error) {
    throw new UsageError("rule-file", `cannot read the rule file ${file}: ${messageOf(error)}`, { cause: error });
  }
}
