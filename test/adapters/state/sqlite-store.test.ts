import { expect, onTestFinished, test, vi } from "vitest";
import { CACHE_KEPT_MS, RUNS_KEPT } from "../../../adapters/state/pruning.ts";
import { SqliteRunStore } from "../../../adapters/state/sqlite-store.ts";
import { workspace } from "../../support/workspace.ts";
import { begin, entry, runStoreContract } from "./contract.ts";

function open(folder) {
  const store = new SqliteRunStore(folder);
  onTestFinished(() => store.close());
  return store;
}

runStoreContract(() => {
  const { dir } = workspace();
  return () => open(dir);
});

test("a task has one lease at a time", async () => {
  const { dir } = workspace();
  const lease = await open(dir).lease("t");
  await expect(open(dir).lease("t")).rejects.toMatchObject({ code: "already-running" });
  await lease.release();
});

test("old runs, their work and cache entries that no run meets are pruned", async () => {
  const { dir, sqlite } = workspace();
  const store = open(dir);
  const lease = await store.lease("t");
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  for (let n = 0; n < RUNS_KEPT + 5; n++) {
    if (n === RUNS_KEPT) vi.advanceTimersByTime(CACHE_KEPT_MS + 1);
    const run = await begin(store, lease);
    await run.commit({ seenKeys: ["m"], counts: { pages: 1 }, cache: [entry(`k${n}`, true)] });
    await run.state.end(n % 2 ? "failed" : "ok");
  }
  const sizes = ["runs", "counts", "cache", "marks"].map(
    (table) => sqlite("state.db", `select * from ${table}`).length,
  );
  expect(sizes).toEqual([RUNS_KEPT, RUNS_KEPT, 5, 0]);
});

test.each([
  [
    "a newer format",
    ({ sqlite }) => sqlite("state.db", "pragma user_version = 99"),
    /format 99, from a newer Sluicebox/,
  ],
  ["a damaged file", ({ write }) => write("state.db", "not a database ".repeat(99)), /damaged/],
])("%s is refused by name", (_, spoil, message) => {
  const space = workspace();
  spoil(space);
  expect(() => new SqliteRunStore(space.dir)).toThrow(message);
});
