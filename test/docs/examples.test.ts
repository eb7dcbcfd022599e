import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { ROOT, workspace } from "../support/workspace.ts";
import { blocksOf, readPage } from "./markdown.ts";
import { follow } from "./reader.ts";

const GUIDES = ["prices", "news", "login", "api", "forum", "server"].map((name) => `docs/guides/${name}.md`);
const REFERENCE = ["rules", "databases", "plugins", "library"].map((name) => `docs/reference/${name}.md`);

test.each(["README.md", "docs/tutorial.md", "docs/scrapy.md", ...GUIDES, ...REFERENCE])(
  "the examples of %s give what it shows",
  (page) => follow(page),
);

test.each(globSync(["docs/tutorial.md", "docs/guides/*.md"], { cwd: ROOT }))(
  "the Chinese translation of %s has the same examples",
  (page) => {
    const examplesOf = (file) => blocksOf(readPage(file)).map(({ text }) => text);
    expect(examplesOf(page.replace("docs/", "docs/zh-CN/"))).toEqual(examplesOf(page));
  },
);

test("the Chinese README has the same rule and records", () => {
  const examplesOf = (file) =>
    blocksOf(readPage(file)).flatMap(({ language, text }) => (language === "sh" ? [] : text));
  expect(examplesOf("README.zh-CN.md")).toEqual(examplesOf("README.md"));
});

test("the reference's table of numbers and dates is right", async () => {
  const cases = [...readPage("docs/reference/values.md").matchAll(/^\| `(.+?)` +\| `(type=.+?)` +\| `(.+?)` +\|$/gm)];
  expect(cases.length).toBeGreaterThan(5);
  const { write, run } = workspace();
  write("texts.json", JSON.stringify(cases.map(([, text]) => text)));
  const keys = cases.map(([, , settings], index) => `<key id="k${index}" json="$[${index}]" ${settings}/>`);
  const { records, messages } = await run(
    `<task id="types" timezone="Asia/Shanghai"><filter id="texts" in="texts.json">${keys.join("")}</filter></task>`,
  );
  const values = cases.map(([, , , value]) => JSON.parse(value));
  expect(Object.values(records[0])).toEqual(values);
  expect(messages).toHaveLength(values.filter((value) => value === null).length);
});
