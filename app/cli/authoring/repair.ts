import { readFile } from "node:fs/promises";
import { writeWhole } from "../../../adapters/files/write-whole.ts";
import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { proposeRepair } from "../../../authoring/repair/propose.ts";
import type { Part, RepairReport } from "../../../authoring/repair/report.ts";
import { decodeRuleFile } from "../../../authoring/rule-text/encoding.ts";
import { Workbench } from "../../../authoring/workbench.ts";
import { codeOf, messageOf, SluiceError } from "../../../engine/errors.ts";
import { chooseTasks, loadRules } from "../../../services/rules/load.ts";
import { plural } from "../../../services/text.ts";
import { lines, print, printJson, say } from "../output.ts";
import { untilInterrupted } from "../signals.ts";
import { renderTrial } from "./render.ts";

export interface RepairOptions {
  task?: string;
  write?: boolean;
  json?: boolean;
  param?: Record<string, string>;
  state: string;
}

export function repair(file: string, options: RepairOptions): Promise<void> {
  return untilInterrupted(async (signal) => {
    const plans = chooseTasks(
      (await loadRules([file], options.param)).tasks.map(({ plan }) => plan),
      options,
    );
    const bytes = await readFile(file);
    const original = decodeRuleFile(bytes);
    const workbench = new Workbench(new StateFolder(options.state));
    const reports: RepairReport[] = [];
    try {
      for (const { id: task } of plans) {
        const text = reports.at(-1)?.text ?? original.text;
        const report = await proposeRepair(workbench, {
          file,
          name: file,
          text,
          task,
          params: options.param,
          freshSince: Date.now(),
          signal,
        }).catch((error: unknown) => {
          // A task that has never run is no reason to leave the file's other tasks broken.
          if (codeOf(error) !== "no-good-page" || (reports.length === 0 && task === plans.at(-1)?.id)) throw error;
          say(messageOf(error));
        });
        if (!report) continue;
        reports.push(report);
        await show(file, report, options);
      }
    } finally {
      await workbench.close();
    }
    const text = reports.at(-1)?.text ?? original.text;
    if (text !== original.text && options.write) await replace(file, bytes, original.encode(text));
    if (text !== original.text) say(options.write ? `wrote ${file}` : "nothing was written; --write applies the diff");
    process.exitCode = reports.some(({ abstentions }) => abstentions.length > 0) ? 1 : 0;
  });
}

const nameOf = ({ filter, part, key }: Part): string =>
  part === "key" ? `key "${filter}.${key}"` : `the ${part === "page" ? "pager" : "rows"} of "${filter}"`;

async function show(file: string, report: RepairReport, { json }: RepairOptions): Promise<void> {
  const { task, changes, abstentions, diff, trial } = report;
  if (json) return printJson(report);
  if (changes.length + abstentions.length > 0)
    await print(`${diff && `${lines(diff.trimEnd().split("\n"))}\n`}${renderTrial(file, trial)}`);
  for (const change of changes) say(`mended ${nameOf(change)}: ${change.evidence}`);
  for (const abstention of abstentions) say(`cannot mend ${nameOf(abstention)}: ${abstention.reason}`);
  if (changes.length + abstentions.length > 0) return;
  const rows = plural(
    trial.filters.reduce((sum, { rowCount }) => sum + rowCount, 0),
    "row",
  );
  say(
    `${task}: nothing to repair; it gives ${rows} on today's pages${trial.ok ? "" : `, but "sluice test ${file}" has something to say`}`,
  );
}

/** Only if nobody has saved it meanwhile. */
async function replace(file: string, before: Buffer, after: Buffer): Promise<void> {
  if (!(await readFile(file)).equals(before))
    throw new SluiceError("rule-changed", `${file} was changed while it was being repaired; run the command again`);
  await writeWhole(file, after);
}
