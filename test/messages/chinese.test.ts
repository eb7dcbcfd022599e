import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import catalogue from "../../messages/catalogue.json";
import { toChinese } from "../../messages/chinese.ts";
import { languageAccepted, languageOfLocale } from "../../messages/preferred-language.ts";
import { PLACEHOLDER, templateOf } from "../../messages/template.ts";
import { refusalOf } from "../rdf/compile.ts";

const ENTRIES = Object.values(catalogue).filter(([, chinese]) => chinese);
const FIXTURES = path.join(import.meta.dirname, "../rdf/fixtures");

test.each([
  ['there is no task "nws"; did you mean "news"?', "没有任务“nws”；是不是想写“news”？"],
  [
    "news: 3 rows from 2 pages (1 dropped; a run reads more)",
    "news：3 行（来自 2 个页面）（丢弃 1 行；正式运行会读取更多）",
  ],
  ["HTTP 500 (tried 4 times; see <http retries>)", "HTTP 500（已尝试 4 次；参见 <http retries>）"],
  ["  hint: its keys are: none\n", "  提示：它的字段有：无\n"],
  ["in some rows, `a` matches nothing in the row", "在部分行中，`a` 在该行中没有匹配"],
  ['key "a.b" is null for "x", which is not JSON', '字段“a.b”遇到 "x" 时为空，它不是 JSON'],
  ['<task> has no element "filtr"; did you mean "filter"?', "<task> 没有子元素“filtr”；是不是想写“filter”？"],
  ["it is null for `1.5`, which is no whole number", "遇到 `1.5` 时为空，它不是整数"],
  [
    "`li` matches nothing in the page; the page has hardly any text, so a script probably builds it",
    "`li` 在页面中没有匹配；页面几乎没有文字，很可能由脚本生成",
  ],
  ['the field "a" takes JSON, which "{" is not', '字段“a”需要 JSON，而 "{" 不是'],
  ["its query failed: no such table: t", "查询失败：no such table: t"],
  ["a plug-in's own words, as they came", "a plug-in's own words, as they came"],
])("translates %j", (english, chinese) => {
  expect(toChinese(english)).toBe(chinese);
});

test.each([
  ['there is no user "it is a folder; the page crashed"', "it is a folder; the page crashed"],
  ["its columns are: title, class name, row 1, status", "title, class name, row 1, status"],
  ["the value there is `3 rows, the page crashed`", "`3 rows, the page crashed`"],
  ["`a; it is a folder` matches nothing in the page", "`a; it is a folder`"],
  ['there is no user "$& {0} $1"', "$& {0} $1"],
  ["  rows     entry 20, task 5", "entry 20, task 5"],
  ["hint: remove it\n12 | <a>: the page crashed", "12 | <a>: the page crashed"],
])("keeps the user's text in %j", (english, own) => {
  expect(toChinese(english)).toContain(own);
  expect(toChinese(english)).toMatch(/\p{sc=Han}/u);
});

test("a long scraped text neither overflows the stack nor keeps its message from being translated", () => {
  for (const piece of ["a; ", "3 rows, ", "error: ", "a: b (c) ", "the page "])
    expect(toChinese(`its columns are: ${piece.repeat(20_000)}`)).toMatch(/^现有的列：/);
});

test("each translation has the placeholders of its English, and no other entry hides it", () => {
  const VALUES = { text: "Qz Qx", list: "Qz, Qx", message: "Qz", known: "the page crashed", word: "Qz", number: "12" };
  const numbers = (text) => [...new Set(Array.from(text.matchAll(PLACEHOLDER), ([, number]) => number))].sort();
  for (const [english, chinese] of ENTRIES) {
    expect.soft(numbers(chinese), english).toEqual(numbers(english));
    const { kinds, letters } = templateOf(english, chinese);
    const valueAt = (index) =>
      english.includes(`}{${index}}`) && kinds[index] !== "known" ? "" : VALUES[kinds[index]];
    const fill = (text, treat) => text.replace(PLACEHOLDER, (_, index) => treat(valueAt(index)));
    if (letters > 0) expect.soft(toChinese(fill(english, String)), english).toBe(fill(chinese, toChinese).trim());
  }
});

test.each(readdirSync(FIXTURES))("the mistakes of %s in Chinese", async (file) => {
  const { message } = await refusalOf(readFileSync(path.join(FIXTURES, file)));
  await expect(`${toChinese(message)}\n`).toMatchFileSnapshot(`__snapshots__/${path.basename(file, ".xml")}.txt`);
});

test.each([
  [{}, "en"],
  [{ LANG: "zh_CN.UTF-8" }, "zh"],
  [{ LANG: "zh_CN.UTF-8", LC_MESSAGES: "C" }, "en"],
  [{ LANG: "en_US", LC_MESSAGES: "de_DE", LC_ALL: "zh_TW" }, "zh"],
  [{ LANG: "zh", LC_ALL: "" }, "zh"],
])("the locale %j speaks %s", (env, language) => {
  expect(languageOfLocale(env)).toBe(language);
});

test.each([
  [undefined, "en"],
  ["*", "en"],
  ["zh-CN,zh;q=0.9,en;q=0.8", "zh"],
  ["en;q=0.5, ZH-Hans-CN", "zh"],
  ["en-GB,zh", "en"],
  ["fr,zh;q=0.2", "zh"],
  ["zh;q=0", "en"],
])("Accept-Language %j is answered in %s", (header, language) => {
  expect(languageAccepted(header)).toBe(language);
});
