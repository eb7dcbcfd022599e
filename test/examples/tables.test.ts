import path from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../support/workspace.ts";
import { copyExample, served } from "./support.ts";

test("a table on a page and a workbook are read by their headers", async () => {
  const { dir, sluice, sqlite } = workspace();
  copyExample("tables", dir);
  const site = await served(path.join(dir, "site"));
  await sluice(["run", "RDF.xml", "--param", `site=${site}`]);
  const rowsOf = (query) => sqlite("tables.db", query).map(Object.values);
  expect(rowsOf("select category, item, url, cast(net as real), since from prices order by item")).toEqual([
    ["Panning", "Gold pan", `${site}/pan.html`, 12.5, "2026-04-03"],
    ["Panning", "Sieve", `${site}/sieve.html`, 18, "2026-05-01"],
  ]);
  expect(rowsOf("select item, count, counted from stock order by item")).toEqual([
    ["Gold pan", 40, "2026-04-03"],
    ["Sieve", 15, "2026-04-04"],
  ]);
});
