// The least SpreadsheetML (ECMA-376) that spreadsheets open, written as a stream so that memory does not grow with it.
import { strToU8, Zip, ZipDeflate } from "fflate";
import { SluiceError } from "../../engine/errors.ts";
import { asText, type ExportedRecord, type Json } from "../../engine/values.ts";
import { Spool } from "./spool.ts";

/** Excel's limits, and those of a zip archive without its 64-bit extension. A character takes up to three bytes. */
const LIMITS = {
  cellCharacters: 32_767,
  rows: 1_048_576,
  columns: 16_384,
  sheetCharacters: 2 ** 30,
  bytes: 2 ** 32 - 2 ** 24,
};
/** A spreadsheet keeps 15 digits of a number. */
const LARGEST_EXACT = 1e15;
const BLOCK_CHARACTERS = 65_536;
const LONG_VALUES = "long values";
const CONTINUED = `… [continued on the sheet "${LONG_VALUES}"]`;
const SCHEMAS = "http://schemas.openxmlformats.org";
const PROLOG = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SPREADSHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml";

function relationships(type: string, targets: string[]): string {
  const each = targets.map(
    (target, index) =>
      `<Relationship Id="rId${index + 1}" Type="${SCHEMAS}/officeDocument/2006/relationships/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each.join("")}</Relationships>`;
}

/** The parts that list the sheets. */
function listingParts(sheets: string[]): Record<string, string> {
  const files = sheets.map((_, index) => `worksheets/sheet${index + 1}.xml`);
  const types = files.map(
    (file) => `<Override PartName="/xl/${file}" ContentType="${SPREADSHEET_TYPE}.worksheet+xml"/>`,
  );
  const names = sheets.map((name, index) => `<sheet name="${name}" sheetId="${index + 1}" r:id="rId${index + 1}"/>`);
  return {
    "[Content_Types].xml":
      `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
      `<Default Extension="xml" ContentType="application/xml"/><Override PartName="/xl/workbook.xml" ContentType="${SPREADSHEET_TYPE}.sheet.main+xml"/>` +
      `${types.join("")}</Types>`,
    "xl/_rels/workbook.xml.rels": relationships("worksheet", files),
    "xl/workbook.xml":
      `<workbook xmlns="${SCHEMAS}/spreadsheetml/2006/main" xmlns:r="${SCHEMAS}/officeDocument/2006/relationships">` +
      `<sheets>${names.join("")}</sheets></workbook>`,
  };
}

function columnName(index: number): string {
  return (index < 26 ? "" : columnName(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}

/** XML cannot hold control characters; the format writes them, and text that looks like its escape, as `_xHHHH_`. */
function escape(text: string): string {
  return text
    .replace(
      /_(?=x[\da-fA-F]{4}_)|[^\t\n\x20-\ufffd]/g,
      (character) => `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`,
    )
    .replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function cellOf(value: Json, at: string): string {
  if (typeof value === "number" && (Math.abs(value) < LARGEST_EXACT || !Number.isSafeInteger(value)))
    return `<c r="${at}"><v>${value}</v></c>`;
  if (typeof value === "boolean") return `<c r="${at}" t="b"><v>${Number(value)}</v></c>`;
  const text = asText(value);
  // An inline string is never a formula.
  return text && `<c r="${at}" t="inlineStr"><is><t xml:space="preserve">${escape(text)}</t></is></c>`;
}

/** The start of a text, without half a character at its end. */
function headOf(text: string, length: number): string {
  return text.slice(0, /[\ud800-\udbff]/.test(text.charAt(length - 1)) ? length - 1 : length);
}

interface Sheet {
  part: ZipDeflate;
  /** What is not compressed yet. */
  xml: string;
  rows: number;
  characters: number;
}

/** Writes tables, each on as many sheets as it needs. */
class Workbook {
  readonly sheets: string[] = [];
  readonly #output: Uint8Array[] = [];
  readonly #zip = new Zip((error, chunk) => {
    if (error) throw error;
    this.#output.push(chunk);
  });
  #table = { name: "", header: [] as string[], sheets: 0 };
  #sheet: Sheet | undefined;
  #bytes = 0;

  constructor(private readonly limits: typeof LIMITS) {
    this.#addPart("_rels/.rels", relationships("officeDocument", ["xl/workbook.xml"]));
  }

  beginTable(name: string, header: string[]): void {
    this.#table = { name, header, sheets: 0 };
    this.#beginSheet();
  }

  /** Gives the row's number on the last sheet. */
  addRow(values: Json[]): number {
    const { rows, sheetCharacters } = this.limits;
    const isFull = !this.#sheet || this.#sheet.rows >= rows || this.#sheet.characters >= sheetCharacters;
    const sheet = this.#sheet && !isFull ? this.#sheet : this.#beginSheet();
    const number = ++sheet.rows;
    const row = `<row r="${number}">${values.map((value, index) => cellOf(value, columnName(index) + number)).join("")}</row>`;
    sheet.characters += row.length;
    if ((sheet.xml += row).length >= BLOCK_CHARACTERS) {
      sheet.part.push(strToU8(sheet.xml));
      sheet.xml = "";
    }
    return number;
  }

  end(): void {
    this.#endSheet();
    for (const [name, xml] of Object.entries(listingParts(this.sheets))) this.#addPart(name, xml);
    this.#zip.end();
  }

  /** The bytes that have been made since the last call. */
  drain(): Uint8Array[] {
    for (const { length } of this.#output) this.#bytes += length;
    if (this.#bytes > this.limits.bytes) throw tooLarge("would be over 4 GB");
    return this.#output.splice(0);
  }

  #beginSheet(): Sheet {
    this.#endSheet();
    const { name, header } = this.#table;
    const number = this.sheets.push(++this.#table.sheets === 1 ? name : `${name} ${this.#table.sheets}`);
    const part = new ZipDeflate(`xl/worksheets/sheet${number}.xml`);
    this.#zip.add(part);
    const xml = `${PROLOG}<worksheet xmlns="${SCHEMAS}/spreadsheetml/2006/main"><sheetData>`;
    const sheet = (this.#sheet = { part, xml, rows: 0, characters: 0 });
    this.addRow(header);
    return sheet;
  }

  #endSheet(): void {
    this.#sheet?.part.push(strToU8(`${this.#sheet.xml}</sheetData></worksheet>`), true);
  }

  #addPart(name: string, xml: string): void {
    const part = new ZipDeflate(name);
    this.#zip.add(part);
    part.push(strToU8(PROLOG + xml), true);
  }
}

function tooLarge(reason: string): SluiceError {
  return new SluiceError("too-large", `the workbook ${reason}; export CSV, JSON Lines or Parquet`);
}

/** Records that a sheet cannot hold go on the next, and text that a cell cannot hold goes on a sheet of its own. */
export async function* encodeWorkbook(
  columns: string[],
  records: AsyncIterable<ExportedRecord>,
  warn: (message: string) => void,
  smallerLimits: Partial<typeof LIMITS> = {},
): AsyncGenerator<Uint8Array> {
  const limits = { ...LIMITS, ...smallerLimits };
  if (columns.length > limits.columns) throw tooLarge("would have over 16,384 columns");
  const workbook = new Workbook(limits);
  const rests = new Spool();
  let longValues = 0;
  try {
    workbook.beginTable("records", columns);
    for await (const record of records) {
      const cut: [column: number, rest: string][] = [];
      const values = columns.map((column, index) => {
        const value = record[column] ?? null;
        const text = typeof value === "object" ? asText(value) : value;
        if (typeof text !== "string" || text.length <= limits.cellCharacters) return text;
        const head = headOf(text, limits.cellCharacters - CONTINUED.length);
        cut.push([index, text.slice(head.length)]);
        return head + CONTINUED;
      });
      const row = workbook.addRow(values);
      for (const [index, rest] of cut)
        rests.add(JSON.stringify([workbook.sheets.at(-1), columnName(index) + row, rest]));
      longValues += cut.length;
      for (const chunk of workbook.drain()) yield chunk;
    }
    if (workbook.sheets.length > 1)
      warn(`the records fill ${workbook.sheets.length} sheets, since one cannot hold them all`);
    if (longValues > 0) {
      warn(`${longValues} of the values are too long for a cell, and go on in the sheet "${LONG_VALUES}"`);
      workbook.beginTable(LONG_VALUES, ["sheet", "cell", "part", "text"]);
    }
    for (const entry of rests.read()) {
      const [sheet, cell, rest] = JSON.parse(entry) as [string, string, string];
      for (let [part, at] = [2, 0]; at < rest.length; part++) {
        const text = headOf(rest.slice(at), limits.cellCharacters);
        workbook.addRow([sheet, cell, part, text]);
        at += text.length;
      }
      yield* workbook.drain();
    }
    workbook.end();
    yield* workbook.drain();
  } finally {
    rests.close();
  }
}
