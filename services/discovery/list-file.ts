// The files that libraries are imported from and exported to.
import { Readable } from "node:stream";
import { encodeRecords } from "../../adapters/files/export.ts";
import { messageOf, UsageError } from "../../engine/errors.ts";
import { asBuffer, decodeText } from "../../engine/web/charset.ts";
import { readCells } from "../../filters/keys/csv.ts";
import { type LibraryKind, toEntry } from "./entries.ts";

export interface ListFile {
  /** Its ending tells a table from a list of lines. */
  name: string;
  bytes: Uint8Array;
  /** A header, or a position from 1 in a table that has none. */
  column?: string;
}

export const LIST_FORMATS = ["txt", "csv", "xlsx"] as const;
export type ListFormat = (typeof LIST_FORMATS)[number];

/** The first is what an export calls its column. */
const HEADERS: Record<LibraryKind, string[]> = {
  keywords: "keyword,keywords,key word,search term,search terms,term,query,关键词,关键字,關鍵詞,關鍵字,搜索词".split(
    ",",
  ),
  urls: "url,urls,link,links,address,website,网址,链接,地址,網址,連結".split(","),
};
const HEADER_LINES = 10;

const fold = (cell: string): string => cell.normalize("NFKC").trim().toLowerCase();
const isFilled = (cell = ""): boolean => cell.trim() !== "";

/** The entries of a text file with one a line, or of one column of a CSV or Excel file. */
export async function readListFile(kind: LibraryKind, file: ListFile): Promise<string[]> {
  const { column } = file;
  const names = column === undefined || /^\d+$/.test(column) ? HEADERS[kind] : [fold(column)];
  const rows = (await readRows(file, names)).filter((cells) => cells.some(isFilled));
  const header = rows.slice(0, HEADER_LINES).findIndex((cells, index) => isHeader(cells, index, names));
  const body = rows.slice(header + 1);
  if (rows.length === 0) return [];

  let position = header < 0 ? -1 : positionOf(rows[header] ?? [], names);
  if (column !== undefined && /^\d+$/.test(column)) position = Number(column) - 1;
  else if (column === undefined && position < 0) position = guessColumn(kind, body);
  const first = rows[0]?.map((cell) => cell.trim()).join(" | ") ?? "";
  if (position < 0 || !rows.some((cells) => isFilled(cells[position]))) {
    const trouble = column === undefined ? `does not say which column has the ${kind}` : `has no column "${column}"`;
    const cure = "name the column by its header or, if it has none, by its number";
    throw new UsageError("column", `${file.name} ${trouble}; ${cure} (--column). It begins: ${first.slice(0, 200)}`);
  }
  // An export puts a quote before what Excel would take for a formula.
  const values = body.map((cells) => cells[position]?.trim().replace(/^'(?=[=+@-])/, "") ?? "").filter(isFilled);
  const hasUnknownHeader = kind === "urls" && header < 0 && rows.some(({ length }) => length > 1);
  return hasUnknownHeader && !isUrl(values[0]) ? values.slice(1) : values;
}

async function readRows({ name, bytes }: ListFile, names: string[]): Promise<string[][]> {
  const refuse = (reason: string): never => {
    throw new UsageError("list-file", `cannot read ${name}: ${reason}`);
  };
  const magic = asBuffer(bytes).toString("hex", 0, 4);
  const text = magic === "504b0304" ? undefined : decodeText(bytes, "text/plain").replace(/\x1a$/, "");
  // eslint-disable-next-line no-control-regex -- they mark a binary file
  if (magic === "d0cf11e0" || /[\0-\x08]|^%PDF-|^\{\\rtf/.test(text?.slice(0, 4096) ?? ""))
    refuse("it is not text, CSV or .xlsx; save it as one of these");
  if (/\.(json|jsonl|xml|html?)$/i.test(name)) refuse("it is not text, CSV or .xlsx; save it as one of these");
  try {
    if (text === undefined) {
      const rows = (await import("../../filters/document/office-xml.ts")).readFirstSheet(asBuffer(bytes));
      if (rows.length === 0) throw new Error("it is no Excel workbook, or its first sheet is empty");
      return rows;
    }
    const lines = text.split(/\r\n|[\r\n\u2028]/).filter((line) => !/^\s*#(\s|$)/.test(line));
    const top = lines.slice(0, HEADER_LINES);
    const isTable =
      /\.[ct]sv$/i.test(name) ||
      top.some(
        (line) => /\S\t+\S/.test(line) || (/[,;]/.test(line) && positionOf(line.split(/"?[,;]"?|"/), names) >= 0),
      );
    return isTable ? readCells(lines.join("\n"), names) : lines.map((line) => [line]);
  } catch (error) {
    return refuse(messageOf(error));
  }
}

/** Further down, in a list of one column, "query" is a keyword like any other. */
function isHeader(cells: string[], index: number, names: string[]): boolean {
  return (
    positionOf(index === 0 || cells.filter(isFilled).length > 1 ? cells : [], names) >= 0 ||
    (index < 4 && cells.some((cell) => fold(cell) === names[0]))
  );
}

/** Earlier names win, so that `url` beats `address`. */
function positionOf(cells: string[], names: string[]): number {
  const folded = cells.map(fold);
  return names.map((name) => folded.indexOf(name)).find((position) => position >= 0) ?? -1;
}

/** The column with most addresses, or the only one with words. Keywords beside others may be under any header. */
function guessColumn(kind: LibraryKind, rows: string[][]): number {
  const sample = rows.slice(0, 200);
  const width = Math.max(...sample.map(({ length }) => length));
  const counts = Array.from(
    { length: width },
    (_, position) => sample.filter((cells) => (kind === "urls" ? isUrl : isFilled)(cells[position])).length,
  );
  if (kind === "keywords" && counts.filter((count) => count > 0).length > 1) return -1;
  return counts.indexOf(Math.max(...counts));
}

function isUrl(cell = ""): boolean {
  return "value" in toEntry("urls", cell);
}

export async function* encodeList(
  kind: LibraryKind,
  values: string[],
  format: ListFormat,
): AsyncGenerator<string | Uint8Array> {
  if (format === "txt") return yield values.map((value) => `${value}\n`).join("");
  const [column = ""] = HEADERS[kind];
  yield* encodeRecords(format, [column], Readable.from(values.map((value) => ({ [column]: value }))), () => undefined);
}
