import type { StoredRun } from "../../engine/contracts/run-store.ts";
import type { StateConnection } from "./connection.ts";

export const RUNS_KEPT = 100;
export const CACHE_KEPT_MS = 90 * 86_400_000;
/** Some free pages are left for the next run to fill. */
const FREE_PAGES_KEPT = 4096;

/** Deletes what only one run needed. */
export function clearWork(sql: StateConnection, { id, task }: Pick<StoredRun, "id" | "task">): void {
  for (const table of ["jobs", "holds", "gathered", "marks"]) sql.run(`delete from ${table} where run = ?`, id);
  sql.run("delete from cache where task = ? and not keep", task);
}

/** Deletes a task's old history, and the cached pages that its runs have stopped meeting. */
export function prune(sql: StateConnection, task: string): void {
  for (const { id } of sql.all<{ id: number }>(
    "select id from runs where task = ? order by id desc limit -1 offset ?",
    task,
    RUNS_KEPT,
  )) {
    for (const table of ["counts", "problems"]) sql.run(`delete from ${table} where run = ?`, id);
    sql.run("delete from runs where id = ?", id);
  }
  sql.run("delete from cache where task = ? and used_at < ?", task, Date.now() - CACHE_KEPT_MS);
}

/** Gives free pages back to the file system, if they are most of the file. */
export function shrink({ db }: StateConnection): void {
  const [free = 0, total = 0] = ["freelist_count", "page_count"].map(
    (name) => db.pragma(name, { simple: true }) as number,
  );
  if (free > FREE_PAGES_KEPT && free > total / 2) db.pragma(`incremental_vacuum(${free - FREE_PAGES_KEPT})`);
}
