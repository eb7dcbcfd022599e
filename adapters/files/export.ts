import { constants, existsSync } from "node:fs";
import { access, stat } from "node:fs/promises";
import path from "node:path";
import { UsageError } from "../../engine/errors.ts";
import { asText, type ExportedRecord, type Json } from "../../engine/values.ts";

export const FORMATS = ["jsonl", "json", "csv", "xlsx"] as const;
export type Format = (typeof FORMATS)[number];

export function formatOf(file: string): Format {
  const extension = file === "-" ? "jsonl" : path.extname(file).slice(1).toLowerCase();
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
  const refuse = (reason: string): never => {
    throw new UsageError("output", `cannot write ${file}: ${reason}; choose another --out`);
  };
  if (existsSync(file) && (await stat(file)).isDirectory()) refuse("it is a folder");
  let folder = path.dirname(path.resolve(file));
  while (!existsSync(folder) && folder !== path.dirname(folder)) folder = path.dirname(folder);
  const isFolder = await stat(folder).then(
    (found) => found.isDirectory(),
    () => false,
  );
  if (!isFolder) refuse(`${folder} is no folder`);
  await access(folder, constants.W_OK).catch(() => refuse(`${folder} may not be written to`));
}

/** The bytes of an export, made as the records come. */
export async function* encodeRecords(
  format: Format,
  columns: string[],
  records: AsyncIterable<ExportedRecord>,
  warn: (message: string) => void,
): AsyncGenerator<string | Uint8Array> {
  if (format === "xlsx") yield* (await import("./xlsx.ts")).encodeWorkbook(columns, records, warn);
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
