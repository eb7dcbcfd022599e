import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openServiceDatabase } from "../../adapters/state/service-database.ts";
import { operationsOn } from "../../search/operations.ts";
import { SearchIndex } from "../../search/search-index.ts";
import { Follower } from "../../cluster/search/shards/follower.ts";
import { Shard } from "../../cluster/search/shards/shard.ts";
import { ownersOfSlots, SLOTS } from "../../cluster/search/shards/slots.ts";
import { entryOf } from "../../search/store/bulk.ts";
import { searchRequestIn } from "../../cluster/search/requests.ts";
import { ownLink, socketLink } from "../../cluster/search/shard-links.ts";
import { SharedSearch } from "../../cluster/search/shared-search.ts";
import { SharedStore } from "../../cluster/search/shared-store.ts";
import { POSTGRES, startPostgres } from "../support/databases.ts";
import { describeWith } from "../support/needs.ts";
import { randomFrom } from "./support/world.ts";

const WORDS = `package kernel network install manager library server window driver module socket thread memory
  compiler archive mirror release update desktop printer 软件包 内核 网络 安装 管理 系统 配置 服务器 文件`.split(/\s+/);
const random = randomFrom(5);
const words = (count) => Array.from({ length: count }, () => WORDS[Math.floor(random() ** 2 * WORDS.length)]).join(" ");
/** No two have one weight, so no two scores are equal. */
const DOCUMENTS = [
  ...Array.from({ length: 240 }, (_, index) => ({
    id: `d${index}`,
    title: words(2),
    body: `${words(30)} ${"filler ".repeat(index)}`,
    kind: ["book", "news", "manual"][index % 3],
    source: index % 7 ? "web" : "archive",
    date: index % 10 ? `2026-0${1 + (index % 4)}-1${index % 3}` : undefined,
    weight: 1 + index / 997,
  })),
  { id: "rare", title: "分布式系统", body: "an introduction to rendezvous hashing", shelf: "top" },
];

const slotsOf = (id, ids) => {
  const owners = ownersOfSlots(ids.map((one) => ({ id: one, isDraining: false })));
  return SLOTS.filter((slot) => owners[slot] === id);
};
const idsOf = ({ hits }) => hits.map(({ id }) => id);

test("a node that comes takes slots from the others, and moves none between them", () => {
  const [before, after] = ["abc", "abcd"].map((ids) =>
    ownersOfSlots([...ids].map((id) => ({ id, isDraining: false }))),
  );
  expect(new Set(after.filter((owner, slot) => owner !== before[slot]))).toEqual(new Set("d"));
  const draining = [..."abcd"].map((id) => ({ id, isDraining: id === "d" }));
  expect(ownersOfSlots(draining)).toEqual(before);
});

