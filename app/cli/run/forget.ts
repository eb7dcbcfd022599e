import { createInterface } from "node:readline/promises";
import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { translate } from "../../../messages/translate.ts";
import { findTask } from "../../../services/run/find-task.ts";
import { forgetTask, type Inventory } from "../../../services/run/forget.ts";
import { plural } from "../../../services/text.ts";
import { say } from "../output.ts";

export interface ForgetOptions {
  state: string;
  param?: Record<string, string>;
  yes?: boolean;
  dryRun?: boolean;
}

export async function forget(name: string, { state, param, yes, dryRun }: ForgetOptions): Promise<void> {
  const folder = new StateFolder(state);
  const { task, rule } = await findTask(folder, name, param);
  if (!rule)
    say(`${task}: its rule file no longer has it, so hashcodes in databases outside the state are not reached`);
  const confirm = async (inventory: Inventory): Promise<boolean> => {
    say(describe(inventory));
    return !dryRun && (yes === true || !process.stdin.isTTY || (await ask("Forget it? [y/N] ")));
  };
  say((await forgetTask(folder, task, rule, confirm)) ? `${task}: forgotten` : `${task}: nothing was changed`);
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
