import { readFile } from "node:fs/promises";
import type { Command } from "commander";
import { diskError, messageOf, UsageError } from "../../../engine/errors.ts";
import { readWordList } from "../../../filters/index/word-list.ts";
import type { WeightKind, WordList } from "../../../search/store/settings.ts";
import { print, printJson, say, table } from "../output.ts";
import { type StateOptions, withIndex } from "./with-index.ts";

type ListOptions = StateOptions & { file?: string; remove?: boolean };

export async function editList(typed: string[], options: ListOptions, command: Command): Promise<void> {
  const list = command.name() as WordList;
  const entries = [...typed, ...(options.file === undefined ? [] : await readEntries(options.file, list))];
  if (entries.length === 0 && (options.remove || options.file !== undefined))
    throw new UsageError("usage", "there are no entries; name them, or a --file that has one on each line");
  await withIndex(options, entries.length === 0 || options.remove ? "existing" : "create", async (index) => {
    if (entries.length === 0) return print(table((await index.words(list)).map((entry) => [entry])));
    if (options.remove) return say(`${await index.removeWords(list, entries)} of ${entries.length} removed`);
    await index.addWords(list, entries);
    say(`the list now has ${(await index.words(list)).length}`);
  });
}

async function readEntries(file: string, list: WordList): Promise<string[]> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new UsageError("no-file", diskError(error, file)?.message ?? messageOf(error));
  });
  return readWordList(list, { name: file, bytes });
}

export function weight(
  kind: WeightKind | undefined,
  name: string | undefined,
  value: string | undefined,
  options: StateOptions,
): Promise<void> {
  if (name !== undefined && value === undefined)
    throw new UsageError("usage", `give the weight too, as in: sluice index weight ${kind} ${name} 2`);
  return withIndex(options, value === undefined ? "existing" : "create", async (index) => {
    if (kind && name !== undefined && value !== undefined) return index.setWeight(kind, name, value);
    const kinds: WeightKind[] = kind ? [kind] : ["field", "source", "document"];
    const rows: string[][] = [];
    for (const one of kinds)
      for (const [key, set] of Object.entries(await index.weights(one))) rows.push([one, key, String(set)]);
    await print(table(rows));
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
    await (options.json ? printJson(queries) : print(table([["asked", "hits", "query"], ...rows])));
  });
}
