import path from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { openServiceDatabase, SERVICES_FILE } from "../../../adapters/state/service-database.ts";
import { workspace } from "../../support/workspace.ts";

test("a transaction has the write lock before its first statement", async () => {
  const { dir } = workspace();
  const db = openServiceDatabase({ path: dir });
  onTestFinished(() => db.destroy());
  await db.transaction(async () => {
    const other = new Database(path.join(dir, SERVICES_FILE), { timeout: 0 });
    onTestFinished(() => void other.close());
    expect(() => other.exec("begin immediate")).toThrow("database is locked");
  });
});

test("a file's users share one pool, which the last of them closes", async () => {
  const place = { path: workspace().dir };
  const [first, second] = [openServiceDatabase(place), openServiceDatabase(place)];
  await first.raw("create temporary table seen_by_one_connection (a)");
  await first.destroy();
  expect(await second("seen_by_one_connection")).toEqual([]);
  await second.destroy();
  await expect(second.raw("select 1")).rejects.toThrow("Unable to acquire a connection");
});
