import { messageOf, UsageError } from "../../engine/errors.ts";
import { readCells } from "../keys/csv.ts";
import { savedSheet, savedText } from "./saved-text.ts";

export interface SavedList {
  /** Its ending tells a table from a list of lines. */
  name: string;
  bytes: Uint8Array;
}

export interface ListRows {
  /** In a list of lines, each has one cell. */
  rows: string[][];
  isTable: boolean;
  /** The index of the row that has one of the headers, or -1. */
  header: number;
}

const HEADER_LINES = 10;

export const foldHeader = (cell: string): string => cell.normalize("NFKC").trim().toLowerCase();

/** Reads a file that may be an entry a line or a table. `headers` are folded names that a header may have. */
export function readListRows(file: SavedList, headers: string[]): ListRows {
  try {
    if (/\.(jsonl?|xml|html?)$/i.test(file.name))
      throw new Error("it is not plain text, CSV or .xlsx; save it as one of these");
    const sheet = savedSheet(file.bytes);
    const { rows, isTable } = sheet
      ? { rows: sheet, isTable: true }
      : splitText(savedText(file.bytes), /\.[ct]sv$/i.test(file.name), headers);
    // Only a table has titles above its header.
    const header = rows.slice(0, isTable ? HEADER_LINES : 1).findIndex((cells) => positionOf(cells, headers) >= 0);
    return { rows, isTable, header };
  } catch (error) {
    throw new UsageError("list-file", `cannot read ${file.name}: ${messageOf(error)}`, { cause: error });
  }
}

/** The column with one of the headers, or -1. Earlier headers win, so that `url` beats `address`. */
export function positionOf(cells: string[], headers: string[]): number {
  const folded = cells.map(foldHeader);
  return headers.map((name) => folded.indexOf(name)).find((position) => position >= 0) ?? -1;
}

function splitText(text: string, isCsv: boolean, headers: string[]): Omit<ListRows, "header"> {
  const lines = text.split(/\r\n|[\r\n\u2028]/).filter((line) => !/^\s*(#(\s|$)|```|\x1a?$)/.test(line));
  const top = lines.slice(0, HEADER_LINES);
  const isWideHeader = (line: string): boolean =>
    /[,;]/.test(line) && positionOf(line.replaceAll('"', "").split(/[,;]/), headers) >= 0;
  const isTable = isCsv || top.some((line) => /\S\t+\S/.test(line) || isWideHeader(line));
  // Where Excel's delimiter is the semicolon, the commas in a table of one column are not quoted.
  const isOneColumn = top.some((line) => positionOf([line], headers) >= 0) && !text.includes('"');
  return {
    rows: isTable && !isOneColumn ? readCells(lines.join("\n"), headers) : lines.map((line) => [line]),
    isTable,
  };
}
