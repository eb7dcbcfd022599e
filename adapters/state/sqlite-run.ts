import type {
  Acknowledgement,
  CacheEntry,
  Changes,
  Collision,
  Counts,
  Job,
  NewRecord,
  OutboxRecord,
  Problem,
  RunState,
  StoredRun,
  StoredVersion,
  UnmetFilter,
} from "../../engine/contracts/run-store.ts";
import { SET_ASIDE } from "../../engine/contracts/run-store.ts";
import type { Drift } from "../../engine/contracts/run-summary.ts";
import type { Json } from "../../engine/values.ts";
import type { BriefCache } from "./brief-cache.ts";
import type { StateConnection } from "./connection.ts";
import { JobQueue } from "./job-queue.ts";
import { clearWork, forgetPagesOf, prune } from "./pruning.ts";
import { addRecord, collisionOf, forgetPages, pending, settle } from "./sqlite-outbox.ts";
import { addTexts, readText } from "./sqlite-texts.ts";

export function countsOf(sql: StateConnection, run: number): Counts {
  return Object.fromEntries(
    sql
      .all<{ name: string; value: number }>("select name, value from counts where run = ?", run)
      .map(({ name, value }) => [name, value]),
  );
}

export function recall(sql: StateConnection, task: string, space: string): Record<string, Json> {
  const query = "select key, value from memory where task = ? and space = ?";
  const rows = sql.all<{ key: string; value: string }>(query, task, space);
  return Object.fromEntries(rows.map(({ key, value }) => [key, JSON.parse(value) as Json]));
}

export function remember(sql: StateConnection, task: string, memory: Changes["memory"]): void {
  for (const { space, key, value } of memory) {
    if (value === null) sql.run("delete from memory where task = ? and space = ? and key = ?", task, space, key);
    else sql.run("insert or replace into memory values (?, ?, ?, ?)", task, space, key, JSON.stringify(value));
  }
}

/** A run in the SQLite store, which one process works on alone. */
export class SqliteRun implements RunState {
  readonly #queue: JobQueue;
  /** Whether earlier runs left records that are refused, or may yet be. */
  readonly #mayReplace: boolean;

  constructor(
    private readonly sql: StateConnection,
    readonly run: StoredRun,
    private readonly briefCache: BriefCache,
  ) {
    this.#queue = new JobQueue(sql, run.id);
    const query =
      "select 1 from records where task = ? and block = ? and state in ('pending', 'refused') and coalesce(run, 0) < ?";
    this.#mayReplace = run.layout.blocks.some(({ id }) => sql.get(query, run.task, id, run.id));
  }

