import { expect, test } from "vitest";
import { SET_ASIDE } from "../../../engine/contracts/run-store.ts";
import { noChanges } from "../../../engine/publish/changes.ts";

export const START = {
  planDigest: "d",
  layout: { blocks: [{ id: "b" }] },
  source: { file: "f", params: {} },
  startedAt: 1,
};
const PROBLEM = { kind: "page", filter: "f", url: "u", code: "c", message: "m" };
export const NOTHING_DONE = {
  published: [],
  silent: [],
  history: [],
  refused: [],
  forget: [],
  problems: [],
  counts: {},
};
export const job = (work, more = {}) => ({ work, host: "", priority: 0, ...more });
export const record = (hashcode, payload) => ({ block: "b", hashcode, digest: payload, payload, quiet: false });
const payloads = (records) => records.map(({ payload }) => payload);
export const entry = (key, keep) => ({ key, run: 0, checkedAt: 1, keep, text: key });

/** Begins a run of task "t", with short ways to use it. */
export async function begin(store, held?) {
  const lease = held ?? (await store.lease("t"));
  return using(store, lease, await lease.begin(START));
}

export function using(store, lease, state) {
  const ids = new Map();
  const commit = (changes) => state.commit({ ...noChanges(), ...changes });
  return {
    store,
    lease,
    state,
    commit,
    async claim(limit = 99, perHost = 99, busy = {}) {
      const jobs = await state.claim(limit, perHost, new Map(Object.entries(busy)));
      for (const { id, work } of jobs) ids.set(work, id);
      return jobs.map(({ work }) => work);
    },
    finish: (work, changes = {}) => commit({ finished: [ids.get(work)], ...changes }),
    park: (work, changes = {}) => commit({ parked: [ids.get(work)], ...changes }),
    outbox: async () => payloads(await state.outbox("b", 99)),
    /** Acknowledges the whole outbox. */
    async settle(...refusedPayloads) {
      const done = { ...NOTHING_DONE, published: [], refused: [] };
      for (const { id, payload } of await state.outbox("b", 99)) {
        if (refusedPayloads.includes(payload)) done.refused.push({ id, message: "no" });
        else done.published.push(id);
      }
      await state.acknowledge(done);
    },
  };
}

/**
 * What the engine expects of any RunStore. `createPlace` gives a function that opens a store, on the same empty data
 * each time, and sees to closing it.
 */