describeWith("an index in shares", POSTGRES, () => {
  const nodes = {};
  let folder, postgres, db, store, index, single, shared, links;

  function openNode(id, source = store) {
    const [follower, shard] = [new Follower(path.join(folder, id), source), new Shard(path.join(folder, id))];
    const own = ownLink(id, shard, () => Promise.resolve());
    // As over a socket.
    const wired = (value) => JSON.parse(JSON.stringify(value));
    const link = socketLink(id, async (_, message) => {
      const { method, args } = searchRequestIn(wired(message));
      return wired(await own[method](...args));
    });
    const follow = async (slots = []) => {
      while (!(await follower.step(slots)));
    };
    return (nodes[id] = { follower, shard, link, follow });
  }
  const catchUp = async () => void (await Promise.all(Object.values(nodes).map(({ follow }) => follow())));
  const through = (...some) =>
    new SharedSearch(db, store, { links: async () => some, preferences: () => nodes.a.shard.preferences(), catchUp });

  beforeAll(async () => {
    folder = mkdtempSync(path.join(tmpdir(), "sluice-shards-"));
    postgres = await startPostgres();
    db = openServiceDatabase({ url: postgres.url });
    store = await SharedStore.open(db);
    for (const id of "abc") await openNode(id).follow(slotsOf(id, [..."abc"]));
    links = [..."abc"].map((id) => nodes[id].link);
    index = new SearchIndex(path.join(folder, "single"));
    [single, shared] = [operationsOn(index), through(...links)];
    await both((search) => search.add(DOCUMENTS));
  });
  afterAll(async () => {
    for (const { follower, shard } of Object.values(nodes)) await Promise.all([follower.close(), shard.close()]);
    index?.close();
    await db?.destroy();
    await postgres?.stop();
    rmSync(folder, { recursive: true, force: true });
  });

  /** Does the same to the shards and to a single index, and expects the same of them. */
  async function both(act, sharded = shared) {
    const outcome = async (search) => {
      try {
        const result = await act(search);
        for (const hit of result?.hits ?? []) hit.score = search === single ? expect.closeTo(hit.score, 3) : hit.score;
        return result;
      } catch ({ code, message }) {
        return { code, message };
      }
    };
    const found = await outcome(sharded);
    expect(found).toEqual(await outcome(single));
    return found;
  }

  test.each([
    ["printer desktop", { facets: true }],
    ["printer", { page: 3, limit: 7 }],
    ['"package kernel" -printer', { mode: "all" }],
    ["title:network or 配置", { scope: "metadata" }],
    ["mirror", { sort: "date", limit: 20, page: 2, kind: ["book", "news"] }],
    ["mirror", { sort: "oldest", within: "release", date: "2026-02..", source: "web" }],
    ["", { kind: "manual", facets: true }],
    ["how does the printer driver update the desktop window after a release of the compiler", { page: 2, limit: 15 }],
    ["如何在服务器上安装软件包并配置网络文件系统", {}],
    ["shelf:top", {}],
    ["fenbushi", {}],
    ["fen bu shi xi tong", {}],
    ["分步式", {}],
    ["rendezvuos hashing", {}],
  ])("finds for %j with %j what a single index finds", async (query, options) => {
    const found = await both((search) => search.search(query, { ...options, log: false }));
    expect(found.hits).not.toEqual([]);
  });

  test("refuses what a single index refuses", async () => {
    for (const act of [
      (search) => search.search("(apt"),
      (search) => search.search("apt", { date: "soon" }),
      (search) => search.search("a".repeat(2001)),
      (search) => search.click("apt", "none"),
      (search) => search.add([{ title: "no id" }]),
      (search) => search.addWords("synonyms", ["alone"]),
      (search) => search.setWeight("field", "shelf", 2),
    ])
      expect(await both(act)).toHaveProperty("code");
  });

  test("shares word lists, weights, clicks and the log", async () => {
    await both((search) => search.addWords("blocked", ["casino", "赌博"]));
    expect(await both((search) => search.search("c a s i n o"))).toMatchObject({ code: "blocked" });
    expect(await both((search) => search.removeWords("blocked", ["casino", "other"]))).toBe(1);
    expect(await both((search) => search.words("blocked"))).toEqual(["赌博"]);
    await both((search) => search.addWords("synonyms", ["plotter, printer"]));
    await both((search) => search.setWeight("source", "Archive", 3));
    await both((search) => search.setWeight("field", "title", 9));
    await both((search) => search.weights("field"));
    const { hits } = await both((search) => search.search("plotter"));
    expect(await both((search) => search.click("plotter", hits.at(-1).id))).toBe(true);
    const raised = (await both((search) => search.search("plotter"))).hits.find(({ id }) => id === hits.at(-1).id);
    expect(raised.score).toBeGreaterThan(hits.at(-1).score);
    expect((await both((search) => search.queryLog())).queries).toMatchObject([{ query: "plotter", count: 2 }]);
    for (const typed of ["p", "kernel mo", "fenb"])
      expect(await both((search) => search.suggest(typed))).not.toEqual([]);
    expect(await both((search) => search.related("rendezvous"))).not.toEqual([]);
    await both((search) => search.setLogging(false));
    await both((search) => search.clearLog());
    await both((search) => search.search("plotter"));
    expect(await both((search) => search.queryLog())).toEqual({ logging: false, queries: [] });
  });

  test("replaces and removes documents, whatever their ids hold", async () => {
    const odd = ["nul\0", "x".repeat(10_000), "\ud800", "? :rows $1"].map((id) => ({
      id,
      body: "odd\0 one",
      source: "\0",
    }));
    await both((search) => search.add([...odd, DOCUMENTS[0], { ...DOCUMENTS[1], title: "renamed" }]));
    expect(await both((search) => search.document("nul\0"))).toMatchObject({ body: "odd\0 one" });
    expect(idsOf(await both((search) => search.search("renamed")))).toEqual(["d1"]);
    expect(await both((search) => search.remove(["d2", "none", odd[1].id]))).toBe(2);
    expect(await both((search) => search.removeSource("\0"))).toBe(3);
    await both(async (search) => ({ ...(await search.stats()), words: 0, bytes: 0, fields: [] }));
    await both((search) => search.search("odd package"));
  });

  test("keeps a document while any record owns it", async () => {
    const own = (owner, ...ids) =>
      store.replaceOwned(new Map([[owner, ids.map((id) => entryOf({ id, body: "owned" }))]]));
    const owned = async () => (await catchUp(), idsOf(await shared.search("owned")).sort());
    await own("first", "common", "old");
    await own("second", "common");
    await own("first", "new");
    expect(await owned()).toEqual(["common", "new"]);
    await Promise.all([own("first"), own("second")]);
    expect(await owned()).toEqual([]);
  });

  test("says that a result is partial while a shard is dead, behind or being rebuilt", async () => {
    const [a, b, c] = links;
    const all = (search) => search.search("filler", { limit: 1000 });
    const whole = await all(shared);
    for (const method of ["holdings", "answer"]) {
      const some = await all(through(a, b, { ...c, [method]: () => Promise.reject(new Error("dead")) }));
      expect(some).toMatchObject({ partial: true, total: some.hits.length });
      expect(some.total).toBeLessThan(whole.total);
    }
    await store.put([entryOf({ id: "late" })]);
    expect(await all(shared)).toMatchObject({ partial: true, total: whole.total });
    await shared.remove(["late"]);
    const unfinished = { head: () => store.head(), settings: () => store.settings() };
    unfinished.changes = async (after) => ({ ...(await store.changes(after)), isLast: false });
    await openNode("slow", unfinished).follower.step(slotsOf("c", [..."abc"]));
    expect(await all(through(a, b, nodes.slow.link))).toMatchObject({ partial: true });
    unfinished.changes = (after) => store.changes(after);
    await nodes.slow.follow();
    expect(await both(all, through(a, b, nodes.slow.link))).toMatchObject({ partial: false });
  });

  test("finds each document once while slots move, even in the middle of a query", async () => {
    const moving = slotsOf("0", [..."abc0"]);
    await openNode("0").follow(moving);
    const everything = async (search) => {
      const { total, partial, facets, hits } = await search.search("package", { limit: 1000, facets: true });
      return { total, partial, facets, ids: idsOf({ hits }).sort(), offered: await search.suggest("packag") };
    };
    const { link, follower } = nodes[0];
    await both(everything, through(...links, link));
    const dropsLate = { ...link, answer: (questions) => (follower.drop(moving.slice(0, 20)), link.answer(questions)) };
    await both(everything, through(...links, dropsLate));
    expect(follower.progress.slots).toHaveLength(moving.length - 20);
  });

  test("a follower skips none of the changes that many writers make at once", async () => {
    const { follower, follow, link } = openNode("all");
    let isWriting = true;
    const following = (async () => {
      while (isWriting) await follower.step(SLOTS);
    })();
    const write = async (writer) => {
      for (let turn = 0; turn < 6; turn++) {
        // The first writer's batches take far longer than the others'.
        const ids = Array.from({ length: writer ? 2 : 600 }, (_, at) => `w${writer}-${turn % 3}-${at}`);
        await store.put(ids.map((id) => entryOf({ id, body: `turn${turn}`, source: "rush" })));
      }
    };
    await Promise.all([0, 1, 2].map(write));
    isWriting = false;
    await following;
    await follow(SLOTS);
    const totals = async (query) => (await through(link).search(query)).total;
    expect([await totals("turn0 turn1 turn2"), await totals("turn3 turn4 turn5")]).toEqual([0, 3 * 604]);
  });

  test("a shard starts afresh when the database is another", async () => {
    await db.raw("truncate search_documents; update search_head set store = gen_random_uuid(), sequence = 1e6");
    expect(await shared.search("package")).toMatchObject({ partial: true, total: 0 });
    await nodes.all.follow(SLOTS);
    expect(await through(nodes.all.link).search("package")).toMatchObject({ partial: false, total: 0 });
  });
});
