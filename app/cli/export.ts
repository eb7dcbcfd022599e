import { encodeRecords, type Format, formatOf, writeWhole } from "../../adapters/files/export.ts";
import { UsageError } from "../../engine/errors.ts";
import { RecordCursor } from "../../engine/records/stored.ts";
import { suggest } from "../../rdf/diagnostic.ts";
import { StateFolder } from "../state-folder.ts";
import { lastRunOf } from "./history.ts";
import { print, say } from "./output.ts";

export interface ExportOptions {
  state: string;
  out: string;
  format?: Format;
  database?: string;
}

export async function exportRecords(
  name: string,
  { state, out, format = formatOf(out), database }: ExportOptions,
): Promise<void> {
  if (format === "xlsx" && out === "-" && process.stdout.isTTY)
    throw new UsageError("format", "a workbook cannot be shown on a terminal; add --out FILE.xlsx");
  await new StateFolder(state).readStore(async (store) => {
    const { task, layout } = await lastRunOf(store, name);
    const block = database ?? layout.output;
    const blocks = layout.blocks.map(({ id }) => id);
    if (!blocks.includes(block))
      throw new UsageError(
        "unknown-database",
        `task "${task}" has no database "${block}"; ${suggest(block, blocks, "it has")}`,
      );
    const records = new RecordCursor(layout, (afterId, limit) => store.published(task, block, afterId, limit));
    const content = encodeRecords(
      format,
      layout.columns.map((column) => column.name),
      records,
      (message) => say(`warning: ${message}`),
    );
    await (out === "-" ? print(content) : writeWhole(out, content));
  });
}
