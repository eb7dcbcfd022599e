// The least SpreadsheetML (ECMA-376) that spreadsheets open, written as a stream so that memory does not grow with it.
import { strToU8, Zip, ZipDeflate } from "fflate";
import { SluiceError } from "../../engine/errors.ts";
import { asText, type ExportedRecord, type Json } from "../../engine/values.ts";

const MAX_CELL_CHARACTERS = 32_767;
const MAX_ROWS = 1_048_576;
const SCHEMAS = "http://schemas.openxmlformats.org";
const PROLOG = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SPREADSHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml";

const relationship = (type: string, target: string): string =>
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships"><Relationship Id="rId1" Type="${SCHEMAS}/officeDocument/2006/relationships/${type}" Target="${target}"/></Relationships>`;

const FIXED_PARTS = {
  "[Content_Types].xml":
    `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
    `<Default Extension="xml" ContentType="application/xml"/><Override PartName="/xl/workbook.xml" ContentType="${SPREADSHEET_TYPE}.sheet.main+xml"/>` +
    `<Override PartName="/xl/worksheets/sheet1.xml" ContentType="${SPREADSHEET_TYPE}.worksheet+xml"/></Types>`,
  "_rels/.rels": relationship("officeDocument", "xl/workbook.xml"),
  "xl/_rels/workbook.xml.rels": relationship("worksheet", "worksheets/sheet1.xml"),
  "xl/workbook.xml":
    `<workbook xmlns="${SCHEMAS}/spreadsheetml/2006/main" xmlns:r="${SCHEMAS}/officeDocument/2006/relationships">` +
    '<sheets><sheet name="records" sheetId="1" r:id="rId1"/></sheets></workbook>',
};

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

export async function* encodeWorkbook(
  columns: string[],
  records: AsyncIterable<ExportedRecord>,
  warn: (message: string) => void,
): AsyncGenerator<Uint8Array> {
  const output: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    output.push(chunk);
  });
  const openPart = (name: string): ZipDeflate => {
    const part = new ZipDeflate(name);
    zip.add(part);
    return part;
  };
  for (const [name, xml] of Object.entries(FIXED_PARTS)) openPart(name).push(strToU8(PROLOG + xml), true);

  const sheet = openPart("xl/worksheets/sheet1.xml");
  let [rows, cutCells] = [0, 0];
  const cell = (value: Json, index: number): string => {
    const at = `${columnName(index)}${rows}`;
    if (typeof value === "number") return `<c r="${at}"><v>${value}</v></c>`;
    if (typeof value === "boolean") return `<c r="${at}" t="b"><v>${Number(value)}</v></c>`;
    const text = asText(value);
    if (text.length > MAX_CELL_CHARACTERS) cutCells++;
    // An inline string is never a formula.
    return (
      text &&
      `<c r="${at}" t="inlineStr"><is><t xml:space="preserve">${escape(text.slice(0, MAX_CELL_CHARACTERS))}</t></is></c>`
    );
  };
  const row = (values: Json[]): string => {
    if (++rows > MAX_ROWS)
      throw new SluiceError(
        "too-many-rows",
        `a sheet holds ${MAX_ROWS} rows, and there are more records; export CSV or JSON Lines`,
      );
    return `<row r="${rows}">${values.map(cell).join("")}</row>`;
  };
  let xml = `${PROLOG}<worksheet xmlns="${SCHEMAS}/spreadsheetml/2006/main"><sheetData>${row(columns)}`;
  for await (const record of records) {
    xml += row(columns.map((column) => record[column] ?? null));
    if (xml.length < 65_536) continue;
    sheet.push(strToU8(xml));
    xml = "";
    yield* output.splice(0);
  }
  sheet.push(strToU8(`${xml}</sheetData></worksheet>`), true);
  zip.end();
  yield* output;
  if (cutCells > 0)
    warn(
      `${cutCells} values were cut to the ${MAX_CELL_CHARACTERS} characters that a cell holds; CSV and JSON keep them whole`,
    );
}
