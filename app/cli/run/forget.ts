import { existsSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { UsageError } from "../../../engine/errors.ts";
import { translate } from "../../../messages/translate.ts";
import { type LoadedTask, loadRules } from "../../../services/rules/load.ts";
import { forgetTask, type Inventory } from "../../../services/run/forget.ts";
import { plural, say } from "../output.ts";
import { lastRunOf } from "./history.ts";

export interface ForgetOptions {
  state: string;
  param?: Record<string, string>;
  yes?: boolean;
  dryRun?: boolean;
}

export async function forget(name: string, { state, param, yes, dryRun }: ForgetOptions): Promise<void> {
  const folder = new StateFolder(state);
  const { task, rule } = await find(folder, name, param);
  if (!rule)
    say(`${task}: its rule file no longer has it, so hashcodes in databases outside the state are not reached`);
  const confirm = async (inventory: Inventory): Promise<boolean> => {
    say(describe(inventory));
    return !dryRun && (yes === true || !process.stdin.isTTY || (await ask("Forget it? [y/N] ")));
  };
  say((await forgetTask(folder, task, rule, confirm)) ? `${task}: forgotten` : `${task}: nothing was changed`);
}

/** A rule file is enough, since a database may have hashcodes that this state knows nothing of. */
async function find(
  folder: StateFolder,
  name: string,
  params?: Record<string, string>,
): Promise<{ task: string; rule?: LoadedTask }> {
  try {
    const { task, source } = await folder.readStore((store) => lastRunOf(store, name));
    const tasks = existsSync(source.file)
      ? (await loadRules([source.file], { ...source.params, ...params })).tasks
      : [];
    return { task, rule: tasks.find(({ plan }) => plan.id === task) };
  } catch (error) {
    if (!(error instanceof UsageError) || !["no-state", "unknown-task"].includes(error.code) || !existsSync(name))
      throw error;
    const [rule, other] = (await loadRules([name], params)).tasks;
    if (!rule || other) throw error;
    return { task: rule.plan.id, rule };
  }
}

function describe({ task, runs, records, inReview, databases }: Inventory): string {
  return [
    `${task}: this deletes`,
    `  the state's ${plural(runs, "run")} and ${plural(records, "record")}, with their history, cached and archived pages, cookies and index entries`,
    ...(inReview > 0 ? [`  ${plural(inReview, "record")} in review`] : []),
    ...databases.map((database) => `  its hashcodes in ${database}`),
    "  Your tables and downloaded files stay. The next run takes every record for new.",
  ].join("\n");
}

async function ask(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return /^\s*(y|是)/i.test(await terminal.question(translate(question)));
  } finally {
    terminal.close();
  }
}
