import { Parser } from "htmlparser2";
import { shorten } from "../text.ts";

const MOST_SHEETS = 50;
const MOST_ROWS = 1000;
const MOST_COLUMNS = 100;
const MOST_CELLS = 100_000;
const LONGEST_CELL = 2000;

export interface Cell {
  /** As the spreadsheet shows it, in its own format of dates and numbers. */
  text: string;
  isNumber?: boolean;
  /** How many it spans, if it is merged. */
  columns?: number;
  rows?: number;
}

export interface Sheet {
  name: string;
  rows: Cell[][];
  /** It has more rows or columns than these. */
  isCut: boolean;
}

/** Gathers as much of a workbook as a browser can show at once. */
class Sheets {
  readonly all: Sheet[] = [];
  #cells = 0;

  begin(name: string): void {
    this.all.push({ name, rows: [], isCut: false });
  }

  addRow(cells: Cell[]): void {
    const sheet = this.all.at(-1);
    if (!sheet) return;
    const isFull = sheet.rows.length >= MOST_ROWS || this.#cells >= MOST_CELLS || this.all.length > MOST_SHEETS;
    sheet.isCut ||= cells.slice(isFull ? 0 : MOST_COLUMNS).some(({ text }) => text !== "");
    if (isFull) return;
    this.#cells += Math.min(cells.length, MOST_COLUMNS);
    sheet.rows.push(cells.slice(0, MOST_COLUMNS).map((cell) => ({ ...cell, text: shorten(cell.text, LONGEST_CELL) })));
  }
}

/** Values without their formats, as a CSV file has them, or a workbook that is read without LibreOffice. */
export function sheetsOfValues(given: { name: string; rows: (string | number | boolean | undefined)[][] }[]): Sheet[] {
  const sheets = new Sheets();
  for (const { name, rows } of given) {
    sheets.begin(name);
    for (const values of rows)
      sheets.addRow(
        Array.from(values, (value = "") => ({
          text: String(value),
          isNumber: /^-?\d[\d,]*(\.\d+)?$/.test(String(value)) || undefined,
        })),
      );
  }
  return sheets.all;
}

/** Reads the page that LibreOffice makes of a workbook: a table for each sheet, under its name if there are several. */
export function sheetsInPage(html: string): Sheet[] {
  const sheets = new Sheets();
  const open = new Set<string>();
  let [name, cells] = ["", [] as Cell[]];
  const spanOf = (written: string | undefined): number | undefined =>
    Number(written) > 1 ? Number(written) : undefined;
  const addText = (text: string): void => {
    const cell = cells.at(-1);
    if (open.has("td") && cell && !open.has("comment")) cell.text += text;
    else if (open.has("h1") && open.has("em")) name += text;
  };
  new Parser({
    onopentag(tag, { colspan, rowspan, sdval }) {
      open.add(tag);
      if (tag === "table") sheets.begin(name);
      else if (tag === "br") addText("\n");
      else if (tag === "td")
        cells.push({
          text: "",
          isNumber: sdval === undefined ? undefined : true,
          columns: spanOf(colspan),
          rows: spanOf(rowspan),
        });
    },
    ontext: (text) => addText(text.replace(/\n\t*/g, "")),
    onclosetag(tag) {
      open.delete(tag);
      if (tag === "table") name = "";
      if (tag !== "tr") return;
      sheets.addRow(cells.map((cell) => ({ ...cell, text: cell.text.trim() })));
      cells = [];
    },
  }).end(html);
  return sheets.all;
}
