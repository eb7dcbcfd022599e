import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openServiceDatabase } from "../../../adapters/state/service-database.ts";
import { toEntry } from "../../../services/discovery/entries.ts";
import { Libraries } from "../../../services/discovery/libraries.ts";
import { POSTGRES, startPostgres } from "../../support/databases.ts";
import { describeWith } from "../../support/needs.ts";
import { serve } from "../../support/site.ts";
import { jsonLines, workspace } from "../../support/workspace.ts";

test.each([
  ["keywords", "Solar  Power", " solar\u00a0power\u200b", true],
  ["keywords", "ＡＩ　芯片", "ai 芯片", true],
  ["keywords", "café", "cafe\u0301", true],
  ["keywords", "C++", "C#", false],
  ["urls", "HTTP://Example.COM:80/a/#top", "https://example.com/a", true],
  ["urls", "example.com/a?y=2&x=1", "https://example.com/a?x=1&utm_source=mail&y=2", true],
  ["urls", "https://example.com/新闻/%7ea", "https://example.com/%e6%96%b0%e9%97%bb/~a", true],
  ["urls", "https://example.com/a", "https://example.com/A", false],
  ["urls", "https://example.com/a%2Fb", "https://example.com/a/b", false],
  ["urls", "https://example.com/?id=1", "https://example.com/?id=2", false],
])("%s %j and %j are the same: %s", (kind, a, b, same) => {
  expect(toEntry(kind, a).identity).toBeDefined();
  expect(toEntry(kind, a).identity === toEntry(kind, b).identity).toBe(same);
});

test("an address keeps a query that is not UTF-8", () => {
  expect(toEntry("urls", "http://example.com/s?q=%D0%C2&gclid=1#x").value).toBe("http://example.com/s?q=%D0%C2");
});

test.each([
  ["keywords", " -- ", /no letter/],
  ["keywords", "a".repeat(201), /longer than 200/],
  ["urls", "file:///tmp/list.txt", /not a web address/],
  ["urls", "two words", /not a web address/],
  ["urls", "https://a.example/ https://b.example/", /several/],
  ["urls", "https://me:secret@a.example/", /password/],
])("%s refuses %j", (kind, value, problem) => {
  expect(toEntry(kind, value).problem).toMatch(problem);
});

function storageCases(start) {
  const folder = mkdtempSync(path.join(tmpdir(), "sluice-libraries-"));
  let server, databases, libraries, others;
  beforeAll(async () => {
    server = await start();
    databases = [0, 1].map(() => openServiceDatabase({ path: folder, url: server?.url }));
    libraries = await Libraries.open(databases[0]);
    others = await Libraries.open(databases[1]);
  }, 120_000);
  afterAll(async () => {
    await Promise.all(databases.map((db) => db.destroy()));
    await server?.stop();
    rmSync(folder, { recursive: true });
  });

  test("keeps the first spelling, in order, apart from other libraries", async () => {
    const solar = { kind: "keywords", name: "光伏" };
    expect(await libraries.add(solar, ["Solar", "光伏", "SOLAR", "?"])).toEqual({
      added: 2,
      duplicates: 1,
      refused: [{ value: "?", reason: "it has no letter or digit" }],
    });
    await libraries.add({ kind: "urls", name: "光伏" }, []);
    expect(await libraries.add(solar, ["solar", "wind"])).toMatchObject({ added: 1, duplicates: 1 });
    expect(await libraries.remove(solar, ["ＷＩＮＤ", "tide"])).toBe(1);
    expect(await libraries.values(solar)).toEqual(["Solar", "光伏"]);
    expect(await libraries.list("urls")).toEqual([{ name: "光伏", entries: 0 }]);
    await libraries.delete(solar);
    await expect(libraries.values(solar)).rejects.toThrow('no keyword library "光伏"');
    expect(await libraries.add(solar, ["solar"])).toMatchObject({ added: 1 });
  });

  test("two writers add each entry once, and pages give them all", async () => {
    const many = { kind: "keywords", name: "many" };
    const values = Array.from({ length: 1100 }, (_, index) => `word ${index}`);
    const [a, b] = await Promise.all([libraries.add(many, values), others.add(many, values.toReversed())]);
    expect(a.added + b.added).toBe(1100);
    const seen = [];
    for (let after = 0; after !== null;) {
      const page = await libraries.entries(many, { after, limit: 550 });
      seen.push(...page.items.map(({ value }) => value));
      after = page.next;
    }
    expect(seen.sort()).toEqual(values.sort());
    const matching = async (containing) => (await libraries.entries(many, { limit: 99, containing })).items.length;
    expect([await matching("WORD 109"), await matching("word_1")]).toEqual([11, 0]);
  });

  test("two writers of the same entries in opposite orders do not deadlock", async () => {
    const values = Array.from({ length: 400 }, (_, index) => `word ${index}`);
    for (let round = 0; round < 15; round++) {
      const library = { kind: "keywords", name: `race-${round}` };
      const [a, b] = await Promise.all([libraries.add(library, values), others.add(library, values.toReversed())]);
      expect(a.added + b.added).toBe(values.length);
    }
  });

  test("a rule reads both kinds, and a focused crawl runs on this state", async () => {
    const site = await serve({
      "/a": '<h1>A</h1><a href="/b">other</a><a href="/c">solar</a>',
      "/c": "<h1>C</h1>",
      "/find": ({ url }) => `<h1>${decodeURIComponent(url)}</h1>`,
    });
    await libraries.add({ kind: "urls", name: "seeds" }, [`${site.url}/a`, `${site.url}/gone`]);
    await libraries.add({ kind: "keywords", name: "words" }, ["C# 100%", "光伏"]);
    const { write, sluice } = workspace();
    write(
      "rules.xml",
      `<tasks>
        <task id="pages"><http><allow host="${site.host}"/></http>
          <filter id="page" in="urls:seeds"><follow topic="solar" count="2"/><key id="found" css="h1"/></filter></task>
        <task id="words"><filter id="word" in="keywords:words"><key id="_text"/></filter>
          <filter id="page" in="${site.url}/find?q=\${word._text}"><key id="found" css="h1"/></filter></task>
      </tasks>`,
    );
    const { stdout } = await sluice(["run", "rules.xml", "--out", "-", "--state", server?.url ?? folder]);
    const found = jsonLines(stdout).map((record) => record.found);
    expect(found.sort()).toEqual(["/find?q=C# 100%", "/find?q=光伏", "A", "C"]);
  });
}

describe("on SQLite", () => storageCases(() => undefined));
describeWith("on PostgreSQL", POSTGRES, () => storageCases(startPostgres));
