// A task's records in SQLite. The caller provides the transaction.
import type { Acknowledgement, NewRecord, OutboxRecord } from "../../engine/contracts/run-store.ts";
import type { StateConnection } from "./connection.ts";

/** Gives its id, or nothing if the run already has the hashcode. */
export function addRecord(
  sql: StateConnection,
  task: string,
  run: number | null,
  record: NewRecord,
): number | undefined {
  const { block, hashcode, digest, payload, quiet } = record;
  const query =
    "insert or ignore into records (task, block, hashcode, run, state, quiet, digest) values (?, ?, ?, ?, 'pending', ?, ?)";
  const { changes, lastInsertRowid: id } = sql.run(query, task, block, hashcode, run, Number(quiet), digest);
  if (changes === 0) return undefined;
  sql.run("insert into payloads values (?, ?)", id, payload);
  return Number(id);
}

export function addPublished(sql: StateConnection, task: string, records: Omit<NewRecord, "quiet">[]): void {
  const same = "select 1 from records join payloads using (id) where hashcode = ? and state = 'published' and json = ?";
  for (const record of records) {
    if (sql.get(same, record.hashcode, record.payload)) continue;
    const id = addRecord(sql, task, null, { ...record, quiet: true });
    markPublished(sql, JSON.stringify([id]), 1);
    sql.run("delete from records where hashcode = ? and state = 'published' and id <> ?", record.hashcode, id);
  }
}

export function pending(sql: StateConnection, task: string, block: string, limit: number): OutboxRecord[] {
  const query =
    "select id, hashcode, digest, json as payload from records join payloads using (id) where task = ? and block = ? and state = 'pending' order by id limit ?";
  return sql.all<OutboxRecord>(query, task, block, limit);
}

/** Takes records out of the outbox, and drops the versions that they replace. */
export function settle(sql: StateConnection, task: string, done: Acknowledgement): void {
  const { published, held = [], refused, forget } = done;
  const ids = JSON.stringify(published);
  markPublished(sql, ids, published.length);
  const others = `select other.id from json_each(?) ids cross join records on records.id = ids.value
    cross join records other on other.hashcode = records.hashcode and other.id <> records.id`;
  sql.run(`delete from records where id in (${others} where other.id < records.id)`, ids);
  // What is left may have been published outside a run while this record waited.
  sql.run(`delete from records where id in (${others} where other.state = 'published')`, ids);
  if (held.length > 0) {
    const heldIds = JSON.stringify(held);
    sql.run(
      "update records set state = 'held' where id in (select value from json_each(?)) and state = 'pending'",
      heldIds,
    );
    sql.run(
      `delete from records where id in (${others} where other.id < records.id and other.state <> 'published')`,
      heldIds,
    );
  }
  for (const { id, message } of refused)
    sql.run("update records set state = 'refused', error = ? where id = ? and state = 'pending'", message, id);
  for (const key of forget) sql.run("update cache set keep = 0 where task = ? and key = ?", task, key);
}

/** A record that has not changed keeps its time and its position. */
function markPublished(sql: StateConnection, ids: string, count: number): void {
  const first = sql.get<{ first: number }>(
    "update positions set last = last + ? returning last - ? + 1 as first",
    count,
    count,
  )?.first;
  sql.run(
    `update records set state = 'published', error = null, (published_at, position) = (
       select coalesce(max(same.published_at), ?), coalesce(max(same.position), ? + ids.key) from records same
       where same.hashcode = records.hashcode and same.digest = records.digest)
     from json_each(?) ids where records.id = ids.value`,
    Date.now(),
    first,
    ids,
  );
}
