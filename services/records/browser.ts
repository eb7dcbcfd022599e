import { setImmediate as nextTurn } from "node:timers/promises";
import { encodeRecords, type Format } from "../../adapters/files/export.ts";
import type { PublishedRecord, RunStore } from "../../engine/contracts/run-store.ts";
import { flatten, type Layout, type RecordPayload } from "../../engine/records/record-view.ts";
import { exported } from "../../engine/records/stored.ts";
import { KeyedQueue } from "../../engine/waiting.ts";
import type { ExportedRecord } from "../../engine/values.ts";
import type { FlatColumn } from "../../rdf/plan.ts";
import { pageOf, type Paged } from "../rows.ts";
import { chooseBlock, encodePublished } from "../tasks/records.ts";
import type { CachedBlock } from "./catch-up.ts";
import type { Found } from "./find.ts";
import { isPlain, placeOf, readQuery, type RecordQuery, type WrittenQuery } from "./query.ts";

/** The cache of a smaller block is made in a moment, when someone first filters it. */
const WORTH_PREPARING = 20_000;
/** Few enough that a server answers others between two pages of long articles. */
const EXPORT_PAGE_SIZE = 100;

/** The work on column caches, which must not be done on a server's own thread. */
export interface CacheWorkers {
  folderOf(task: string): string;
  catchUp(cached: CachedBlock): Promise<void>;
  findPage(input: { cached: CachedBlock; query: RecordQuery; offset: number; limit: number }): Promise<Found>;
  findAll(input: { cached: CachedBlock; query: RecordQuery }): Promise<string>;
}

export interface RecordRequest extends WrittenQuery {
  database?: string;
}

/** Lists, filters, sorts and exports a task's published records. */
export class RecordBrowser {
  readonly #catchingUp = new KeyedQueue();
  readonly #preparing = new KeyedQueue();
  /** The tasks that wait to be prepared. */
  readonly #wanted = new Set<string>();
  /** Counting a large block takes a while, so it is done once. */
  readonly #large = new Set<string>();

  constructor(
    private readonly store: RunStore,
    private readonly workers: CacheWorkers,
  ) {}

  /** `after` is the `next` of the page before, for the same request. */
  async list(
    layout: Layout,
    request: RecordRequest & { after?: number; limit: number },
  ): Promise<Paged<PublishedRecord> & { total: number }> {
    const { after, limit } = request;
    const [cached, query] = [this.#cachedBlock(layout, request.database), readQuery(layout.columns, request)];
    if (isPlain(query)) {
      const found = await this.store.latest(cached.task, cached.block, after, limit + 1);
      const total = await this.store.countPublished(cached.task, cached.block);
      return {
        ...pageOf(
          found,
          limit,
          ({ position }) => position,
          (record) => record,
        ),
        total,
      };
    }
    await this.#catchUp(cached);
    const offset = after ?? 0;
    const { total, hashcodes } = await this.workers.findPage({ cached, query, offset, limit });
    return { items: await this.#read(hashcodes), next: offset + limit < total ? offset + limit : null, total };
  }

  /** The records that `list` gives for the same request, in its order, with the chosen columns. */
  async export(
    layout: Layout,
    request: RecordRequest & { format: Format; columns?: string[] },
    warn: (message: string) => void,
  ): Promise<AsyncIterable<string | Uint8Array>> {
    const { q, where, sort, format, columns: names } = request;
    const columns = names?.map((name) => layout.columns[placeOf(layout.columns, name)] as FlatColumn) ?? layout.columns;
    if ((q ?? where ?? sort) === undefined) return encodePublished(this.store, { ...layout, columns }, request, warn);
    const [cached, query] = [this.#cachedBlock(layout, request.database), readQuery(layout.columns, request)];
    await this.#catchUp(cached);
    const lines = await this.workers.findAll({ cached, query });
    return encodeRecords(format, columns, this.#stream(lines, columns), warn);
  }

  /** Brings the caches of a task's large blocks up to date, so that nobody waits for that. One task is done at a time. */
  async prepare(task: string): Promise<void> {
    if (this.#wanted.has(task)) return;
    this.#wanted.add(task);
    const leave = await this.#preparing.enter("");
    this.#wanted.delete(task);
    try {
      const [last] = await this.store.runs({ task, limit: 1 });
      for (const { id, name = id } of last?.layout.blocks ?? [])
        if (last && (await this.#isLarge(task, id))) await this.#catchUp(this.#cachedBlock(last.layout, name));
    } finally {
      leave();
    }
  }

  async #isLarge(task: string, block: string): Promise<boolean> {
    const key = JSON.stringify([task, block]);
    if (!this.#large.has(key) && (await this.store.countPublished(task, block)) >= WORTH_PREPARING)
      this.#large.add(key);
    return this.#large.has(key);
  }

  #cachedBlock(layout: Layout, database: string | undefined): CachedBlock {
    const { task, columns } = layout;
    return { folder: this.workers.folderOf(task), task, block: chooseBlock(layout, database), columns };
  }

  async #catchUp(cached: CachedBlock): Promise<void> {
    const leave = await this.#catchingUp.enter(JSON.stringify([cached.task, cached.block]));
    await this.workers.catchUp(cached).finally(leave);
  }

  /** In the order given. One that has been deleted meanwhile is left out. */
  async #read(hashcodes: string[]): Promise<PublishedRecord[]> {
    const found = new Map((await this.store.publishedRecords(hashcodes)).map((record) => [record.hashcode, record]));
    return hashcodes.flatMap((hashcode) => found.get(hashcode) ?? []);
  }

  async *#stream(lines: string, columns: FlatColumn[]): AsyncGenerator<ExportedRecord> {
    for (const [page] of lines.matchAll(new RegExp(`(?:.+\\n?){1,${EXPORT_PAGE_SIZE}}`, "g"))) {
      await nextTurn();
      for (const { payload } of await this.#read(page.trim().split("\n")))
        yield exported(columns, flatten(columns, JSON.parse(payload) as RecordPayload));
    }
  }
}
