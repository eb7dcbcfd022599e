import { expect, test } from "vitest";
import { reconcile } from "../../cluster/rules/reconcile.ts";

/** `a2` is the content a at revision 2, and `-a2` says that it was deleted. */
const file = (text) =>
  text ? { digest: text.at(-2), revision: +text.at(-1), isDeleted: text.startsWith("-") } : undefined;

test.each([
  ["a new file", "a", "", "", "push", "none"],
  ["nothing new", "a", "a1", "a1", "none", "none"],
  ["an edit here", "b", "a1", "a1", "push", "none"],
  ["a deletion here", "", "a1", "a1", "push", "none"],
  ["an edit elsewhere", "a", "a1", "b2", "pull", "pull"],
  ["the same edit on both sides", "b", "a1", "b2", "agree", "agree"],
  ["different edits", "c", "a1", "b2", "yield", "yield"],
  ["a deletion elsewhere", "a", "a1", "-a2", "pull", "pull"],
  ["an edit here, and a deletion elsewhere", "b", "a1", "-a2", "push", "none"],
  ["a deletion here, and an edit elsewhere", "", "a1", "b2", "pull", "pull"],
  ["a deleted file that is made again", "a", "-a2", "-a2", "push", "none"],
  ["a new node", "", "", "a1", "pull", "pull"],
  ["a new node with an old copy", "a", "", "b2", "yield", "yield"],
  ["a new node with a copy of a deleted file", "a", "", "-a2", "pull", "pull"],
  ["a database from a backup", "b", "b2", "a1", "push", "none"],
])("%s", (_, local, base, shared, ...moves) => {
  const situation = { local: local || undefined, base: file(base), shared: file(shared) };
  expect([true, false].map((isSettled) => reconcile({ ...situation, isSettled }))).toEqual(moves);
});
