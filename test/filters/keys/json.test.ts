import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readJson, stringifyExactly } from "../../../filters/keys/json.ts";
import { extract, valueOf } from "../page/extract.ts";

test.each([
  ["{a:!0,b:!1,c:void 0,d:NaN,e:-Infinity}", { a: true, b: false, c: null, d: null, e: null }],
  ["[.5,1e3,0x10,-2,+3,1_000,,5.]", [0.5, 1000, 16, -2, 3, 1000, null, 5]],
  ["{a:`x}`,b:'\\u{1F600}\\x41',c:'a'+\"b\",1:2,['k']:3}", { a: "x}", b: "😀A", c: "ab", 1: 2, k: 3 }],
  [
    "{r:/[}'\"]/g,f(){return '}'},g:x=>x,h:other.name,n:1}</script><p>it's",
    { r: null, f: null, g: null, h: null, n: 1 },
  ],
  ["{at:new Date(1772330400000),inner:JSON.parse('{\"a\":1}')}", { at: 1772330400000, inner: { a: 1 } }],
  ["s = JSON.parse(decodeURIComponent('%7B%22a%22%3A1%7D'));", { a: 1 }],
  [
    'x=(function(a,b,c){c.n=a;return {list:[{n:a},c],no:b}}("pan",null,{}));',
    { list: [{ n: "pan" }, { n: "pan" }], no: null },
  ],
  ["(function(a){return {n:a}})(7)", { n: 7 }],
  ["(function(){ var data = {a:1}; use(data) })()", { a: 1 }],
  ["{a:'two\nlines'}", { a: "two\nlines" }],
  ['{"a":"two\nlines"}', { a: "two\nlines" }],
  ['//<![CDATA[\n{"a":1}\n//]]>', { a: 1 }],
  ['//<![CDATA[{"a":1}//]]>', { a: 1 }],
  ['/*<![CDATA[*/ [{"a":1}] /*]]>*/', [{ a: 1 }]],
  ['<![CDATA[{"a":1}]]>', { a: 1 }],
  ['<!--\n{"a":1}\n-->', { a: 1 }],
  ['// see [1] <here>\n{"a":1}', { a: 1 }],
  ["{a:process.exit(1),b:2}", { a: null, b: 2 }],
  ["see [note]", undefined],
  ["<!--[if IE]><p>", undefined],
  ["{a:1", undefined],
])("%s", (source, value) => {
  expect(readJson(source)).toEqual(value);
});

test("a script's long integers keep their digits, and its names stay names", () => {
  expect(stringifyExactly(readJson("{id:-12345678901234567890,__proto__:{a:1}}"))).toBe(
    '{"id":-12345678901234567890,"__proto__":{"a":1}}',
  );
});

test("a script that is nested without end is no data", () => {
  expect(readJson(`${"[".repeat(100_000)}!0${"]".repeat(100_000)}`)).toBeUndefined();
});

const LINES = '{"n":"a","t":[1,2]}\n{"n":"b","t":[3]}\n';

test.each([
  ["plain lines", LINES],
  ["a BOM, CRLF and blank lines", `\ufeff\r\n${LINES.replaceAll("\n", "\r\n\r\n")}`],
  ["gzip", gzipSync(LINES)],
  ["record separators", LINES.replaceAll('{"n"', '\x1e{"n"')],
  ["values of several lines", '{\n  "n": "a"\n}\n{\n  "n": "b"\n}'],
  ["a comment and a fence", `# export\n\`\`\`json\n${LINES}\`\`\`\n`],
  ["Python's NaN", LINES.replace("3", "NaN, -Infinity")],
  ["a comma after each line", LINES.replaceAll("\n", ",\n")],
  ["values on one line", '{"n":"a"}{"n":"b"}'],
])("JSON Lines with %s has a row for each value, with <rows> and without", async (_, page) => {
  for (const rows of ['<rows json="$"/>', ""])
    expect((await extract(`${rows}<key id="n" json="$.n"/>`, page)).rows).toEqual([{ n: "a" }, { n: "b" }]);
});

test.each([
  ['<rows json="$.t"/><key id="v" json="$"/>', LINES, ["1", "2", "3"]],
  ['<rows json="$"/><key id="v" json="$[1]"/>', "[1,2]\n[3,4]", ["2", "4"]],
  ['<rows json="$"/><key id="v" json="$"/>', '"a"\n2', ["a", "2"]],
  ['<rows json="$"/><key id="v" json="$.n"/>', '{"n":"a"}\n', ["a"]],
  ['<rows json="$"/><key id="v" json="$.n"/>', '[\n{"n":"a"},\n{"n":"b"}\n];', ["a", "b"]],
])("%s on %j", async (body, page, values) => {
  expect((await extract(body, page)).rows.map(({ v }) => v)).toEqual(values);
});

test("every match is taken from every line", async () => {
  expect((await extract('<key id="n" json="$.n" all="true"/>', LINES)).rows).toEqual([{ n: ["a", "b"] }]);
});

test.each([
  [`${LINES}{"n":"c`, 3],
  [`${LINES}\noops\n${LINES}`, 4],
  [`{"n":a"}\n${LINES}`, 1],
])("a broken line of JSON Lines fails the page by its number", async (page, line) => {
  await expect(valueOf('json="$.n"', page)).rejects.toThrow(`line ${line} of the JSON Lines is not JSON`);
});
