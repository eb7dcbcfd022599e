import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { SearchIndex } from "../../search/search-index.ts";
import { workspace } from "../support/workspace.ts";
import { BOOKS, found, indexOf, open } from "./support.ts";

test("adding again replaces what changed, and another connection sees it", async () => {
  const index = await indexOf();
  const reader = open(index.folder);
  expect(found(reader, "猫")).toBe("soft");
  const changes = [BOOKS[0], { id: "soft", body: "狗" }, { id: "new", body: "猫" }];
  expect(await index.add(changes)).toEqual({ added: 1, replaced: 1, unchanged: 1 });
  expect([found(reader, "猫"), found(reader, "狗")]).toEqual(["new", "soft"]);
  expect(index.remove(["new", "unknown"]) + index.removeSource("debian")).toBe(3);
  expect(found(reader, "猫 软件包")).toBe("");
  expect(reader.stats().documents).toBe(BOOKS.length - 2);
});

test.each([
  [{ body: "x" }, /no id/],
  [{ id: 2, weight: "heavy" }, /weight "heavy"/],
])("%j is refused, and the documents before it are kept", async (document, message) => {
  const index = await indexOf([]);
  await expect(index.add([{ id: 1, body: "kept" }, document])).rejects.toThrow(message);
  expect(found(index, "kept")).toBe("1");
});

test("searches and changes go on during a rebuild, which drops the words of removed documents", async () => {
  const index = await indexOf([
    ...Array.from({ length: 2500 }, (_, id) => ({ id, body: "ore" })),
    { id: "x", body: "slag" },
  ]);
  const other = open(index.folder);
  let isDone = false;
  const rebuilt = index.rebuild().finally(() => (isDone = true));
  other.remove(["x", "0", "2000"]);
  await other.add([{ id: "late", body: "ore" }]);
  const totals = [];
  for (; !isDone; await nextTurn()) totals.push(other.search("ore", { log: false, limit: 1 }).total);
  expect(new Set(totals)).toEqual(new Set([2499]));
  expect(await rebuilt).toBe(2499);
  expect(other.stats()).toMatchObject({ documents: 2499, words: 1 });
});

const PASSING = Array.from({ length: 30 }, (_, id) => ({ id, source: "passing", 备注: "由", body: `包子${id}号軟管` }));
// Enough text for the analysis to be made ahead, a batch at a time.
const BULKY = { id: "bulky", body: `安理${" ".repeat(3_000_000)}。` };

test.each([
  ["removals", async (index) => (await index.add([...PASSING, ...BOOKS]), index.removeSource("passing"))],
  [
    "replacements",
    async (index) => (await index.add(BOOKS.map(({ id }) => ({ id, body: "安装由理" }))), index.add(BOOKS)),
  ],
  [
    "a rebuild",
    async (index) => (await index.add(BOOKS.slice(0, 2)), await index.rebuild(), index.add(BOOKS.slice(2))),
  ],
  [
    "repeats in a large import",
    async (index) => (await index.add([BOOKS[1], ...BOOKS, BULKY, BOOKS[2], PASSING[0]]), index.remove(["bulky", "0"])),
  ],
])("scores after %s are those of a new index with the same documents", async (_, history) => {
  const scores = (index) => index.search("怎样安装和管理自由软件包").hits.map(({ id, score }) => [id, score]);
  const [fresh, used] = [await indexOf(), await indexOf([])];
  await history(used);
  expect(scores(fresh).length).toBeGreaterThan(1);
  expect(scores(used)).toEqual(scores(fresh));
});

test.each(["index.db", "usage.db"])("%s in a newer format is refused by name", (file) => {
  const { dir, sqlite } = workspace();
  new SearchIndex(dir).close();
  sqlite(file, "pragma user_version = 99");
  expect(() => new SearchIndex(dir)).toThrow(new RegExp(`${file} is in format 99.*upgrade`));
});
