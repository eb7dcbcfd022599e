import { existsSync, mkdirSync } from "node:fs";
import path from "node:path";
import Database from "better-sqlite3";
import { codeOf } from "../../engine/errors.ts";
import { digestOf } from "../../engine/values.ts";

/**
 * Takes a task's lock and gives the function that frees it, or nothing if it is taken. It is an open SQLite
 * transaction, so the operating system frees it the moment that its process dies, and no lock is ever stale.
 */
export function tryLock(folder: string, task: string): (() => void) | undefined {
  mkdirSync(path.join(folder, "locks"), { recursive: true });
  // The short wait outlasts another process that is only looking.
  const db = new Database(path.join(folder, "locks", digestOf(task)), { timeout: 50 });
  try {
    db.pragma("journal_mode = memory");
    db.exec("begin exclusive");
    return () => void db.close();
  } catch (error) {
    db.close();
    if (codeOf(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
}

/** Only reads, so it never waits, and two that look at once do not take each other for a run. */
export function isLocked(folder: string, task: string): boolean {
  const file = path.join(folder, "locks", digestOf(task));
  if (!existsSync(file)) return false;
  const db = new Database(file, { timeout: 0 });
  try {
    db.pragma("schema_version");
    return false;
  } catch (error) {
    if (codeOf(error) === "SQLITE_BUSY") return true;
    throw error;
  } finally {
    db.close();
  }
}
