import { expect, test } from "vitest";
import { ruleWith, tryOn } from "./support.ts";

const LIST = `<h1>News</h1><ul class="news">
<li><b><a class="title new" href="/1">One</a></b> <span class="price">$5 <i>net</i></span><img src="/1.png"><time>03/04/2026</time><em></em></li>
<li><b><a class="title new" href="/2">Two</a></b> <span class="price">$7 <i>net</i></span><img src="/2.png"><time>05/06/2026</time><em></em></li>
</ul><table id="t"><tr><td>cell</td></tr></table><a class="next" href="javascript:go(2)">Next</a><form id="search"></form>
<!-- <p class="retired">old</p> -->
<script>window.state={"items":[{"headline":"One"}]};document.write("<p class=\\"late\\">x</p>")</script>`;
const SHELL = '<div id="app"></div><script src="app.js"></script>';
const API = '{"data":{"items":[{"name":"One","tags":[],"owner":{"city":"Oslo"},"note":null}]}}';

const rows = (settings) => `<rows ${settings}/><key id="k"/>`;
const key = (settings, inside = "") => `<rows css="li"/><key id="t" css="a"/><key id="k" ${settings}>${inside}</key>`;
const alone = (settings) => `<key id="k" ${settings}/>`;
const member = (path) => `<rows json="$.data.items[*]"/><key id="t" json="$.name"/><key id="k" json="${path}"/>`;
const paged = (settings) => `<page ${settings}/><key id="t" css="a"/>`;

test.each([
  [rows('css="ul.news li > a"'), LIST, "css", "`ul.news li` matches, `li > a` does not", 'css="ul.news li a"'],
  [rows('css="ul.nwes li"'), LIST, "css", '<ul class="news">', 'css="ul.news li"'],
  [rows('css="#news li"'), LIST, "css", "`#news` matches nothing", 'css=".news li"'],
  [rows('css="ul.news dd"'), LIST, "css", "`ul.news` matches, `dd` does not", "`li`"],
  [rows('css="p.late"'), LIST, "css", "only in a script", "`json` on the script's data, or `render`"],
  [rows('css="p.retired"'), LIST, "css", "only in a comment", "start and end"],
  [rows('css="div.card"'), SHELL, "css", "a script probably builds it", "render"],
  [rows('css="li"'), API, "css", "is JSON", "json="],
  [rows(`xpath="//table[@id='t']/tr"`), LIST, "xpath", "matches, `/tr` does not", "/tbody/tr"],
  [rows('json="$.items[*]"'), LIST, "json", "only in a script", 'start="window.state="'],
  [rows('json="$.items[*]"'), API, "json", "`data`", 'json="$.data.items[*]"'],
  [rows('json="$.data.itmes[*]"'), API, "json", "`$.data` matches, `.itmes` does not", 'json="$.data.items[*]"'],
  [rows('start="window.sate=" json="$.items[*]"'), LIST, "start", "matches up to `window.s`", 'start="window.state="'],
  [rows('regex="&lt;li>&lt;b>&lt;u>(.*?)&lt;/li>"'), LIST, "regex", "matches up to `<li><b><`", "u>"],
  [rows('csv="true"'), "a,b\n", "csv", "no line below", "first line"],
  [key('css="ul.news li a"'), LIST, "css", "is the row itself", 'css="a"'],
  [key('css="h1"'), LIST, "css", "outside the row", "<rows>"],
  [key('css="b@href"'), LIST, "css", "has no attribute `href`", 'css="b a@href"'],
  [key('css="img"'), LIST, "css", "which has no text", 'css="img@src"'],
  [key('css="em"'), LIST, "css", "which has no text", "render"],
  [key(`xpath=".//a[@class='title']"`), LIST, "xpath", '<a class="title new"', "contains(@class, 'title')"],
  [key('xpath="./a/@href"'), LIST, "xpath", "`./a` matches nothing", 'xpath=".//a/@href"'],
  [
    alone(`start='class="tit"' end="&lt;"`),
    LIST,
    "start",
    'matches up to `class="tit`; the page has `class="title new"`',
    `start='class="title new"'`,
  ],
  [
    alone(`start="&lt;SPAN CLASS='price'>" end="&lt;"`),
    LIST,
    "start",
    'the page has `<span class="price">`',
    `start='<span class="price">'`,
  ],
  [alone(`start='&lt;p class="late">' end="&lt;"`), LIST, "start", "only in a script", "render"],
  [key(`start='class="price">' end="&lt;/div>"`), LIST, "end", "the end marker matches up to `</`", "end="],
  [key('start="&lt;h1>" end="&lt;"'), LIST, "start", "occurs, but not in the row", "<rows>"],
  [key('css=".price" regex="(\\d+) net"'), LIST, "regex", "a regex sees the source", "<replace>"],
  [key('css=".price" regex="NET"'), LIST, "regex", "which has `net`", "capitals"],
  [
    key('css=".price"', '<replace regex="net" with=""/><replace regex="\\W|\\d" with=""/>'),
    LIST,
    "replace",
    "leaves nothing of `$5`",
    "less",
  ],
  [key('css="b" remove="a"'), LIST, "remove", "drops all of `One`", "less"],
  [key('css="a" type="number"'), LIST, "type", "`One`, which is no number", "type"],
  [key('css="time" type="date"'), LIST, "type", "ambiguous", 'format="dd/MM/yyyy"'],
  [alone('css="a.next@href"'), LIST, "type", "a link that runs a script", "regex"],
  [key('css=".none"', '<or css="a" regex="Three"/>'), LIST, "regex", "none of its 2 ways", ""],
  [key('css="a" keep="^T.{9}"'), LIST, "keep", '2 rows dropped: keep="^T.{9}" refuses `One`', "keep"],
  [key('css="a" drop="One"'), LIST, "drop", "1 row dropped", "drop"],
  [key('css=".price" type="number" min="6"'), LIST, "min", "refuses `5`", "min"],
  [key('css=".cost" default="0"'), LIST, "css", "every row has the default", ""],
  [member("$.city"), API, "json", "`owner`", 'json="$.owner.city"'],
  [member("$.note"), API, "json", "the value there is `null`", "default"],
  [paged('css="a.nxt@href"'), LIST, "css", "no next page", 'css="a.next@href"'],
  [paged('css="a.next"'), LIST, "css", "leads to no other http(s) address", "{page}"],
  [paged('form="#pager"'), LIST, "form", "`#pager` matches nothing", "`form#search`"],
  ['<follow regex="/news/"/><key id="t" css="a"/>', LIST, "regex", "no link stays", "`/1`"],
])("explains %s", async (inside, source, step, message, hint) => {
  const { filters } = await tryOn(ruleWith(inside), source);
  expect(filters[0].explanations).toMatchObject([
    { step, message: expect.stringContaining(message), hint: expect.stringContaining(hint), line: 1 },
  ]);
});

