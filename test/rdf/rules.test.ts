import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { escapeReferences } from "../../rdf/escape.ts";
import { compile, planOf, refusalOf, taskWith } from "./compile.ts";
import { CLASSIC, SHORT } from "./spellings.ts";

const startOf = (plan) => plan.filters[0].keys[0].attempts[0].cut.start;
const task = (body) => `<task id="t">${body}</task>`;
const filter = (id, input, body = '<key id="k"/>') => `<filter id="${id}" in="${input}">${body}</filter>`;
const ROOT = filter("a", "https://site.example/");

test("the two spellings, in any letter case, give one plan", async () => {
  const plan = await planOf(SHORT);
  expect(await planOf(CLASSIC)).toEqual(plan);
  expect(await planOf(SHORT.replace(/<\/?\w+|(?<= )(id|in|end)=/g, (name) => name.toUpperCase()))).toEqual(plan);
});

test("no-break and wide spaces between attributes and elements are spaces", async () => {
  const rule = (space) =>
    `${space}<task${space}id="t">${space}<filter id="f"${space}in="text:a\u00a0b"><key id="k"${space}/></filter></task>${space}`;
  for (const space of ["\u00a0", "\u3000"]) expect(await planOf(rule(space))).toEqual(await planOf(rule(" ")));
  expect((await planOf(rule(" "))).filters[0].inputs[0].template).toEqual(["a\u00a0b"]);
});

test("any text means the same as an attribute, as an element and in CDATA", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."<>&\"' \n\t01中😀;#]", "&amp;", "<!--", "-->"), minLength: 1 });
  const escape = (value) => value.replace(/[<&">]/g, (character) => `&#${character.charCodeAt(0)};`);
  const same = async (value) => {
    const cdata = `<![CDATA[${value.replaceAll("]]>", "]]]]><![CDATA[>")}]]>`;
    const plan = await planOf(taskWith(`<key id="k" start="${escape(value)}"/>`));
    expect(startOf(plan)).toBe(value);
    for (const content of [escape(value), `\n  ${cdata}\n`])
      expect(await planOf(taskWith(`<keys><key><id> k </id><start>${content}</start></key></keys>`))).toEqual(plan);
  };
  await fc.assert(fc.asyncProperty(text, same), { seed: 1, numRuns: 100 });
});

test("a damaged rule file compiles, or is refused with places inside it", async () => {
  const scraps = [
    ..."<>/\"'&=. \n\0[]",
    "",
    "${",
    "}",
    "{page}",
    "${f2.content}",
    "f1",
    "<!--",
    "<![CDATA[",
    "<?",
    "<page/>",
  ];
  const names = ["<constructor/>", "<__proto__/>", ' __proto__="x"', "<key/>", "<filter/>", "<sql/>", "<database/>"];
  const edit = fc.tuple(fc.nat(1000), fc.nat(8), fc.constantFrom(...scraps, ...names));
  const survives = async (seed, edits) => {
    const rule = edits.reduce((text, [at, cut, scrap]) => text.slice(0, at) + scrap + text.slice(at + cut), seed);
    const lines = rule.split("\n");
    for (const { line, column, sourceLine } of (await refusalOf(rule))?.diagnostics ?? []) {
      expect(sourceLine.replace(/\*/g, (_, at) => lines[line - 1][at])).toBe(lines[line - 1]);
      expect(column).toBeLessThanOrEqual(sourceLine.length + 1);
    }
  };
  const edits = fc.array(edit, { minLength: 1, maxLength: 2 });
  await fc.assert(fc.asyncProperty(fc.constantFrom(CLASSIC, SHORT), edits, survives), { seed: 1, numRuns: 1500 });
});

test.each([
  ["<start>000001</start>", "000001"],
  ["<start> </start>", " "],
  ["<start>?a=1&b=2&copy=3&amp;&nbsp;</start>", "?a=1&b=2&copy=3&&nbsp;"],
  ["<start>a < b <3</start>", "a < b <3"],
  ["<start>a<!-- why\n -->b</start>", "ab"],
  ["<start>\n <!-- why -->\n <![CDATA[ &amp; ]]>\n</start>", " &amp; "],
  ["<start>a\r\nb&#x4e2d;</start>", "a\nb中"],
  ["<start>${f.k}</start>", "${f.k}"],
])("reads %j", async (element, expected) => {
  expect(startOf(await planOf(taskWith(`<key id="k">${element}</key>`)))).toBe(expected);
});

test.each([
  ["utf-8", "\ufeff"],
  ["utf-8", '\n<?xml version="1.0"?><!DOCTYPE task SYSTEM "task.dtd">'],
  ["utf-16le", "\ufeff"],
  ["utf-16be", '\ufeff<?xml version="1.0" encoding="UTF-16"?>'],
  ["big5", "<?xml version='1.0' encoding='Big5'?>"],
  ["gb18030", '<?xml version="1.0" encoding="gb2312"?>'],
  ["gb18030", ""],
  ["gb18030", '<?xml version="1.0" encoding="UTF-8"?>'],
  ["utf-8", '<?xml version="1.0" encoding="GBK"?>'],
])("reads %s that begins with %j", async (encoding, head) => {
  const { plans, warnings } = await compile(iconv.encode(head + taskWith('<key id="k" start="中文字"/>'), encoding));
  expect([startOf(plans[0]), warnings.length]).toEqual(["中文字", 0]);
});

