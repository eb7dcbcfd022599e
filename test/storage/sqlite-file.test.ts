import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { SqliteFile } from "../../storage/sqlite-file.ts";
import { workspace } from "../support/workspace.ts";

const FIRST = "create table notes (text); insert into notes values ('kept')";
const SECOND = "alter table notes add column stars default 1";

function opener() {
  const file = path.join(workspace().dir, "notes.db");
  const format = { name: "the notes", refusal: (message) => new Error(message), pragmas: [] };
  const notesAfter = (...migrations) => {
    const store = new SqliteFile(file, { ...format, migrations });
    const notes = store.all("select * from notes");
    store.close();
    return notes;
  };
  return { file, notesAfter };
}

test("each migration runs once, on what the earlier ones left", () => {
  const { notesAfter } = opener();
  expect(notesAfter(FIRST)).toEqual([{ text: "kept" }]);
  expect(notesAfter(FIRST, SECOND)).toEqual([{ text: "kept", stars: 1 }]);
  expect(notesAfter(FIRST, SECOND)).toEqual([{ text: "kept", stars: 1 }]);
});

test("an upgrade that fails halfway leaves the old format", () => {
  const { notesAfter } = opener();
  notesAfter(FIRST);
  expect(() => notesAfter(FIRST, SECOND, "select from nowhere")).toThrow("syntax error");
  expect(notesAfter(FIRST)).toEqual([{ text: "kept" }]);
});

test("a newer file is refused by name, and left as it is", () => {
  const { file, notesAfter } = opener();
  notesAfter(FIRST, SECOND);
  const before = readFileSync(file);
  expect(() => notesAfter(FIRST)).toThrow("the notes is in format 2, from a newer Sluicebox; upgrade");
  expect(readFileSync(file)).toEqual(before);
});
