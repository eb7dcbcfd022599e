import { expect, test } from "vitest";
import { extract } from "../page/extract.ts";

async function read(type, language, texts) {
  const page = `<html lang="${language}">${texts.map((text) => `<p>${text}`).join("")}`;
  const { rows, warnings } = await extract(`<rows css="p"/><key id="text"/><key id="v" type="${type}"/>`, page);
  return { values: rows.map(({ v }) => v), warnings };
}

test.each([
  ["date", "", ["03/04/2026", "25/04/2026"], ["2026-04-03", "2026-04-25"]],
  ["date", "", ["03/04/2026", "04/25/2026"], ["2026-03-04", "2026-04-25"]],
  ["date", "en-US", ["03/04/2026", "25/04/2026"], ["2026-04-03", "2026-04-25"]],
  ["date", "fr", ["03/04/2026"], ["2026-04-03"]],
  ["date", "", ["03.04.2026", "04.25.2026"], ["2026-03-04", "2026-04-25"]],
  ["date", "", ["03/04/26", "14/04/26", "25/04/26"], ["2026-04-03", "2026-04-14", "2026-04-25"]],
  ["number", "", ["1.234", "12,50"], [1234, 12.5]],
  ["number", "", ["1,234", "1.234,50"], [1.234, 1234.5]],
  ["number", "de", ["1.234", "1,234"], [1234, 1.234]],
  ["number", "de", ["1.234", "0.5"], [1.234, 0.5]],
  ["number", "es", ["5 mil", "1,2 M"], [5000, 1_200_000]],
  ["number", "tr", ["1,2 B"], [1200]],
  ["number", "", ["$1,200", "$1,299<sup>00</sup>"], [1200, 1299]],
  ["number", "", ["(1,200.50)", "(300.25)", "(450.00)"], [-1200.5, -300.25, -450]],
  ["number", "", ["(1,200)", "300"], [-1200, 300]],
  ["number", "", ["(4.50)", "(3.75)", "(5.00)"], [4.5, 3.75, 5]],
])("a column of type %s in the language %j reads %j", async (type, language, texts, values) => {
  expect(await read(type, language, texts)).toEqual({ values, warnings: [] });
});

test.each([
  ["date", ["03/04/2026", "25/04/2026", "04/25/2026"], [null, "2026-04-25", "2026-04-25"], /order of day/],
  ["number", ["1.234", "1,5", "1.5"], [null, 1.5, 1.5], /thousands or decimals/],
])("a column of type %s that contradicts itself settles nothing", async (type, texts, values, reason) => {
  expect(await read(type, "de", texts)).toEqual({ values, warnings: [expect.stringMatching(reason)] });
});

test("one key's date settles another's, and a copy follows", async () => {
  const keys = '<key id="from" css="b" type="day"/><key id="to" css="i" type="day"/><key id="copy" value="${f.from}"/>';
  const { rows } = await extract(keys, "<b>03/04/2026</b><i>25/04/2026</i>");
  expect(rows).toEqual([{ from: "2026-04-03", to: "2026-04-25", copy: "2026-04-03" }]);
});

test("an attribute is not read by the page's language", async () => {
  const { rows } = await extract('<key id="n" css="p@data-n" type="number"/>', '<html lang="de"><p data-n="1.234">');
  expect(rows).toEqual([{ n: 1.234 }]);
});