test.each([
  ["a.k", { kind: "key", use: "either" }],
  ["${a.k}", { kind: "key", use: "either" }],
  ["a.url", { kind: "key", use: "fetch" }],
  ["a._url", { kind: "key", use: "fetch" }],
  ["a.html", { kind: "key", use: "read" }],
  ["seeds.csv", { kind: "path" }],
  ["${a.url}/more", { kind: "address" }],
  ["${param.list}", { kind: "address", template: [{ value: "https://site.example/" }, { kind: "now" }] }],
])("the input %s", async (input, expected) => {
  const param = '<param id="list" default="https://site.example/${now:yyyy}"/>';
  const parent = filter("a", "https://site.example/", '<key id="k"/><key id="url"/><key id="html" type="html"/>');
  const { filters } = await planOf(task(param + filter("b", input) + parent), { files: ["seeds.csv"] });
  expect(filters.find(({ id }) => id === "b").inputs).toMatchObject([expected]);
});

test.each([
  ["http://127.0.0.1:8080${a.k}", ["127.0.0.1:8080"]],
  ["http://10.0.0.200${a.k}", ["10.0.0.200:80"]],
  ["http://127.0.0.1:${param.port}${a.k}", ["127.0.0.1:81"]],
  ["http://127.0.0.1:${a.k}/", []],
  ["http://10.0.0.${a.k}/", []],
  ["http://${a.k}:8080/", []],
])("%s counts as writing the hosts %j", async (input, hosts) => {
  const { http } = await planOf(task(`<param id="port" default="81"/>${ROOT}${filter("b", input)}`));
  expect(http.allowedHosts).toEqual(["site.example:443", ...hosts]);
});

test("a parameter may hold {page}, and what is passed in is never expanded", async () => {
  const rule = task(`<param id="p" default="x"/><page/>${filter("b", "a.k")}${filter("a", "${param.p}")}`);
  const [root] = (await planOf(rule, { params: { p: "https://site.example/{page}?${env.HOME}" } })).filters;
  expect(root.page.kind).toBe("numbers");
  expect(root.inputs[0].template.slice(1)).toEqual([{ kind: "page" }, { kind: "constant", value: "?${env.HOME}" }]);
});

test("escaped text is just that text, in a template, in SQL and in any other setting", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."${}a.", "${", "${$}", "${env.HOME}", "${now}", "${f.k}") });
  const same = async (inner) => {
    const [plain, written] = [`<${inner}>`, `<![CDATA[<${escapeReferences(inner)}>]]>`];
    const { filters, blocks, http } = await planOf(
      task(`${filter("f", "https://site.example/", `<key id="k"><start>${written}</start><default>${written}</default></key>`)}
        <http><useragent>${written}</useragent></http>
        <database><setup>select '${written}'</setup><sql>select '\${f.k}${written}'</sql></database>`),
    );
    const [{ attempts, default: template }] = filters[0].keys;
    expect([attempts[0].cut.start, template.join(""), http.userAgent]).toEqual([plain, plain, plain]);
    expect(blocks[0].setup).toEqual([[`select '${plain}'`]]);
    expect(blocks[0].sqls[0].statements[0][1].value.slice(1).join("")).toBe(plain);
  };
  await fc.assert(fc.asyncProperty(text, same), { seed: 1, numRuns: 150 });
});

test("a dollar sign before a reference is a dollar sign", async () => {
  const [, key] = (await planOf(taskWith('<key id="k"/><key id="price" default="$${f.k}"/>'))).filters[0].keys;
  expect(key.default).toMatchObject(["$", { key: "k" }]);
});

test("a filter's parent is the deepest that it refers to", async () => {
  const rule = task(filter("c", "https://site.example/${a.k}/${b.k}") + filter("b", "a.k") + ROOT + filter("d", "a.k"));
  expect((await planOf(rule)).filters.map(({ path }) => path.join(""))).toEqual(["a", "ab", "abc", "ad"]);
});

test("an option is trimmed, unless it is only spaces", async () => {
  const options = [];
  const rule = taskWith('<class>c</class><option name="a">\n x\n</option><option name="b" value=" "/>');
  const describeClass = async (_name, _base, given) => (options.push(given), { keys: ["k"], types: {} });
  await compile(rule, { describeClass });
  expect(options).toEqual([{ a: "x", b: " " }]);
});

const cron = (expression) => ({ kind: "cron", expression });

test.each([
  ["", { kind: "never" }],
  ["-1", { kind: "never" }],
  ["0", cron("0 0 * * *")],
  ["23", cron("0 23 * * *")],
  ["07:30", cron("30 7 * * *")],
  ["every 15m", { kind: "every", intervalMs: 900_000 }],
  ["every 2 hours", { kind: "every", intervalMs: 7_200_000 }],
  ["*/5  9-17 * * MON-FRI", cron("*/5 9-17 * * MON-FRI")],
])("autotime %j", async (autotime, expected) => {
  expect((await planOf(taskWith('<key id="k"/>', `autotime="${autotime}"`))).schedule).toEqual(expected);
});

test.each(["24", "-2", "7:60", "every 0m", "every 15", "daily", "0 25 * * *", "a b c d e", "0 0 31 2 *"])(
  "autotime %j is refused",
  async (autotime) => {
    expect((await refusalOf(taskWith('<key id="k"/>', `autotime="${autotime}"`))).diagnostics).toHaveLength(1);
  },
);
