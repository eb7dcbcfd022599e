import type { Knex } from "knex";
import { digestOf } from "../../engine/values.ts";
import { type Clicks, type LoggedQuery, MAX_QUERIES, mayKeep } from "../../search/store/usage.ts";
import { foldName } from "../../search/text/fold.ts";
import { rowsOf } from "./shared-store.ts";

/** PostgreSQL has no NUL. */
const isKept = (key: string): boolean => mayKeep(key) && !key.includes("\0");

/** The cluster's counts of queries and clicks. As on one machine, it never learns who asked, or when. */
export class SharedUsage {
  constructor(private readonly db: Knex) {}

  async recordQuery(query: string, hits: number): Promise<void> {
    if (!isKept(foldName(query))) return;
    await this.db.raw(
      `insert into search_queries as old values (?, ?, 1, ?)
       on conflict (key) do update set count = old.count + 1, hits = excluded.hits`,
      [foldName(query), query.trim(), hits],
    );
  }

  async recordClick(query: string, id: string): Promise<boolean> {
    if (!isKept(foldName(query))) return false;
    await this.db.raw(
      "insert into search_clicks as old values (?, ?, ?, 1) on conflict (key, document) do update set count = old.count + 1",
      [foldName(query), digestOf(id), JSON.stringify(id)],
    );
    return true;
  }

  async clicks(query: string): Promise<Clicks> {
    if (!isKept(foldName(query))) return [];
    const sql = "select id, count from search_clicks where key = ? order by count desc limit 100";
    const rows = await rowsOf<Clicks[number]>(this.db, sql, [foldName(query)]);
    return rows.map(({ id, count }) => ({ id: JSON.parse(id) as string, count }));
  }

  commonest(limit: number): Promise<LoggedQuery[]> {
    return rowsOf(this.db, "select query, count, hits from search_queries order by count desc, key limit ?", [limit]);
  }

  startingWith(prefix: string, limit: number): Promise<string[]> {
    return this.#past("starts_with(key, ?)", prefix, limit);
  }

  containing(word: string, limit: number): Promise<string[]> {
    return this.#past("strpos(key, ?) > 0", word, limit);
  }

  /** Forgets the rarest queries, once there are too many. */
  async trim(): Promise<void> {
    const rarest = `select key from search_queries order by count desc, key offset ${MAX_QUERIES}`;
    await this.db.raw(`delete from search_queries where key in (${rarest})`);
  }

  async clear(): Promise<void> {
    await this.db.raw("truncate search_queries, search_clicks");
  }

  async #past(condition: string, text: string, limit: number): Promise<string[]> {
    if (text.includes("\0")) return [];
    const sql = `select query from search_queries where ${condition} and hits > 0 order by count desc, key limit ?`;
    return (await rowsOf<{ query: string }>(this.db, sql, [text, limit])).map(({ query }) => query);
  }
}
