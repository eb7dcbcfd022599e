import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { createRuleHost } from "../../services/rules/rule-host.ts";
import { compile, refusalOf, taskWith } from "./compile.ts";

const FIXTURES = path.join(import.meta.dirname, "fixtures");

test.each(readdirSync(FIXTURES))("reports the mistakes of %s", async (file) => {
  const { message } = await refusalOf(readFileSync(path.join(FIXTURES, file)));
  await expect(`${message}\n`).toMatchFileSnapshot(`__snapshots__/${path.basename(file, ".xml")}.txt`);
});

test.each([
  ["", "1:1 the file holds no <task>"],
  ["<html/>", "1:2 expected <task>, not <html>"],
  ['<task id="t">\n  <filter>\n</task>', "3:3 <filter> from line 2 is not closed before </task>"],
  ['<task id="t">\r\n  <filter>\r\n', "2:4 <filter> is never closed"],
  ["<task/>\n</task>", "2:3 </task> closes nothing"],
  ["<task id=t/>", "1:7 the tag <task> is not well-formed"],
  ["<task\n  id=“t”/>", "2:3 the tag <task> is not well-formed"],
  ['<task id="t"\n<filter/></task>', "1:2 the tag <task> is not well-formed"],
  ['<task id="a" id="b"/>', /^1:1[34] .*repeated/],
  ["<task>\n <![CDATA[x</task>", "2:2 this <![CDATA[ never ends"],
  ["<task>\n <!-- x</task>", "2:2 this <!-- never ends"],
  ["<task/>\n<task/>", /^2:\d .*root/],
  ['<!DOCTYPE t [<!ENTITY a "b">]><task/>', "1:1 a DOCTYPE may not declare entities"],
  ["<task>\n</task/>", "2:7 the tag </task> is not well-formed"],
  ["<task>\n<constructor/></task>", "2:2 a rule has no element <constructor>"],
  ["```xml\n<task/>\n```", "1:1 this text stands outside the <task>"],
  ["<task/>\n\x1a", "2:1 this text stands outside the <task>"],
  ["{\\rtf1 <task/>}", "1:1 this is a word processor's or a spreadsheet's file"],
  [taskWith('<key id="k" default="${now+999999y}"/>'), "is not a period"],
  [taskWith('<key id="k"/>', `autotime="every ${"9".repeat(400)}d"`), "is not a valid autotime"],
  ["<a>".repeat(65), "1:194 elements are nested deeper than 64"],
])("refuses %j with one message", async (rule, expected) => {
  const { diagnostics } = await refusalOf(Buffer.from(rule));
  expect(diagnostics).toHaveLength(1);
  expect(`${diagnostics[0].line}:${diagnostics[0].column} ${diagnostics[0].message}`).toMatch(expected);
});

test.each(["file://host/a", "file:///%"])("the input %s is refused as no file", async (input) => {
  const rule = `<task id="t"><filter id="f" in="${input}"><key id="k"/></filter></task>`;
  expect((await refusalOf(rule, createRuleHost("/rules", {}))).diagnostics).toMatchObject([{ code: "unknown-input" }]);
});

test.each([
  ['css="li:has(a:first)"', "bad-css"],
  ['css="li:not(:is(:eq(0)))"', "bad-css"],
  ['css="li:not(:first):has(a:first-child)"', undefined],
  [`xpath="count('li')"`, "bad-xpath"],
  ['xpath="name(1)"', "bad-xpath"],
  ['xpath="string(a) | b"', "bad-xpath"],
  ['xpath="concat(name(a), namespace-uri(), lang(..), sum(id(.)))"', undefined],
])("a selector is refused only if no page could serve it: %s", async (selector, code) => {
  expect((await refusalOf(taskWith(`<key id="k" ${selector}/>`)))?.diagnostics[0].code).toBe(code);
});

test.each([
  "css=\"li[data-id='${f.a}']\"",
  "xpath=\"//a[@id='${f.a}']\"",
  "json=\"$['${f.a}']\"",
  'regex="${f.a}: (.)"',
])("a reference in %s is refused, unless it is escaped", async (pattern) => {
  const rule = taskWith(`<key id="a"/><key id="b" ${pattern}/>`);
  expect((await refusalOf(rule)).diagnostics).toMatchObject([{ code: "bad-reference" }]);
  await compile(rule.replace("${", "${$}{"));
});