  claim(limit: number, perHost: number, busy: ReadonlyMap<string, number>): Promise<Job[]> {
    return this.sql.write(() => this.#queue.claim(limit, perHost, busy));
  }

  commit(changes: Changes): Promise<Collision[]> {
    const { sql } = this;
    const { id: run, task } = this.run;
    return sql.write(() => {
      for (const seenKey of changes.seenKeys) this.#queue.addSeenKey(seenKey);
      this.#queue.apply(changes.jobs, changes.finished, changes.parked);
      for (const { barrier, id, row } of changes.barrierRows)
        sql.run("insert or ignore into gathered values (?, ?, ?, ?)", run, barrier, id, row);
      const now = Date.now();
      for (const { key, checkedAt, keep, failed, text, bytes = null } of changes.cache) {
        const values = [task, key, run, checkedAt, now, keep ? 1 : 0, failed ? 1 : 0, text, bytes];
        sql.run("insert or replace into cache values (?, ?, ?, ?, ?, ?, ?, ?, ?)", ...values);
      }
      forgetPages(sql, task, changes.forget);
      addTexts(sql, task, changes.texts);
      const collisions = changes.records.flatMap((record) => this.#addRecord(record) ?? []);
      for (const { alias, rank, hashcode } of changes.aliases)
        sql.run("insert or ignore into aliases values (?, ?, ?, ?)", alias, rank, hashcode, task);
      remember(sql, task, changes.memory);
      this.#report(changes.problems, changes.counts);
      return collisions;
    });
  }

  awaitMoreWork(): Promise<boolean> {
    return this.sql.write(() => this.#queue.wakeImpatient());
  }

  seenAmong(seenKeys: string[]): Promise<Set<string>> {
    return this.sql.read(
      () =>
        new Set(
          seenKeys.filter((seenKey) =>
            this.sql.get("select 1 from marks where run = ? and mark = ?", this.run.id, seenKey),
          ),
        ),
    );
  }

  barrierRows(barrier: string, limit = -1, afterId = ""): Promise<string[]> {
    const query = "select row from gathered where run = ? and gathering = ? and id > ? order by id limit ?";
    return this.sql.read(() =>
      this.sql.all<{ row: string }>(query, this.run.id, barrier, afterId, limit).map(({ row }) => row),
    );
  }

  cached(key: string): Promise<CacheEntry | undefined> {
    return this.sql.read(() => {
      const query =
        "select key, run, checked_at as checkedAt, keep, failed, text, bytes from cache where task = ? and key = ?";
      const entry = this.sql.get<Omit<CacheEntry, "keep" | "failed"> & { keep: number; failed: number }>(
        query,
        this.run.task,
        key,
      );
      if (!entry) return this.briefCache.get(key);
      return { ...entry, keep: entry.keep === 1, failed: entry.failed === 1, bytes: entry.bytes ?? undefined };
    });
  }

  cacheBriefly(entry: CacheEntry): true {
    this.briefCache.set(entry);
    return true;
  }

  text(digest: string): Promise<string> {
    return readText(this.sql, digest);
  }

  recall(space: string): Promise<Record<string, Json>> {
    return this.sql.read(() => recall(this.sql, this.run.task, space));
  }

  versions(hashcode: string): Promise<StoredVersion[]> {
    const query = `select id, hashcode, digest, json as payload, state,
        exists (select 1 from records own where own.hashcode = records.hashcode and own.run = ?) as met
      from records join payloads using (id) where hashcode = ? and +state in ('held', 'published', 'refused')`;
    return this.sql.read(() =>
      this.sql
        .all<OutboxRecord & { state: string; met: number }>(query, this.run.id, hashcode)
        .map(({ state, met, ...version }) => ({
          ...version,
          isHeld: state === "held",
          isRefused: state === "refused",
          isMet: met === 1,
        })),
    );
  }

  aliased(alias: string, limit: number): Promise<string[]> {
    const query = "select hashcode from aliases where alias = ? order by rank desc limit ?";
    return this.sql.read(() => this.sql.all<{ hashcode: string }>(query, alias, limit).map(({ hashcode }) => hashcode));
  }

  unmet({ block, mode, sources, pages, afterId, limit }: UnmetFilter): Promise<OutboxRecord[]> {
    const query = `select id, hashcode, digest, json as payload from records join payloads using (id)
      where task = :task and block = :block and state = 'published' and id > :afterId and run is not :run and missing is not :mode
        and (source in (select value from json_each(:sources)) or page in (select value from json_each(:pages)))
        and not exists (select 1 from records other
          where other.hashcode = records.hashcode
            and (other.run = :run or other.state = 'pending' or (other.state = 'refused' and other.error <> :aside)))
      order by id limit :limit`;
    const { task, id: run } = this.run;
    const texts = { sources: JSON.stringify(sources), pages: JSON.stringify(pages), aside: SET_ASIDE };
    return this.sql.read(() => this.sql.all<OutboxRecord>(query, { task, block, afterId, run, mode, limit, ...texts }));
  }

  outbox(block: string, limit: number): Promise<OutboxRecord[]> {
    return this.sql.read(() => pending(this.sql, this.run.task, block, limit));
  }

  acknowledge(acknowledgement: Acknowledgement): Promise<void> {
    return this.sql.write(() => {
      addTexts(this.sql, this.run.task, acknowledgement.texts);
      settle(this.sql, this.run.task, acknowledgement);
      this.#report(acknowledgement.problems, acknowledgement.counts);
    });
  }

  requeueRefused(includingOwn: boolean): Promise<void> {
    const { id, task, layout } = this.run;
    return this.sql.write(() => {
      const query = `update records set state = 'pending' where task = ? and block = ? and state = 'refused' and coalesce(run, 0) < ?
        and not exists (select 1 from records newer where newer.hashcode = records.hashcode and newer.id > records.id)`;
      for (const block of layout.blocks) this.sql.run(query, task, block.id, includingOwn ? id + 1 : id);
    });
  }

  counts(): Promise<Counts> {
    return this.sql.read(() => countsOf(this.sql, this.run.id));
  }

  async *stranded(): AsyncGenerator<string> {
    const query = "select id, work from jobs where id > ? and +run = ? and +state = 'waiting' order by id limit 500";
    for (let lastId = 0; ;) {
      const page = await this.sql.read(() => this.sql.all<Job>(query, lastId, this.run.id));
      if (page.length === 0) return;
      for (const { id, work } of page) {
        lastId = id;
        yield work;
      }
    }
  }

  async end(status: "ok" | "failed", drift?: Drift[]): Promise<void> {
    const { sql, run } = this;
    await sql.write(() => {
      const query = "update runs set status = ?, ended_at = ?, drift = ? where id = ?";
      sql.run(query, status, Date.now(), drift ? JSON.stringify(drift) : null, run.id);
      if (drift?.length) forgetPagesOf(sql, run.id);
      if (status === "ok") clearWork(sql, run);
      prune(sql, run);
    });
  }

  #addRecord(record: NewRecord): Collision | undefined {
    const { sql, run } = this;
    if (addRecord(sql, run.task, run.id, record) === undefined) return collisionOf(sql, run.id, record);
    if (this.#mayReplace) sql.run("delete from records where hashcode = ? and state = 'refused'", record.hashcode);
    return undefined;
  }

  #report(problems: Problem[], counts: Counts): void {
    const { sql, run } = this;
    for (const problem of problems)
      sql.run(
        "insert into problems (run, kind, detail) values (?, ?, ?)",
        run.id,
        problem.kind,
        JSON.stringify(problem),
      );
    for (const [name, amount] of Object.entries(counts))
      sql.run(
        "insert into counts values (?, ?, ?) on conflict do update set value = value + excluded.value",
        run.id,
        name,
        amount,
      );
  }
}
