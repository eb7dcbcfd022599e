import type { Command } from "commander";
import { UsageError } from "../../../engine/errors.ts";
import { readWordList } from "../../../filters/index/word-list.ts";
import { translate } from "../../../messages/translate.ts";
import { entriesIn } from "../../../search/store/setting.ts";
import type { WeightKind, WordList } from "../../../search/store/settings.ts";
import { readInput } from "../input.ts";
import { lines, print, printJson, say, table } from "../output.ts";
import { type StateOptions, withIndex } from "./with-index.ts";

type ListOptions = StateOptions & { file?: string; remove?: boolean; json?: boolean };

export async function editList(typed: string[], options: ListOptions, command: Command): Promise<void> {
  const list = command.name() as WordList;
  const entries = [
    ...entriesIn(list, typed),
    ...(options.file === undefined ? [] : await readEntries(options.file, list)),
  ];
  if (entries.length === 0 && (options.remove || options.file !== undefined))
    throw new UsageError("usage", "there are no entries; name them, or a --file that has one on each line");
  await withIndex(options, entries.length === 0 || options.remove ? "existing" : "create", async (index) => {
    if (options.remove) {
      const removed = await index.removeWords(list, entries);
      say(`${removed} of ${entries.length} removed`);
      if (removed < new Set(entries).size) process.exitCode = 1;
    } else if (entries.length > 0) await index.addWords(list, entries);
    const words = await index.words(list);
    if (options.json) await printJson(words);
    else if (entries.length === 0) await print(lines(words));
    else if (!options.remove) say(`the list now has ${words.length}`);
  });
}

async function readEntries(file: string, list: WordList): Promise<string[]> {
  return readWordList(list, { name: file, bytes: await readInput(file) });
}

export function weight(
  kind: WeightKind | undefined,
  name: string | undefined,
  value: string | undefined,
  options: StateOptions & { json?: boolean },
): Promise<void> {
  if (name !== undefined && value === undefined)
    throw new UsageError("usage", `give the weight too, as in: sluice index weight ${kind} ${name} 2`);
  return withIndex(options, value === undefined ? "existing" : "create", async (index) => {
    const isSetting = kind && name !== undefined && value !== undefined;
    if (isSetting) await index.setWeight(kind, name, value);
    const weights: Record<string, Record<string, number>> = {};
    for (const one of kind ? [kind] : (["field", "source", "document"] as const))
      weights[one] = await index.weights(one);
    if (options.json) return printJson(weights);
    const rows = Object.entries(weights).flatMap(([one, byName]) =>
      Object.entries(byName).map(([key, set]) => [one, key, String(set)]),
    );
    if (!isSetting) await print(table(rows));
  });
}

export function click(query: string, id: string, options: StateOptions): Promise<void> {
  return withIndex(options, "existing", async (index) => {
    if (!(await index.click(query, id)))
      say("not recorded: the log is off, or the query is blocked, too long or personal");
  });
}

export function log(action: string, options: StateOptions & { limit: number; json?: boolean }): Promise<void> {
  const isSwitch = action === "on" || action === "off";
  return withIndex(options, isSwitch ? "create" : "existing", async (index) => {
    if (isSwitch) await index.setLogging(action === "on");
    if (action === "clear") await index.clearLog();
    const { logging, queries } = await index.queryLog(options.limit);
    say(`the log is ${action === "clear" ? "empty, and " : ""}${logging ? "on" : "off"}`);
    if (action !== "show") return;
    const rows = queries.map(({ query, count, hits }) => [String(count), String(hits), query]);
    await (options.json ? printJson(queries) : print(table([["asked", "hits", "query"].map(translate), ...rows])));
  });
}
