import type { StoredRun } from "../../engine/contracts/run-store.ts";
import type { StateConnection } from "./connection.ts";
import { sweepTexts } from "./sqlite-texts.ts";

export const RUNS_KEPT = 100;
export const CACHE_KEPT_MS = 90 * 86_400_000;
export const HISTORY_KEPT_MS = 90 * 86_400_000;
/** The tables of both stores whose rows belong to a task. */
export const TASK_TABLES = ["cache", "memory", "records", "aliases", "history", "texts"];
const WORK_TABLES = ["jobs", "holds", "gathered", "marks"];
/** Some free pages are left for the next run to fill. */
const FREE_PAGES_KEPT = 4096;

/** Deletes what only one run needed. */
export function clearWork(sql: StateConnection, { id, task }: Pick<StoredRun, "id" | "task">): void {
  for (const table of WORK_TABLES) sql.run(`delete from ${table} where run = ?`, id);
  sql.run("delete from cache where task = ? and not keep", task);
  sweepTexts(sql, task);
}

/** Nothing says that the records of the pages which this run read were published whole. Its files are as good as any. */
export const FORGET_PAGES = `update cache set keep = false from runs
  where runs.id = ? and cache.task = runs.task and cache.run = runs.id and checked_at >= started_at and keep
  and text not like '{"kind":"file"%'`;

/** It reads no further than the first entry that stays. */
export const PRUNE_HISTORY = `delete from history where task = ? and block = ? and id < coalesce(
  (select id from history where task = ? and block = ? and at >= ? order by id limit 1), 9007199254740991)`;

export function forgetPagesOf(sql: StateConnection, run: number): void {
  sql.run(FORGET_PAGES, run);
}

export function erase(sql: StateConnection, task: string): void {
  for (const table of [...WORK_TABLES, "counts", "problems"])
    sql.run(`delete from ${table} where run in (select id from runs where task = ?)`, task);
  for (const table of [...TASK_TABLES, "runs"]) sql.run(`delete from ${table} where task = ?`, task);
}

/** Deletes a task's old history, and the cached pages that its runs have stopped meeting. */
export function prune(sql: StateConnection, { task, layout }: StoredRun): void {
  for (const { id } of sql.all<{ id: number }>(
    "select id from runs where task = ? order by id desc limit -1 offset ?",
    task,
    RUNS_KEPT,
  )) {
    for (const table of ["counts", "problems"]) sql.run(`delete from ${table} where run = ?`, id);
    sql.run("delete from runs where id = ?", id);
  }
  sql.run("delete from cache where task = ? and used_at < ?", task, Date.now() - CACHE_KEPT_MS);
  for (const { id } of layout.blocks) sql.run(PRUNE_HISTORY, task, id, task, id, Date.now() - HISTORY_KEPT_MS);
}

/** Gives free pages back to the file system, if they are most of the file. */
export function shrink({ db }: StateConnection): void {
  const [free = 0, total = 0] = ["freelist_count", "page_count"].map(
    (name) => db.pragma(name, { simple: true }) as number,
  );
  if (free > FREE_PAGES_KEPT && free > total / 2) db.pragma(`incremental_vacuum(${free - FREE_PAGES_KEPT})`);
}
