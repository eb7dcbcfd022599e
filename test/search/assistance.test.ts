import { expect, test } from "vitest";
import { BOOKS, found, indexOf, ranked } from "./support.ts";

test.each([
  ["fenbushi", "分布式", "pinyin"],
  ["fen bu shi", "分布式", "pinyin"],
  ["fēn'bù'shì", "分布式", "pinyin"],
  ["fbs", "分布式", "pinyin"],
  ["fenbushixitong", "分布式系统", "pinyin"],
  ["apt ruanjianbao -内核", "apt 软件包 -内核", "pinyin"],
  ["title:neihe", "title:内核", "pinyin"],
  ["分步式", "分布式", "spelling"],
  ["分步式系统", "分布式系统", "spelling"],
  ["langauge", "language", "spelling"],
  ["chapter poinders", "chapter pointers", "spelling"],
])("%s is searched as %s", async (typed, query, reason) => {
  const index = await indexOf();
  const result = index.search(typed);
  expect(result.searchedFor).toEqual({ query, reason });
  expect(result.hits).toEqual(index.search(query).hits);
  expect(result.total).toBeGreaterThan(0);
});

test.each(["fbs", "分步式", "fen bu shi", '"langauge"', "猫 or langauge", "猫 langauge", "zzzzqq"])(
  "%s is left as it is",
  async (query) => {
    const index = await indexOf([...BOOKS, { id: "own", body: "FBS 分步式 fen bu" }, { id: "two", body: "shi" }]);
    expect(index.search(query).searchedFor).toBeUndefined();
  },
);

test("a removed document's words are no longer offered", async () => {
  const index = await indexOf();
  index.remove(["dist"]);
  expect(index.search("fenbushi").searchedFor).toBeUndefined();
  expect(index.suggest("分")).toEqual([]);
});

test.each(["内核", "內 核", "内\u200b核", "内*核", "内 and 核", "编译内核吗", "neihe", "ＡＳＳ", "a s s", "asses"])(
  "%s is blocked",
  async (query) => {
    const index = await indexOf();
    index.settings.addWords("blocked", ["內核", "ass"]);
    expect(() => index.search(query)).toThrow(/blocked/);
    expect(() => index.search("软件", { within: query })).toThrow(/blocked/);
  },
);

test("a blocked word is not suggested, spares words that contain it, and can be unblocked", async () => {
  const index = await indexOf();
  index.settings.addWords("blocked", ["内核", "ass"]);
  expect(index.suggest("内")).toEqual([]);
  expect(found(index, "class")).toBe("cafe");
  expect(index.settings.removeWords("blocked", ["內核"])).toBe(1);
  expect(index.suggest("内")).toEqual([{ query: "内核", hits: 1 }]);
});

test.each([
  ["开发票据", false],
  ["研发票务系统", false],
  ["发票", true],
  ["代开发票", true],
  ["发票据", true],
  ["开发 票", true],
  ["增值税发票查询", true],
  ["开发票据的发票", true],
])("with 发票 blocked, %s is blocked: %s", async (query, isBlocked) => {
  const index = await indexOf([{ id: "bill", body: "出售发票" }]);
  index.settings.addWords("blocked", ["发票"]);
  if (isBlocked) expect(() => index.search(query)).toThrow(/blocked/);
  else expect(found(index, query)).toBe("");
});

test.each(["blocked", "dictionary"])("%s words between commas are each an entry", async (list) => {
  const { settings } = await indexOf([]);
  settings.addWords(list, ["赌博,彩票，free money、 win 1,000;"]);
  expect(settings.words(list).sort()).toEqual(["free money", "win 1,000", "彩票", "赌博"]);
  expect(settings.removeWords(list, ["彩票, free money"])).toBe(2);
  expect(settings.words(list).sort()).toEqual(["win 1,000", "赌博"]);
});

test("suggests past queries first, then words, each with the hits that it would get", async () => {
  const index = await indexOf();
  index.search("软件包 -内核");
  expect(index.suggest("軟")).toEqual([
    { query: "软件包 -内核", hits: 1 },
    { query: "软件", hits: 3 },
    { query: "软件包", hits: 2 },
  ]);
  expect(index.suggest("fenb").map(({ query }) => query)).toEqual(["分布式系统", "分布式", "分布"]);
  expect(index.suggest("猫 Poi")).toEqual([{ query: "猫 pointers", hits: 2 }]);
});

