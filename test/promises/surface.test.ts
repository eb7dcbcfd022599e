import path from "node:path";
import { describe, expect, test } from "vitest";
import { workspace } from "../support/workspace.ts";
import { brokenFacts, formatFacts, releases } from "./releases.ts";
import { SURFACE } from "./surface.ts";

describe.each(releases())("$version", ({ folder }) => {
  test.each(Object.entries(SURFACE))("%s still holds", async (file, factsOf) => {
    expect(brokenFacts(path.join(folder, file), await factsOf(folder))).toEqual([]);
  });
});

test("an addition passes, and a rename does not", () => {
  const flags = (...names) => names.map((name) => ["run", name]);
  const file = workspace().write("facts.txt", formatFacts(flags("--out", "--fresh")));
  expect(brokenFacts(file, flags("--new", "--fresh", "--out"))).toEqual([]);
  expect(brokenFacts(file, flags("--output", "--fresh"))).toEqual(["run: --out"]);
});
