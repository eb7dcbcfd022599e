import { expect, test } from "vitest";
import { compile, planOf, refusalOf, taskWith } from "./compile.ts";

/** Files by their path from the rule's folder. A text without a root gets `<fragment>` around it. */
const having = (files) => ({
  async readFragment(file) {
    const text = files[file.replace("/rules/", "")];
    if (text === undefined) throw new Error("there is no such file");
    return typeof text === "string" ? Buffer.from(`<fragment>${text}</fragment>`) : text;
  },
});
const INCLUDE = '<include file="a.xml"/>';
const key = (id, css = id) => `<key id="${id}" css="${css}"/>`;
const task = (body, attributes = "") => `<task id="t" ${attributes}>${body}</task>`;
const filter = (body, attributes = 'in="https://site.example/"') => `<filter id="f" ${attributes}>${body}</filter>`;

// prettier-ignore
test.each([
  ["keys stand in its place", taskWith(key("p") + INCLUDE + key("b")), key("i"), taskWith(key("p") + key("i") + key("b"))],
  ["an own key wins, in the earlier place", taskWith(INCLUDE + key("i", "em")), `<key id="i" xpath="//i" all="true"/>${key("b")}`, taskWith(key("i", "em") + key("b"))],
  ["an own key before it wins too", taskWith(key("b", "em") + INCLUDE), key("i") + key("b"), taskWith(key("b", "em") + key("i"))],
  ["wrappers and the classic spelling", taskWith("<keys><include><file>a.xml</file></include><KEY><id>i</id><css>em</css></KEY></keys>"), `<keys>${key("i")}${key("b")}</keys>`, taskWith(key("i", "em") + key("b"))],
  ["own rows win whole", taskWith(`${INCLUDE}<rows css="li"/>`), `<rows xpath="//p"/>${key("b")}`, taskWith(`<rows css="li"/>${key("b")}`)],
  ["own settings win", taskWith(INCLUDE), `<in>https://a.example/</in><in>https://b.example/</in><time>3</time>${key("b")}`, task(filter(key("b"), 'in="https://site.example/" time="3"'))],
  ["a setting under its other name", task(INCLUDE + filter(key("b")), 'atuotime="3"'), "<autotime>5</autotime>", task(filter(key("b")), 'autotime="3"')],
  ["parameters", task(`<param id="p" default="em"/>${INCLUDE}`), `<param id="p" default="i"/>${filter(key("b", "${param.p}"))}`, taskWith(key("b", "em"))],
  ["a filter is completed", task(INCLUDE + filter(key("b", "em") + key("u"))), filter(key("b") + key("i"), 'in="https://a.example/" time="2"'), task(filter(key("b", "em") + key("i") + key("u"), 'in="https://site.example/" time="2"'))],
  ["http is completed", task(`<http delay="1s"><header name="A">1</header></http>${INCLUDE}${filter(key("b"))}`), '<http delay="2s" retries="1"><header name="a">2</header><header name="b">3</header></http>', task(`<http delay="1s" retries="1"><header name="a">1</header><header name="b">3</header></http>${filter(key("b"))}`)],
  ["databases add up", task(`${filter(key("b"))}${INCLUDE}<database table="y"/>`), '<database table="x"/>', task(`${filter(key("b"))}<database table="x"/><database table="y"/>`)],
  ["tasks", `<tasks>${INCLUDE}</tasks>`, taskWith(key("b")), taskWith(key("b"))],
])("%s", async (_, rule, fragment, same) => {
  expect(await planOf(rule, having({ "a.xml": fragment }))).toEqual(await planOf(same));
});

test("a fragment includes others by paths from itself, wins over them, and all are listed", async () => {
  const files = { "kinds/a.xml": `<include file="b.xml"/>${key("i", "em")}`, "kinds/b.xml": key("i") + key("b") };
  const { plans, fragments } = await compile(taskWith('<include file="kinds\\a.xml"/>'), having(files));
  expect(plans[0]).toEqual(await planOf(taskWith(key("i", "em") + key("b"))));
  expect(fragments).toEqual(["/rules/kinds/a.xml", "/rules/kinds/b.xml"]);
});

// prettier-ignore
test.each([
  ["a misspelt setting", { "a.xml": '\n<key id="k" cs="b"/>' }, "a.xml:2:13 unknown-attribute"],
  ["a reference", { "a.xml": '\n\n<key id="k" value="x ${f.no}"/>' }, "a.xml:3:22 unknown-key"],
  ["an element that cannot stand there", { "a.xml": `${key("b")}\n<sql/>` }, "a.xml:2:2 "],
  ["bad XML", { "a.xml": "\n<key>" }, "a.xml:2:8 malformed-xml"],
  ["a deeper fragment", { "a.xml": '<include file="d/b.xml"/>', "d/b.xml": '\n<key id="k" css=">"/>' }, "d/b.xml:2:18 bad-css"],
  ["another root", { "a.xml": Buffer.from(key("b")) }, "a.xml:1:2 unknown-element: an included file begins with <fragment>"],
  ["a missing file", {}, "RDF.xml:2:16 bad-include: cannot read a.xml: there is no such file"],
  ["a cycle", { "a.xml": '<include file="b.xml"/>', "b.xml": INCLUDE }, "b.xml:1:26 bad-include: the files include each other: a.xml → b.xml → a.xml"],
  ["an address", { "a.xml": '<include file="https://a.example/x.xml"/>' }, "a.xml:1:26 bad-include"],
])("%s is pointed at in its own file", async (_, files, place) => {
  const { message, diagnostics } = await refusalOf(taskWith(`\n${INCLUDE}`), having(files));
  expect(message).toMatch(new RegExp(`^(${place})`, "m"));
  for (const { file, includedAt } of diagnostics)
    expect(includedAt).toEqual(file === "RDF.xml" ? undefined : { file: "RDF.xml", line: 2, column: 16, length: 5 });
});

test("a fragment's password is starred, and its line is shown", async () => {
  const fragment = '<database url="postgres://u:hunter22@h/d" tabel="x"/>';
  const { message } = await refusalOf(task(filter(key("b")) + INCLUDE), having({ "a.xml": fragment }));
  expect(message).toMatch(/postgres:\/\/u:\*+@h[^]*included from RDF\.xml:1$/);
});

test("fragments that double at each level are refused", async () => {
  const levels = Array.from({ length: 40 }, (_, n) => [`${n}.xml`, `<include file="${n + 1}.xml"/>`.repeat(2)]);
  const files = { ...Object.fromEntries(levels), "40.xml": "" };
  expect((await refusalOf(taskWith('<include file="0.xml"/>'), having(files))).message).toContain("1,000 fragments");
});
