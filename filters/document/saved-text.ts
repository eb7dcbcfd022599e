// Lists and tables that people save from an editor or a spreadsheet.
import { readFileSync } from "node:fs";
import { diskError, messageOf, UsageError } from "../../engine/errors.ts";
import { asBuffer, decodeText } from "../../engine/web/charset.ts";
import { readFirstSheet } from "./office-xml.ts";
import { containerOf, isBinary } from "./signature.ts";

/** The rows of a workbook's first sheet that are not blank. Undefined for a file that is no archive. */
export function savedSheet(bytes: Uint8Array): string[][] | undefined {
  if (containerOf(bytes) !== "zip") return undefined;
  const rows = readFirstSheet(asBuffer(bytes)).filter((cells) => cells.some((cell) => cell.trim() !== ""));
  if (rows.length === 0) throw new Error("it is no Excel workbook, or its first sheet is empty");
  return rows;
}

/** Text in any charset, or a workbook's first sheet with tabs between its cells. Throws for any other file. */
export function savedText(bytes: Uint8Array): string {
  const sheet = savedSheet(bytes);
  if (sheet) return sheet.map((cells) => cells.map(asTabbedCell).join("\t")).join("\n");
  const text = decodeText(bytes);
  if (containerOf(bytes) || isBinary(text))
    throw new Error("it is not plain text, CSV or .xlsx; save it as one of these");
  return text;
}

export function readSavedText(file: string): string {
  try {
    return savedText(readFileSync(file));
  } catch (error) {
    throw new UsageError("file", diskError(error, file)?.message ?? `${file}: ${messageOf(error)}`, { cause: error });
  }
}

function asTabbedCell(cell: string): string {
  const text = cell.replace(/[\t\r\n]+/g, " ");
  return text.startsWith('"') ? `"${text.replaceAll('"', '""')}"` : text;
}
