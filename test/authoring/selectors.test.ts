import { expect, test } from "vitest";
import { selectCss } from "../../filters/html/css.ts";
import { parseHtml } from "../../filters/html/parse.ts";
import { keyAcrossRows, keySelector, selectorFor } from "../../authoring/selectors/keys.ts";
import { kindOfName } from "../../authoring/selectors/names.ts";
import { rowSetsAround } from "../../authoring/selectors/row-sets.ts";
import { rowsSelector } from "../../authoring/selectors/rows.ts";

const times = (count, write) => Array.from({ length: count }, (_, at) => write(at + 1)).join("");
const MENU = `<ul class="menu">${times(7, (n) => `<li><a href="/m${n}">Menu ${n}</a></li>`)}</ul>`;
/** `data-x` marks the elements that a case is about, and `data-row` its rows. No selector uses either. */
function pageOf(html) {
  const { root } = parseHtml(MENU + html);
  return { root, marked: selectCss("[data-x]", root, false), rows: selectCss("[data-row]", root, false) };
}

test.each([
  ["meaningful", "title news_list event-card__date productName list2 entry-title zxxx_list author-name"],
  ["layout", "col-md-4 mt-2 md:flex text-sm clearfix w-1/2 fl text-gray-500"],
  [
    "passing",
    "css-1x2y3z sc-bdVaJa kXyZab Card_title__3xK9a odd row-even is-active post-1234 a1b2c3d card--big tag-jazz",
  ],
])("these names are %s", (kind, names) => {
  expect(names.split(" ").filter((name) => kindOfName(name) !== kind)).toEqual([]);
});

test.each([
  ['<p>a</p><p class="mt-2 price css-1x2y3z" data-x>b</p>', "p.price"],
  ['<span>a</span><span class="n" itemprop="name" data-x>b</span>', "[itemprop='name']"],
  ['<div>a</div><div class="Card_title__3xK9a" data-x>b</div>', "[class*='Card_title__']"],
  ["<dl><dt>Size</dt><dd>1</dd><dt>Price</dt><dd data-x>2</dd></dl>", "dt:contains('Price') + dd"],
  ['<div id="story"><a data-x>b</a></div>', "#story a"],
  ['<p>a</p><p id="post-9912" class="odd">a</p><p class="even" data-x>b</p>', "p:nth-of-type(3)"],
])("selects the element in %s", (html, css) => {
  const { root, marked } = pageOf(html);
  expect(selectorFor(marked[0], root)).toBe(css);
});

const LISTS = [
  [
    `<ul class="news">${times(4, (n) => `<li data-row class="${n % 2 ? "odd" : "even"}"><a data-x>Story ${n}</a><span>2026-01-0${n}</span></li>`)}</ul>`,
    "ul.news > li",
    "a",
  ],
  [
    `<table id="t"><tr><th>A<th>B</tr>${times(4, (n) => `<tr data-row><td>${n}<td data-x>Name ${n}</tr>`)}</table>`,
    "#t tr:has(td)",
    "td:nth-child(2)",
  ],
  [
    `<dl class="terms">${times(4, (n) => `<dt data-row>Term ${n}</dt><dd data-x>Meaning ${n}</dd>`)}</dl>`,
    "dl.terms > dt",
    "+ dd",
  ],
  [
    times(
      2,
      (m) =>
        `<section><h2>Month ${m}</h2>${times(3, (n) => `<div data-row class="event post-${m}${n}"><h3>Gig ${n}</h3><p>Text</p><p class="at" data-x>Hall ${n}</p></div>`)}</section>`,
    ),
    ".event",
    "p.at",
  ],
];

test.each(LISTS)("finds the rows and the key from one click in %s", (html, rowsCss, keyCss) => {
  const { marked, rows } = pageOf(html);
  const [found] = rowSetsAround(marked[1]);
  expect(found.map((row) => rows.indexOf(row))).toEqual(rows.map((_, at) => at));
  const { css, matches } = rowsSelector(rows);
  expect([css, matches.map((match) => rows.indexOf(match))]).toEqual([rowsCss, [...rows.keys()]]);
  expect(keyAcrossRows(marked[1], rows)).toMatchObject({ css: keyCss, accuracy: 1 });
});

test("a key that some rows lack does not read its neighbour there", () => {
  const { rows, marked } = pageOf('<p data-row><b class="fl" data-x>1</b><b>x</b></p><p data-row><b>y</b></p>');
  const examples = rows.map((context, at) => ({ context, target: marked[at] }));
  expect(keySelector(examples)).toMatchObject({ css: ".fl", accuracy: 1 });
});
