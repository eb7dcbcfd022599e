import { existsSync } from "node:fs";
import path from "node:path";
import { writeWhole } from "../../../adapters/files/write-whole.ts";
import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { UsageError } from "../../../engine/errors.ts";
import { translate } from "../../../messages/translate.ts";
import type { LibraryKind } from "../../../services/discovery/entries.ts";
import { Libraries, type Library } from "../../../services/discovery/libraries.ts";
import { encodeList, LIST_FORMATS, readListFile } from "../../../services/discovery/list-file.ts";
import { plural } from "../../../services/text.ts";
import { readInput } from "../input.ts";
import { print, printJson, say, table } from "../output.ts";

export interface LibraryOptions {
  state: string;
  json?: boolean;
  column?: string;
  out?: string;
  into?: string;
}

const REFUSALS_SHOWN = 20;
const NOUNS = { keywords: "keyword", urls: "URL" };

/** Only a command that adds may leave a new folder behind. */
export async function withLibraries<Result>(
  { state, create = false }: { state: string; create?: boolean },
  use: (libraries: Libraries) => Promise<Result>,
): Promise<Result> {
  const folder = new StateFolder(state);
  if (!create && folder.url === undefined && !existsSync(folder.path))
    throw new UsageError(
      "no-state",
      `there is no state folder ${folder.path}; add some entries, or name it with --state`,
    );
  return folder.withServices(async (db) => use(await Libraries.open(db)));
}

export async function list(kind: LibraryKind, name: string | undefined, options: LibraryOptions): Promise<void> {
  if (name !== undefined) {
    const values = await withLibraries(options, (libraries) => libraries.values({ kind, name }));
    return options.json ? printJson(values) : print(encodeList(kind, values, "txt"));
  }
  const all = await withLibraries(options, (libraries) => libraries.list(kind));
  if (options.json) return printJson(all);
  if (all.length === 0) say(`there are no libraries yet; "sluice ${kind} add NAME …" makes one`);
  await print(table(all.map((library) => [library.name, translate(plural(library.entries, NOUNS[kind]))])));
}

export async function add(library: Library, values: string[], { state }: LibraryOptions): Promise<void> {
  const { added, duplicates, refused } = await withLibraries({ state, create: true }, (libraries) =>
    libraries.add(library, values),
  );
  for (const { value, reason } of refused.slice(0, REFUSALS_SHOWN)) say(`refused "${value.slice(0, 80)}": ${reason}`);
  const counts = [`${plural(added, NOUNS[library.kind])} added`, plural(duplicates, "duplicate")];
  say(`${library.name}: ${[...counts, ...(refused.length > 0 ? [`${refused.length} refused`] : [])].join(", ")}`);
  if (refused.length > 0) process.exitCode = 1;
}

export async function remove(library: Library, values: string[], options: LibraryOptions): Promise<void> {
  const removed = await withLibraries(options, (libraries) => libraries.remove(library, values));
  const missing = values.length > removed ? `, ${values.length - removed} not found` : "";
  say(`${library.name}: ${plural(removed, NOUNS[library.kind])} removed${missing}`);
  if (missing) process.exitCode = 1;
}

export async function deleteLibrary(library: Library, options: LibraryOptions): Promise<void> {
  await withLibraries(options, (libraries) => libraries.delete(library));
  say(`${library.name}: deleted`);
}

export async function importFiles(library: Library, files: string[], options: LibraryOptions): Promise<void> {
  const lists: string[][] = [];
  for (const name of files)
    lists.push(readListFile(library.kind, { name, bytes: await readInput(name), column: options.column }));
  await add(library, lists.flat(), options);
}

export async function exportFile(library: Library, { out = "-", ...options }: LibraryOptions): Promise<void> {
  const format = out === "-" ? "txt" : LIST_FORMATS.find((known) => `.${known}` === path.extname(out).toLowerCase());
  if (!format)
    throw new UsageError("format", `cannot tell the format of "${out}"; end its name in .txt, .csv or .xlsx`);
  const values = await withLibraries(options, (libraries) => libraries.values(library));
  const content = encodeList(library.kind, values, format);
  if (out === "-") return print(content);
  await writeWhole(out, content);
  say(`${library.name}: ${plural(values.length, NOUNS[library.kind])} written to ${out}`);
}

export async function draw(pages: string[], options: LibraryOptions): Promise<void> {
  const { keywords, failures } = await (
    await import("../../../services/discovery/operations.ts")
  ).drawKeywords({ pages });
  const values = keywords.map(({ keyword }) => keyword);
  await (options.json ? printJson(keywords) : print(encodeList("keywords", values, "txt")));
  for (const { page, message } of failures) say(`page failed: ${page}: ${message}`);
  if (failures.length > 0) process.exitCode = 1;
  else if (values.length === 0) say("no keywords were found: the pages have no running text");
  if (options.into !== undefined && values.length > 0)
    await add({ kind: "keywords", name: options.into }, values, options);
}
