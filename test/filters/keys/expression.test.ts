import { expect, test } from "vitest";
import { refusalOf, taskWith } from "../../rdf/compile.ts";
import { serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { extract, SITE } from "../page/extract.ts";

const PAGE = '{"name":"Gold Pan","price":0.1,"tags":["a","b"],"specs":{"sizes":[{"cm":30},{"cm":40}]}}';
const KEYS = `<key id="name" json="$.name"/><key id="price" json="$.price" type="number"/><key id="none" json="$.no"/>
  <key id="tags" json="$.tags" all="true"/><key id="specs" json="$.specs" type="json"/><key id="单-价" json="$.price"/>`;

test.each([
  ['expr="price * 3"', 0.3],
  ['expr="price * 3" type="text"', "0.3"],
  ['expr="price > 1"', false],
  ['expr="price > 0 ? 1 : 2"', 1],
  [`expr="price > 1 ? 'big' : $lowercase(name)"`, "gold pan"],
  ['expr="f.name &amp; none &amp; `单-价`"', "Gold Pan0.1"],
  ['expr="none * 2"', null],
  ['expr="none * 2" default="0"', 0],
  ['expr="$exists(none)"', false],
  ['expr="$count(tags)"', 2],
  ['expr="tags.$uppercase($)" all="true"', ["A", "B"]],
  ['expr="tags" join="+"', "a+b"],
  ['expr="$sum(specs.sizes[cm > $$.price].cm)"', 70],
  [`expr="{'n': name}" type="json"`, '{"n":"Gold Pan"}'],
  ['expr="$keys($)" join=" "', "name price tags specs 单-价"],
  ['expr="name" regex="\\w+$"', "Pan"],
  [`expr="'/p/' &amp; tags[0]" type="url"`, `${SITE}/p/a`],
  ['expr="_url"', `${SITE}/dir/page.html`],
  ['expr="$now()"', "2026-03-10T04:00:00.000Z"],
  [`expr="$now('[H01]', '+0800')"`, "12"],
])("%s gives %j", async (attributes, value) => {
  const { rows, warnings } = await extract(`${KEYS}<key id="k" ${attributes}/>`, PAGE);
  expect([rows[0].k, warnings]).toEqual([value, []]);
});

test("an expression sees earlier expressions and ancestors, stands in <or>, and can drop a row", async () => {
  const below = `<filter id="g" in="f._list"><rows css="li"/><key id="n" type="number"/><key id="twice" expr="n * 2" min="4"/>
    <key id="label" css="b"><or expr="f.title &amp; twice"/></key></filter>`;
  const page = "<h1>T</h1><ul><li>1<li>2<li><b>3</b></ul>";
  const { rows } = await extract('<key id="title" css="h1"/><key id="_list" css="ul"/>', page, { below });
  expect(rows[0].g.map(({ label }) => label)).toEqual(["T4", "3"]);
});

test.each([
  ["name * 2", /must evaluate to a number/],
  ["1 / 0", /finite|range/],
  ["$uppercase", /a function/],
  ["($f := function($n) { 1 + $f($n) }; $f(1))", /stack/i],
  ["$require('fs')", /non-function/],
])("%s is null, with the reason", async (expr, reason) => {
  const { rows, warnings } = await extract(`${KEYS}<key id="k" expr="${expr}"/>`, PAGE);
  expect([rows[0].k, ...warnings]).toEqual([null, expect.stringMatching(reason)]);
});

test.each(["$process", "$globalThis", "$fetch", "name.constructor", "tags.constructor", "specs.__proto__"])(
  "%s reaches nothing outside the row",
  async (expr) => {
    expect((await extract(`${KEYS}<key id="k" expr="${expr}"/>`, PAGE)).rows[0].k).toBeNull();
  },
);

test.each([
  ['expr="price +"', /bad-expr/],
  ['expr="pirce * 2"', /no key "pirce"[^]*did you mean "price"/],
  ['expr="${f.price} * 2"', /name a key without/],
  ['expr="later"', /later-key/],
  ['expr="f"', /name one of its keys/],
  ['expr="f.no"', /no key "no"/],
  ['expr="price" css="b"', /conflict/],
])("%s is a mistake", async (attributes, message) => {
  const body = `${KEYS}<key id="k" ${attributes}/><key id="later"/>`;
  expect((await refusalOf(taskWith(body))).message).toMatch(message);
});

test("an expression that never ends fails its page at the filter's time limit", async () => {
  const site = await serve({ "/": "<b>1</b>" });
  const rule = `<task id="t"><filter id="f" in="${site.url}/" timeout="1s"><key id="n" css="b"/>
    <key id="k" expr="($f := function() { $f() }; $f())"/></filter></task>`;
  const { problems } = await workspace().run(rule, { status: "failed" });
  expect(problems).toMatchObject([{ code: expect.stringMatching(/timeout/) }]);
});
