import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { example, served } from "../../examples/support.ts";
import { describeWith } from "../../support/needs.ts";

const MANUAL = "/usr/share/doc/postgresql-doc-15/html";
const NEEDS = { found: existsSync(MANUAL), install: "the PostgreSQL manual (apt-get install postgresql-doc-15)" };

describeWith("the PostgreSQL manual", NEEDS, () => {
  test("the example finds the 15 sections of the chapter on authentication within 30 pages", async () => {
    const { run, sqlite } = example("focused-crawl");
    expect((await run({ manual: await served(MANUAL) })).pages.fetched).toBe(30);
    expect(sqlite(".sluice/data.db", "select title from pages where title like '21.%'")).toHaveLength(15);
  });
});
