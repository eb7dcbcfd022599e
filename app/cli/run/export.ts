import { type Format, formatOf } from "../../../adapters/files/export.ts";
import { writeOutput } from "../../../adapters/files/output.ts";
import { StateFolder } from "../../../adapters/state/state-folder.ts";
import type { RunStore, StoredRun } from "../../../engine/contracts/run-store.ts";
import { UsageError } from "../../../engine/errors.ts";
import { encodeChanges, stretchSince } from "../../../services/tasks/changes.ts";
import { lastRunOf } from "../../../services/tasks/history.ts";
import { encodePublished } from "../../../services/tasks/records.ts";
import { print, warn } from "../output.ts";

export interface ExportOptions {
  state: string;
  out: string;
  format?: Format;
  database?: string;
}

export function exportRecords(name: string, options: ExportOptions): Promise<void> {
  return write(name, options, (store, { layout }, format) =>
    encodePublished(store, layout, { ...options, format }, warn),
  );
}

export function exportChanges(name: string, { since, ...options }: ExportOptions & { since?: string }): Promise<void> {
  return write(name, options, (store, last, format) => {
    const stretch = since === undefined ? { fromRun: last.id } : stretchSince(since, last.layout.timezone);
    return encodeChanges(store, last.layout, { database: options.database, format, ...stretch }, warn);
  });
}

async function write(
  name: string,
  { state, out, format = formatOf(out) }: ExportOptions,
  encode: (store: RunStore, last: StoredRun, format: Format) => AsyncGenerator<string | Uint8Array>,
): Promise<void> {
  if ((format === "xlsx" || format === "parquet") && out === "-" && process.stdout.isTTY)
    throw new UsageError(
      "format",
      `${format === "xlsx" ? "a workbook" : "Parquet"} cannot be shown on a terminal; add --out FILE.${format}`,
    );
  await new StateFolder(state).readStore(async (store) => {
    const content = encode(store, await lastRunOf(store, name), format);
    await (out === "-" ? print(content) : writeOutput(out, content));
  });
}
