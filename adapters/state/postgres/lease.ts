import type { PgBoss } from "pg-boss";
import type { RunStart, RunState, StoredRun, TaskLease } from "../../../engine/contracts/run-store.ts";
import type { HostLedger, LeaseOptions, SharedTask } from "../../../engine/contracts/sharing.ts";
import type { Json } from "../../../engine/values.ts";
import type { Sql } from "./connection.ts";
import { Barriers } from "./barriers.ts";
import { JobQueue } from "./job-queue.ts";
import type { Member } from "./member.ts";
import { clearWork, dropQueues, erase, forgetPagesOf } from "./pruning.ts";
import { PostgresRun } from "./run.ts";
import { PostgresSessions } from "./sessions.ts";

/** One process's part in a task. Any number may have one at once. */
export class PostgresLease implements TaskLease {
  readonly shared: SharedTask;
  #queue: JobQueue | undefined;

  constructor(
    private readonly member: Member,
    private readonly boss: PgBoss,
    hosts: HostLedger,
    private readonly options: LeaseOptions & { onRelease: () => void },
  ) {
    this.shared = {
      alone: member.alone,
      peers: () => member.peers(),
      livePeer: () => member.livePeer(),
      hosts,
      sessions: new PostgresSessions(member),
      swap: (name, value) => this.#swap(name, value),
    };
    member.onBeat = async (sql, mayTakeOver) => {
      await this.#queue?.renew(sql);
      const jobs = mayTakeOver ? await this.#queue?.takeOver(sql, member.takeoverMs) : 0;
      if (jobs)
        options.notice?.(
          `another process has stopped answering; its ${jobs === 1 ? "job is" : `${jobs} jobs are`} taken over`,
        );
    };
  }

  async begin(start: RunStart): Promise<RunState> {
    const { task, db } = this.member;
    const id = await this.#write(async (sql) => {
      const [last] = await sql.all<{ id: number }>("select id from runs where task = $1 order by id desc limit 1", [
        task,
      ]);
      if (last) {
        const query =
          "update runs set status = 'abandoned', ended_at = $2 where id = $1 and status = 'running' returning id";
        if ((await sql.all(query, [last.id, start.startedAt])).length > 0) await forgetPagesOf(sql, last.id);
        await clearWork(sql, { id: last.id, task });
      }
      const { startedAt, planDigest, layout, source, version, trigger } = start;
      const [begun] = await sql.all<{ id: number }>(
        `insert into runs (task, status, started_at, plan_digest, layout, source, version, trigger, working_version)
         values ($1, 'running', $2, $3, $4, $5, $6, $7, '') returning id`,
        [task, startedAt, planDigest, JSON.stringify(layout), JSON.stringify(source), version, trigger],
      );
      return begun?.id ?? 0;
    });
    await dropQueues(db, this.boss, task);
    return this.resume({ ...start, id, task, status: "running", counts: {} });
  }

  /** The jobs of a process that died are left until its time is up, since it may only be slow. */
  resume(run: StoredRun): Promise<RunState> {
    return this.#join(run, () => Promise.resolve());
  }

  reopen(run: StoredRun): Promise<RunState> {
    const { id, task } = run;
    return this.#join({ ...run, status: "running", endedAt: undefined, drift: undefined }, async (sql, queue) => {
      await queue.add(sql, await new Barriers(sql, id).unpark());
      await sql.all("delete from cache where task = $1 and failed", [task]);
      // A record without a hashcode left nothing to try again, so its failure stands.
      await sql.all(`
        update runs set status = 'running', ended_at = null, drift = null, attempt = attempt + 1 where id = ${id};
        delete from problems where run = ${id} and kind in ('page', 'record') and code <> 'null-hashcode';
        delete from counts where run = ${id} and name in ('failed pages', 'stranded', 'unmatched');
        update counts set value = (select count(*) from problems where run = ${id} and kind = 'record')
        where run = ${id} and name = 'failed records'`);
    });
  }

  async erase(): Promise<void> {
    const { task, db } = this.member;
    await this.#write((sql) => sql.all("update runs set status = 'abandoned' where task = $1", [task]));
    await dropQueues(db, this.boss, task);
    await this.#write((sql) => erase(sql, task));
  }

  async release(): Promise<void> {
    this.options.onRelease();
    await this.member.leave(async (sql) => this.#queue?.giveBack(sql));
  }

  async #join(run: StoredRun, prepare: (sql: Sql, queue: JobQueue) => Promise<void>): Promise<RunState> {
    const { member, boss } = this;
    const queue = new JobQueue(boss, run.id);
    await queue.create();
    member.version = this.options.version ?? "";
    const [joined] = await this.#write(async (sql) => {
      await prepare(sql, queue);
      await member.announce(sql);
      return sql.all<{ attempt: number; mayReplace: boolean }>(
        `update runs set working_version = $2 where id = $1 returning attempt, exists (
           select from records where task = runs.task and block = any($3) and state in ('pending', 'refused') and coalesce(run, 0) < $1) as "mayReplace"`,
        [run.id, member.version, run.layout.blocks.map(({ id }) => id)],
      );
    });
    this.#queue = queue;
    return new PostgresRun(member, boss, queue, { run, attempt: 0, mayReplace: false, ...joined });
  }

  #write<Result>(action: (sql: Sql) => Promise<Result>): Promise<Result> {
    const { member } = this;
    return member.db.transaction(member.task, async (sql) => {
      await member.checkFence(sql);
      return action(sql);
    });
  }

  async #swap(name: string, value: Json): Promise<Json> {
    const { db, task } = this.member;
    const [before] = await db.transaction(task, (sql) =>
      sql.all<{ value: string }>(
        `with written as (insert into task_values values ($1, $2, $3) on conflict (task, name) do update set value = $3)
         select value from task_values where task = $1 and name = $2`,
        [task, name, JSON.stringify(value)],
      ),
    );
    return JSON.parse(before?.value ?? "null") as Json;
  }
}
