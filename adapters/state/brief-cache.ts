import { tmpdir } from "node:os";
import Database from "better-sqlite3";
import type { CacheEntry } from "../../engine/contracts/run-store.ts";
import { diskError } from "../../engine/errors.ts";

type Entry = Pick<CacheEntry, "run" | "checkedAt" | "text">;

interface Opened {
  db: Database.Database;
  get: Database.Statement<[string], Entry>;
  set: Database.Statement;
}

/**
 * The results that only a later row of the same run could want, which is rare. They lie in a temporary database, which
 * needs no journal and goes with the process: after a kill, such a row has its page fetched again.
 */
export class BriefCache {
  #open: Opened | undefined;

  get(key: string): CacheEntry | undefined {
    const entry = this.#open?.get.get(key);
    return entry && { ...entry, key, keep: false };
  }

  set({ key, run, checkedAt, text }: CacheEntry): void {
    try {
      (this.#open ??= open()).set.run(key, run, checkedAt, text);
    } catch (error) {
      throw diskError(error, `the folder for temporary files, ${tmpdir()}`) ?? error;
    }
  }

  close(): void {
    this.#open?.db.close();
    this.#open = undefined;
  }
}

function open(): Opened {
  const db = new Database("");
  // It is never committed, so it is written only as its pages leave the cache.
  db.exec(`pragma page_size = 16384; pragma cache_size = -4096; begin;
    create table cache (key text primary key, run integer, checkedAt integer, text text)`);
  return {
    db,
    get: db.prepare("select run, checkedAt, text from cache where key = ?"),
    set: db.prepare("insert or replace into cache values (?, ?, ?, ?)"),
  };
}
