import { describe, expect, test } from "vitest";
import { extract, SITE, valueOf } from "../page/extract.ts";

describe("hidden text", () => {
  test.each([
    ['1<span style="display:none">99</span>2', "12"],
    ["1<span hidden>99</span>2", "12"],
    ['1<div STYLE="color:red; DISPLAY : None !important"><div>9</div>9</div>2', "12"],
    ['1<i style="visibility:hidden">9</i>2', "12"],
    ['1<i style="display:none;display:inline">2</i>', "12"],
    ['1<i style="display:none!important;display:inline">9</i>2', "12"],
    ['1<i hidden style="display:inline">2</i>', "12"],
    ['1<i hidden="until-found">2</i>', "12"],
    ['1<i aria-hidden="true" class="hidden" style="overflow:hidden;border:none">2</i>', "12"],
    ['1<input type="hidden" value="9"><img hidden>2', "12"],
    ["<b hidden>9</b>", null],
    ["<p hidden>9<p>12", "12"],
    ['1<span hidden><script>"</span>"</script>9</span><br hidden>2', "12"],
  ])("%s reads as %s, by selector and by markers", async (markup, text) => {
    const page = `<table><tr><td>${markup}</td></tr></table>`;
    expect([await valueOf('css="td"', page), await valueOf('start="&lt;td>" end="&lt;/td>"', page)]).toEqual([
      text,
      text,
    ]);
  });

  test.each([
    ['css="span"', "7"],
    ['css="b"', "7"],
    ['css="p" type="markdown"', "a"],
    ['css="p" type="html"', 'a<span hidden=""><b>7</b></span>'],
    ["", "a"],
  ])("the key %s gives %s", async (key, value) => {
    expect(await valueOf(key, '<body style="display:none"><p>a<span hidden><b>7</b></span></p>')).toBe(value);
  });
});

const table = (...rows) =>
  [rows[0], rows[0].map(() => "---"), ...rows.slice(1)].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

// prettier-ignore
test.each([
  ["a rowspan", "<table><tr><th>a<th>b<tr><td rowspan=2>1<td>2<tr><td>3</table>", table(["a", "b"], ["1", "2"], ["1", "3"])],
  ["a colspan", "<table><tr><th colspan=2>a<th>b<tr><td>1<td>2<td>3</table>", table(["a", "", "b"], ["1", "2", "3"])],
  ["spans that overshoot", "<table><tr><th colspan=99>a<tr><td rowspan=0>1<td rowspan=9>2<tr></table>", table(["a", ""], ["1", "2"], ["1", "2"])],
  ["a short first row", "<table><tr><td>a<tr><td>1<td>2</table>", table(["a", ""], ["1", "2"])],
  ["a caption, and a foot written first", "<table><caption>T</caption><tfoot><tr><td>z</tfoot><tr><td>a</table>", `T\n\n${table(["a"], ["z"])}`],
  ["a hidden column", "<table><tr><th hidden>x<th>a<tr><td hidden>9<td>1</table>", table(["a"], ["1"])],
  ["a layout table", "<table><tr><td>Menu<td><p>See:<table><tr><td>a<td>b</table></table>", `Menu\n\nSee:\n\n${table(["a", "b"])}`],
  ["a table in a cell of data", "<table><tr><th>a<th>b<tr><td>1<td><table><tr><td>x<td>y</table></table>", table(["a", "b"], ["1", "x y"])],
  ["a frame around paragraphs", "<table><tr><td><p>a<p>b</table>", "a\n\nb"],
  ["raised, lowered and struck text", "10<sup>2</sup> H<sub>2</sub>O <del>$5</del> $4", "10<sup>2</sup> H<sub>2</sub>O ~~$5~~ $4"],
  ["br in pre", "<pre>a<br>  b<br><br>c</pre>", "```\na\n  b\n\nc\n```"],
  ["a block for each line of code", '<pre class="lang-sh"><div>a</div><div>b &lt;</div></pre>', "```sh\na\nb <\n```"],
])("Markdown keeps %s", async (_, markup, markdown) => {
  expect(await valueOf('css="main" type="markdown"', `<main>${markup}</main>`)).toBe(markdown);
});

