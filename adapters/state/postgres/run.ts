import type { PgBoss } from "pg-boss";
import type {
  Acknowledgement,
  Changes,
  Collision,
  Job,
  OutboxRecord,
  RunState,
  StoredRun,
} from "../../../engine/contracts/run-store.ts";
import type { Drift } from "../../../engine/contracts/run-summary.ts";
import type { SharedRun } from "../../../engine/contracts/sharing.ts";
import { ConflictError } from "../../../engine/errors.ts";
import { pause } from "../../../engine/waiting.ts";
import type { Sql } from "./connection.ts";
import { provided } from "./database.ts";
import { Barriers } from "./barriers.ts";
import { type JobQueue, UnconfirmedClaims } from "./job-queue.ts";
import { type Member, POLL_MS } from "./member.ts";
import { addRecords, collisionsAmong, dropRefusedVersions, forgetPages, pending, settle } from "./outbox.ts";
import { clearWork, dropQueues, forgetPagesOf, prune } from "./pruning.ts";
import { RunReader } from "./run-reader.ts";
import { addAliases, addBarrierRows, remember, report, runById, writeCache } from "./tables.ts";
import { addTexts } from "./texts.ts";

const MAX_BACKLOG = 4000;
const BACKLOG_CHECK_MS = 500;

/** Rolls back what is no longer this process's to write. */
class Overtaken extends Error {}

export interface Joined {
  run: StoredRun;
  attempt: number;
  /** Whether earlier runs left records that are refused, or may yet be. */
  mayReplace: boolean;
}

/** A run in the PostgreSQL store, as one of its processes sees it. */
export class PostgresRun extends RunReader implements RunState {
  readonly shared: SharedRun<StoredRun>;
  /** The batches that are out, by their locks. */
  readonly #outboxLocks = new Map<string, OutboxRecord[]>();
  #hasNoJobs = false;
  #backlogCheckedAt = -Infinity;

  constructor(
    private readonly member: Member,
    private readonly boss: PgBoss,
    private readonly queue: JobQueue,
    private readonly joined: Joined,
  ) {
    super(member.db, joined.run);
    this.shared = {
      alone: member.alone,
      reserve: (key) => member.awaitLock(key),
      outcome: () => this.#outcome(),
      isBacklogged: () => this.#isBacklogged(),
    };
  }

  async claim(limit: number, perHost: number, busy: ReadonlyMap<string, number>): Promise<Job[]> {
    return limit <= 0 ? [] : this.queue.claim(this.db, limit, perHost, busy);
  }

