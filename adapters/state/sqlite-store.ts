import type {
  Problem,
  RunStart,
  RunState,
  RunStore,
  StoredRecord,
  StoredRun,
  TaskLease,
} from "../../engine/contracts/run-store.ts";
import { UsageError } from "../../engine/errors.ts";
import { StateConnection } from "./connection.ts";
import { clearWork, shrink } from "./pruning.ts";
import { countsOf, SqliteRun } from "./sqlite-run.ts";
import { tryLock } from "./task-lock.ts";

interface RunRow extends Pick<StoredRun, "id" | "task" | "status"> {
  started_at: number;
  ended_at: number | null;
  plan_digest: string;
  layout: string;
  source: string;
}

const RECORDS = "select id, json as payload from records join payloads using (id)";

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
    return {
      begin: (start) => this.#sql.write(() => this.#begin(task, start)),
      resume: (run) => this.#sql.write(() => this.#resume(run)),
      reopen: (run) => this.#sql.write(() => this.#reopen(run)),
      release: () => this.#sql.read(unlock),
    };
  }

  isLeased(task: string): Promise<boolean> {
    return this.#sql.read(() => {
      const unlock = tryLock(this.folder, task);
      unlock?.();
      return !unlock;
    });
  }

  runs({ task, limit }: { task?: string; limit: number }): Promise<StoredRun[]> {
    const sql = this.#sql;
    return sql.read(() =>
      sql
        .all<RunRow>("select * from runs where task = coalesce(?, task) order by id desc limit ?", task ?? null, limit)
        .map((row) => ({
          id: row.id,
          task: row.task,
          status: row.status,
          startedAt: row.started_at,
          endedAt: row.ended_at ?? undefined,
          planDigest: row.plan_digest,
          layout: JSON.parse(row.layout) as StoredRun["layout"],
          source: JSON.parse(row.source) as StoredRun["source"],
          counts: countsOf(sql, row.id),
        })),
    );
  }

  problems(run: number): Promise<Problem[]> {
    const query = "select detail from problems where run = ? order by id";
    return this.#sql.read(() =>
      this.#sql.all<{ detail: string }>(query, run).map(({ detail }) => JSON.parse(detail) as Problem),
    );
  }

  extracted(run: number, block: string, afterId: number, limit: number): Promise<StoredRecord[]> {
    const query = `${RECORDS} where id > ? and run = ? and block = ? and not quiet order by id limit ?`;
    return this.#sql.read(() => this.#sql.all<StoredRecord>(query, afterId, run, block, limit));
  }

  published(task: string, block: string, afterId: number, limit: number): Promise<StoredRecord[]> {
    const query = `${RECORDS} where task = ? and block = ? and state = 'published' and id > ? order by id limit ?`;
    return this.#sql.read(() => this.#sql.all<StoredRecord>(query, task, block, afterId, limit));
  }

  close(): Promise<void> {
    return this.#sql.read(() => void this.#sql.db.close());
  }

  #begin(task: string, start: RunStart): RunState {
    const sql = this.#sql;
    const last = sql.get<{ id: number }>("select id from runs where task = ? order by id desc limit 1", task);
    if (last) {
      sql.run(
        "update runs set status = 'abandoned', ended_at = ? where id = ? and status = 'running'",
        start.startedAt,
        last.id,
      );
      clearWork(sql, { id: last.id, task });
      shrink(sql);
    }
    const query =
      "insert into runs (task, status, started_at, plan_digest, layout, source) values (?, 'running', ?, ?, ?, ?)";
    const { lastInsertRowid } = sql.run(
      query,
      task,
      start.startedAt,
      start.planDigest,
      JSON.stringify(start.layout),
      JSON.stringify(start.source),
    );
    return new SqliteRun(sql, { ...start, id: Number(lastInsertRowid), task, status: "running", counts: {} });
  }

  /** The lease shows that whoever claimed these jobs is gone. */
  #resume(run: StoredRun): RunState {
    this.#sql.run("update jobs set state = 'ready' where run = ? and state = 'claimed'", run.id);
    return new SqliteRun(this.#sql, run);
  }

  #reopen(run: StoredRun): RunState {
    const sql = this.#sql;
    sql.run("update runs set status = 'running', ended_at = null where id = ?", run.id);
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
    return this.#resume({ ...run, status: "running", endedAt: undefined });
  }
}
