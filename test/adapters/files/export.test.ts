import { readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { checkOutput, encodeRecords, formatOf } from "../../../adapters/files/export.ts";
import { writeOutput } from "../../../adapters/files/output.ts";
import { S3Object } from "../../../adapters/files/s3.ts";
import { encodeWorkbook } from "../../../adapters/files/xlsx.ts";
import { readDocument } from "../../../filters/document/read-document.ts";
import { workspace } from "../../support/workspace.ts";

const RECORDS = [
  { a: "=1+1", b: -2 },
  { a: '中文, "q"\nnext', b: null },
  { a: ["x", 1], b: "-3" },
];

const encode = (format, records, warnings = []) =>
  buffer(encodeRecords(format, ["a", "b"], records, (message) => warnings.push(message)));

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
  const records = [...RECORDS, { a: "<\x01_x0041_😀", b: "x".repeat(32_767) }, { a: 1234567890123456 }];
  const sheet = strFromU8(unzipSync(await encode("xlsx", records, warnings))["xl/worksheets/sheet1.xml"]);
  for (const part of ['<c r="B2"><v>-2</v></c>', ">=1+1</t>", "&#60;_x0001__x005F_x0041_😀", `>${"x".repeat(32_767)}<`])
    expect(sheet).toContain(part);
  expect(sheet).toContain(">1234567890123456</t>");
  expect(warnings).toEqual([]);
});

const workbookOf = (records, limits, warnings = []) =>
  buffer(encodeWorkbook(["a"], records, (message) => warnings.push(message), limits));
const sheetNamesIn = (bytes) => strFromU8(unzipSync(bytes)["xl/workbook.xml"]).match(/(?<=name=")[^"]+/g);

test.each([[{ rows: 3 }], [{ sheetCharacters: 150 }]])("past %j, records go on in another sheet", async (limits) => {
  const warnings = [];
  const bytes = await workbookOf(
    [1, 2, 3, 4, 5].map((a) => ({ a })),
    limits,
    warnings,
  );
  expect(sheetNamesIn(bytes)).toEqual(["records", "records 2", "records 3"]);
  expect((await readDocument(bytes, "a.xlsx")).text).toBe("a\n1\n2\na\n3\n4\na\n5");
  expect(warnings).toEqual([expect.stringContaining("3 sheets")]);
});

test("a value too long for a cell says so, and goes on whole in a sheet of its own", async () => {
  const long = "😀".repeat(40_000);
  const bytes = await workbookOf([{ a: "short" }, { a: long }], {});
  expect(sheetNamesIn(bytes)).toEqual(["records", "long values"]);
  const [, , cell, header, ...rests] = (await readDocument(bytes, "a.xlsx")).text.split("\n");
  const [head, note] = cell.split("… ");
  const parts = rests.map((line) => line.split(" "));
  expect([note, header]).toEqual(['[continued on the sheet "long values"]', "sheet cell part text"]);
  expect(parts.map((part) => part.slice(0, 3).join())).toEqual(["records,A3,2", "records,A3,3"]);
  expect(head + parts.map((part) => part[3]).join("")).toBe(long);
  expect(Math.max(cell.length, ...parts.map((part) => part[3].length))).toBeLessThanOrEqual(32_767);
});

test.each([
  [{ columns: 0 }, /16,384 columns/],
  [{ bytes: 100 }, /over 4 GB/],
])("a workbook past %j is refused", async (limits, message) => {
  await expect(workbookOf([{ a: 1 }], limits)).rejects.toThrow(message);
});

test("a name that ends in .gz is gzipped, and a failure leaves the old file", async () => {
  const file = workspace().write("a.csv.GZ", "old");
  async function* failing() {
    yield "x".repeat(100_000);
    throw new Error("no more");
  }
  await expect(writeOutput(file, failing())).rejects.toThrow("no more");
  expect(readFileSync(file, "utf8")).toBe("old");
  await writeOutput(
    file,
    encodeRecords("csv", ["a", "b"], RECORDS, () => undefined),
  );
  expect(gunzipSync(readFileSync(file))).toEqual(await encode("csv", RECORDS));
});

test.each([
  ["gs://bucket/a.csv", /only a path or an s3/],
  ["s3://a.csv", /names a bucket/],
  ["s3://bucket/../other/a.csv", /s3:\/\/bucket\/path/],
  ["s3:/bucket/a.csv", /s3:\/\/bucket\/path/],
  ["a.tar.gz", /cannot tell the format/],
])("--out %s is refused", async (out, message) => {
  await expect(checkOutput(out)).rejects.toThrow(message);
});

test.each([
  ["s3://box/a b+/中#.csv", {}, "https://box.s3.us-east-1.amazonaws.com/a%20b%2B/%E4%B8%AD%23.csv"],
  ["s3://a.box/k", { AWS_REGION: "cn-north-1" }, "https://s3.cn-north-1.amazonaws.com.cn/a.box/k"],
  [
    "s3://box/k",
    { AWS_ENDPOINT_URL: "https://oss-cn-hangzhou.aliyuncs.com" },
    "https://box.oss-cn-hangzhou.aliyuncs.com/k",
  ],
  ["s3://box/k", { AWS_ENDPOINT_URL: "http://store.example:9000/s3/" }, "http://store.example:9000/s3/box/k"],
])("%s with %j has the address %s", (address, env, url) => {
  const keys = { AWS_ACCESS_KEY_ID: "id", AWS_SECRET_ACCESS_KEY: "secret" };
  expect(new S3Object(address, undefined, { ...keys, ...env }).url.href).toBe(url);
});

test.each([
  ["-", "jsonl"],
  ["a.b.CSV", "csv"],
  ["a.ndjson", "jsonl"],
  ["s3://my.bucket/a.csv.gz", "csv"],
  ["a.gz", "jsonl"],
  ["a.parquet", "parquet"],
])("%s is written as %s", (file, format) => expect(formatOf(file)).toBe(format));
