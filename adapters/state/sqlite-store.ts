import type {
  ChangeFilter,
  NewChange,
  NewRecord,
  OutboxRecord,
  Problem,
  ProblemFilter,
  ProblemPage,
  PublishedRecord,
  RunFilter,
  RunStart,
  RunState,
  RunStore,
  StoredChange,
  StoredRecord,
  StoredRun,
  TaskLease,
} from "../../engine/contracts/run-store.ts";
import { UsageError } from "../../engine/errors.ts";
import type { Json } from "../../engine/values.ts";
import { BriefCache } from "./brief-cache.ts";
import { StateConnection } from "./connection.ts";
import { clearWork, erase, forgetPagesOf, shrink } from "./pruning.ts";
import { changeClauses, CHANGES, type ProblemRow, type RunRow, toProblem, toRun } from "./rows.ts";
import { addPublished } from "./sqlite-outbox.ts";
import { countsOf, recall, remember, SqliteRun } from "./sqlite-run.ts";
import { readText } from "./sqlite-texts.ts";
import { withWholePayloads } from "./texts.ts";
import { isLocked, tryLock } from "./task-lock.ts";

const RECORDS = "select id, json as payload from records join payloads using (id)";
const PUBLISHED = `select id, task, block, hashcode, digest, published_at as publishedAt, position, json as payload
  from records join payloads using (id)`;

/** The RunStore for one machine: `state.db` in the state folder. */
export class SqliteRunStore implements RunStore {
  readonly #sql: StateConnection;

  constructor(private readonly folder: string) {
    this.#sql = new StateConnection(folder);
  }