export function runStoreContract(createPlace) {
  const fresh = async () => begin(await (await createPlace())());

  test("a shared text outlives its run for as long as a record refers to it", async () => {
    const run = await fresh();
    const [kept, dropped] = ["a", "b"].map((letter) => ({ digest: letter.repeat(32), json: `"${letter} is long"` }));
    await run.commit({ texts: [kept, dropped], records: [record("h", `["\\u0023${kept.digest}"]`)] });
    await run.commit({ texts: [kept] });
    expect(await run.state.text(dropped.digest)).toBe(dropped.json);
    await run.settle();
    await run.state.end("ok");
    const next = await begin(run.store, run.lease);
    await next.state.end("ok");
    expect((await run.store.publishedRecord("h")).payload).toBe('["a is long"]');
    await expect(async () => next.state.text(dropped.digest)).rejects.toThrow();
  });

  test("jobs are claimed once, by priority and then age, within each host's room", async () => {
    const run = await fresh();
    const host = "slow";
    await run.commit({
      jobs: [job("old", { host }), job("new", { host }), job("urgent", { host, priority: 1 }), job("other")],
    });
    expect(await run.claim(9, 2, { slow: 2 })).toEqual(["other"]);
    expect(await run.claim(9, 2)).toEqual(["urgent", "old"]);
    expect(await run.claim()).toEqual(["new"]);
  });

  test("a unique job is added once in a run", async () => {
    const run = await fresh();
    await run.commit({
      seenKeys: ["m"],
      jobs: [job("a", { unique: "u" }), job("b", { unique: "u" }), job("c", { unique: "m" })],
    });
    expect(await run.claim()).toEqual(["a"]);
    expect(await run.state.seenAmong(["u", "x"])).toEqual(new Set(["u"]));
    expect(await (await begin(run.store, run.lease)).state.seenAmong(["u"])).toEqual(new Set());
  });

  test("a job waits until all its barriers have opened, through a holder's children too", async () => {
    const run = await fresh();
    await run.commit({
      jobs: [job("waiter", { waitsFor: ["g", "h"] }), job("g1", { holds: ["g"] }), job("h1", { holds: ["h"] })],
    });
    expect(await run.claim()).toEqual(["g1", "h1"]);
    await run.finish("g1", { barrierRows: [{ barrier: "g", id: "2", row: "second" }] });
    await run.finish("h1", {
      jobs: [job("h2", { holds: ["h"] })],
      barrierRows: [{ barrier: "g", id: "1", row: "first" }],
    });
    expect(await run.claim()).toEqual(["h2"]);
    await run.finish("h2");
    expect(await run.claim()).toEqual(["waiter"]);
    expect([await run.state.barrierRows("g"), await run.state.barrierRows("g", 1)]).toEqual([
      ["first", "second"],
      ["first"],
    ]);
  });

  test("a failed job strands those who wait for it, except the impatient, until the run is reopened", async () => {
    const run = await fresh();
    const waitsFor = ["g"];
    await run.commit({
      jobs: [job("bad", { holds: ["g"] }), job("record", { waitsFor }), job("page", { waitsFor, impatient: true })],
    });
    await run.claim();
    await run.park("bad", {
      problems: [PROBLEM],
      counts: { "failed pages": 1, pages: 2 },
      cache: [{ ...entry("k", false), failed: true }],
    });
    expect([await run.state.awaitMoreWork(), await run.claim()]).toEqual([true, ["page"]]);
    await run.finish("page");
    const stranded = [];
    for await (const work of run.state.stranded()) stranded.push(work);
    expect([await run.state.awaitMoreWork(), stranded]).toEqual([false, ["record"]]);
    await run.state.end("failed");
    const [failed] = await run.store.runs({ task: "t", limit: 1 });
    expect([failed.status, await run.store.problems(failed.id)]).toEqual(["failed", [PROBLEM]]);

    const again = using(run.store, run.lease, await run.lease.reopen(failed));
    expect([await again.claim(), await again.state.counts(), await again.state.cached("k")]).toEqual([
      ["bad"],
      { pages: 2 },
      undefined,
    ]);
    await again.finish("bad");
    expect([await again.claim(), await run.store.problems(failed.id)]).toEqual([["record"], []]);
  });

  test("another process resumes with the jobs that were claimed and not finished", async () => {
    const open = await createPlace();
    const run = await begin(await open());
    await run.commit({ jobs: [job("done"), job("in hand")] });
    await run.claim();
    await run.finish("done", { records: [record("h", "r")] });
    const store = await open();
    expect(await store.isLeased("t")).toBe(true);
    await run.lease.release();
    expect(await store.isLeased("t")).toBe(false);
    const [lease, [last]] = [await store.lease("t"), await store.runs({ limit: 1 })];
    const resumed = using(store, lease, await lease.resume(last));
    expect([await resumed.claim(), await resumed.outbox()]).toEqual([["in hand"], ["r"]]);
  });

  test("a commit that fails changes nothing", async () => {
    const run = await fresh();
    await expect(run.commit({ jobs: [job("a")], records: [record("h", null)], problems: [{}] })).rejects.toThrow();
    expect([await run.claim(), await run.outbox()]).toEqual([[], []]);
  });

  test("the first record of a hashcode wins in a run, and the latest published one is kept", async () => {
    const first = await fresh();
    await first.commit({ records: [record("a", "a1"), record("a", "double"), record("b", "b1")] });
    await first.settle();
    await first.commit({ records: [record("a", "late double"), record("c", "unsent")] });
    const second = await begin(first.store, first.lease);
    await second.commit({ records: [record("a", "a2"), { ...record("b", "b1"), quiet: true }] });
    expect([await second.outbox(), await second.state.versions("a")]).toMatchObject([
      ["unsent", "a2", "b1"],
      [{ payload: "a1", isMet: true, isHeld: false }],
    ]);
    await second.settle();
    const { store } = first;
    expect(payloads(await store.published("t", "b", 0, 99))).toEqual(["unsent", "a2", "b1"]);
    expect(payloads(await store.extracted(second.state.run.id, "b", 0, 99))).toEqual(["a2"]);
    expect((await store.runs({ limit: 9 })).map(({ status }) => status)).toEqual(["running", "abandoned"]);
  });

  test("a refused record returns to the outbox, unless a newer one has replaced it", async () => {
    const first = await fresh();
    await first.commit({ records: [record("a", "a1"), record("b", "b1")] });
    await first.settle("a1", "b1");
    const second = await begin(first.store, first.lease);
    await second.commit({ records: [record("a", "a2")] });
    await second.settle("a2");
    await second.state.requeueRefused(false);
    expect(await second.outbox()).toEqual(["b1"]);
    await second.state.requeueRefused(true);
    expect(await second.outbox()).toEqual(["b1", "a2"]);
  });

  test("published records are listed by their last change, the latest first", async () => {
    const first = await fresh();
    await first.commit({ records: [record("a", "a1"), record("b", "b1"), record("c", "c1"), record("d", "no")] });
    await first.settle("no");
    const { store } = first;
    const unchanged = await store.publishedRecord("b");
    const second = await begin(store, first.lease);
    await second.commit({ records: [record("a", "a2"), record("b", "b1")] });
    await second.settle();
    const page = await store.latest("t", "b", undefined, 2);
    const rest = await store.latest("t", "b", page[1].position, 2);
    expect([payloads(page), payloads(rest)]).toEqual([["a2", "c1"], ["b1"]]);
    expect(rest[0]).toEqual({
      ...unchanged,
      id: rest[0].id,
      task: "t",
      block: "b",
      publishedAt: unchanged.publishedAt,
    });
    expect([await store.countPublished("t", "b"), await store.publishedRecord("d")]).toEqual([3, undefined]);
  });

  test("a held record is extracted but not published, until it is approved outside the run", async () => {
    const { store, state, commit, outbox } = await fresh();
    await commit({ records: [record("a", "draft")] });
    await state.acknowledge({ ...NOTHING_DONE, held: (await state.outbox("b", 9)).map(({ id }) => id) });
    expect([await outbox(), await store.countPublished("t", "b")]).toEqual([[], 0]);
    expect(payloads(await store.extracted(state.run.id, "b", 0, 9))).toEqual(["draft"]);
    await store.addPublished("t", [record("a", "approved")]);
    const approved = await store.publishedRecord("a");
    await store.addPublished("t", [record("a", "approved")]);
    expect([await store.latest("t", "b", undefined, 9), approved.payload]).toEqual([[approved], "approved"]);
    expect((await state.versions("a")).map(({ payload, isHeld }) => [payload, isHeld]).sort()).toEqual([
      ["approved", false],
      ["draft", true],
    ]);
    expect(payloads(await store.held("t", "b", 0, 9))).toEqual(["draft"]);
  });

  test("a record has one published version, whichever way they come", async () => {
    const { store, commit, settle } = await fresh();
    await commit({ records: [record("a", "waited")] });
    await store.addPublished("t", [record("a", "first"), record("a", "second")]);
    expect(payloads(await store.published("t", "b", 0, 9))).toEqual(["second"]);
    await settle();
    expect(payloads(await store.published("t", "b", 0, 9))).toEqual(["waited"]);
  });

  test("a different record with a hashcode that the run has is given back", async () => {
    const { commit } = await fresh();
    expect(await commit({ records: [record("a", "a1"), record("a", "a1"), record("a", "a2")] })).toEqual([
      { first: "a1", dropped: record("a", "a2") },
    ]);
    expect(await commit({ records: [record("b", "b1"), record("a", "a3")] })).toMatchObject([{ first: "a1" }]);
  });

  test("the log of changes gives each entry both versions, and outlives a deleted record", async () => {
    let run = await fresh();
    const { store } = run;
    async function publish(version, change, old) {
      await run.commit({ records: [version] });
      const published = (await run.state.outbox("b", 9)).map(({ id }) => id);
      await run.state.acknowledge({
        ...NOTHING_DONE,
        published,
        history: [{ block: "b", hashcode: "a", change, old }],
      });
      run = await begin(store, run.lease);
    }
    await publish(record("a", "a1"), "new", null);
    await publish(record("a", "a2"), "changed", "a1");
    const log = async (filter = {}) =>
      (await store.changes({ task: "t", block: "b", limit: 9, ...filter })).map(({ change, payload, old }) => [
        change,
        payload,
        old,
      ]);
    expect(await log({ hashcode: "a", newestFirst: true })).toEqual([
      ["changed", "a2", "a1"],
      ["new", "a1", null],
    ]);
    await publish({ ...record("a", "a2"), missing: "delete" }, "missing", "a2");
    const [first, second] = await store.changes({ task: "t", block: "b", limit: 2 });
    expect(await log({ after: first.id })).toEqual([
      ["changed", "a2", "a1"],
      ["missing", "a2", "a2"],
    ]);
    expect(await log({ fromRun: second.run, toRun: second.run })).toEqual([["changed", "a2", "a1"]]);
    expect([await log({ since: Date.now() + 1000 }), await store.publishedRecord("a")]).toEqual([[], undefined]);
  });

  test("the records that a run has not met are found by their source or their page, once", async () => {
    const first = await fresh();
    const from = (hashcode, source) => ({ ...record(hashcode, hashcode), source, page: `page ${hashcode}` });
    await first.commit({ records: [from("met", "s"), from("unmet", "s"), from("other", "elsewhere")] });
    await first.settle();
    const { commit, settle, state } = await begin(first.store, first.lease);
    await commit({ records: [from("met", "s")] });
    const unmet = async (filter) =>
      payloads(
        await state.unmet({ block: "b", mode: "mark", sources: [], pages: [], afterId: 0, limit: 9, ...filter }),
      );
    expect([await unmet({ sources: ["s"] }), await unmet({ pages: ["page other"] })]).toEqual([["unmet"], ["other"]]);
    await commit({ records: [{ ...from("unmet", "s"), missing: "mark" }] });
    expect(await unmet({ sources: ["s"] })).toEqual([]);
    await settle();
    expect([await unmet({ sources: ["s"] }), await unmet({ sources: ["s"], mode: "delete" })]).toEqual([[], ["unmet"]]);
  });

  test("a refused version keeps its record from being missing, unless it was set aside", async () => {
    const first = await fresh();
    const versions = (name) => ["a", "b"].map((hashcode) => ({ ...record(hashcode, hashcode + name), source: "s" }));
    await first.commit({ records: versions("1") });
    await first.settle();
    const second = await begin(first.store, first.lease);
    await second.commit({ records: versions("2") });
    const waiting = await second.state.outbox("b", 9);
    const refused = waiting.map(({ id, payload }) => ({ id, message: payload === "a2" ? SET_ASIDE : "too long" }));
    await second.state.acknowledge({ ...NOTHING_DONE, refused });
    const { state } = await begin(first.store, first.lease);
    const filter = { block: "b", mode: "mark", sources: ["s"], pages: [], afterId: 0, limit: 9 };
    expect(payloads(await state.unmet(filter))).toEqual(["a1"]);
    expect(payloads(await first.store.refused("t", "b", 0, 9))).toEqual(["a2", "b2"]);
    expect(payloads((await state.versions("a")).filter(({ isRefused }) => isRefused))).toEqual(["a2"]);
  });

  test("erasing a task leaves nothing of it, and all of another", async () => {
    const { store, lease, commit, settle } = await fresh();
    const aliases = [1, 2].map((rank) => ({ alias: "x", rank, hashcode: `h${rank}` }));
    await commit({ records: [record("a", "a1")], aliases, memory: [{ space: "s", key: "k", value: 1 }] });
    await settle();
    const other = await begin(store, await store.lease("other"));
    expect(await other.state.aliased("x", 1)).toEqual(["h2"]);
    await lease.erase();
    expect([await store.publishedRecord("a"), await store.recall("t", "s"), await other.state.aliased("x", 9)]).toEqual(
      [undefined, {}, []],
    );
    expect(await store.runs({ limit: 9 })).toMatchObject([{ task: "other" }]);
  });

  test("problems are paged in order, by kind", async () => {
    const { store, state, commit } = await fresh();
    await commit({ problems: ["page", "gone", "page"].map((kind, n) => ({ ...PROBLEM, kind, url: `u${n}` })) });
    const first = await store.problemPage(state.run.id, { limit: 1 });
    const rest = await store.problemPage(state.run.id, { kind: "page", afterId: first.items[0].id, limit: 9 });
    expect([first, rest]).toMatchObject([
      { items: [{ url: "u0" }], total: 3 },
      { items: [{ url: "u2" }], total: 2 },
    ]);
  });

  test("a run keeps its drift until it is reopened", async () => {
    const { store, lease, state } = await fresh();
    const drift = [{ filter: "f", before: 9, now: 1, message: "fewer rows" }];
    await state.end("failed", drift);
    const failed = await store.run(state.run.id);
    await lease.reopen(failed);
    expect([failed.drift, (await store.run(failed.id)).drift]).toEqual([drift, undefined]);
  });

  test("runs are found by id and by trigger, and a trigger begins only one", async () => {
    const { store, lease, state } = await fresh();
    const start = { ...START, trigger: "noon", version: "v1" };
    const { run } = await lease.begin(start);
    await expect(lease.begin(start)).rejects.toThrow();
    expect(await store.run(run.id)).toEqual({ ...start, id: run.id, task: "t", status: "running", counts: {} });
    const ids = async (filter) => (await store.runs({ ...filter, limit: 9 })).map(({ id }) => id);
    expect([await ids({ trigger: "noon" }), await ids({ beforeId: run.id })]).toEqual([[run.id], [state.run.id]]);
    expect(await store.run(99)).toBeUndefined();
  });

  test("memory and kept cache entries outlive a run, and belong to their task", async () => {
    const first = await fresh();
    const remember = (key, value) => ({ space: "s", key, value });
    await first.commit({
      cache: [entry("kept", true), entry("passing", false)],
      memory: [remember("a", [1]), remember("b", 2), remember("b", null)],
    });
    await first.state.end("ok");
    expect(await first.store.recall("t", "s")).toEqual({ a: [1] });
    const seenBy = async ({ state }) => [
      (await state.cached("kept"))?.text,
      await state.cached("passing"),
      await state.recall("s"),
    ];
    expect(await seenBy(await begin(first.store, first.lease))).toEqual(["kept", undefined, { a: [1] }]);
    expect(await seenBy(await begin(first.store, await first.store.lease("other")))).toEqual([
      undefined,
      undefined,
      {},
    ]);
    await first.store.forget("t", "s");
    expect(await first.store.recall("t", "s")).toEqual({});
  });
}
