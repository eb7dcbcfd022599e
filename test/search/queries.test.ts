import { expect, test } from "vitest";
import { found, indexOf, ranked } from "./support.ts";

test.each([
  ["软件包", "kernel pkg"],
  ["軟件包", "kernel pkg"],
  ["猫", "soft"],
  ["器", "soft"],
  ["ＡＰＴ", "pkg"],
  ["CAFE", "cafe"],
  ["searching manager", "cafe"],
  ["内核 猫", "kernel soft"],
  ["计算机怎样组成一个系统？", "dist"],
  ["C++", "cpp"],
  ["COVID-19", "cpp"],
  ["printf()", "cpp"],
  ["https://example.org/a_(b)?x=1", "cpp"],
  ["计算机系统组成 -猫", "dist"],
  ["title:分布式操作系统", "dist"],
  ["author:理查森", ""],
  ["计算器", ""],
  ["note: pointers", "c"],
  ["软件包 -内核", "pkg"],
  ["软件包 －内核", "pkg"],
  ["软件包+内核", "kernel"],
  ["＋软件包 猫", "kernel pkg"],
  ["软件包 AnD not 内核", "pkg"],
  ["（猫 ｏｒ 内核） and 软件包", "kernel"],
  ["猫 or 内核 -编辑器", "kernel"],
  ["-软件 -the -系统", "cpp"],
  ["“自由软件”", "soft"],
  ['"managers run"', "cafe"],
  ['"run managers"', ""],
  ["Title：软件", "pkg soft"],
  ["title:(内核 or apt)", "kernel pkg"],
  ["author:理查德", "soft"],
  ["isbn:978-7", "dist"],
  ["isbn:apt", ""],
  ["source:debian 内核", "kernel"],
  ["date:2026-01..2026-03", "dist pkg"],
  ["date：２０２６－０４．．", "cafe"],
  ["date:..2025 or 猫", "kernel soft"],
  ["内核 软件包", "kernel", { mode: "all" }],
  ["run searches", "cafe", { mode: "exact" }],
  ["searches run", "", { mode: "exact" }],
  ["软件包", "pkg", { scope: "metadata" }],
  ["(内核 and", "kernel", { plain: true }],
  ["软件", "kernel", { within: ["软件包", "编译"] }],
  ["软件 系统", "dist", { kind: "Book" }],
  ["软件", "pkg", { source: "debian", date: "2026" }],
  ["", "cafe dist", { kind: "book" }],
  ["", ""],
])("%s finds %s", async (query, ids, options = undefined) => {
  expect(found(await indexOf(), query, options)).toBe(ids);
});

test.each([
  ["(a or b", 1, "never closed"],
  ["a b)", 4, "closes nothing"],
  ['😀 "a b', 3, "never closed"],
  ["软件 and", 4, "nothing after"],
  ["or a", 1, "nothing before"],
  ["a ()", 3, "empty"],
  ["title:", 1, "nothing after"],
  ["date:2026-13", 6, "2026-01..2026-03"],
  ["date:2026..2025", 6, "earlier date first"],
  [`${"(".repeat(33)}a${")".repeat(33)}`, 33, "32 levels"],
  ["a".repeat(2001), 2001, "2,000"],
])("mistake %# has its position and a hint", async (query, position, words) => {
  const index = await indexOf();
  expect(() => index.search(query)).toThrow(
    expect.objectContaining({ name: "QueryError", position, message: expect.stringContaining(words) }),
  );
});

test.each([
  ["iphone", "15 pro spaced"],
  ["iPhone15", "15 pro spaced"],
  ['"iphone 15 pro"', "pro"],
  ["iphone16", ""],
  ["iphone -iphone15pro", "15 spaced"],
  ["4090", "card"],
  ["5g", "card"],
])("%s finds %s among names with numbers", async (query, ids) => {
  const titles = { 15: "iPhone15发布会", pro: "iPhone15Pro", spaced: "iPhone 15", card: "RTX4090与5G", other: "16 g" };
  const index = await indexOf(Object.entries(titles).map(([id, title]) => ({ id, title })));
  expect(found(index, query, { rewrite: false })).toBe(ids);
});

