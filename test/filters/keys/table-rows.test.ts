import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { convertWithLibreOffice } from "../../../filters/document/libreoffice.ts";
import { refusalOf } from "../../rdf/compile.ts";
import { describeWith, findProgram } from "../../support/needs.ts";
import { extract, SITE } from "../page/extract.ts";

const KEYS = '<key id="name" json="$.name"/><key id="price" json="$[\'unit price\']" type="number"/>';
const RIGHT = [
  { name: "pan", price: 1200 },
  { name: "sieve", price: 18.5 },
];

test.each([
  ["a decimal comma", "name;unit price\npan;1.200\nsieve;18,50"],
  ["bars", "Name|Unit_Price\npan|1200\nsieve|18.5"],
  ["a total", "name,unit price\npan,1200\nsieve,18.5\nTotal,1218.5"],
  ["a total and notes", "name,sku,unit price\npan,a,1200\nsieve,b,18.5\n合 计：,,9\n\n数据来源：门店"],
  ["subtotals", "name,unit price\npan,1200\nSubtotal,1200\nsieve,18.5\n小计,18.5\nTOTAL:,1218.5"],
  ["statistics around a total", "name,unit price\npan,1200\nsieve,18.5\nCount,2\nTotal,1218.5\nAverage,609.25"],
  ["formulas that keep text as it is", 'name,unit price\n="pan",1200\n="sieve",="18.5"'],
  ["a repeated header", "name,unit price\npan,1200\nname,unit price\nsieve,18.5"],
  ["a page in its place", "<html><table><tr><td>name<td>unit price<tr><td>pan<td>1200<tr><td>sieve<td>18.5</table>"],
])("a CSV with %s", async (_, text) => {
  expect(await extract(`<rows csv="true"/>${KEYS}`, text)).toMatchObject({ rows: RIGHT, warnings: [] });
});

test.each([
  ["Total,55", 4],
  ["Total Recall,", 4],
  ["Average,20", 4],
  ["Total amount,60", 3],
  ["合计金额：,60", 3],
])("three records and a last line %s are %d records", async (line, count) => {
  const { rows } = await extract(`<rows csv="true"/>${KEYS}`, `name,unit price\nShell,30\nEsso,20\nAral,10\n${line}`);
  expect(rows).toHaveLength(count);
});

test.each([
  ["name,unit price\n", 1],
  ["Service unavailable\n", 0],
])("%j has no rows, and only the right header counts as a match", async (text, matched) => {
  expect(await extract(`<rows csv="true"/>${KEYS}`, text)).toMatchObject({ rows: [], matched });
});

test("a CSV's dates may be dotted, or a spreadsheet's serial days", async () => {
  const { rows } = await extract(
    '<rows csv="true"/><key id="at" json="$.at" type="date"/>',
    "at\n01.03.2026\n46082\n46082.4375",
  );
  expect(rows.map(({ at }) => at)).toEqual(["2026-03-01", "2026-03-01T00:00:00+08:00", "2026-03-01T10:30:00+08:00"]);
});

test.each([
  ["date", "46082", "2026-03-01"],
  ["number", "1500-", -1500],
])("a cell of type %s reads %s", async (type, cell, v) => {
  expect((await extract(`<rows csv="true"/><key id="v" json="$.v" type="${type}"/>`, `v\n${cell}`)).rows).toEqual([
    { v },
  ]);
});

const BODY = "<tr><td>pan<td>1,200<tr><td>sieve<td>$18<sup>50</sup>";

test.each([
  ["a header of th", `<table id="t"><tr><th>Name<th>Unit<br>price${BODY}</table>`],
  ["a title and a plain header", `<table id="t"><tr><td colspan="2">Prices<tr><td>name<td>unit price${BODY}</table>`],
  ["a header of two rows", `<table id="t"><thead><tr><th rowspan="2">name<th>unit<tr><th>price<tbody>${BODY}</table>`],
  [
    "a foot and a heading",
    `<table id="t"><tr><th>name<th>unit price<tr><td colspan="2">Tools${BODY}<tfoot><tr><td>All<td>9</table>`,
  ],
  [
    "row headers",
    '<table id="t"><tr><th>name<th>unit price<tr><th>pan<td>1200<tr><th>sieve<td>18.5<tr><th>Total<td>1218.5</table>',
  ],
  [
    "a wrapper",
    `<div id="t"><table><tr><td>a<td>b<tr><td>c<td>d</table><table><tr><th>name<th>unit price${BODY}</table></div>`,
  ],
])("a table with %s", async (_, page) => {
  expect(await extract(`<rows table="#t"/>${KEYS}`, page)).toMatchObject({ rows: RIGHT, warnings: [] });
});

