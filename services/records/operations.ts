import { type StateAddress, StateFolder } from "../../adapters/state/state-folder.ts";
import type { RunStore } from "../../engine/contracts/run-store.ts";
import { codeOf, diskError, UnavailableError } from "../../engine/errors.ts";
import * as caches from "./catch-up.ts";
import { ColumnCache } from "./column-cache.ts";
import * as finding from "./find.ts";
import type { RecordQuery } from "./query.ts";

let store: RunStore | undefined;

export async function catchUp({ state, cached }: { state: StateAddress; cached: caches.CachedBlock }): Promise<void> {
  store ??= new StateFolder(...state).openStore();
  try {
    await caches.catchUp(store, cached);
  } catch (error) {
    throw await explained(error, cached);
  }
}

export function findPage(input: {
  cached: caches.CachedBlock;
  query: RecordQuery;
  offset: number;
  limit: number;
}): Promise<finding.Found> {
  return reading(input.cached, (cache) => finding.findPage(cache, input.query, input.offset, input.limit));
}

export function findAll({ cached, query }: { cached: caches.CachedBlock; query: RecordQuery }): Promise<string> {
  return reading(cached, (cache) => finding.findAll(cache, query));
}

async function reading<Result>(cached: caches.CachedBlock, read: (cache: ColumnCache) => Result): Promise<Result> {
  let cache: ColumnCache | undefined;
  try {
    return read((cache = new ColumnCache(caches.fileOf(cached), cached.columns)));
  } catch (error) {
    throw await explained(error, cached);
  } finally {
    cache?.close();
  }
}

/** A damaged cache is thrown away, so that the next request makes it again. */
async function explained(error: unknown, cached: caches.CachedBlock): Promise<unknown> {
  if (!/^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error))) return diskError(error, cached.folder) ?? error;
  await caches.discardCaches(cached);
  return new UnavailableError("cache-damaged", "the copy of the records that is searched was damaged; try again");
}
