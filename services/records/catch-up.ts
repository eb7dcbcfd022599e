// Keeps a block's column cache in step with the run store, by reading only what has been published since the last time.
import { existsSync } from "node:fs";
import { mkdir, readdir, rename, rm } from "node:fs/promises";
import path from "node:path";
import type { RunStore } from "../../engine/contracts/run-store.ts";
import { digestOf } from "../../engine/values.ts";
import type { FlatColumn } from "../../rdf/plan.ts";
import { ColumnCache, type Progress } from "./column-cache.ts";

/** A cache of another format is made anew. */
const FORMAT = 1;
const PAGE_SIZE = 1000;

export interface CachedBlock {
  /** The task's own. */
  folder: string;
  task: string;
  block: string;
  columns: FlatColumn[];
}

export function fileOf({ folder, block, columns }: CachedBlock): string {
  return path.join(folder, `${digestOf(block)}-${digestOf([FORMAT, columns])}.db`);
}

export async function catchUp(store: RunStore, cached: CachedBlock): Promise<void> {
  if (!existsSync(fileOf(cached))) await build(store, cached);
  const cache = new ColumnCache(fileOf(cached), cached.columns);
  try {
    await follow(store, cached, cache);
  } finally {
    cache.close();
  }
}

/** Also those that were made for other columns, and those that a killed process left half made. */
export async function discardCaches({ folder, block }: CachedBlock): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const name of await readdir(folder))
    if (name.startsWith(digestOf(block))) await rm(path.join(folder, name), { force: true });
}

async function build(store: RunStore, cached: CachedBlock): Promise<void> {
  await discardCaches(cached);
  const unfinished = `${fileOf(cached)}.${process.pid}`;
  const cache = new ColumnCache(unfinished, cached.columns, { isNew: true });
  try {
    const head = await headOf(store, cached);
    cache.progress = { ...head, id: await copyAfter(0, store, cached, cache, { replaces: false }) };
    cache.finish();
  } finally {
    cache.close();
  }
  await rename(unfinished, fileOf(cached));
}

/** Read before the records are, so that whatever comes meanwhile is read again the next time. */
async function headOf(store: RunStore, { task, block }: CachedBlock): Promise<Omit<Progress, "id">> {
  const [[record], [change]] = await Promise.all([
    store.latest(task, block, undefined, 1),
    store.changes({ task, block, newestFirst: true, limit: 1 }),
  ]);
  return { position: record?.position ?? 0, change: change?.id ?? 0 };
}

async function copyAfter(
  id: number,
  store: RunStore,
  { task, block }: CachedBlock,
  cache: ColumnCache,
  options = {},
): Promise<number> {
  let last = id;
  for (let page; (page = await store.published(task, block, last, PAGE_SIZE)).length > 0; last = page.at(-1)?.id ?? 0)
    cache.put(page, options);
  return last;
}

async function follow(store: RunStore, cached: CachedBlock, cache: ColumnCache): Promise<void> {
  const { task, block } = cached;
  const [before, head] = [cache.progress, await headOf(store, cached)];
  // Ids tell of a version that is no news, such as one with a new column. Positions tell of one that waited in the outbox.
  const id = await copyAfter(before.id, store, cached, cache);
  if (id === before.id && head.position === before.position && head.change === before.change) return;
  for (let above = head.position + 1; above - 1 > before.position;) {
    const page = await store.latest(task, block, above, Math.min(PAGE_SIZE, above - 1 - before.position));
    cache.put(page.filter(({ position }) => position > before.position));
    above = page.at(-1)?.position ?? 0;
  }
  const filter = { task, block, change: "missing" as const, limit: PAGE_SIZE };
  for (
    let page, after = before.change;
    (page = await store.changes({ ...filter, after })).length > 0;
    after = page.at(-1)?.id ?? 0
  )
    await removeGone(
      store,
      cache,
      page.map(({ hashcode }) => hashcode),
    );
  // Records also go without an entry in the log, as when their task is forgotten.
  if (cache.count > (await store.countPublished(task, block)))
    for (let page, after = ""; (page = cache.hashcodesAfter(after, PAGE_SIZE)).length > 0; after = page.at(-1) ?? "")
      await removeGone(store, cache, page);
  cache.progress = { ...head, id };
}

async function removeGone(store: RunStore, cache: ColumnCache, hashcodes: string[]): Promise<void> {
  const there = new Set((await store.publishedRecords(hashcodes)).map(({ hashcode }) => hashcode));
  cache.remove(hashcodes.filter((hashcode) => !there.has(hashcode)));
}
