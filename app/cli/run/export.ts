import { type Format, formatOf } from "../../../adapters/files/export.ts";
import { writeWhole } from "../../../adapters/files/write-whole.ts";
import { UsageError } from "../../../engine/errors.ts";
import { encodePublished } from "../../../services/tasks/records.ts";
import { StateFolder } from "../../state-folder.ts";
import { print, warn } from "../output.ts";
import { lastRunOf } from "./history.ts";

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
    const { layout } = await lastRunOf(store, name);
    const content = encodePublished(store, layout, { database, format }, warn);
    await (out === "-" ? print(content) : writeWhole(out, content));
  });
}
