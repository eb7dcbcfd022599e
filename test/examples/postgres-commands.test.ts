import { existsSync, readFileSync } from "node:fs";
import { load } from "cheerio";
import { expect, onTestFinished, test } from "vitest";
import { POSTGRES, startPostgres } from "../support/databases.ts";
import { describeWith } from "../support/needs.ts";
import { example, served } from "./support.ts";

const MANUAL = "/usr/share/doc/postgresql-doc-15/html";
const NEEDS = { found: existsSync(MANUAL), install: "the PostgreSQL manual (apt-get install postgresql-doc-15)" };
const QUERY = "select name, purpose, synopsis, description from commands";

const read = (name) => readFileSync(`${MANUAL}/${name}`, "utf8");
const withoutSpaces = (text) => text.replace(/\s/g, "");

/** Holds the rows to the manual, as read without the engine. */
function expectEveryCommand(rows) {
  const listed = [...read("sql-commands.html").matchAll(/"refentrytitle"><a href="([^"]+)">([^<]+)</g)];
  expect(listed.length).toBeGreaterThan(150);
  expect(rows.map(({ name }) => name).sort()).toEqual(listed.map(([, , name]) => name).sort());
  for (const [, file, name] of listed) {
    const $ = load(read(file), { xml: true });
    const row = rows.find((each) => each.name === name);
    const heading = $(".refsect1 > h2").filter((_, h2) => $(h2).text() === "Description");
    expect(withoutSpaces($(".refnamediv p").text()).split("—")[1], name).toBe(withoutSpaces(row.purpose));
    expect(row.synopsis, name).toBe($(".refsynopsisdiv pre").text().trim());
    expect(withoutSpaces(row.description), name).toBe(withoutSpaces(heading.nextAll().text()));
  }
}

async function runTwice(run, params, readRows) {
  const { records } = await run(params);
  expect((await run(params)).records).toMatchObject({ new: 0, changed: 0, unchanged: records.new });
  expectEveryCommand(await readRows());
}

describeWith("the PostgreSQL manual", NEEDS, () => {
  test("each command is one row in SQLite, also after a second run", async () => {
    const { run, sqlite } = example("postgres-commands");
    await runTwice(run, { manual: await served(MANUAL) }, () => sqlite("commands.db", QUERY));
  });

  describeWith("with the parameter database", POSTGRES, () => {
    test("each command is one row in PostgreSQL, also after a second run", async () => {
      const postgres = await startPostgres();
      onTestFinished(postgres.stop);
      const params = { manual: await served(MANUAL), database: postgres.url };
      await runTwice(example("postgres-commands").run, params, () => postgres.query(QUERY));
    });
  });
});
