// The cells of an .xlsx file, with the values that a spreadsheet shows.
import { DAY_MS, dayNumber } from "../../dates/calendar.ts";
import { messageOf, PageError } from "../../engine/errors.ts";
import { type Attributes, type Parts, relationsOf, unpackXmlParts, visit } from "./office-parts.ts";

/** A date is ISO text. */
export type SheetCell = string | number | boolean;

export interface Sheet {
  name: string;
  isHidden: boolean;
  /** The rows that the file holds. A merged cell's value stands in each of its places, unless `once` is set. */
  rows(options?: { once?: boolean }): SheetCell[][];
}

interface Book {
  shared: string[];
  /** The number format of each style. */
  formats: string[];
  /** The day that is numbered 0. */
  epoch: number;
}

const MAX_CELLS = 20_000_000;
const MAIN = "xl/workbook.xml";
/** The formats that have a number and no code in the file (ECMA-376 §18.8.30). Only their kind matters here. */
const BUILT_IN: [RegExp, string][] = [
  [/^(?:9|10)$/, "0%"],
  [/^(?:1[4-7]|22|2[7-9]|3[016]|5[0-478])$/, "yyyy-mm-dd"],
  [/^(?:1[89]|2[01]|3[2-5]|4[57]|5[56])$/, "h:mm"],
  [/^46$/, "[h]:mm"],
];

const unescapeCell = (text: string): string =>
  text.replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));

export function readSheets(bytes: Uint8Array): Sheet[] {
  let parts: Parts;
  try {
    parts = unpackXmlParts(bytes);
  } catch (error) {
    throw error instanceof PageError
      ? error
      : new PageError("bad-workbook", `the workbook is damaged (${messageOf(error)})`);
  }
  if (!parts[MAIN])
    throw new PageError("bad-workbook", "this is an archive or a document, not a CSV file or a workbook");
  return sheetsOf(parts);
}

export function sheetsOf(parts: Parts): Sheet[] {
  const book: Book = { shared: sharedStrings(parts), formats: formatsOf(parts), epoch: dayNumber(1899, 12, 30) };
  const relations = relationsOf(parts, MAIN);
  const sheets: Sheet[] = [];
  visit(parts[MAIN], (element, _text, attributes) => {
    const { name = "", state = "visible", date1904 = "" } = attributes;
    if (element === "workbookPr" && /1|true/.test(date1904)) book.epoch = dayNumber(1904, 1, 1);
    const id = Object.entries(attributes).find(([attribute]) => attribute.endsWith(":id"))?.[1];
    const part = element === "sheet" ? parts[relations.get(id ?? "") ?? ""] : undefined;
    if (part) sheets.push({ name, isHidden: state !== "visible", rows: ({ once } = {}) => rowsOf(part, book, !once) });
  });
  return sheets;
}

function sharedStrings(parts: Parts): string[] {
  const shared: string[] = [];
  let text = "";
  visit(parts["xl/sharedStrings.xml"], (name, own, _attributes, parent) => {
    // rPh is a phonetic reading shown above the text.
    if (name === "t" && parent !== "rPh") text += own;
    if (name === "si") [, text] = [shared.push(text), ""];
  });
  return shared;
}

function formatsOf(parts: Parts): string[] {
  const codes = new Map<string, string>();
  const formats: string[] = [];
  visit(parts["xl/styles.xml"], (name, _text, { numFmtId: id = "0", formatCode = "" }, parent) => {
    // Quoted text, escapes, colours and locales say nothing about the value.
    if (name === "numFmt" && parent === "numFmts")
      codes.set(id, formatCode.replace(/"[^"]*"|[\\_*].|\[(?!h+\])[^\]]*\]|general|AM\/PM/gi, ""));
    if (name === "xf" && parent === "cellXfs")
      formats.push(codes.get(id) ?? BUILT_IN.find(([ids]) => ids.test(id))?.[1] ?? "");
  });
  return formats;
}

function numberCell(written: string, format: string, epoch: number): SheetCell {
  // Some programs write an id in full, though a spreadsheet keeps 15 digits. Beyond those, a fraction has only noise.
  if (/^-?\d{16,}$/.test(written)) return written;
  const number = Number(Number(written).toPrecision(15));
  if (Number.isNaN(number)) return written;
  if (format.includes("%")) return `${Number((number * 100).toPrecision(15))}%`;
  if (/^0{2,}$/.test(format) && Number.isInteger(number) && number >= 0) return written.padStart(format.length, "0");
  if (!/[ymdhs]/i.test(format) || number < 0 || number > 2_958_465) return number;
  const seconds = Math.round(number * 86_400);
  const iso = new Date(epoch * DAY_MS + seconds * 1000).toISOString();
  if (/\[h/i.test(format)) return `${Math.floor(seconds / 3600)}${iso.slice(13, 19)}`;
  if (number < 1 && !/[yd]/i.test(format)) return iso.slice(11, 19);
  return iso.slice(0, seconds % 86_400 === 0 && !/h/i.test(format) ? 10 : 19);
}

function cellOf(written: string, { t: type = "n", s: style }: Attributes, { shared, formats, epoch }: Book): SheetCell {
  if (written === "") return "";
  if (type === "b") return written === "1";
  if (type === "n") return numberCell(written, formats[Number(style ?? 0)] ?? "", epoch);
  return unescapeCell(type === "s" ? (shared[Number(written)] ?? "") : written);
}

/** Of a place such as `AB12`, from 0. It is -1 where none is given. */
const columnIn = (place: string): number =>
  Array.from(/^[A-Z]{0,3}/.exec(place)?.[0] ?? "").reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;

function rowsOf(part: Uint8Array, book: Book, fillsMerged: boolean): SheetCell[][] {
  const rows = new Map<number, SheetCell[]>();
  let cells: SheetCell[] = [];
  let [written, column, row, size] = ["", -1, 0, 0];
  const put = (line: SheetCell[], at: number, value: SheetCell): void => {
    if ((size += Math.max(1, at + 1 - line.length)) > MAX_CELLS)
      throw new PageError("table-too-large", "a sheet has over 20,000,000 cells");
    while (line.length < at) line.push("");
    line[at] = value;
  };
  visit(part, (name, own, attributes, parent) => {
    if (name === "v" || (name === "t" && parent !== "rPh")) written += own;
    else if (name === "c") {
      column = Math.max(columnIn(attributes.r ?? ""), column + 1);
      const value = cellOf(written, attributes, book);
      // A row that is only styled can have an empty cell in the last of 16,384 columns.
      if (value !== "") put(cells, column, value);
      written = "";
    } else if (name === "row") {
      rows.set((row = Math.max(Number(attributes.r) || 0, row + 1)), cells);
      [cells, column] = [[], -1];
    } else if (name === "mergeCell" && fillsMerged) {
      const [first = "", last = first] = attributes.ref?.split(":") ?? [];
      const [top = 0, bottom = 0] = [first, last].map((place) => Number(place.replace(/\D/g, "")));
      const value = rows.get(top)?.[columnIn(first)];
      for (let at = top; value !== undefined && at <= Math.min(bottom, row); at++)
        for (let across = columnIn(first); across <= columnIn(last); across++) put(rows.get(at) ?? [], across, value);
    }
  });
  return [...rows.values()];
}