test("a selected table is a table in Markdown", async () => {
  expect(await valueOf('css="table" type="markdown"', "<table><tr><td>a<td>b</table>")).toBe(table(["a", "b"]));
});

test("a table whose spans cover millions of cells is refused", async () => {
  const page = `<table><tr>${"<td rowspan=0 colspan=1000>x".repeat(9)}${"<tr>".repeat(1000)}</table>`;
  await expect(valueOf('css="table" type="markdown"', page)).rejects.toThrow(/5,000,000 cells/);
});

const DOT = "data:image/gif;base64,R0lGOD";

test.each([
  [`<img src="${DOT}" data-srcset="/s.jpg 300w, /a.jpg 900w">`],
  [`<picture><source data-srcset="/a.avif"><source data-srcset="/a.jpg 2x"><img src="${DOT}"></picture>`],
  ['<img src="/none.gif" file="/a.jpg">'],
  ['<img src="/blur.jpg" data-lazy-srcset="/a.jpg">'],
  [`<img src="${DOT}" srcset="/a.jpg 2x">`],
  [`<img src="${DOT}" srcset="${DOT}" data-src="/a.jpg">`],
  [`<img src="${DOT}"> <noscript><img src="/a.jpg"></noscript>`],
  ['<noscript><img src="/a.jpg"></noscript><img src="/i/blank.gif">'],
  ['<img data-src="/a.jpg"><noscript><img src="/a_small.jpg"></noscript>'],
  ['<img src="/a.jpg"><noscript><img width="1" height="1" src="/count"></noscript>'],
])("%s shows one picture", async (markup) => {
  const page = `<div>${markup}</div>`;
  expect(await valueOf('css="div" type="markdown"', page)).toBe(`![](${SITE}/a.jpg)`);
  expect(await valueOf('css="img" type="url"', page)).toBe(`${SITE}/a.jpg`);
  expect(await valueOf('css="div" type="html"', page)).not.toContain("data:");
});

test.each([
  ['css="img@src"', `<img src="${DOT}" data-src="/a.jpg">`, `${SITE}/a.jpg`],
  ['css="p" type="html"', '<p><noscript>No!<img src=/a.jpg onerror="x()"></noscript>', `<img src="${SITE}/a.jpg">`],
  [
    'css="img@src"',
    `<p>${"中".repeat(3000)}<img src="${DOT}"><noscript><img src=/a.jpg></noscript>${"文".repeat(3000)}`,
    `${SITE}/a.jpg`,
  ],
  ['css="p" type="html"', '<p><source data-srcset="/a.webp">', `<source srcset="${SITE}/a.webp">`],
])("%s on %s", async (key, page, value) => {
  expect(await valueOf(key, page)).toBe(value);
});

const SVG = '<svg viewBox="0 0 9 9"><linearGradient id="g"/><foreignObject><p>in</p></foreignObject></svg>';

test.each([
  ["linearGradient@id", SVG, "g"],
  ["svg > lineargradient:first@id", SVG, "g"],
  ["foreignObject p", SVG, "in"],
  ["svg[viewBox^='0']@viewbox", SVG, "0 0 9 9"],
  [".price", '<p class="Price">1', "1"],
  ["div #TOTAL", '<div><p id="total">1', "1"],
  [".price", '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN"><p class="Price">1', "1"],
  [".price", '<!doctype html><p class="Price">1', null],
  ["[class=price]", '<p class="Price">1', null],
])("%s on %s is %s, as in a browser", async (css, page, value) => {
  expect(await valueOf(`css="${css}"`, page)).toBe(value);
});

test("a row's keys know that their page is in quirks mode", async () => {
  const { rows } = await extract('<rows css=".ROW"/><key id="k" css=".n"/>', '<p class="row"><b class="N">1</b>');
  expect(rows).toEqual([{ k: "1" }]);
});
