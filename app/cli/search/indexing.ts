import { existsSync } from "node:fs";
import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { UsageError } from "../../../engine/errors.ts";
import { translate } from "../../../messages/translate.ts";
import { addDocuments } from "../../../services/search/additions.ts";
import { Importer } from "../../../services/search/importer.ts";
import { plural } from "../../../services/text.ts";
import { print, printJson, say, table, warn } from "../output.ts";
import { type StateOptions, withIndex } from "./with-index.ts";

type SourceOptions = StateOptions & { source?: string };

export async function add(paths: string[], options: SourceOptions): Promise<void> {
  const missing = paths.find((file) => file !== "-" && !existsSync(file));
  if (missing !== undefined) throw new UsageError("no-file", `there is no file or folder ${missing}; check the path`);
  await withIndex(options, "create", async (index) => {
    const importer = new Importer({ ...options, warn, fail: (message) => say(`error: ${message}`) });
    const { added, replaced, unchanged } = await addDocuments(
      new StateFolder(options.state, "command-line"),
      index,
      importer.read(paths),
    );
    const failed = importer.failures > 0 ? `, ${importer.failures} failed` : "";
    say(`${plural(added, "document")} added, ${replaced} replaced, ${unchanged} unchanged${failed}`);
    if (failed) process.exitCode = 1;
  });
}

export async function remove(ids: string[], options: SourceOptions): Promise<void> {
  const { source } = options;
  if (ids.length === 0 && source === undefined) throw new UsageError("usage", "name the documents' ids, or a --source");
  await withIndex(options, "existing", async (index) => {
    const byId = await index.remove(ids);
    const bySource = source === undefined ? 0 : await index.removeSource(source);
    say(`${plural(byId + bySource, "document")} removed`);
    const unknown = new Set(ids).size - byId;
    if (unknown > 0) say(`${plural(unknown, "id")} not found; "sluice search" shows each hit's id`);
    if (source !== undefined && bySource === 0) say(`no source is named "${source}"; "sluice index stats" lists them`);
    if (unknown > 0 || byId + bySource === 0) process.exitCode = 1;
  });
}

export function rebuild(options: StateOptions): Promise<void> {
  return withIndex(options, "existing", async (index) => say(`${plural(await index.rebuild(), "document")} rebuilt`));
}

export function stats(options: StateOptions & { json?: boolean }): Promise<void> {
  return withIndex(options, "existing", async (index) => {
    const counts = await index.stats();
    if (options.json) return printJson(counts);
    const { documents, words, bytes, fields, date } = counts;
    return print(
      table([
        [translate("documents"), String(documents)],
        [translate("words"), String(words)],
        [translate("size"), `${(bytes / 1e6).toFixed(1)} MB`],
        [translate("fields"), fields.join(", ")],
        ...(date.length > 0 ? [[translate("dates"), `${date.at(-1)?.value}..${date[0]?.value}`]] : []),
        ...(["kind", "source"] as const).flatMap((name) =>
          counts[name].map(({ value, count }) => [`${translate(name)} ${value}`, String(count)]),
        ),
      ]),
    );
  });
}
