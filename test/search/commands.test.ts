import path from "node:path";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { readCatalogue, readJsonLines, readTable, withStandardNames } from "../../services/search/catalogues.ts";
import { contentOf } from "../../search/document.ts";
import { jsonLines, workspace } from "../support/workspace.ts";
import { BOOKS, found, open } from "./support.ts";

const asLines = (values) => values.map((value) => JSON.stringify(value)).join("\n");

test.each([
  ["JSON Lines", readJsonLines, '\ufeff{"id":"007","Title":"淘金","content":"A & B"}\r\n\r\n'],
  ["a JSON array", readJsonLines, '[\n{"id":"007","title":"淘金","body":"A & B"}]'],
  ["UTF-16", readJsonLines, iconv.encode('{"id":"007","title":"淘金","body":"A & B"}', "utf-16")],
  ["CSV from Excel", readTable, iconv.encode("编号;标题;正文\r\n007;淘金;A & B\r\n", "gbk")],
  ["XML", readCatalogue, '<all><title>List</title><res id="007"><title>淘金</title><body>A & B</body></res></all>'],
  [
    "Dublin Core",
    readCatalogue,
    "<a><r><dc:identifier>007</dc:identifier><dc:title>淘金</dc:title><text><![CDATA[<p>A &amp; B</p>]]></text></r></a>",
  ],
])("reads %s", (_name, read, content) => {
  const documents = [...read(Buffer.from(content))].map(({ values }) => withStandardNames(values));
  expect(documents.map((one) => [String(one.id), contentOf(one).fields])).toEqual([
    ["007", { title: "淘金", body: "A & B" }],
  ]);
});

test("index add takes files and folders, and what is broken fails alone, by name", async () => {
  const { dir, write, sluice } = workspace();
  write("a.jsonl", '{"id":12345678901234567890,"body":"gold"}\n{oops\n{"id":"d","body":"gold","date":"March 2, 2026"}');
  write("cut.xml", "<all><r><title>gold</title>");
  write("files/deep/note.html", "<html><title>Note</title><p>gold</p></html>");
  write("files/broken.pdf", "%PDF-1.4 nothing");
  const { stderr } = await sluice(["index", "add", "a.jsonl", "cut.xml", "files"], { status: 1 });
  expect(stderr).toMatch(/a\.jsonl:2: [^]*cut\.xml: [^]*broken\.pdf[^]*3 documents added.* 3 failed/);
  const index = open(path.join(dir, ".sluice"));
  expect(found(index, "gold source:a")).toBe("12345678901234567890 d");
  expect(found(index, "gold date:2026-03-02 source:a")).toBe("d");
  expect(found(index, "title:note kind:html")).toBe(path.join(dir, "files/deep/note.html"));
});

test("a large file is analysed on another thread, with the same outcome", async () => {
  const { dir, write, sluice } = workspace();
  const filler = Array.from({ length: 40 }, (_, id) => ({ id, body: `ore${" ".repeat(100_000)}ore` }));
  write("large.jsonl", asLines([BOOKS[0], ...filler, ...BOOKS.slice(1)]));
  await sluice(["index", "add", "large.jsonl"]);
  const index = open(path.join(dir, ".sluice"));
  expect(index.search("ore", { snippets: false }).total).toBe(40);
  expect([found(index, "fenbushi"), found(index, "neihe")]).toEqual(["dist", "kernel"]);
});

test("search prints hits, answers batches, and explains mistakes", async () => {
  const { dir, write, sluice } = workspace();
  expect((await sluice(["search", "x"], { status: 2 })).stderr).toMatch(/no search index.*sluice index add/);
  await open(path.join(dir, ".sluice")).add(BOOKS);
  write("blocked.txt", "# ours\r\n赌博\r\n");
  write(
    "queries.jsonl",
    asLines([
      { id: 1, q: "(猫" },
      { id: 2, q: "賭 博" },
    ]),
  );
  await sluice(["index", "blocked", "--file", "blocked.txt"]);
  const [shown, batch, malformed] = await Promise.all([
    sluice(["search", "fbs", "-内核", "--facets"]),
    sluice(["search", "--batch", "queries.jsonl"], { status: 1 }),
    sluice(["search", "(猫"], { status: 2 }),
  ]);
  expect(shown.stderr).toContain('searched for "分布式 -内核"');
  expect(shown.stdout).toMatch(/^1\. 分布式系统\n[^]*1 hit\nkind: +book \(1\)/);
  expect(jsonLines(batch.stdout)).toMatchObject([
    { id: 1, hits: ["soft"] },
    { id: 2, hits: [] },
  ]);
  expect(malformed.stderr).toMatch(/^error: at character 1: .*add \)/);
});
