import { readFile, stat } from "node:fs/promises";
import path from "node:path";
import { codeOf, messageOf, UsageError } from "../engine/errors.ts";
import { type Diagnostic, RuleError, suggest } from "../rdf/diagnostic.ts";
import type { Plan } from "../rdf/plan.ts";
import { compileRules } from "../rdf/rules.ts";
import { MAX_RULE_BYTES } from "../rdf/source.ts";
import { createRuleHost } from "./rule-host.ts";

export interface LoadedTask {
  plan: Plan;
  /** How to load it again. */
  source: { file: string; params: Record<string, string> };
}

export interface LoadedRules {
  tasks: LoadedTask[];
  warnings: Diagnostic[];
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
    // One byte past the limit is enough for the compiler to refuse it.
    return (await stat(file)).size > MAX_RULE_BYTES ? new Uint8Array(MAX_RULE_BYTES + 1) : await readFile(file);
  } catch (error) {
    const reasons: Record<string, string> = {
      ENOENT: "there is no such file; check the path",
      EISDIR: "it is a folder; name the rule file in it",
    };
    throw new UsageError(
      "rule-file",
      `cannot read the rule file ${file}: ${reasons[codeOf(error)] ?? messageOf(error)}`,
      { cause: error },
    );
  }
}
