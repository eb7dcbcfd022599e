import { chmodSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { keepPrivate } from "../../../adapters/state/private-folder.ts";
import { workspace } from "../../support/workspace.ts";

test.each([
  ["one that was made by hand is closed", 0o755, 0o700],
  ["one that everyone uses is left alone", 0o1777, 0o1777],
])("of state folders, %s", (_, before, after) => {
  const { dir } = workspace();
  chmodSync(dir, before);
  keepPrivate(dir);
  expect(statSync(dir).mode & 0o7777).toBe(after);
});
