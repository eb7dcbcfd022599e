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
  ["-CHF 12.50", -12.5],
  ["CHF-12.50", -12.5],
  ["-kr 645", -645],
  ["€ -12,50", -12.5],
  ["- $5.00", -5],
  ["Price - $5", 5],
  ["1,200.50-", -1200.5],
  ["$(1,200.50)", -1200.5],
  ["($1,200)", -1200],
  ["(1.200,50 €)", -1200.5],
  ["(1,200.50)", -1200.5],
  ["(1,200)", 1200],
  ["Reviews (1,200)", 1200],
  ["Shipping ($5.00)", 5],
  ["2.5M views", 2_500_000],
  ["$1.2B", 1_200_000_000],
  ["£5m", 5_000_000],
  ["1,2 Mio. €", 1_200_000],
  ["3 млрд", 3_000_000_000],
  ["1억 2000만", 120_000_000],
  ["1亿2千万", 120_000_000],
  ["1.5-2万", 15_000],
  ["8000-1万", 8000],
  ["5MB", 5],
  ["12 m", 12],
  ["80M²", 80],
  ["512 B", 512],
  ["$19<sup>99</sup>", 19.99],
  ["1.299<sup>00</sup> €", 1299],
  ["<sup>$</sup>19<sup>.99</sup>", 19.99],
  ['$<span class="whole">19</span><span class="cents">99</span>', 19.99],
  ['<b>19<i class="decimal">.</i></b><b class="fraction">99</b>', 19.99],
  ["120<sup>1</sup>", 120],
  ["1.5×10<sup>3</sup>", 1500],
  ["1\u200b234\u00ad5", 12_345],
  ["\u200e-\u200e5", -5],
  ["١٬٢٣٤٫٥", 1234.5],
  ["5½", 5.5],
  ["1.234", 1.234],
  ["1.234,50", 1234.5],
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
])("reads %s, unless the rule names another decimal mark", async (text, expected) => {
  expect((await read(text, 'decimal=","')).rows[0].n).toBe(expected);
  expect((await read(text)).rows[0].n).toBe(expected);
  const refused = { rows: [{ n: null }], warnings: [expect.stringContaining('decimal=","')] };
  expect(await read(text, 'decimal="."')).toMatchObject(refused);
});

test.each([
  ["10<sup>12</sup>", /raised digits/],
  ["1.299 €", /thousands or decimals/],
  ["1.2.3", /make no number/],
  ["5 mil", /thousands or millions/],
  ["100-", /may be a minus/],
])("refuses %s", async (text, reason) => {
  expect(await read(text)).toMatchObject({ rows: [{ n: null }], warnings: [expect.stringMatching(reason)] });
});