test("says both why a required key is null and that it drops the rows", async () => {
  const { ok, filters } = await tryOn(ruleWith(key('css=".prize" required="true"')), LIST);
  expect([ok, filters[0].rowCount]).toEqual([false, 0]);
  expect(filters[0].explanations.map(({ step, severity }) => `${step} ${severity}`)).toEqual([
    "css error",
    "required error",
  ]);
});

test("a key that some rows lack is no error", async () => {
  const { ok, filters } = await tryOn(ruleWith(key('css="a" regex="One"')), LIST);
  expect([ok, filters[0].keys[1].fillRate, filters[0].explanations[0].severity]).toEqual([true, 0.5, "note"]);
});

// html 0, head 1, body 2, ul 3, then li, a and i for each row.
const SMALL = '<ul><li><a href="/1">A</a><i>5</i></li><li><a href="/2">B</a><i>5</i></li></ul>';
const BELOW = (inside) => `<rows css="li"/><key id="block" type="raw"/></filter><filter id="g" in="f.block">${inside}`;

test.each([
  ['<rows css="li"/><key id="k" css="a@href"/>', [4, 7], [5, 8]],
  ['<rows xpath="//li"/><key id="k" xpath="./i/text()"/>', [4, 7], [6, 9]],
  ['<rows css="li"/><key id="k" start="&lt;i>" end="&lt;"/>', [4, 7], [6, 9]],
  [`<key id="u" start='&lt;li>&lt;a href="' end='"'/><key id="k" start="&lt;i>" end="&lt;"/>`, [4, 7], [6, 9]],
  ['<key id="k" css="i" all="true"/>', [], [6, 9]],
  [BELOW('<key id="k" css="i"/>'), expect.anything(), [6, 9]],
])("numbers the elements of %s", async (inside, rowNumbers, k) => {
  const { filters } = await tryOn(ruleWith(inside), SMALL);
  expect(filters.at(-1).pages[0].elements).toMatchObject({ rows: rowNumbers, keys: { k } });
});
