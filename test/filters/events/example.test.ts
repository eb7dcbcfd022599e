import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { copyExample, served } from "../../examples/support.ts";
import { jsonLines, workspace } from "../../support/workspace.ts";

test("the example fills its table, and its patterns serve the next run", async () => {
  const { dir, run, sqlite } = workspace();
  copyExample("events", dir);
  const params = { site: await served(path.join(dir, "site")) };
  const rule = readFileSync(path.join(dir, "RDF.xml"), "utf8");
  await run(rule, { params });
  expect(sqlite("events.db", "select name, start, place, found from events order by start").map(Object.values)).toEqual(
    [
      ["Paper Lanterns", "2027-03-06T20:00:00+00:00", "Remise", "list"],
      ["The Salt Choir", "2027-03-07T19:30:00+00:00", "Great Hall", "list"],
      ["Nine Herons", "2027-04-02T21:00:00+01:00", "Boathouse", "list"],
      ["Low Tide", "2027-05-01T23:00:00+01:00", "Old Dry Dock", "pattern"],
    ],
  );

  const { records } = await run(rule.replace("${param.site}/", "${param.site}/shows/low-tide.html"), { params });
  expect(records).toMatchObject([{ name: "Low Tide", found: "pattern" }]);
}, 30_000);

test("the command takes seeds, and names a seed file that is missing", async () => {
  const { dir, sluice } = workspace();
  copyExample("events", dir);
  const { stdout } = await sluice([
    "extract",
    "events",
    "site/index.html",
    "--venues",
    "venues.txt",
    "--keywords",
    "choir",
  ]);
  expect(jsonLines(stdout).map(({ place }) => place)).toEqual(["Remise", "Great Hall", "Boathouse"]);
  const { stderr } = await sluice(["extract", "events", "site/index.html", "--known", "none.csv"], { status: 2 });
  expect(stderr).toContain("none.csv: it cannot be opened");
}, 30_000);
