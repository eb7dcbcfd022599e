import type { PgBoss } from "pg-boss";
import type { StoredRun } from "../../../engine/contracts/run-store.ts";
import { CACHE_KEPT_MS, FORGET_PAGES, HISTORY_KEPT_MS, PRUNE_HISTORY, RUNS_KEPT, TASK_TABLES } from "../pruning.ts";
import type { Sql } from "./connection.ts";
import { queueOf } from "./job-queue.ts";
import { numbered } from "./tables.ts";
import { sweepTexts } from "./texts.ts";

const WORK_TABLES = ["waiting_jobs", "holds", "gathered", "marks"];

/** Deletes what only one run needed. */
export async function clearWork(sql: Sql, { id, task }: Pick<StoredRun, "id" | "task">): Promise<void> {
  await sql.all(WORK_TABLES.map((table) => `delete from ${table} where run = ${id};`).join(""));
  await sql.all("delete from cache where task = $1 and not keep", [task]);
  await sweepTexts(sql, task);
}

export async function forgetPagesOf(sql: Sql, run: number): Promise<void> {
  await sql.all(numbered(FORGET_PAGES), [run]);
}

export async function erase(sql: Sql, task: string): Promise<void> {
  await sql.all("delete from payloads where id in (select id from records where task = $1)", [task]);
  for (const table of [...WORK_TABLES, "counts", "problems"])
    await sql.all(`delete from ${table} where run in (select id from runs where task = $1)`, [task]);
  for (const table of [...TASK_TABLES, "task_values", "cookie_sessions", "runs"])
    await sql.all(`delete from ${table} where task = $1`, [task]);
}

/** Deletes a task's old history, the cached pages that its runs have stopped meeting, and what dead processes left. */
export async function prune(sql: Sql, { task, layout }: StoredRun): Promise<void> {
  await sql.all(
    `with old as (delete from runs where id in (select id from runs where task = $1 order by id desc offset $2) returning id),
     counted as (delete from counts where run in (select id from old))
     delete from problems where run in (select id from old)`,
    [task, RUNS_KEPT],
  );
  await sql.all("delete from cache where task = $1 and used_at < $2", [task, Date.now() - CACHE_KEPT_MS]);
  for (const { id } of layout.blocks)
    await sql.all(numbered(PRUNE_HISTORY), [task, id, task, id, Date.now() - HISTORY_KEPT_MS]);
  // These belong to no task, so the task's lock does not cover them.
  await sql.all(`
    delete from receipts where id in (
      select id from receipts where written_at < now() - interval '30 days' for update skip locked);
    delete from hosts where host in (
      select host from hosts where written_at < now() - interval '1 day' for update skip locked)`);
}

/** Deletes the queues of a task's runs that are over, with the jobs of an abandoned one. */
export async function dropQueues(sql: Sql, boss: PgBoss, task: string): Promise<void> {
  const query = "select id from runs join queue on name = 'run-' || id where task = $1 and status <> 'running'";
  for (const { id } of await sql.all<{ id: number }>(query, [task])) await boss.deleteQueue(queueOf(id));
}
