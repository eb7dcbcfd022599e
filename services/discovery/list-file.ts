// The files that libraries are imported from and exported to.
import { Readable } from "node:stream";
import { encodeRecords } from "../../adapters/files/export.ts";
import { UsageError } from "../../engine/errors.ts";
import { foldHeader, positionOf, readListRows, type SavedList } from "../../filters/document/list-rows.ts";
import { type LibraryKind, toEntry } from "./entries.ts";

export interface ListFile extends SavedList {
  /** A header, or a position from 1 in a table that has none. */
  column?: string;
}

export const LIST_FORMATS = ["txt", "csv", "xlsx"] as const;
export type ListFormat = (typeof LIST_FORMATS)[number];

/** The first is what an export calls its column. */
const HEADERS: Record<LibraryKind, string[]> = {
  keywords: ["keyword", "keywords", "search term", "search terms", "关键词", "关键字", "關鍵詞", "關鍵字", "搜索词"],
  urls: ["url", "urls", "link", "links", "address", "website", "网址", "链接", "地址", "網址", "連結"],
};

const isFilled = (cell = ""): boolean => cell.trim() !== "";
const isUrl = (cell = ""): boolean => "value" in toEntry("urls", cell);

/** The entries of a text file with one a line, or of one column of a CSV or Excel file. */
export function readListFile(kind: LibraryKind, file: ListFile): string[] {
  const { column } = file;
  const isNumbered = /^\d+$/.test(column ?? "");
  const names = column === undefined || isNumbered ? HEADERS[kind] : [foldHeader(column)];
  const { rows, isTable, header } = readListRows(file, names);
  if (rows.length === 0) return [];
  const body = rows.slice(header + 1);

  let position = isNumbered ? Number(column) - 1 : positionOf(rows[header] ?? [], names);
  if (column === undefined && position < 0) position = guessColumn(kind, rows);
  if (!rows.some((cells) => isFilled(cells[position]))) {
    const trouble = column === undefined ? `does not say which column has the ${kind}` : `has no column "${column}"`;
    const first = rows[0]?.join(" | ").slice(0, 200) ?? "";
    throw new UsageError(
      "column",
      `${file.name} ${trouble}; it begins "${first}". Name the column (--column) by its header or, if it has none, by its number; or end the file's name in .txt if each line is one entry`,
    );
  }
  // An export puts a quote before what Excel would take for a formula.
  const values = body.map((cells) => cells[position]?.trim().replace(/^'(?=[=+@-])/, "") ?? "").filter(isFilled);
  const hasUnknownHeader = kind === "urls" && isTable && header < 0 && !isUrl(values[0]) && isUrl(values[1]);
  return hasUnknownHeader ? values.slice(1) : values;
}

/** The column with most addresses, or the only one that has anything. Gives -1 rather than a doubtful guess. */
function guessColumn(kind: LibraryKind, rows: string[][]): number {
  const sample = rows.slice(0, 200);
  const width = Math.max(...sample.map(({ length }) => length));
  const countsOf = (test: (cell?: string) => boolean): number[] =>
    Array.from({ length: width }, (_, position) => sample.filter((cells) => test(cells[position])).length);
  const filled = countsOf(isFilled);
  if (filled.filter((count) => count > 0).length === 1) return filled.findIndex((count) => count > 0);
  // Beside addresses that stand alone, a second cell may be the rest of one with a comma.
  if (kind === "keywords" || sample.some((cells) => cells.length === 1 && isUrl(cells[0]))) return -1;
  const addresses = countsOf(isUrl);
  return addresses.indexOf(Math.max(...addresses));
}

export async function* encodeList(
  kind: LibraryKind,
  values: string[],
  format: ListFormat,
): AsyncGenerator<string | Uint8Array> {
  if (format === "txt") {
    yield values.map((value) => `${value}\n`).join("");
    return;
  }
  const [column = ""] = HEADERS[kind];
  yield* encodeRecords(format, [column], Readable.from(values.map((value) => ({ [column]: value }))), () => undefined);
}