test("related searches come from the log and from the best hits", async () => {
  const index = await indexOf();
  index.search("软件包 安装");
  index.search("软件包");
  const related = index.related("软件包").map(({ query }) => query);
  expect(related[0]).toBe("软件包 安装");
  expect(related).toContain("内核");
  expect(related).not.toContain("软件包");
});

test("related searches leave out chance words, common words, verbs and unrelated past queries", async () => {
  const about = ["树木", "汽车", "电影", "医院"].map(
    (chance) => `长江经过武汉，我们认为这个问题很大，还有${chance}。远处是沙漠。`,
  );
  const others = Array.from({ length: 60 }, (_, n) => `问题${n} start`);
  const index = await indexOf([...about, ...others, "art"].map((body, id) => ({ id, body })));
  for (const query of ["start", "请问长江到底流经了哪些城市呢"]) index.search(query);
  expect(index.related("长江").map(({ query }) => query)).toEqual(["武汉"]);
  expect(index.related("art")).toEqual([]);
});

test("with log: false, no past query is offered", async () => {
  const index = await indexOf();
  index.search("软件包 安装");
  for (const method of ["suggest", "related"]) {
    const offered = (options) => index[method]("软件包", 8, options).map(({ query }) => query);
    expect(offered({})).toContain("软件包 安装");
    expect(offered({ log: false })).not.toContain("软件包 安装");
  }
});

test("clicks raise a hit for their query only, and only so far", async () => {
  const index = await indexOf([2, 1.2, 1].map((weight, id) => ({ id, body: "gold ore", weight })));
  expect(ranked(index, "gold")).toEqual(["0", "1", "2"]);
  for (let count = 0; count < 200; count++) index.click("Gold", "2");
  expect(ranked(index, "gold")).toEqual(["0", "2", "1"]);
  expect(ranked(index, "ore")).toEqual(["0", "1", "2"]);
});

test("synonyms find each other, except in quotation marks", async () => {
  const index = await indexOf();
  index.settings.addWords("synonyms", ["电脑，计算机, computer, data machine"]);
  for (const query of ["电脑", "data machines", "哪里有便宜的电脑可以买"]) expect(found(index, query)).toBe("cpp dist");
  expect(ranked(index, "computer")).toEqual(["cpp", "dist"]);
  expect(found(index, '"computer"')).toBe("cpp");
});

test("a word of the user's dictionary is kept whole, suggested and reached by pinyin, also after a rebuild", async () => {
  const index = await indexOf([
    { id: "whole", body: "这是溜槽淘金法" },
    { id: "part", body: "他去淘金" },
  ]);
  expect(found(index, "溜槽淘金")).toBe("part whole");
  index.settings.addWords("dictionary", ["溜槽淘金"]);
  await index.rebuild();
  expect(found(index, "溜槽淘金")).toBe("whole");
  expect(index.search("lctj").searchedFor.query).toBe("溜槽淘金");
  expect(index.suggest("liucaot")).toEqual([{ query: "溜槽淘金", hits: 1 }]);
  index.settings.removeWords("dictionary", ["溜槽淘金"]);
  expect(found(index, "溜槽淘金")).toBe("part whole");
  expect(index.suggest("liucaot")).toEqual([]);
});

test("the log keeps counts, leaves out personal data, and can be turned off and cleared", async () => {
  const index = await indexOf();
  for (const query of ["APT", "apt", "li@example.org", "138 0013 8000", "10.0.0.12", "date:2026-01-01..2026-02-01"])
    index.search(query);
  index.settings.logging = false;
  index.search("猫");
  expect(index.click("猫", "soft")).toBe(false);
  expect(index.queryLog()).toEqual([
    { query: "APT", count: 2, hits: 1 },
    { query: "date:2026-01-01..2026-02-01", count: 1, hits: 1 },
  ]);
  index.clearLog();
  expect(index.queryLog()).toEqual([]);
});
