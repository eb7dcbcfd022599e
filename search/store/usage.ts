import { foldName } from "../text/fold.ts";
import type { Store } from "./schema.ts";
import { LAST } from "./vocabulary.ts";

export interface LoggedQuery {
  query: string;
  /** How often it was asked. */
  count: number;
  /** How many documents it found the last time. */
  hits: number;
}

export type Clicks = { id: string; count: number }[];

const MAX_QUERY_LENGTH = 100;
export const MAX_QUERIES = 100_000;
const DATES = /\b(?:19|20)\d\d(?:-\d\d?){1,2}\b/g;
/** An e-mail address, an IP address, or enough digits for a telephone, card or identity number. */
const PERSONAL = /\S ?@ ?\S|\d+(?:\.\d+){3}|(?:[\da-f]{0,4}:){3}|\d(?:[ ()./-]{0,2}\d){6}/;

/** Counts of queries and clicks. It never learns who asked, or when. */
export class Usage {
  #recorded = 0;

  constructor(private readonly store: Store) {}

  recordQuery(query: string, hits: number): void {
    const key = foldName(query);
    if (!mayKeep(key)) return;
    const sql = "insert into queries values (?, ?, 1, ?) on conflict do update set count = count + 1, hits = ?";
    this.store.run(sql, key, query.trim(), hits, hits);
    if (++this.#recorded % 10_000 === 0)
      this.store.run(
        "delete from queries where key in (select key from queries order by count desc limit -1 offset ?)",
        MAX_QUERIES,
      );
  }

  recordClick(query: string, id: string): boolean {
    const key = foldName(query);
    if (!mayKeep(key)) return false;
    this.store.run("insert into clicks values (?, ?, 1) on conflict do update set count = count + 1", key, id);
    return true;
  }

  clicks(query: string): Clicks {
    return this.store.all("select id, count from clicks where key = ? order by count desc limit 100", foldName(query));
  }

  commonest(limit: number): LoggedQuery[] {
    return this.store.all("select query, count, hits from queries order by count desc limit ?", limit);
  }

  startingWith(prefix: string, limit: number): string[] {
    const sql = "select query from queries where key >= ? and key < ? and hits > 0 order by count desc limit ?";
    return this.store.column(sql, prefix, prefix + LAST, limit);
  }

  containing(word: string, limit: number): string[] {
    const sql = "select query from queries where instr(key, ?) and hits > 0 order by count desc limit ?";
    return this.store.column(sql, word, limit);
  }

  clear(): void {
    this.store.write(() => ["queries", "clicks"].forEach((table) => this.store.run(`delete from ${table}`)));
    this.store.get("pragma wal_checkpoint(truncate)");
  }
}

export function mayKeep(key: string): boolean {
  return key !== "" && key.length <= MAX_QUERY_LENGTH && !PERSONAL.test(key.replace(DATES, "date"));
}
