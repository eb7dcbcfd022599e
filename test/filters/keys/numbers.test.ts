import { expect, test } from "vitest";
import { extract } from "../page/extract.ts";

const read = (text, settings = "") =>
  extract(`<key id="n" css="p" type="number" ${settings}/><key id="text" css="p"/>`, `<p>${text}`);

test.each([
  ["¥1,234.50", 1234.5],
  ["-3.5%", -3.5],
  ["−3.5", -3.5],
  ["+0.5", 0.5],
  [".5", 0.5],
  ["-$ 12", -12],
  ["￥－１，２３４．５", -1234.5],
  ["1.2万", 12_000],
  ["1.1 万+", 11_000],
  ["3.5亿元", 350_000_000],
  ["1亿2000万", 120_000_000],
  ["3万2", 32_000],
  ["1.2万2026-03-01", 12_000],
  ["5千克", 5],
  ["2.5k stars", 2500],
  ["$3.2 million", 3_200_000],
  ["5kg", 5],
  ["1&nbsp;234 567", 1_234_567],
  ["12,34,567", 1_234_567],
  ["1.5e3", 1500],
  ["10-20", 10],
  ["SKU-42", 42],
  ["No.5", 5],
  ["10²", 10],
  ["5 for 1,5", 5],
  ["007", 7],
  ["0", 0],
  ["9007199254740993", "9007199254740993"],
  ["sold out", null],
  ["--", null],
  ["#DIV/0!", null],
])("reads %s", async (text, expected) => {
  expect(await read(text)).toMatchObject({ rows: [{ n: expected }], warnings: [] });
});

test.each([
  ["1.234,5", 1234.5],
  ["1 234,5 €", 1234.5],
  ["-0,25", -0.25],
  ["1.234.567", 1_234_567],
])("reads %s only with a decimal comma, and says so", async (text, expected) => {
  expect((await read(text, 'decimal=","')).rows[0].n).toBe(expected);
  expect(await read(text)).toMatchObject({ rows: [{ n: null }], warnings: [expect.stringContaining('decimal=","')] });
});
