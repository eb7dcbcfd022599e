import { compileTask } from "./compile/task.ts";
import { type Diagnostic, RuleError, suggest } from "./diagnostic.ts";
import type { RuleHost } from "./host.ts";
import { Includer } from "./include.ts";
import type { Plan } from "./plan.ts";
import * as schema from "./schema.ts";
import { openSource } from "./source.ts";
import { parseXml, type XmlElement } from "./xml.ts";

export interface CompiledRules {
  plans: Plan[];
  warnings: Diagnostic[];
  /** The parameters that the tasks declare. */
  params: string[];
  /** The absolute paths of the files that it includes. */
  fragments: string[];
}

/** Compiles a rule file, or throws a RuleError that holds every mistake in it. */
export async function compileRules(file: string, content: Uint8Array | string, host: RuleHost): Promise<CompiledRules> {
  const report = openSource(file, content, host.decode);
  const written = report.errorCount === 0 ? parseXml(report) : undefined;
  const includer = new Includer(report, host);
  const root = written && (await includer.expandRoot(written, written.name === "tasks" ? schema.tasks : schema.task));
  // Without a fragment, all that it would have given would be reported as missing.
  if (report.errorCount > 0) throw new RuleError(report.diagnostics);
  const tasks: XmlElement[] = root?.name === "tasks" ? root.children : root ? [root] : [];
  if (root && tasks.length === 0) report.error(root.nameAt, "missing-setting", "<tasks> is empty", "add a <task>");
  const compiled: CompiledRules = { plans: [], warnings: [], params: [], fragments: [...includer.files] };
  for (const xml of tasks) {
    if (xml.name === "fragment") {
      const hint = 'check a rule file that has <include file="…"/> for it';
      report.error(xml.nameAt, "unknown-element", "this is a fragment, which is only a part of a rule", hint);
      continue;
    }
    if (xml.name !== "task") {
      report.error(
        xml.nameAt,
        "unknown-element",
        `expected <task>, not <${xml.name}>`,
        suggest(xml.name, ["task", "tasks"], "a rule file starts with"),
      );
      continue;
    }
    const { plan, params } = await compileTask(xml, report, host);
    compiled.params.push(...params);
    if (plan?.id && compiled.plans.some(({ id }) => id === plan.id))
      report.error(xml.nameAt, "duplicate-id", `there is already a task "${plan.id}"`, "give each its own id");
    if (plan) compiled.plans.push(plan);
  }
  if (report.errorCount > 0) throw new RuleError(report.diagnostics);
  return { ...compiled, warnings: report.diagnostics };
}