test("a file over 5 MB is refused by name", async () => {
  expect((await refusalOf(taskWith(" ".repeat(5 * 1024 * 1024)))).message).toContain("over 5 MB");
});

test.each(["parents", "children"])("a line of over 500 filters is refused by name, with %s first", async (order) => {
  const filters = Array.from(
    { length: 600 },
    (_, n) => `<filter id="f${n}" in="${n ? `f${n - 1}.k` : "a.html"}"><key id="k"/></filter>`,
  );
  const rule = `<task id="t">${(order === "parents" ? filters : filters.reverse()).join("")}</task>`;
  expect((await refusalOf(rule, { files: ["a.html"] })).diagnostics).toMatchObject([{ code: "too-deep" }]);
});

test.each([
  taskWith('<key id="k" css="${env.S}"/>'),
  taskWith('<key id="k" css="p ${env.S}" json="$.${env.S}"/>'),
  taskWith('<key id="k" xpath="${env.S}" regex="${env.S}" type="${env.S}"/>'),
  taskWith('<key id="k"/><request charset="${env.S}"/><page start="1" end="${env.S}" merge="${env.S}"/>'),
  taskWith('<key id="k"/><page start="2026-01-01" end="${env.S}"/>'),
  taskWith('<key id="k"/>', 'autotime="${env.S}" timezone="${env.S}"'),
  '<task id="t"><param id="p" default="${env.S}"/><filter id="f" in="${param.p}" class="${param.p}"/></task>',
  taskWith('<key id="k"/>').replace(
    "</task>",
    '<database url="${env.S}" for="${env.S}"/><database driver="${env.S}"/>$&',
  ),
])("no diagnostic shows a value from the environment: %s", async (rule) => {
  const { message, diagnostics } = await refusalOf(rule, { env: { S: "x:(Hunter2, swordfish[" } });
  expect(message + JSON.stringify(diagnostics)).not.toMatch(/hunter2|swordfish/i);
});

test.each([
  '<database url="postgres://db/x" userpassword="Hunter2" tabel="t"/>',
  "<database password = 'Hunter2'/>",
  '<database userpasword="Hunter2"/>',
  "<database userpassword=Hunter2/>",
  '<database userpassword="Hunter2/>',
  "<database><x/><userpassword>Hunter2</userpassword></database>",
  "<database><x/><UserPassword><![CDATA[</Hunter2]]></UserPassword></database>",
  "<database><userpassword>\n a<Hunter2\n</userpassword></database>",
  '<database url="postgres://ann:Hunter2#/@Hunter2@db/x" x=""/>',
  '<database url="jdbc:mysql://db/x?user=ann&amp;password=Hunter2" x=""/>',
  '<http proxy="ann:Hunter2@proxy:8080" x=""/>',
  '<http><header value="Bearer Hunter2" name="Authorization" x=""/></http>',
  '<login><field name="pwd">Hunter2</field></login>',
  "<login><field><name>pwd</name><value>Hunter2</value></field></login>",
  '<param id="api_key" default="Hunter2" x=""/>',
])("no diagnostic shows the password in %s", async (element) => {
  const { message, diagnostics } = await refusalOf(taskWith('<key id="k"/>').replace("</task>", `${element}$&`));
  expect(message + JSON.stringify(diagnostics)).not.toMatch(/hunter2/i);
  expect(message).toContain("*******");
});

test.each([
  '<database userpassword="${env.DB_PASSWORD}" x=""/>',
  '<login url="http://site.example:8080/@ann" x=""><field name="keyword" value="gold"/></login>',
  '<login><field name="pwd"/><field name="user" value="ann"/></login>',
  '<filter id="g"><key id="token" css="a"/></filter>',
])("a diagnostic shows %s as it is", async (element) => {
  expect((await refusalOf(`<task id="t">${element}</task>`)).diagnostics[0].sourceLine).toContain(element);
});

test("a long line is not repeated in each of its diagnostics", async () => {
  const { diagnostics } = await refusalOf(taskWith("<x/>".repeat(900) + " ".repeat(300_000)));
  expect(diagnostics.length).toBeGreaterThan(900);
  expect(JSON.stringify(diagnostics).length).toBeLessThan(2_000_000);
});

test("an absolute XPath in a row draws a warning", async () => {
  const { warnings } = await compile(taskWith('<rows css="li"/><key id="a" xpath="//a"/><key id="b" xpath=".//a"/>'));
  expect(warnings).toMatchObject([{ code: "absolute-xpath", hint: expect.stringContaining(".//") }]);
});
