import { load } from "cheerio";
import { expect, test } from "vitest";
import { checkCss, selectCss } from "../../../filters/html/css.ts";
import { parseHtml } from "../../../filters/html/parse.ts";
import { textOfNode } from "../../../filters/html/text.ts";

const PAGE = `<!doctype html><div><dl><dt id=row>a <b>own</b><i><b>inner</b></i></dt> <dd class=x><b>1</b></dd>
  <dd><p><b>2</b></p></dd><dt>b</dt><dd class=x><b>3</b></dd></dl></div>`;

test.each([
  "b",
  "> b",
  "i b",
  "div b",
  "b:last",
  "b:contains(inn)",
  "+ dd",
  "+ dt",
  "~ dd.x",
  "~ dd b",
  "~ dd > b",
  "+ dd + dd",
  "~ dd ~ dt",
  "~ dd:eq(1)",
])("%s selects from a row what cheerio's find does", (selector) => {
  const [row] = selectCss("#row", parseHtml(PAGE).root, false);
  const $ = load(PAGE);
  const expected = $("#row")
    .find(selector)
    .toArray()
    .map((element) => $(element).text());
  expect(selectCss(selector, row, false).map((element) => textOfNode(element))).toEqual(expected);
});

test("each of thousands of terms finds its definition", () => {
  const numbers = Array.from({ length: 5000 }, (_, index) => String(index));
  const { root } = parseHtml(`<dl>${numbers.map((number) => `<dt>t<dd>${number}`).join("")}</dl>`);
  expect(selectCss("dt", root, false).map((term) => textOfNode(selectCss("~ dd", term, false, 1)[0]))).toEqual(numbers);
});

test("an attribute where elements are wanted is refused, since it would match nothing", () => {
  expect(() => checkCss("li a@data-url")).toThrow("not an attribute");
  for (const selector of [String.raw`.\@container`, '[href$="@example"]']) checkCss(selector);
});