  async lease(task: string): Promise<TaskLease> {
    const unlock = await this.#sql.read(() => tryLock(this.folder, task));
    if (!unlock)
      throw new UsageError(
        "already-running",
        `task "${task}" is already running with the state folder ${this.folder}; wait for it, or choose another --state`,
      );
    const cache = new BriefCache();
    const opened = async (open: () => StoredRun): Promise<RunState> =>
      new SqliteRun(this.#sql, await this.#sql.write(open), cache);
    return {
      begin: (start) => opened(() => this.#begin(task, start)),
      resume: (run) => opened(() => this.#resume(run)),
      reopen: (run) => opened(() => this.#reopen(run)),
      erase: () =>
        this.#sql.write(() => {
          erase(this.#sql, task);
          shrink(this.#sql);
        }),
      release: () => {
        cache.close();
        return this.#sql.read(unlock);
      },
    };
  }

  /** For another thread of the process that has the run's lease. */
  attach(run: StoredRun): RunState {
    return new SqliteRun(this.#sql, run, new BriefCache());
  }

  isLeased(task: string): Promise<boolean> {
    return this.#sql.read(() => isLocked(this.folder, task));
  }

  runs({ task, trigger, beforeId = Infinity, limit }: RunFilter): Promise<StoredRun[]> {
    const query = `select * from runs where task = coalesce(?, task) and "trigger" is coalesce(?, "trigger") and id < ?
      order by id desc limit ?`;
    return this.#runs(query, task ?? null, trigger ?? null, beforeId, limit);
  }

  async run(id: number): Promise<StoredRun | undefined> {
    return (await this.#runs("select * from runs where id = ?", id))[0];
  }

  problems(run: number): Promise<Problem[]> {
    const query = "select detail from problems where run = ? order by id";
    return this.#sql.read(() =>
      this.#sql.all<{ detail: string }>(query, run).map(({ detail }) => JSON.parse(detail) as Problem),
    );
  }

  problemPage(run: number, { kind, afterId = 0, limit }: ProblemFilter): Promise<ProblemPage> {
    const [sql, from] = [this.#sql, "from problems where run = ? and kind = coalesce(?, kind)"];
    const page = `select id, detail ${from} and id > ? order by id limit ?`;
    return sql.read(() => ({
      items: sql.all<ProblemRow>(page, run, kind ?? null, afterId, limit).map(toProblem),
      total: sql.get<{ count: number }>(`select count(*) as count ${from}`, run, kind ?? null)?.count ?? 0,
    }));
  }

  extracted(run: number, block: string, afterId: number, limit: number): Promise<StoredRecord[]> {
    const query = `${RECORDS} where id > ? and run = ? and block = ? and not quiet order by id limit ?`;
    return this.#records(query, afterId, run, block, limit);
  }

  published(task: string, block: string, afterId: number, limit: number): Promise<PublishedRecord[]> {
    return this.#inState("published", task, block, afterId, limit);
  }

  held(task: string, block: string, afterId: number, limit: number): Promise<OutboxRecord[]> {
    return this.#inState("held", task, block, afterId, limit);
  }

  refused(task: string, block: string, afterId: number, limit: number): Promise<OutboxRecord[]> {
    return this.#inState("refused", task, block, afterId, limit);
  }

  latest(task: string, block: string, before: number | undefined, limit: number): Promise<PublishedRecord[]> {
    const query = `${PUBLISHED} where task = ? and block = ? and position < ? order by position desc limit ?`;
    return this.#records(query, task, block, before ?? Infinity, limit);
  }

  countPublished(task: string, block: string): Promise<number> {
    const query = "select count(*) as count from records where task = ? and block = ? and state = 'published'";
    return this.#sql.read(() => this.#sql.get<{ count: number }>(query, task, block)?.count ?? 0);
  }

  async publishedRecord(hashcode: string): Promise<PublishedRecord | undefined> {
    return (await this.publishedRecords([hashcode]))[0];
  }

  publishedRecords(hashcodes: string[]): Promise<PublishedRecord[]> {
    const query = `${PUBLISHED} where hashcode in (select value from json_each(?)) and +state = 'published'`;
    return this.#records(query, JSON.stringify(hashcodes));
  }

  changes(filter: ChangeFilter): Promise<StoredChange[]> {
    const [clauses, values] = changeClauses(filter);
    return this.#records(`${CHANGES} ${clauses}`, ...values);
  }

  addPublished(task: string, records: Omit<NewRecord, "quiet">[], history: NewChange[] = []): Promise<void> {
    return this.#sql.write(() => addPublished(this.#sql, task, records, history));
  }

  recall(task: string, space: string): Promise<Record<string, Json>> {
    return this.#sql.read(() => recall(this.#sql, task, space));
  }

  remember(task: string, space: string, values: Record<string, Json>): Promise<void> {
    const memory = Object.entries(values).map(([key, value]) => ({ space, key, value }));
    return this.#sql.write(() => remember(this.#sql, task, memory));
  }

  forget(task: string, space: string): Promise<void> {
    return this.#sql.write(() => void this.#sql.run("delete from memory where task = ? and space = ?", task, space));
  }

  close(): Promise<void> {
    return this.#sql.read(() => void this.#sql.db.close());
  }

  #inState(
    state: "published" | "held" | "refused",
    task: string,
    block: string,
    afterId: number,
    limit: number,
  ): Promise<PublishedRecord[]> {
    const query = `${PUBLISHED} where task = ? and block = ? and state = '${state}' and id > ? order by id limit ?`;
    return this.#records(query, task, block, afterId, limit);
  }

  async #records<Row extends StoredRecord>(query: string, ...values: unknown[]): Promise<Row[]> {
    const sql = this.#sql;
    return withWholePayloads(await sql.read(() => sql.all<Row>(query, ...values)), (digest) => readText(sql, digest));
  }

  #runs(query: string, ...values: unknown[]): Promise<StoredRun[]> {
    const sql = this.#sql;
    return sql.read(() => sql.all<RunRow>(query, ...values).map((row) => toRun(row, countsOf(sql, row.id))));
  }

  #begin(task: string, start: RunStart): StoredRun {
    const sql = this.#sql;
    const last = sql.get<{ id: number }>("select id from runs where task = ? order by id desc limit 1", task);
    if (last) {
      const query = "update runs set status = 'abandoned', ended_at = ? where id = ? and status = 'running'";
      if (sql.run(query, start.startedAt, last.id).changes > 0) forgetPagesOf(sql, last.id);
      clearWork(sql, { id: last.id, task });
      shrink(sql);
    }
    const query = `insert into runs (task, status, started_at, plan_digest, layout, source, version, "trigger")
      values (?, 'running', ?, ?, ?, ?, ?, ?)`;
    const { lastInsertRowid } = sql.run(
      query,
      task,
      start.startedAt,
      start.planDigest,
      JSON.stringify(start.layout),
      JSON.stringify(start.source),
      start.version ?? null,
      start.trigger ?? null,
    );
    return { ...start, id: Number(lastInsertRowid), task, status: "running", counts: {} };
  }

  /** The lease shows that whoever claimed these jobs is gone. */
  #resume(run: StoredRun): StoredRun {
    this.#sql.run("update jobs set state = 'ready' where run = ? and state = 'claimed'", run.id);
    return run;
  }

  #reopen(run: StoredRun): StoredRun {
    const sql = this.#sql;
    sql.run("update runs set status = 'running', ended_at = null, drift = null where id = ?", run.id);
    sql.run("update jobs set state = 'ready' where run = ? and state = 'parked'", run.id);
    sql.run("delete from cache where task = ? and failed", run.task);
    // A record without a hashcode left nothing to try again, so its failure stands.
    sql.run(
      "delete from problems where run = ? and kind in ('page', 'record') and detail ->> 'code' <> 'null-hashcode'",
      run.id,
    );
    sql.run("delete from counts where run = ? and name in ('failed pages', 'stranded', 'unmatched')", run.id);
    sql.run(
      "update counts set value = (select count(*) from problems where run = counts.run and kind = 'record') where run = ? and name = 'failed records'",
      run.id,
    );
    return this.#resume({ ...run, status: "running", endedAt: undefined, drift: undefined });
  }
}
