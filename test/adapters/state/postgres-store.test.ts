import { setTimeout as sleep } from "node:timers/promises";
import { PgBoss } from "pg-boss";
import { expect, onTestFinished, test, vi } from "vitest";
import { Connections } from "../../../adapters/state/postgres/connection.ts";
import { Database } from "../../../adapters/state/postgres/database.ts";
import { RUNS_KEPT } from "../../../adapters/state/pruning.ts";
import { Politeness } from "../../../adapters/http/politeness.ts";
import { Journal } from "../../../engine/publish/journal.ts";
import { latch } from "../../engine/rules.ts";
import { POSTGRES } from "../../support/databases.ts";
import { describeWith } from "../../support/needs.ts";
import { relayTo } from "../../support/tcp-relay.ts";
import { begin, entry, job, NOTHING_DONE, record, runStoreContract, using } from "./contract.ts";
import { openStore, usePostgres } from "./postgres.ts";

const SOON = { timeout: 30_000, interval: 20 };
const range = (length) => Array.from({ length }, (_, n) => n);

async function join(store, { state }) {
  const lease = await store.lease("t");
  return using(store, lease, await lease.resume(state.run));
}

describeWith("the PostgreSQL store", POSTGRES, () => {
  const postgres = usePostgres();

  runStoreContract(async () => {
    const { url } = await postgres.createDatabase();
    return () => openStore(url);
  });

  test("pg-boss, which declares a later Node, runs on this one and refuses a stale claim", async () => {
    const boss = await new PgBoss((await postgres.createDatabase()).url).start();
    onTestFinished(() => boss.stop({ graceful: false }));
    await boss.createQueue("q");
    await boss.send("q", {});
    const [stale] = await boss.fetch("q");
    await boss.fail("q", stale.id);
    const [current] = await boss.fetch("q");
    const ends = [await boss.deleteJob("q", [stale]), await boss.deleteJob("q", [current])];
    expect(ends.map(({ affected }) => affected)).toEqual([0, 1]);
  });

  test("barriers and seen keys stay right while four processes commit at once", async () => {
    const db = await postgres.createDatabase();
    const first = await begin(openStore(db.url));
    const runs = [first, ...(await Promise.all(range(3).map(() => join(openStore(db.url), first))))];
    const waiters = range(8).map((g) => job(`waiter ${g}`, { waitsFor: [`g${g}`, `g${(g + 1) % 8}`] }));
    const parents = range(80).map((n) => job(`parent ${n}`, { host: `h${n % 5}`, holds: [`g${n % 8}`] }));
    await first.commit({ jobs: [...waiters, ...parents] });
    const done = [];
    const perform = async (run, work) => {
      const [kind, n] = [work.split(" ")[0], Number(work.split(" ")[1])];
      const barrier = `g${n % 8}`;
      // Two parents of one barrier find each child.
      const child = job(`child ${n % 40}`, { unique: `u${n % 40}`, holds: [barrier] });
      done.push(kind === "waiter" ? `${work} saw ${(await run.state.barrierRows(barrier)).length}` : work);
      const barrierRows = kind === "child" ? [{ barrier, id: work, row: work }] : [];
      await run.finish(work, { jobs: kind === "parent" ? [child] : [], barrierRows, counts: { jobs: 1 } });
    };
    await Promise.all(
      runs.map(async (run) => {
        do for (const work of await run.claim(4, 2)) await perform(run, work);
        while (await run.state.awaitMoreWork());
      }),
    );
    const expected = [
      range(80).map((n) => `parent ${n}`),
      range(40).map((n) => `child ${n}`),
      range(8).map((n) => `waiter ${n} saw 5`),
    ];
    expect(done.sort()).toEqual(expected.flat().sort());
    expect(await first.state.counts()).toEqual({ jobs: 128 });
  }, 60_000);

  test("a silent process loses its jobs and locks and cannot commit them, and a slow one keeps its own", async () => {
    const db = await postgres.createDatabase();
    const relay = await relayTo(db.url);
    const slow = await begin(openStore(db.url, { takeoverMs: 1500 }));
    const silent = await join(openStore(relay.url, { takeoverMs: 1500 }), slow);
    await slow.commit({ jobs: [job("slow", { priority: 1 }), job("lost")], records: [record("h", "r")] });
    expect(await slow.claim(1)).toEqual(["slow"]);
    const [lost] = await silent.state.claim(1, 9, new Map());
    const [sent] = await silent.state.outbox("b", 9);
    await silent.state.shared.reserve("request");
    expect(await slow.outbox()).toEqual([]);

    relay.cut = () => "before";
    await vi.waitFor(async () => expect(await slow.claim()).toEqual(["lost"]), SOON);
    await vi.waitFor(async () => expect(await slow.outbox()).toEqual(["r"]), SOON);
    relay.cut = () => undefined;
    const journal = new Journal(silent.state, silent.state, () => undefined);
    journal.add({ finished: [lost.id], jobs: [job("stale child")], counts: { stale: 1 } });
    journal.add({ counts: { sound: 1 }, cache: [{ ...entry("request", false), failed: true }], released: ["request"] });
    await journal.commit();
    await silent.state.acknowledge({ ...NOTHING_DONE, published: [sent.id], counts: { stale: 1 } });
    expect(await slow.state.cached("request")).toBeUndefined();
    await slow.finish("slow");
    await slow.finish("lost");
    expect([await slow.claim(), await slow.state.counts(), await slow.outbox()]).toEqual([[], { sound: 1 }, ["r"]]);
  }, 60_000);

  test.each(["before", "after"])("a commit whose connection breaks just %s it happens once", async (when) => {
    const relay = await relayTo((await postgres.createDatabase()).url);
    const run = await begin(openStore(relay.url, { takeoverMs: 600_000 }));
    await run.commit({ jobs: [job("parent")] });
    await run.claim();
    let cuts = 0;
    relay.cut = (chunk) => (chunk.includes("commit\0") && cuts++ === 0 ? when : undefined);
    await run.finish("parent", { jobs: [job("child")], counts: { pages: 1 } });
    expect([cuts, await run.claim(), await run.state.counts()]).toEqual([2, ["child"], { pages: 1 }]);
  });

  test("a process that stalls inside a transaction blocks no one", async () => {
    const db = await postgres.createDatabase();
    const other = await begin(openStore(db.url));
    const connections = new Connections(db.url, 200);
    onTestFinished(() => connections.close());
    const [inside, woken] = [latch(), latch()];
    const stalled = new Database(connections, { limitMs: Infinity }).transaction("t", async (sql) => {
      await sql.all("insert into counts values ($1, 'stalled', 1)", [other.state.run.id]);
      inside.open();
      await woken.opened;
    });
    await inside.opened;
    await other.commit({ counts: { other: 1 } });
    woken.open();
    await stalled;
    expect(await other.state.counts()).toEqual({ other: 1, stalled: 1 });
  });

  test("a process that wakes after the run has ended writes nothing, and learns how it ended", async () => {
    const db = await postgres.createDatabase();
    const first = await begin(openStore(db.url));
    const late = await join(openStore(db.url), first);
    await first.state.end("failed");
    await late.commit({ records: [record("h", "r")], counts: { pages: 1 } });
    await late.state.end("ok");
    expect(await late.state.shared.outcome()).toMatchObject({ status: "failed", counts: {} });
    expect([await late.state.awaitMoreWork(), await db.query("select from sluice.records")]).toEqual([false, []]);
  });

  test("a reserved request waits until its answer is committed", async () => {
    const db = await postgres.createDatabase();
    const first = await begin(openStore(db.url));
    const { state } = await join(openStore(db.url), first);
    await first.state.shared.reserve("k");
    const answer = state.shared.reserve("k").then(() => state.cached("k"));
    await state.counts();
    await first.commit({ cache: [{ ...entry("k", false), bytes: Buffer.from([0, 255]) }], released: ["k"] });
    expect((await answer).bytes).toEqual(Buffer.from([0, 255]));
  });

  test("text that PostgreSQL cannot hold or index survives", async () => {
    const run = await begin(openStore((await postgres.createDatabase()).url));
    const odd = `\0\ud800 "\\ $1 ?`;
    const key = range(3000).join() + odd;
    await run.commit({ jobs: [job(JSON.stringify(odd))], memory: [{ space: "s", key, value: odd }] });
    expect([await run.claim(), await run.state.recall("s")]).toEqual([[JSON.stringify(odd)], { [key]: odd }]);
  });

  test("old runs, their queues and their work are pruned", async () => {
    const db = await postgres.createDatabase();
    const abandoned = await begin(openStore(db.url));
    await abandoned.commit({ jobs: [job("a", { holds: ["g"], unique: "u" }), job("b", { waitsFor: ["g"] })] });
    const last = await begin(abandoned.store, abandoned.lease);
    await last.commit({ cache: [entry("old", true), entry("new", true), entry("passing", false)] });
    await db.query(`update sluice.cache set used_at = 0 where key = 'old';
      insert into sluice.runs (id, task, status, started_at, plan_digest, layout, source, working_version)
      overriding system value select -n, 't', 'ok', 0, '', '{}', '{}', '' from generate_series(1, ${RUNS_KEPT}) n`);
    await last.state.end("ok");
    await last.lease.release();
    const sizeOf = async (table) => [table, (await db.query(`select from sluice.${table}`)).length];
    const sizes = {
      runs: RUNS_KEPT,
      cache: 1,
      job: 0,
      queue: 0,
      waiting_jobs: 0,
      holds: 0,
      marks: 0,
      processes: 0,
      receipts: 1,
    };
    expect(Object.fromEntries(await Promise.all(Object.keys(sizes).map(sizeOf)))).toEqual(sizes);
  });

  test("an empty database is refused for reading, and a newer format by name", async () => {
    const db = await postgres.createDatabase();
    await expect(openStore(db.url, { mustExist: true }).runs({ limit: 1 })).rejects.toMatchObject({ code: "no-state" });
    await Promise.all(range(3).map(() => openStore(db.url).lease("t")));
    await db.query("update sluice.formats set version = 99");
    await expect(openStore(db.url).runs({ limit: 1 })).rejects.toThrow(/format 99, from a newer Sluicebox/);
  });

  /** Sends `count` requests to one host from each of three processes, and gives who sent which when. */
  async function crowd(count, settings, answer, exchange = {}) {
    const db = await postgres.createDatabase();
    const sent = [];
    const processes = [];
    for (const name of range(3)) {
      const politeness = new Politeness();
      await politeness.share((await openStore(db.url).lease("t")).shared.hosts);
      processes.push({
        name,
        politeness,
        pass: politeness.middleware({ delayMs: 0, ...settings }, new AbortController().signal),
      });
    }
    await Promise.all(
      processes.map(async ({ name, politeness, pass }) => {
        const send = ({ onSent }) => {
          sent.push({ name, at: performance.now() });
          onSent?.();
          return answer(sent.length);
        };
        await Promise.all(range(count).map(() => pass({ url: new URL("http://host/"), ...exchange }, send)));
        await politeness.close();
      }),
    );
    return sent;
  }

  test("processes together keep a host's concurrency", async () => {
    let [active, most] = [0, 0];
    await crowd(20, { concurrency: 4 }, async () => {
      most = Math.max(most, ++active);
      await sleep(10);
      active--;
      return { status: 200 };
    });
    expect(most).toBe(4);
  });

  test.each([
    ["delay", { delayMs: 40 }, {}],
    ["Crawl-delay", {}, { crawlDelayMs: 40 }],
  ])("processes together keep a host's %s", async (_, settings, exchange) => {
    const sent = await crowd(4, { concurrency: 4, ...settings }, async () => ({ status: 200 }), exchange);
    expect(Math.min(...sent.slice(1).map(({ at }, n) => at - sent[n].at))).toBeGreaterThanOrEqual(39);
  });

  test("a Retry-After that one process is told holds for all", async () => {
    const busy = { status: 429, headers: { "retry-after": "0.5" } };
    const [first, second] = await crowd(1, { concurrency: 1 }, async (n) => (n === 1 ? busy : { status: 200 }));
    expect(second.at - first.at).toBeGreaterThanOrEqual(499);
  });
});
