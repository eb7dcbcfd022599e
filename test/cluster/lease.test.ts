import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { openServiceDatabase } from "../../adapters/state/service-database.ts";
import { fenced, Lease } from "../../cluster/node/lease.ts";
import { ClusterNode } from "../../cluster/node/node.ts";
import { readStatus } from "../../cluster/node/status.ts";
import { migrateCluster } from "../../cluster/node/tables.ts";
import { POSTGRES, startPostgres } from "../support/databases.ts";
import { describeWith } from "../support/needs.ts";

const PATIENT = { timeout: 60_000, interval: 25 };

describeWith("the lease", POSTGRES, () => {
  let postgres, db, a, b;
  beforeAll(async () => {
    postgres = await startPostgres();
    db = openServiceDatabase({ url: postgres.url });
    await migrateCluster(db);
    await db.raw("create table writes (by text)");
    [a, b] = ["a", "b"].map((id) => new Lease(postgres.url, id));
  });
  afterAll(async () => {
    await Promise.all([a?.close(), b?.close(), db?.destroy()]);
    await postgres?.stop();
  });
  beforeEach(() => db.raw("truncate writes, cluster_nodes, processes").then(expire));

  const expire = async () => void (await db.raw("update cluster_lease set expires_at = clock_timestamp()"));
  /** So that a slow machine does not end it. */
  const prolong = () => db.raw("update cluster_lease set expires_at = 'infinity'");
  const take = (lease) => lease.consult({ type: "take" }, []);
  const hold = async (lease) => ({ ...(await take(lease)), prolonged: await prolong() }).epoch;
  const write = (by) => (transaction) => transaction("writes").insert({ by }).then();
  const writers = () => db("writes").pluck("by");

  test("goes to one of many, and to another only once it has expired or been released", async () => {
    const answers = await Promise.all([take(a), take(b)]);
    expect(answers.filter(({ isGranted }) => isGranted)).toHaveLength(1);
    await expire();
    const epoch = await hold(a);
    expect(await take(b)).toEqual({ epoch, holder: "a", isGranted: false });
    expect(await take(a)).toMatchObject({ isGranted: false });
    expect(await b.consult({ type: "release", epoch }, [])).toMatchObject({ holder: "a" });
    expect(await a.consult({ type: "release", epoch }, [])).toMatchObject({ holder: undefined });
    expect(await a.consult({ type: "renew", epoch }, [])).toMatchObject({ isGranted: false });
    expect(await take(b)).toEqual({ epoch: epoch + 1, holder: "b", isGranted: true });
  });

  test("refuses a stale leader's write", async () => {
    const stale = await hold(a);
    await fenced(db, stale, write("a, in time"));
    await expire();
    await expect(fenced(db, stale, write("a, expired"))).rejects.toMatchObject({ code: "not-leader" });
    await fenced(db, await hold(b), write("b"));
    await expect(fenced(db, stale, write("a, replaced"))).rejects.toMatchObject({ code: "not-leader" });
    expect(await writers()).toEqual(["a, in time", "b"]);
  });

  test("is renewed during a transaction, but not taken, and a write that outlasts it is refused", async () => {
    const epoch = await hold(a);
    const seen = [];
    const slow = fenced(db, epoch, async (transaction) => {
      await write("a")(transaction);
      seen.push(await a.consult({ type: "renew", epoch }, []));
      await expire();
      seen.push(await take(b));
    });
    await expect(slow).rejects.toMatchObject({ code: "not-leader" });
    expect(seen.map(({ isGranted }) => isGranted)).toEqual([true, false]);
    expect(await writers()).toEqual([]);
  });

  test("is not blocked by a leader that is paused in a transaction", async () => {
    const paused = fenced(db, await hold(a), async (transaction) => {
      await write("a, before")(transaction);
      await expire();
      await expect.poll(() => take(b), PATIENT).toMatchObject({ isGranted: true });
      await write("a, after")(transaction);
    });
    await expect(paused).rejects.toMatchObject({ code: "not-leader" });
    expect([await writers(), await db("cluster_lease").pluck("holder")]).toEqual([[], ["b"]]);
  });

  test("leaves an action's own errors as they are", async () => {
    const epoch = await hold(a);
    await expect(fenced(db, epoch, () => Promise.reject(new Error("mine")))).rejects.toThrow("mine");
    await expect(fenced(db, epoch, async (own) => own.raw("select 1/0"))).rejects.toMatchObject({ code: "22012" });
  });

  async function open(sockets = undefined) {
    const log = { info() {}, warn() {} };
    const node = await ClusterNode.open({ url: postgres.url, db, log, priority: 0, sockets, onRemoved() {} });
    onTestFinished(() => node.close());
    return node;
  }

  test("a node stops leading while the database is away, and leads again in a new epoch", async () => {
    const node = await open();
    const changes = [];
    node.onChange(() => changes.push(node.isLeader));
    await expect.poll(() => node.isLeader, PATIENT).toBe(true);
    const { epoch } = node;
    await postgres.restart(async () => {
      await expect.poll(() => changes.at(-1), PATIENT).toBe(false);
      await expect(node.transaction(write("away"))).rejects.toMatchObject({ code: "not-leader" });
    });
    await expect.poll(() => node.transaction(write("back")).then(writers), PATIENT).toEqual(["back"]);
    expect(node.epoch).toBeGreaterThan(epoch);
  });

  test("of nodes that do not listen one leads, until one that listens comes", async () => {
    const lone = [await open(), await open()];
    await expect.poll(() => lone.filter(({ isLeader }) => isLeader).length, PATIENT).toBe(1);
    const member = await open({ listen: "127.0.0.1:0", join: [], security: { secret: "secret" } });
    await expect.poll(() => [...lone, member].map(({ isLeader }) => isLeader), PATIENT).toEqual([false, false, true]);
    const states = async () => (await readStatus(db)).members.map(({ status }) => status).sort();
    await expect.poll(states, PATIENT).toEqual(["alone", "alone", "leader"]);
  });
});
