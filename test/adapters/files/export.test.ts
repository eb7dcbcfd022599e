import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { encodeRecords, formatOf } from "../../../adapters/files/export.ts";

const RECORDS = [
  { a: "=1+1", b: -2 },
  { a: '中文, "q"\nnext', b: null },
  { a: ["x", 1], b: "-3" },
];

async function encode(format, records, warnings = []) {
  const chunks = [];
  for await (const chunk of encodeRecords(format, ["a", "b"], records, (message) => warnings.push(message)))
    chunks.push(Buffer.from(chunk));
  return Buffer.concat(chunks);
}

test.each([[RECORDS], [[]]])("JSON and JSON Lines read back", async (records) => {
  expect(JSON.parse(await encode("json", records))).toEqual(records);
  expect(String(await encode("jsonl", records))).toBe(records.map((record) => `${JSON.stringify(record)}\n`).join(""));
});

test("CSV has a BOM and no live formula", async () => {
  const lines = ["\ufeffa,b", "'=1+1,-2", '"中文, ""q""\nnext",', `"[""x"",1]",'-3`, ""];
  expect(String(await encode("csv", RECORDS))).toBe(lines.join("\r\n"));
});

test("a workbook has numbers as numbers, and text that XML and a cell can hold", async () => {
  const warnings = [];
  const records = [...RECORDS, { a: "<\x01_x0041_😀", b: "x".repeat(40_000) }];
  const sheet = strFromU8(unzipSync(await encode("xlsx", records, warnings))["xl/worksheets/sheet1.xml"]);
  for (const part of ['<c r="B2"><v>-2</v></c>', ">=1+1</t>", "&#60;_x0001__x005F_x0041_😀", `>${"x".repeat(32_767)}<`])
    expect(sheet).toContain(part);
  expect(warnings).toEqual([expect.stringContaining("32767")]);
});

test.each([
  ["-", "jsonl"],
  ["a.b.CSV", "csv"],
  ["a.ndjson", "jsonl"],
])("%s is written as %s", (file, format) => expect(formatOf(file)).toBe(format));
