import { existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { goodPages } from "../../../services/drift/good-pages.ts";
import { serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { task } from "../rules.ts";

const range = (from, count) => Array.from({ length: count }, (_, index) => from + index);
const list = (numbers, { row = "li", price = "price" } = {}) =>
  numbers.map((n) => `<${row}><a href="/${n}">Item ${n}</a><i class="${price}">${n}</i></${row}>`).join("");
const named = ({ summary }) => summary.drift.map(({ filter, key }) => [filter, key].filter(Boolean).join("."));

test.each([
  ["a renamed class", "", list(range(0, 10), { price: "cost" }), ["f.price"]],
  ["a renamed class of a required key", 'required="true"', list(range(0, 10), { price: "cost" }), ["f.price"]],
  ["a renamed class of a key with a default", 'default="-1"', list(range(0, 10), { price: "cost" }), ["f.price"]],
  ["rows in other elements", "", list(range(0, 10), { row: "div" }), ["f"]],
  ["other content", "", list(range(50, 6)), []],
  ["content that the rule drops", 'type="number" max="20"', list(range(50, 10)), []],
])("drift after %s", async (_, settings, page, expected) => {
  const routes = { "/": list(range(0, 10)) };
  const [site, { run, dir }] = [await serve(routes), workspace()];
  const rule = task(
    `<filter id="f" in="${site.url}/"><rows css="li"/><key id="name" css="a"/><key id="price" css=".price" ${settings}/></filter>`,
  );
  await run(rule);
  routes["/"] = page;
  expect(named(await run(rule, { status: expected[0] === "f" ? "failed" : "ok" }))).toEqual(expected);
  expect(existsSync(path.join(dir, ".sluice/services.db"))).toBe(false);
});

test("skipped pages neither raise an alarm nor hide one, and the good pages outlast the break", async () => {
  let tag = "h1";
  const routes = { "/": list(range(0, 20)), "*": ({ url }) => `<main><${tag}>Title ${url}</${tag}><p>text</p></main>` };
  const [site, { run, dir, sluice }] = [await serve(routes), workspace()];
  const rule = task(`<filter id="list" in="${site.url}/"><rows css="li"/><key id="url" css="a@href"/></filter>
    <filter id="page" in="list.url" revisit="never"><key id="main" css="main" type="html"/></filter>
    <filter id="part" in="page.main"><key id="title" css="h1"/><key id="text" css="p"/></filter>`);
  await run(rule);
  expect(named(await run(rule))).toEqual([]);
  tag = "h2";
  routes["/"] = list(range(0, 26));
  const { summary } = await run(rule);
  const message = 'key "part.title" has a value in 0 of 6 rows, down from 100%';
  expect(summary.drift).toEqual([{ filter: "part", key: "title", before: 1, now: 0, message }]);

  const pages = await new StateFolder(path.join(dir, ".sluice")).readStore((store) => goodPages(store, "t", "part"));
  expect(pages).toHaveLength(3);
  for (const { run, filter, page, rows } of pages) {
    expect([run, filter]).toEqual([1, "page"]);
    expect(Buffer.from(page.bytes).toString()).toContain(`<h1>${rows[0].title}</h1>`);
  }

  // No page is read, so nothing says that the break is over.
  expect((await sluice(["run", "RDF.xml"])).stderr).toContain(`drift    ${message}`);
  expect((await sluice(["run", "RDF.xml", "--accept-drift"])).stderr).not.toContain("drift");
});