test("spans are filled in, and keys reach a cell's link and the row's markup", async () => {
  const { rows, warnings } = await extract(
    '<rows table="table"/><key id="area" json="$.Area"/><key id="url" json="$.Town"/><key id="id" css="@id"/><key id="n" json="$.Sale"/>',
    '<table><tr><th>Area<th>Town<th>Sales<tr id="a"><td rowspan="2">North<td><a href="/alby">Alby</a><td>1<tr id="b"><td><a href="/bray">Bray</a><td>2</table>',
  );
  expect(rows).toEqual([
    { area: "North", url: `${SITE}/alby`, id: "a", n: null },
    { area: "North", url: `${SITE}/bray`, id: "b", n: null },
  ]);
  expect(warnings).toEqual([expect.stringContaining('no column "Sale"; did you mean "Sales"?')]);
});

const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const text = (place, value) => `<c r="${place}" t="inlineStr"><is><t>${value}</t></is></c>`;
const number = (place, value, style = 0) => `<c r="${place}" s="${style}"><v>${value}</v></c>`;
const sheet = (rows, after = "") =>
  `<worksheet ${MAIN}><sheetData>${rows.map((cells, at) => `<row r="${at + 1}">${cells.join("")}</row>`).join("")}</sheetData>${after}</worksheet>`;

function workbook(sheets, properties = "") {
  const names = Object.keys(sheets);
  const parts = {
    "xl/workbook.xml": `<workbook ${MAIN}>${properties}<sheets>${names.map((name) => `<sheet name="${name}" r:id="${name}"/>`).join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${names.map((name) => `<Relationship Id="${name}" Target="${name}.xml"/>`).join("")}</Relationships>`,
    "xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="000000"/><numFmt numFmtId="165" formatCode="0.0&quot; days&quot;;[Red]0"/></numFmts><cellXfs>${[0, 14, 22, 10, 164, 165].map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs></styleSheet>`,
    ...Object.fromEntries(names.map((name) => [`xl/${name}.xml`, sheets[name]])),
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}

test.each([
  [number("A2", 46082, 1), "text", "2026-03-01"],
  [number("A2", 46082.4375, 2), "date", "2026-03-01T10:30:00+08:00"],
  [number("A2", 44620, 1), "day", "2026-03-01", '<workbookPr date1904="1"/>'],
  [number("A2", 0.125, 3), "number", 12.5],
  [number("A2", 1, 4), "text", "000001"],
  [number("A2", 1.234, 5), 'number" decimal=",', 1.234],
  [number("A2", "0.30000000000000004"), "decimal", 0.3],
  [number("A2", "12345678901234567891"), "integer", "12345678901234567891"],
  ['<c r="A2" t="b"><f>1=0</f><v>0</v></c>', "boolean", false],
])("a workbook's cell %s as %s", async (cell, type, v, properties = "") => {
  const file = workbook({ s: sheet([[text("A1", "v")], [cell]]) }, properties);
  expect((await extract(`<rows csv="true"/><key id="v" json="$.v" type="${type}"/>`, file)).rows).toEqual([{ v }]);
});

test("the sheet with the columns is read, or the named one, and merged cells are filled in", async () => {
  const header = [text("A1", "name"), text("C1", "unit price")];
  const file = workbook({
    cover: sheet([[text("A1", "Report")]]),
    may: sheet(
      [header, [text("A2", "pan"), number("C2", 1)], [number("C3", 2)]],
      '<mergeCells><mergeCell ref="A2:A3"/></mergeCells>',
    ),
    june: sheet([header, [text("A2", "sieve"), number("C2", 3)]]),
  });
  const read = (settings) => extract(`<rows csv="true" ${settings}/>${KEYS}`, file);
  expect(await read("")).toMatchObject({
    rows: [1, 2].map((price) => ({ name: "pan", price })),
    warnings: [expect.stringContaining('"june" has the same columns')],
  });
  expect((await read('sheet="June"')).rows).toEqual([{ name: "sieve", price: 3 }]);
  await expect(read('sheet="jun"')).rejects.toThrow('no sheet "jun"; did you mean "june"?');
  await expect(extract(`<rows csv="true"/>${KEYS}`, file.subarray(0, 200))).rejects.toThrow("the workbook is damaged");
});

describeWith("old workbooks", { found: findProgram("soffice"), install: "LibreOffice" }, () => {
  test("an .xls file is read through LibreOffice", async () => {
    const file = await convertWithLibreOffice(Buffer.from("name,unit price\npan,1200\nsieve,18.5"), "csv", "xls");
    expect((await extract(`<rows csv="true"/>${KEYS}`, file)).rows).toEqual(RIGHT);
  });
});

test.each([
  ['table="#t" css="tr"', /table takes no other selector/],
  ['css="tr" sheet="a"', /only to a workbook/],
  ['table="##"', /bad-css/],
])("<rows %s> is a mistake", async (settings, message) => {
  const rule = `<task id="t"><filter id="f" in="${SITE}/"><rows ${settings}/>${KEYS}</filter></task>`;
  expect((await refusalOf(rule)).message).toMatch(message);
});
