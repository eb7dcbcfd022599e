import { cpSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { serve } from "../../support/site.ts";
import { jsonLines, ROOT, workspace } from "../../support/workspace.ts";

test("extract stock reads comments, files and addresses", async () => {
  const { sluice, write } = workspace();
  const site = await serve({ "/": "<html><p>比亚迪走强，持有" });
  write("股评.txt", "万科A破位，脚底抹油");
  write("mine.txt", "sell: 脚底抹油");
  const { stdout } = await sluice(["extract", "stock", "茅台不宜追高", "股评.txt", site.url, "--advice", "mine.txt"]);
  expect(jsonLines(stdout)).toMatchObject([
    { code: "600519", action: "watch" },
    { page: "股评.txt", code: "000002", action: "sell", features: ["破位"] },
    { page: site.url, code: "002594", action: "hold" },
  ]);
});

test("--out writes the rows of comments and pages as one table", async () => {
  const { dir, sluice, write } = workspace();
  write("股评.txt", "万科A破位");
  expect((await sluice(["extract", "stock", "茅台不宜追高", "股评.txt", "--out", "rows.csv"])).stdout).toBe("");
  expect(readFileSync(path.join(dir, "rows.csv"), "utf8")).toMatch(/code,.*,page\r\n600519,.*,\r\n000002,.*,股评.txt/);
});

test("a batch gives one line for each of its own, about the first stock", async () => {
  const { sluice, write } = workspace();
  write("in.jsonl", '{"id":1,"text":"600036持有，000002减仓"}\n{"id":"b","text":""}\n');
  expect(jsonLines((await sluice(["extract", "stock", "--batch", "in.jsonl"])).stdout)).toMatchObject([
    { id: 1, code: "600036", action: "hold" },
    { id: "b", code: null, action: null },
  ]);
});

test.each([
  [["extract", "stock"], 2, "give some comments"],
  [["extract", "stock", "股评.html"], 1, "there is no such file"],
  [["lexicon", "mine", "gone.txt"], 2, "gone.txt: there is no such file"],
])("%j ends with status %i", async (args, status, message) => {
  expect((await workspace().sluice(args, { status })).stderr).toContain(message);
});

test("lexicon mine ranks a word by the company that it keeps, in lines that can be accepted as they are", async () => {
  const { sluice, write } = workspace();
  const frames = ["建议#为主", "不妨#一下", "可以#为宜"];
  const comments = [
    ...frames.flatMap((frame) => ["减仓", "清仓", "止损"].map((verb) => frame.replace("#", verb))),
    ...frames.map((frame) => `及时离场，${frame.replace("#", "开溜")}`),
    ...[1, 2, 3, 4, 5].map((day) => `${day}日天气晴朗`),
    ...["均线", "平台", "颈线", "铁轨"].flatMap((level) => [1, 2, 3].map((day) => `${day}日跌破${level}`)),
  ];
  write("raw.txt", comments.join("\n"));
  const proposals = JSON.parse((await sluice(["lexicon", "mine", "raw.txt", "--json"])).stdout);
  expect(proposals).toContainEqual(expect.objectContaining({ lexicon: "combinations", term: "跌破 + 铁轨", count: 3 }));
  expect(proposals.map(({ term }) => term)).not.toContain("减仓");

  write("new.txt", (await sluice(["lexicon", "mine", "raw.txt", "--lexicon", "advice", "--limit", "1"])).stdout);
  const { stdout } = await sluice(["extract", "stock", "赶紧开溜", "--advice", "new.txt"]);
  expect(jsonLines(stdout)).toMatchObject([{ action: "sell" }]);
});

test("the example stores each comment once, and sums up the advice by stock and day", async () => {
  const { dir, sluice, sqlite } = workspace();
  const filter = (file) => !/\.db|\.sluice/.test(path.basename(file));
  cpSync(path.join(ROOT, "examples/stock-comments"), dir, { recursive: true, filter });
  await sluice(["run", "RDF.xml"]);
  const balance = sqlite("comments.db", "select * from advice_balance order by day, code");
  expect(balance.map((row) => Object.values(row).join(" "))).toEqual([
    "2026-03-02 609001 青禾酒业 2 0 0 0 2",
    "2026-03-02 609002 远帆航运 0 0 1 1 -1",
    "2026-03-02 609003 石桥电子 0 1 0 0 0",
    "2026-03-03 609001 青禾酒业 0 0 0 1 0",
    "2026-03-03 609002 远帆航运 0 0 1 0 -1",
  ]);
});