test("a word is not left out for having the stem of a stop word", async () => {
  const index = await indexOf(["iron", "ore", "the"].map((id) => ({ id, body: id })));
  expect(found(index, "the iron ore")).toBe("iron ore");
});

test("field, document and source weights change the order", async () => {
  const index = await indexOf([
    { id: "body", title: "one", body: "gold", source: "A" },
    { id: "title", title: "gold", body: "two", source: "B" },
    { id: "heavy", title: "three", body: "gold", weight: 5 },
  ]);
  expect(ranked(index, "gold")).toEqual(["heavy", "title", "body"]);
  index.settings.setWeight("field", "title", 0.5);
  expect(ranked(index, "gold")).toEqual(["heavy", "body", "title"]);
  index.settings.setWeight("source", "b", 100);
  expect(ranked(index, "gold")).toEqual(["title", "heavy", "body"]);
  index.settings.setWeight("document", "heavy", 0.01);
  expect(ranked(index, "gold")).toEqual(["title", "body", "heavy"]);
});

test("a sentence prefers the document that has its words together", async () => {
  const filler = "天气晴朗万里无云".repeat(10);
  const index = await indexOf([
    { id: "apart", body: `长江，${filler}源头，${filler}青海` },
    { id: "together", body: `长江，源头，青海，${filler}${filler}` },
  ]);
  expect(ranked(index, "长江的源头是不是在青海")).toEqual(["together", "apart"]);
});

test("sorts by date with undated documents last, and counts facets", async () => {
  const index = await indexOf();
  expect(ranked(index, "软件 系统", { sort: "date" })).toEqual(["pkg", "dist", "kernel", "soft"]);
  expect(ranked(index, "软件 系统", { sort: "oldest" })).toEqual(["kernel", "dist", "pkg", "soft"]);
  const count = (value, count = 1) => ({ value, count });
  expect(index.search("软件 系统", { facets: true, limit: 1 }).facets).toEqual({
    kind: [count("manual", 2), count("book")],
    source: [count("debian", 2), count("lib")],
    date: [count("2026-03"), count("2026-01"), count("2025-12")],
  });
});

test("pages follow each other without a gap, and notice a change", async () => {
  const index = await indexOf(
    Array.from({ length: 95 }, (_, id) => ({ id, body: "ore", weight: 1 + ((id * 37) % 95) })),
  );
  const pages = Array.from({ length: 11 }, (_, page) => ranked(index, "ore", { page: page + 1 }));
  expect(pages.flat().map((id) => (id * 37) % 95)).toEqual(Array.from({ length: 95 }, (_, rank) => 94 - rank));
  await index.add([{ id: "new", body: "ore", weight: 500 }]);
  expect(ranked(index, "ore")[0]).toBe("new");
});

test.each([
  ["软件包", "內核也是一個軟件包。", "內核也是一個<mark>軟件包</mark>。"],
  ["alert", '<b onload="x">alert</b> & co', "&lt;b onload=&quot;x&quot;&gt;<mark>alert</mark>&lt;/b&gt; &amp; co"],
  ["iphones", "新iPhone15", "新<mark>iPhone</mark>15"],
  ["find cafe", "😀 ﬁnding Cafe\u0301s", "😀 <mark>ﬁnding</mark> <mark>Cafe\u0301s</mark>"],
  [
    "gold pan",
    `gold ${"sand ".repeat(100)}gold pan ${"mud ".repeat(99)}`,
    /^…sand [a-z ]+<mark>gold<\/mark> <mark>pan<\/mark> [a-z ]+…$/,
  ],
  ["gold", `${"sand ".repeat(5000)}gold`, /^….{100,210}<mark>gold<\/mark>$/],
])("the snippet for %s", async (query, body, snippet) => {
  const { hits } = (await indexOf([{ id: 1, body }])).search(query);
  expect(hits[0].html.snippet).toEqual(typeof snippet === "string" ? snippet : expect.stringMatching(snippet));
});
