// Reads and writes of the plain tables: runs, counts, problems, barriers' rows, the cache and the memory.
import type { Alias, CacheEntry, Changes, Counts, StoredRun } from "../../../engine/contracts/run-store.ts";
import type { Json } from "../../../engine/values.ts";
import { type RunRow, toRun } from "../rows.ts";
import { columnsOf, type Sql } from "./connection.ts";

export async function selectRuns(sql: Sql, clauses: string, values: unknown[]): Promise<StoredRun[]> {
  const rows = await sql.all<RunRow & { counts: Counts | null }>(
    `select *, (select json_object_agg(name, value) from counts where run = runs.id) as counts from runs ${clauses}`,
    values,
  );
  return rows.map((row) => toRun(row, row.counts ?? {}));
}

export async function runById(sql: Sql, id: number): Promise<StoredRun | undefined> {
  return (await selectRuns(sql, "where id = $1::bigint", [id]))[0];
}

export async function report(
  sql: Sql,
  run: number,
  { problems, counts }: Pick<Changes, "problems" | "counts">,
): Promise<void> {
  if (problems.length > 0)
    await sql.all(
      "insert into problems (run, kind, code, detail) select $1, * from unnest($2::text[], $3::text[], $4::text[])",
      [run, ...columnsOf(problems, "kind", "code"), problems.map((problem) => JSON.stringify(problem))],
    );
  if (Object.keys(counts).length > 0)
    await sql.all(
      `insert into counts select $1, * from unnest($2::text[], $3::bigint[])
       on conflict (run, name) do update set value = counts.value + excluded.value`,
      [run, Object.keys(counts), Object.values(counts)],
    );
}

export async function addBarrierRows(sql: Sql, run: number, rows: Changes["barrierRows"]): Promise<void> {
  if (rows.length === 0) return;
  await sql.all(
    "insert into gathered select $1, * from unnest($2::text[], $3::text[], $4::text[]) on conflict do nothing",
    [run, ...columnsOf(rows, "barrier", "id", "row")],
  );
}

export async function addAliases(sql: Sql, task: string, aliases: Alias[]): Promise<void> {
  if (aliases.length === 0) return;
  await sql.all(
    "insert into aliases select *, $1 from unnest($2::text[], $3::bigint[], $4::text[]) on conflict do nothing",
    [task, ...columnsOf(aliases, "alias", "rank", "hashcode")],
  );
}

/** For a statement that both stores share, which has `?` for each value. */
export function numbered(text: string): string {
  let place = 0;
  return text.replaceAll("?", () => `$${++place}`);
}

export async function writeCache(sql: Sql, { id, task }: StoredRun, entries: CacheEntry[]): Promise<void> {
  if (entries.length === 0) return;
  const rows = lastOfEach(entries, ({ key }) => key).map((entry) => ({ ...entry, failed: entry.failed ?? false }));
  await sql.all(
    `insert into cache (task, run, used_at, key, checked_at, keep, failed, text, bytes)
     select $1, $2, $3, * from unnest($4::text[], $5::bigint[], $6::bool[], $7::bool[], $8::text[], $9::bytea[])
     on conflict (task, key) do update set (run, used_at, checked_at, keep, failed, text, bytes) = (
       excluded.run, excluded.used_at, excluded.checked_at, excluded.keep, excluded.failed, excluded.text, excluded.bytes)
     where cache.run <> excluded.run or cache.checked_at <= excluded.checked_at`,
    [task, id, Date.now(), ...columnsOf(rows, "key", "checkedAt", "keep", "failed", "text", "bytes")],
  );
}

export async function readCache(sql: Sql, task: string, keys: string[]): Promise<CacheEntry[]> {
  const rows = await sql.all<CacheEntry>(
    `select key, run, checked_at as "checkedAt", keep, failed, text, bytes from cache where task = $1 and key = any($2)`,
    [task, keys],
  );
  return rows.map((row) => ({ ...row, bytes: row.bytes ?? undefined }));
}

export async function remember(sql: Sql, task: string, memory: Changes["memory"]): Promise<void> {
  if (memory.length === 0) return;
  const rows = lastOfEach(memory, ({ space, key }) => JSON.stringify([space, key])).map(({ space, key, value }) => ({
    space,
    key: JSON.stringify(key),
    value: value === null ? null : JSON.stringify(value),
  }));
  await sql.all(
    `with given as (select * from unnest($2::text[], $3::text[], $4::text[]) given (space, key, value)),
     dropped as (
       delete from memory using given
       where given.value is null and task = $1 and memory.space = given.space and md5(memory.key) = md5(given.key))
     insert into memory select $1, * from given where value is not null
     on conflict (task, space, md5(key)) do update set value = excluded.value`,
    [task, ...columnsOf(rows, "space", "key", "value")],
  );
}

/** Gives each space that has anything, as the text of a JSON object. */
export function readMemory(sql: Sql, task: string, spaces: string[]): Promise<{ key: string; json: string }[]> {
  return sql.all(
    `select space as key, '{' || string_agg(key || ':' || value, ',' order by key collate "C") || '}' as json
     from memory where task = $1 and space = any($2) group by space`,
    [task, spaces],
  );
}

export function parseMemory(space: { json: string } | undefined): Record<string, Json> {
  return JSON.parse(space?.json ?? "{}") as Record<string, Json>;
}

/** One statement may not change a row twice. */
function lastOfEach<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}
