import { expect, test } from "vitest";
import { linksTo, serve } from "../../support/site.ts";
import { workspace } from "../../support/workspace.ts";
import { items, itemsOf, task, texts } from "../rules.ts";

test.each([
  ["<follow/>", "a b c d"],
  ['<follow depth="2"/>', "a b c"],
  ['<follow css="nav a"/>', "a"],
  ['<follow css="nav a@href"/>', "a"],
  ['<follow regex="/(hub|c)$"/>', "c"],
])("%s reads %s, each once and on one host", async (follow, expected) => {
  const elsewhere = await serve({ "*": items("elsewhere") });
  const site = await serve({
    "/": `<nav>${linksTo("/a")}</nav>${linksTo("/hub", "/a#part", elsewhere.url)}`,
    "/hub": linksTo("/", "/c"),
    "/a": items("a") + linksTo("/b"),
    "/b": items("b") + linksTo("/c"),
    "/c": items("c") + linksTo("/d"),
    "/d": items("d") + linksTo("/gone"),
  });
  const rule = task(itemsOf(`${site.url}/`, follow)).replace(
    'retries="0"/>',
    `><allow host="${elsewhere.host}"/></http>`,
  );
  expect(texts(await workspace().run(rule)).join(" ")).toBe(expected);
  expect([site.paths(), elsewhere.paths()]).toEqual([[...new Set(site.paths())], []]);
});
