import { Readable } from "node:stream";
import { plural } from "../../../services/text.ts";
import { print, say, warn } from "../output.ts";

export type WriteRows = (rows: object[]) => Promise<void>;

/** Rows are printed as they come. A file has to wait for the last, which may bring another column. */
export async function withRowsOut(
  out: string | undefined,
  produce: (write: WriteRows) => Promise<void>,
): Promise<void> {
  if (out === undefined || out === "-")
    return produce((rows) => print(rows.map((row) => `${JSON.stringify(row)}\n`).join("")));
  const { checkOutput, encodeRecords, formatOf } = await import("../../../adapters/files/export.ts");
  const { writeOutput } = await import("../../../adapters/files/output.ts");
  await checkOutput(out);
  const batches: object[][] = [];
  await produce((rows) => Promise.resolve(void batches.push(rows)));
  const rows = batches.flat();
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  await writeOutput(out, encodeRecords(formatOf(out), columns, Readable.from(rows), warn));
  say(`wrote ${plural(rows.length, "row")} to ${out}`);
}