  async commit(changes: Changes): Promise<Collision[]> {
    const { run, queue } = this;
    const ended = [...changes.finished, ...changes.parked];
    const [finished, parked] = [queue.jobsOf(changes.finished), queue.jobsOf(changes.parked)];
    const addJobs = async (sql: Sql): Promise<void> => {
      const barriers = new Barriers(sql, run.id);
      const added = await barriers.admit(changes.seenKeys, changes.jobs);
      await queue.add(sql, await barriers.apply(added, finished, parked));
    };
    const addOwnRecords = async (sql: Sql): Promise<Collision[]> => {
      const ids = await addRecords(sql, run.task, run.id, changes.records);
      await dropRefusedVersions(sql, this.joined.mayReplace ? ids : []);
      return ids.length < changes.records.length ? collisionsAmong(sql, run.id, changes.records) : [];
    };
    const written = await this.#write((sql) =>
      Promise.all([
        addOwnRecords(sql),
        queue.remove(sql, ended),
        addJobs(sql),
        addBarrierRows(sql, run.id, changes.barrierRows),
        this.#writeCache(sql, changes).then(() => forgetPages(sql, run.task, changes.forget)),
        addTexts(sql, run.task, changes.texts),
        addAliases(sql, run.task, changes.aliases),
        remember(sql, run.task, changes.memory),
        report(sql, run.id, changes),
        this.member.unlock(sql, changes.released),
      ]),
    ).catch(async (error: unknown) => {
      throw error instanceof UnconfirmedClaims ? await queue.staleAmong(this.db, ended) : error;
    });
    queue.forget(ended);
    return written?.[0] ?? [];
  }

  /** While other processes have jobs, these may bring more. */
  async awaitMoreWork(): Promise<boolean> {
    const { queue, run } = this;
    if (!(await queue.isEmpty(this.db)) && (await this.#isOpen(this.db))) {
      await pause(POLL_MS, this.db.signal);
      return true;
    }
    const hasMore = await this.#write(async (sql) => {
      if (!(await queue.isEmpty(sql))) return true;
      const woken = await new Barriers(sql, run.id).wakeImpatient();
      await queue.add(sql, woken);
      return woken.length > 0;
    });
    this.#hasNoJobs = !hasMore;
    return hasMore ?? false;
  }

  async outbox(block: string, limit: number): Promise<OutboxRecord[]> {
    const [db, lock] = [this.db, `outbox ${block}`];
    const query =
      "select from records where task = $1 and block = $2 and state = 'pending' order by task, block, state, id limit 1";
    for (; ; await pause(POLL_MS, db.signal)) {
      if ((await db.all(query, [this.run.task, block])).length === 0) return [];
      if (await this.member.tryLock(lock)) break;
      if (!this.#hasNoJobs) return [];
    }
    // After its run the outbox is the next one's, whose rule may differ.
    const batch = (await this.#isOpen(db)) ? await pending(db, this.run.task, block, limit) : [];
    if (batch.length === 0) await this.member.unlock(db, [lock]);
    this.#outboxLocks.set(lock, batch);
    return batch;
  }

  /** Does nothing if the batch has passed to another process, which counts it instead. */
  async acknowledge(done: Acknowledgement): Promise<void> {
    const someId = done.published[0] ?? done.held?.[0] ?? done.refused[0]?.id;
    const [lock] = [...this.#outboxLocks].find(([, batch]) => batch.some(({ id }) => id === someId)) ?? [];
    if (lock === undefined) return;
    const isOurs = await this.#write(async (sql) => {
      const ended = this.member.unlock(sql, [lock]).then((locks) => locks > 0 || Promise.reject(new Overtaken()));
      return provided(
        ended,
        Promise.all([
          settle(sql, this.run.task, done),
          report(sql, this.run.id, done),
          addTexts(sql, this.run.task, done.texts),
        ]),
      );
    });
    if (!isOurs) await this.member.unlock(this.db, [lock]);
    this.#outboxLocks.delete(lock);
  }

  async requeueRefused(includingOwn: boolean): Promise<void> {
    const { id, task } = this.run;
    await this.#write((sql) =>
      sql.all(
        `update records set state = 'pending' where task = $1 and block = any($2) and state = 'refused' and coalesce(run, 0) < $3
         and not exists (select from records newer where newer.hashcode = records.hashcode and newer.id > records.id)`,
        [task, this.#blocks, includingOwn ? id + 1 : id],
      ),
    );
  }

  async end(status: "ok" | "failed", drift?: Drift[]): Promise<void> {
    const { run } = this;
    await this.#write(async (sql) => {
      const values = [run.id, status, Date.now(), drift && JSON.stringify(drift)];
      await sql.all("update runs set status = $2, ended_at = $3, drift = $4 where id = $1", values);
      if (drift?.length) await forgetPagesOf(sql, run.id);
      if (status === "ok") await clearWork(sql, run);
      await prune(sql, run);
    });
    await dropQueues(this.db, this.boss, run.task);
  }

  /** A request may fail only because this process was paused. If its lock has passed on, the failure is not kept. */
  async #writeCache(sql: Sql, { cache, released }: Changes): Promise<void> {
    const reserved = new Set(released);
    const doubtful = cache.flatMap(({ key, failed }) => (failed && reserved.has(key) ? key : []));
    const lost = doubtful.length > 0 ? await this.member.lostAmong(sql, doubtful) : [];
    await writeCache(
      sql,
      this.run,
      cache.filter(({ key }) => !lost.includes(key)),
    );
  }

  get #blocks(): string[] {
    return this.run.layout.blocks.map(({ id }) => id);
  }

  /** A process may wake to find its run over. What it writes then is dropped. */
  async #write<Result>(action: (sql: Sql) => Promise<Result>): Promise<Result | undefined> {
    try {
      return await this.db.transaction(this.run.task, (sql) => {
        const open = this.#isOpen(sql).then((isOpen) => isOpen || Promise.reject(new Overtaken()));
        return provided(Promise.all([open, this.member.checkFence(sql)]), action(sql));
      });
    } catch (error) {
      if (error instanceof Overtaken) return undefined;
      throw error;
    }
  }

  async #isOpen(sql: Sql): Promise<boolean> {
    const { id, task } = this.run;
    const [open] = await sql.all<{ version: string }>(
      "select working_version as version from runs where id = $1 and attempt = $2 and status = 'running'",
      [id, this.joined.attempt],
    );
    if (open && open.version !== this.member.version)
      throw new ConflictError(
        "other-version",
        `run ${id} of task "${task}" has gone on with another version of the rule or its plug-ins, so this process takes no more of its work`,
      );
    return open !== undefined;
  }

  async #outcome(): Promise<StoredRun | undefined> {
    if (await this.#isOpen(this.db)) return undefined;
    const stored = (await runById(this.db, this.run.id)) ?? { ...this.run, status: "abandoned" };
    // Only a run that has failed is opened again.
    return stored.status === "running" ? { ...stored, status: "failed", endedAt: Date.now() } : stored;
  }

  async #isBacklogged(): Promise<boolean> {
    if (performance.now() - this.#backlogCheckedAt < BACKLOG_CHECK_MS) return false;
    const full = await this.db.all(
      `select from unnest($2::text[]) given (block) where exists (
         select from records where task = $1 and block = given.block and state = 'pending'
         order by task, block, state, id offset ${MAX_BACKLOG})`,
      [this.run.task, this.#blocks],
    );
    if (full.length === 0) this.#backlogCheckedAt = performance.now();
    return full.length > 0;
  }
}
