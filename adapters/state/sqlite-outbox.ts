// A task's records in SQLite. The caller provides the transaction.
import type {
  Acknowledgement,
  Collision,
  NewChange,
  NewRecord,
  OutboxRecord,
} from "../../engine/contracts/run-store.ts";
import type { StateConnection } from "./connection.ts";

/** Gives its id, or nothing if the run already has the hashcode. */
export function addRecord(
  sql: StateConnection,
  task: string,
  run: number | null,
  record: NewRecord,
): number | undefined {
  const { block, hashcode, digest, payload, quiet, source = null, page = null, missing = null } = record;
  const query =
    "insert or ignore into records (task, block, hashcode, run, state, quiet, digest, source, page, missing) values (?, ?, ?, ?, 'pending', ?, ?, ?, ?, ?)";
  const values = [task, block, hashcode, missing ? null : run, Number(quiet), digest, source, page, missing];
  const { changes, lastInsertRowid: id } = sql.run(query, ...values);
  if (changes === 0) return undefined;
  sql.run("insert into payloads values (?, ?)", id, payload);
  return Number(id);
}

/** For a record that the run did not take, since it had the hashcode. */
export function collisionOf(sql: StateConnection, run: number, dropped: NewRecord): Collision | undefined {
  const query = "select json from records join payloads using (id) where hashcode = ? and run = ? and digest <> ?";
  const first = sql.get<{ json: string }>(query, dropped.hashcode, run, dropped.digest)?.json;
  return first === undefined ? undefined : { first, dropped };
}

export function addPublished(
  sql: StateConnection,
  task: string,
  records: Omit<NewRecord, "quiet">[],
  history: NewChange[],
): void {
  const same = "select 1 from records join payloads using (id) where hashcode = ? and state = 'published' and json = ?";
  for (const record of records) {
    if (sql.get(same, record.hashcode, record.payload)) continue;
    const id = addRecord(sql, task, null, { ...record, quiet: true });
    markPublished(sql, JSON.stringify([id]), 1);
    const query = "delete from records where hashcode = ? and state = 'published' and (id <> ? or missing = 'delete')";
    sql.run(query, record.hashcode, id);
    addHistory(
      sql,
      task,
      history.filter(({ hashcode }) => hashcode === record.hashcode),
    );
  }
}

function addHistory(sql: StateConnection, task: string, history: NewChange[]): void {
  if (history.length === 0) return;
  const run = sql.get<{ id: number | null }>("select max(id) as id from runs where task = ?", task)?.id ?? 0;
  const [query, at] = ["insert into history values (null, ?, ?, ?, ?, ?, ?, ?)", Date.now()];
  for (const { block, hashcode, change, old } of history) sql.run(query, task, block, hashcode, run, at, change, old);
}

export function forgetPages(sql: StateConnection, task: string, keys: string[]): void {
  for (const key of keys) sql.run("update cache set keep = 0 where task = ? and key = ?", task, key);
}

export function pending(sql: StateConnection, task: string, block: string, limit: number): OutboxRecord[] {
  const query =
    "select id, hashcode, digest, json as payload from records join payloads using (id) where task = ? and block = ? and state = 'pending' order by id limit ?";
  return sql.all<OutboxRecord>(query, task, block, limit);
}

/** Takes records out of the outbox, and drops the versions that they replace. */
export function settle(sql: StateConnection, task: string, done: Acknowledgement): void {
  const { published, silent, held = [], refused, forget } = done;
  const takeDigest = `update records set digest = later.digest from records later
    where later.id = ? and records.hashcode = later.hashcode and records.state = 'published'`;
  for (const id of silent) sql.run(takeDigest, id);
  const ids = JSON.stringify(published);
  markPublished(sql, ids, published.length);
  const others = `select other.id from json_each(?) ids cross join records on records.id = ids.value
    cross join records other on other.hashcode = records.hashcode and other.id <> records.id`;
  sql.run(`delete from records where id in (${others} where other.id < records.id)`, ids);
  // What is left may have been published outside a run while this record waited.
  sql.run(`delete from records where id in (${others} where other.state = 'published')`, ids);
  sql.run("delete from records where id in (select value from json_each(?)) and missing = 'delete'", ids);
  addHistory(sql, task, done.history);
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
  forgetPages(sql, task, forget);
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
