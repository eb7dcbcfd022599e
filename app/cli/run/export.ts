import { type Format, formatOf } from "../../../adapters/files/export.ts";
import { writeOutput } from "../../../adapters/files/output.ts";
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
  if ((format === "xlsx" || format === "parquet") && out === "-" && process.stdout.isTTY)
    throw new UsageError(
      "format",
      `${format === "xlsx" ? "a workbook" : "Parquet"} cannot be shown on a terminal; add --out FILE.${format}`,
    );
  await new StateFolder(state).readStore(async (store) => {
    const { layout } = await lastRunOf(store, name);
    const content = encodePublished(store, layout, { database, format }, warn);
    await (out === "-" ? print(content) : writeOutput(out, content));
  });
}
