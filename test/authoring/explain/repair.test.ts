import { expect, test } from "vitest";
import { repairFilter } from "../../../authoring/repair/filter.ts";
import { rewriteFilter } from "../../../authoring/repair/rewrite.ts";
import { RuleText } from "../../../authoring/rule-text/rule-text.ts";
import { Workpiece } from "../../../authoring/trial/inputs.ts";
import { compile, pageOf, ruleWith, tryOn } from "./support.ts";

const NAMES =
  "Copper kettle,Walnut desk lamp,Linen apron,Garden shears,Oak cutting board,Enamel coffee mug,Wool blanket,Brass door hook,Canvas tote bag,Steel lunch box".split(
    ",",
  );
const record = (at) => ({
  name: NAMES[at],
  url: `/item/${100 + at}`,
  price: `$${11 + at * 7}.50`,
  day: `2026-03-${10 + at}`,
  sale: at % 2 ? `Save ${at}0%` : "",
});
const [OLD, MIXED, NEW] = [
  [0, 1, 2, 3, 4],
  [6, 5, 0, 1, 2],
  [5, 6, 7, 8, 9],
].map((some) => some.map(record));

const around = (list, next = '<a class="next" href="/list?p=2">Next</a>') =>
  `<ul class="menu"><li><a href="/">Home</a></li><li><a href="/about">About us</a></li></ul>${list}<p><a href="/list?p=2">2</a> ${next} <a href="/list?p=9">Last</a></p>`;
const design = (open, row, close, next) => (records) => around(open + records.map(row).join("\n") + close, next);
const sale = ({ sale: text }, name) => (text ? `<span class="${name}">${text}</span>` : "");

const FIRST = design(
  '<ul class="items">',
  (r) =>
    `<li class="item"><a class="name" href="${r.url}">${r.name}</a> <span class="price">${r.price}</span>${sale(r, "sale")} <span class="day">${r.day}</span></li>`,
  "</ul>",
);
const RENAMED = (records) =>
  FIRST(records).replace(/class="(\w+)"/g, (_, name) => `class="c${Buffer.from(name).toString("hex")}"`);
const REBUILT = design(
  '<div class="grid">',
  (r) =>
    `<div class="card"><time>${r.day}</time>${sale(r, "badge")}<div class="body"><b class="cost">${r.price}</b><h3><a href="${r.url}">${r.name}</a></h3></div></div>`,
  "</div>",
  '<a class="forward" href="/list?p=2">Next</a>',
);
const table = (...names) =>
  design("<table>", (r) => `<tr>${names.map((name) => `<td>${r[name]}</td>`).join("")}</tr>`, "</table>");
const api = (records) => JSON.stringify({ items: records });
const NESTED = (records) =>
  JSON.stringify({
    data: {
      tags: ["a"],
      results: records.map(({ name, price, day }) => ({ info: { title: name }, cost: price, date: day })),
    },
  });

const CSS =
  '<page css="a.next@href"/><rows css="ul.items li"/><key id="name" css="a.name"/><key id="to" css="a.name@href"/><key id="price" css=".price" type="number"/><key id="sale" css=".sale"/><key id="day" css=".day" type="date"/>';
const XPATH = `<page xpath="//a[@class='next']/@href"/><rows xpath="//li[@class='item']"/><key id="name" xpath="./a/text()"/><key id="price" xpath="span[@class='price']"/>`;
const MARKERS = `<page start='class="next" href="' end='"'/><key id="to" start='&lt;a class="name" href="' end='"'/><key id="name" start='">' end="&lt;/a>"/><key id="price" start='class="price">' end="&lt;"/>`;
const CELLS =
  '<rows css="tr"/><key id="name" css="td:nth-child(1)"/><key id="price" css="td:nth-child(2)"/><key id="day" css="td:nth-child(3)"/>';
const JSON_KEYS =
  '<rows json="$.items[*]"/><key id="name" json="$.name"/><key id="price" json="$.price" type="number"/><key id="day" json="$.day"/>';

const rowsOn = async (text, source) => (await tryOn(text, source)).filters[0].rows.map(({ values }) => values);

async function repair(inside, before, today, worked = inside) {
  const text = ruleWith(inside);
  const plan = await compile(text);
  const workpiece = (source) => new Workpiece(plan, { page: pageOf(source), readers: ["f"], ancestors: {}, now: 0 });
  const keepsake = { workpiece: workpiece(before), rows: await rowsOn(ruleWith(worked), before) };
  const result = repairFilter(plan.filters[0], [keepsake], [workpiece(today)]);
  return { ...result, text: rewriteFilter(new RuleText(text), "t", plan.filters[0], result.filter).text };
}

