import path from "node:path";
import { UsageError } from "../../engine/errors.ts";
import { asText, type ExportedRecord, type Json } from "../../engine/values.ts";
import type { FlatColumn } from "../../rdf/plan.ts";
import { checkPlace } from "./output.ts";

export const FORMATS = ["jsonl", "json", "csv", "xlsx", "parquet"] as const;
export type Format = (typeof FORMATS)[number];

/** A name will do for a column whose type is not known. */
export type ExportColumn = string | Pick<FlatColumn, "name" | "type" | "array">;

/** A name that only ends in `.gz` is JSON Lines. */
export function formatOf(file: string): Format {
  const inner = file.replace(/\.gz$/i, "");
  const extension =
    file === "-" ? "jsonl" : path.extname(inner).slice(1).toLowerCase() || (inner === file ? "" : "jsonl");
  const format = FORMATS.find((known) => known === extension.replace("ndjson", "jsonl"));
  if (!format)
    throw new UsageError(
      "format",
      `cannot tell the format of "${file}"; end its name in .${FORMATS.join(", .")}, or write - for standard output`,
    );
  return format;
}

/** Refuses a file that could not be written, before a long run is spent on it. */
export async function checkOutput(file: string): Promise<void> {
  formatOf(file);
  await checkPlace(file);
}

/** The bytes of an export, made as the records come. */
export async function* encodeRecords(
  format: Format,
  described: ExportColumn[],
  records: AsyncIterable<ExportedRecord>,
  warn: (message: string) => void,
): AsyncGenerator<string | Uint8Array> {
  const typed = described.map((column) => (typeof column === "string" ? { name: column } : column));
  const columns = typed.map(({ name }) => name);
  if (format === "parquet") yield* (await import("./parquet.ts")).encodeParquet(typed, records, warn);
  else if (format === "xlsx") yield* (await import("./xlsx.ts")).encodeWorkbook(columns, records, warn);
  else if (format === "csv") {
    const { stringify } = await import("csv-stringify/sync");
    // Excel runs text that starts with one of these as a formula. Numbers are not text.
    const defuse = (text: string): string => (/^[=+\-@\t\r]/.test(text) ? `'${text}` : text);
    const line = (cells: Json[]): string =>
      stringify([cells.map((cell) => (typeof cell === "number" ? cell : defuse(asText(cell))))], {
        record_delimiter: "windows",
        quoted_match: /[\r\n]/,
      });
    // Without the BOM, Excel takes UTF-8 for the system's code page.
    yield `\ufeff${line(columns)}`;
    for await (const record of records) yield line(columns.map((column) => record[column] ?? null));
  } else if (format === "json") {
    let separator = "[\n";
    for await (const record of records) {
      yield separator + JSON.stringify(record);
      separator = ",\n";
    }
    yield separator === "[\n" ? "[]\n" : "\n]\n";
  } else for await (const record of records) yield `${JSON.stringify(record)}\n`;
}
