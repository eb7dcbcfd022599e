import path from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../support/workspace.ts";
import { copyExample, served } from "./support.ts";

test("two short rules share one fragment, and a mistake in it is shown there", async () => {
  const { dir, sluice, sqlite, write } = workspace();
  copyExample("many-sites", path.join(dir, "rules"));
  const site = await served(path.join(dir, "rules/site"));
  await sluice(["run", "rules/north.xml", "rules/south.xml", "--param", `site=${site}`]);
  const rowsOf = (table) =>
    sqlite("rules/shops.db", `select name, net, gross from ${table} order by name`).map(Object.values);
  expect(rowsOf("north")).toEqual([
    ["Gold pan", 12.5, 15],
    ["Sieve", 18, 21.6],
  ]);
  expect(rowsOf("south")).toEqual([["Gold pan", 13, 13.91]]);

  write("rules/shop.xml", "<fragment>\n<filter>\n</fragment>");
  const { stderr } = await sluice(["check", "rules/north.xml"], { status: 2 });
  expect(stderr).toMatch(/^rules\/shop\.xml:3:3 malformed-xml[^]*included from rules\/north\.xml:3/m);
});