test.each([
  ["css after renaming", CSS, FIRST, RENAMED, MIXED, "css="],
  ["css after renaming, with no known record", CSS, FIRST, RENAMED, NEW, "css="],
  ["css after rebuilding", CSS, FIRST, REBUILT, MIXED, 'css="a.forward@href"'],
  [
    "a date by its own element, though the whole row reads as that date too",
    '<rows css="ul.items li"/><key id="name" css="a"/><key id="day" css="span.day" type="date"/>',
    FIRST,
    design(
      "<main>",
      (r) => `<div class="card"><time>${r.day}</time><h3><a href="${r.url}">${r.name}</a></h3><b>${r.price}</b></div>`,
      "</main>",
    ),
    MIXED,
    '<key id="day" css="time"',
  ],
  ["xpath after renaming", XPATH, FIRST, RENAMED, MIXED, '<key id="price" xpath='],
  ["xpath after rebuilding", XPATH, FIRST, REBUILT, MIXED, "<rows xpath="],
  ["markers after renaming", MARKERS, FIRST, RENAMED, MIXED, '<key id="price" start='],
  ["markers whose fields changed order", MARKERS, FIRST, REBUILT, MIXED, '<key id="price" start='],
  [
    "columns that changed order",
    CELLS,
    table("name", "price", "day"),
    table("day", "name", "price"),
    MIXED,
    '<rows css="tr"/>',
  ],
  [
    "columns that changed order, with no known record",
    CELLS,
    table("name", "price", "day"),
    table("day", "name", "price"),
    NEW,
    '<rows css="tr"/>',
  ],
  ["a table that became divs", CELLS, table("name", "price", "day"), REBUILT, MIXED, ".card"],
  ["json", JSON_KEYS, api, NESTED, MIXED, "$.data.results[*]"],
  ["json, with no known record", JSON_KEYS, api, NESTED, NEW, "$.info.title"],
  [
    "json that moved into a script",
    JSON_KEYS,
    api,
    (records) => `<p>Hi</p><script>var state = ${api(records)};</script>`,
    MIXED,
    'start="state ="',
  ],
  [
    "an address that moved to another attribute",
    CSS,
    FIRST,
    (records) => FIRST(records).replaceAll('"name" href', '"name" data-to'),
    MIXED,
    'type="url"',
  ],
])("mends %s", async (_, inside, before, after, records, spelling) => {
  const { text, abstentions } = await repair(inside, before(OLD), after(records));
  expect(abstentions).toEqual([]);
  expect(text).toContain(spelling);
  // The proof is on records that the repair has not seen together.
  for (const some of [records, [...NEW].reverse()])
    expect(await rowsOn(text, after(some))).toEqual(await rowsOn(ruleWith(inside), before(some)));
  expect(
    (await tryOn(text, after(records))).filters[0].explanations.filter(({ subject }) => subject === "page"),
  ).toEqual([]);
});

const dearer = (records) => records.map((each) => ({ ...each, price: each.price.replace("$", "$1") }));

test.each([
  ["partly new records", FIRST(MIXED)],
  ["only new records", FIRST(NEW)],
  ["other prices", FIRST(dearer(OLD))],
  [
    "other prices beside the old ones",
    FIRST(OLD).replace(/<span class="price">\$(.*?)<\/span>/g, '<del>$$$1</del><span class="price">$$1$1</span>'),
  ],
  ["one record", FIRST(OLD.slice(0, 1))],
])("leaves a rule alone on a page with %s", async (_, today) => {
  expect(await repair(CSS, FIRST(OLD), today)).toMatchObject({ changes: [], abstentions: [] });
});

test.each([
  ["a field is gone", FIRST(MIXED).replace(/<span class="price">.*?<\/span>/g, ""), { key: "price" }],
  [
    "a field is gone, and so are the known records",
    FIRST(NEW).replace(/<span class="price">.*?<\/span>/g, ""),
    { key: "price" },
  ],
  [
    "two places could be the field",
    FIRST(NEW).replace(/<span class="price">\$(.*?)<\/span>/g, '<b class="x">$$$1</b><b class="y">$$1$1</b>'),
    { key: "price" },
  ],
  ["the list is gone", around("<h1>We are closed for maintenance</h1>"), { part: "rows" }],
  ["there is no next link", FIRST(MIXED).replace(/<a class="next".*?<\/a>/, ""), { part: "page" }],
])("abstains when %s", async (_, today, abstention) => {
  expect(await repair(CSS, FIRST(OLD), today)).toMatchObject({ changes: [], abstentions: [abstention] });
});

test("goes by the kept rows when the rule was edited and finds nothing on the old page either", async () => {
  const { text } = await repair(
    CSS.replace("ul.items", "ol").replace(".price", ".oops"),
    FIRST(OLD),
    FIRST(MIXED),
    CSS,
  );
  expect(await rowsOn(text, FIRST(NEW))).toEqual(await rowsOn(ruleWith(CSS), FIRST(NEW)));
});

test("does not trade a parameter for a selector", async () => {
  const text =
    '<task id="t"><param id="p" default=".a"/><filter id="f" in="http://site.example/"><key id="k" css="${param.p}"/></filter></task>';
  const [[before], [after]] = [(await compile(text)).filters, (await compile(text.replace(".a", ".b"))).filters];
  expect(() => rewriteFilter(new RuleText(text), "t", before, after)).toThrow("made from a parameter");
});
