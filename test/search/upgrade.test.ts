import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { Store } from "../../search/store/schema.ts";
import { workspace } from "../support/workspace.ts";
import { found, indexOf, open } from "./support.ts";

// Made by 0.1.0 from these documents, with the blocked entry "赌博，彩票, casino" and the dictionary words 淘金盘子 and
// 溜槽淘金, of which the second was then removed.
const DOCUMENTS = [
  { id: "phone", title: "iPhone15发布会", body: "新的iPhone15Pro支持5G网络，今晚在淘金小镇发布。" },
  { id: "whole", body: "这是溜槽淘金法，要用淘金盘子" },
  { id: "part", body: "他去淘金" },
];

function oldIndex() {
  const { dir } = workspace();
  writeFileSync(path.join(dir, "index.db"), gunzipSync(readFileSync(new URL("format-1.db.gz", import.meta.url))));
  return dir;
}

test("an index of the first format finds and scores as a new one does", async () => {
  const [old, fresh] = [open(oldIndex()), await indexOf(DOCUMENTS)];
  expect(found(old, "iphone")).toBe("phone");
  for (const query of ["iphone", "iPhone15", "5g 淘金", "溜槽淘金", "今晚在哪里发布新的iphone"])
    expect(old.search(query).hits).toEqual(fresh.search(query).hits);
  expect(old.suggest("liucaot")).toEqual([]);
});

test("its lists are mended, and its dictionary words can be removed", () => {
  const index = open(oldIndex());
  expect(index.settings.words("blocked").sort()).toEqual(["casino", "彩票", "赌博"]);
  expect(found(index, "淘金盘子")).toBe("whole");
  index.settings.removeWords("dictionary", ["淘金盘子"]);
  expect(found(index, "淘金盘子")).toBe("part phone whole");
});

test("an upgrade that was begun and left is finished by the next reader", () => {
  const dir = oldIndex();
  new Store(dir, "index.db").close();
  expect(found(open(dir), "iphone")).toBe("phone");
});
