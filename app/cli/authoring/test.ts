import { readFile } from "node:fs/promises";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { decodeRuleFile } from "../../../authoring/rule-text/encoding.ts";
import { RuleText } from "../../../authoring/rule-text/rule-text.ts";
import { describeTrial } from "../../../authoring/trial/describe.ts";
import { SavedTest } from "../../../authoring/trial/saved.ts";
import { Workbench } from "../../../authoring/workbench.ts";
import { ConflictError, SluiceError } from "../../../engine/errors.ts";
import { translate } from "../../../messages/translate.ts";
import { renderDiagnostic, RuleError } from "../../../rdf/diagnostic.ts";
import type { Plan } from "../../../rdf/plan.ts";
import { chooseTasks, loadRules } from "../../../services/rules/load.ts";
import { plural } from "../../../services/text.ts";
import { print, printJson, say, warn } from "../output.ts";
import { report } from "../report.ts";
import { untilInterrupted } from "../signals.ts";
import { renderDifferences, renderTrial, renderTroubles } from "./render.ts";
import { watch } from "./watch.ts";

export interface TestOptions {
  filter?: string;
  task?: string;
  pages?: number;
  refresh?: boolean;
  watch?: boolean;
  save?: boolean;
  check?: boolean;
  json?: boolean;
  param?: Record<string, string>;
  state: string;
}

/** One reading of the rule file. */
interface Round {
  file: string;
  rule: RuleText;
  options: TestOptions;
  workbench: Workbench;
  signal: AbortSignal;
  alsoWatch?: (files: string[]) => Promise<void>;
}

export function test(file: string, options: TestOptions): Promise<void> {
  return untilInterrupted(async (signal) => {
    if (!options.watch) return void (process.exitCode = await testFile(file, options, signal));
    let { refresh } = options;
    const again = async (alsoWatch: Round["alsoWatch"]): Promise<void> => {
      if (process.stdout.isTTY && !options.json) await print("\x1b[2J\x1b[H");
      await testFile(file, { ...options, refresh }, signal, alsoWatch).catch(
        (error: unknown) => signal.aborted || report(error),
      );
      refresh = false;
      if (!signal.aborted) say(`watching ${file}; Ctrl-C stops`);
    };
    await watch(file, again, signal);
  });
}

/** Gives the exit status. Each time has its own workers, so that an edited plug-in is loaded anew. */
async function testFile(
  file: string,
  options: TestOptions,
  signal: AbortSignal,
  alsoWatch?: Round["alsoWatch"],
): Promise<number> {
  const workbench = new Workbench(new StateFolder(options.state));
  try {
    const { tasks, warnings, fragments } = await loadRules([file], options.param).catch(async (error: unknown) => {
      if (error instanceof RuleError) await alsoWatch?.(error.diagnostics.map((each) => each.file));
      throw error;
    });
    await alsoWatch?.(fragments ?? []);
    for (const warning of warnings) say(renderDiagnostic(warning));
    const round: Round = {
      file,
      rule: new RuleText(decodeRuleFile(await readFile(file)).text),
      options,
      workbench,
      signal,
      alsoWatch,
    };
    const plans = chooseTasks(
      tasks.map(({ plan }) => plan),
      options,
    );
    let status = 0;
    for (const plan of plans) {
      await alsoWatch?.(
        plan.filters.flatMap((filter) =>
          filter.class ? path.resolve(plan.directory, filter.class.name.replace(/#\w+$/, "")) : [],
        ),
      );
      if (plans.length > 1 && !options.json)
        await print(translate(`${plan === plans[0] ? "" : "\n"}task ${plan.id}\n`));
      if (!(await (options.check ? checkTask : tryTask)(plan, round))) status = 1;
    }
    return status;
  } finally {
    await workbench.close();
  }
}

async function tryTask(plan: Plan, { file, rule, options, workbench, signal, alsoWatch }: Round): Promise<boolean> {
  const { filter, pages } = options;
  const trial = await workbench.try(plan, {
    filter,
    pages,
    signal,
    freshSince: options.refresh ? Date.now() : undefined,
  });
  await alsoWatch?.(trial.visits.flatMap(({ result: { url } }) => (url.startsWith("file:") ? fileURLToPath(url) : [])));
  const described = describeTrial(trial, rule);
  await (options.json ? printJson(described) : print(renderTrial(file, described, filter !== undefined)));
  for (const warning of described.warnings) warn(warning);
  if (options.save) {
    const saved = new SavedTest(file, plan);
    await saved.save(trial).catch((error: unknown) => {
      // It is the trial that failed, not the command that was wrong.
      throw error instanceof ConflictError ? new SluiceError(error.code, error.message) : error;
    });
    say(`saved the pages and rows in ${saved.folder}; "sluice test ${file} --check" replays them`);
  }
  return described.ok;
}

async function checkTask(plan: Plan, { file, rule, options, workbench, signal }: Round): Promise<boolean> {
  const check = await new SavedTest(file, plan).check(workbench.workers, rule, options.filter, signal);
  const { passed, rows, differences, trial } = check;
  const troubles = trial.filters.map((filter) =>
    renderTroubles(file, {
      ...filter,
      explanations: filter.explanations.filter(({ severity }) => severity === "error"),
    }),
  );
  const failure = `${plan.id}: failed, with ${plural(differences.length, "difference")}; if they are meant, save again with --save\n`;
  if (options.json) await printJson(check);
  else if (passed) await print(translate(`${plan.id}: passed, with ${plural(rows, "row")} as saved\n`));
  else await print(renderDifferences(differences) + troubles.join("") + translate(failure));
  return passed;
}
