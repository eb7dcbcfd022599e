import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { openServiceDatabase } from "../../adapters/state/service-database.ts";
import { SharedStore } from "../../cluster/search/shared-store.ts";
import { readStatus } from "../../cluster/node/status.ts";
import { migrateCluster } from "../../cluster/node/tables.ts";
import { Keyring } from "../../services/keys/keyring.ts";
import { openReview } from "../../services/review/tables.ts";
import { Settings } from "../../services/settings/settings.ts";
import { Subscriptions } from "../../services/subscriptions/subscriptions.ts";
import { LastGood } from "../../services/tasks/last-good.ts";
import { migrateTasks } from "../../services/tasks/tables.ts";
import { Users } from "../../services/users/users.ts";
import { POSTGRES, startPostgres } from "../support/databases.ts";
import { describeWith } from "../support/needs.ts";
import { workspace } from "../support/workspace.ts";

async function expectRefusal(db, name, open) {
  await open(db);
  await db("formats").where({ name }).update({ version: 99 });
  await expect(open(db)).rejects.toThrow(`the state's "${name}" part is in format 99, from a newer Sluicebox`);
}

function servicesInFolder() {
  const db = openServiceDatabase({ path: workspace().dir });
  onTestFinished(() => db.destroy());
  return db;
}

test.each([
  ["users", (db) => Users.open(db)],
  ["settings", (db) => Settings.open(db)],
  ["subscriptions", (db) => Subscriptions.open(db)],
  ["review", (db) => openReview({ db })],
  ["tasks", migrateTasks],
])("newer %s tables are refused", (name, open) => expectRefusal(servicesInFolder(), name, open));

test("a feed's key is not stored, and still finds its subscription", async () => {
  const db = servicesInFolder();
  const ann = await (await Users.open(db)).add({ name: "ann", password: "long enough", role: "reader" }, "test");
  const subscriptions = await Subscriptions.open(db, await Keyring.open(db, { file: "key" }));
  const { id, feedKey } = await subscriptions.add({ task: "news" }, ann);
  expect(JSON.stringify(await db("subscriptions"))).not.toContain(feedKey);
  await subscriptions.change(id, { name: "News" }, ann);
  expect(await subscriptions.byFeedKey(feedKey)).toMatchObject({ id });
});

test("a newer copy of a rule is not used, and the log says so", async () => {
  const [{ dir }, warnings] = [workspace(), []];
  const folder = path.join(dir, "rules");
  const copies = new LastGood(folder, path.join(dir, "secret.key"), { warn: (_, message) => warnings.push(message) });
  const source = { file: "/rules/a.xml", bytes: Buffer.from("<task/>"), code: { entries: {}, modules: {} } };
  await copies.write(source);
  expect(await copies.read(source.file)).toEqual(source);
  const copy = path.join(folder, readdirSync(folder)[0]);
  writeFileSync(copy, readFileSync(copy, "utf8").replace('"format":2', '"format":3'));
  expect(await copies.read(source.file)).toBeUndefined();
  expect(warnings).toEqual([expect.stringContaining("format 3, from a newer Sluicebox")]);
});

// pg-boss accepts tables that are newer than itself. A new schema of its own therefore needs a new format of the runs,
// in adapters/state/postgres/schema.ts, so that an older Sluicebox refuses them.
test("pg-boss has the schema that the runs' format stands for", () => {
  expect(createRequire(import.meta.url)("pg-boss/package.json").pgboss.schema).toBe(48);
});

describeWith("in PostgreSQL", POSTGRES, () => {
  let postgres, db;
  beforeAll(async () => {
    postgres = await startPostgres();
    db = openServiceDatabase({ url: postgres.url });
  });
  afterAll(async () => {
    await db?.destroy();
    await postgres?.stop();
  });

  test("newer search tables are refused", () => expectRefusal(db, "search", () => SharedStore.open(db)));

  test("nodes keep their settings and their last heartbeat through the upgrade from 0.1.0", async () => {
    expect(await readStatus(db)).toBeUndefined();
    await migrateCluster(db);
    await db.raw(`alter table cluster_nodes add column seen_at timestamptz;
      update formats set version = 2 where name = 'cluster';
      insert into cluster_nodes (id, listens, given_priority, priority, report, seen_at) values
        ('gone:1', true, 0, 7, '{}', '2026-01-02Z'), ('here:1', true, 0, 0, '{}', now() + interval '1 hour')`);
    expect(await readStatus(db)).toMatchObject({
      members: [{ id: "here:1", status: "member" }],
      absent: [{ id: "gone:1", status: "down", priority: 7, seenAt: "2026-01-02T00:00:00.000Z" }],
    });
  });

  test("newer cluster tables are refused, also by a look at the status", async () => {
    await expectRefusal(db, "cluster", migrateCluster);
    await expect(readStatus(db)).rejects.toMatchObject({ code: "newer-state" });
  });
});
