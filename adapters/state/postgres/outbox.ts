// A task's records in PostgreSQL. The caller provides the transaction, under whose lock ids and positions rise.
import type {
  Acknowledgement,
  Collision,
  NewChange,
  NewRecord,
  OutboxRecord,
} from "../../../engine/contracts/run-store.ts";
import { columnsOf, type Sql } from "./connection.ts";

export const PAYLOAD = "(select json from payloads where payloads.id = records.id) as payload";
/** The other versions of the records whose ids are `$1`. */
const OTHERS = `select other.id from records own join records other on other.hashcode = own.hashcode and other.id <> own.id
  where own.id = any($1)`;

/** Gives the ids of those whose hashcodes the run did not have yet. */
export async function addRecords(sql: Sql, task: string, run: number | null, records: NewRecord[]): Promise<number[]> {
  if (records.length === 0) return [];
  const seen = new Set<string>();
  const firsts = records.filter(({ hashcode }) => !seen.has(hashcode) && seen.add(hashcode));
  const added = await sql.all<{ id: number }>(
    `with given as (
       select * from unnest($3::text[], $4::text[], $5::bool[], $6::text[], $7::text[], $8::text[], $9::text[], $10::text[])
       given (block, hashcode, quiet, digest, json, source, page, missing)),
     added as (
       insert into records (task, run, state, block, hashcode, quiet, digest, source, page, missing)
       select $1, case when missing is null then $2::int end, 'pending', block, hashcode, quiet, digest, source, page, missing
       from given on conflict do nothing returning id, hashcode)
     insert into payloads select id, json from added join given using (hashcode) returning id`,
    [task, run, ...columnsOf(firsts, "block", "hashcode", "quiet", "digest", "payload", "source", "page", "missing")],
  );
  return added.map(({ id }) => id);
}

/** Those of a run's records that it did not take, since it has another with their hashcode. */
export async function collisionsAmong(sql: Sql, run: number, records: NewRecord[]): Promise<Collision[]> {
  const found = await sql.all<{ place: number; first: string }>(
    `select place, (select json from payloads where payloads.id = records.id) as first
     from unnest($2::text[], $3::text[]) with ordinality given (hashcode, digest, place)
     join records on records.hashcode = given.hashcode and run = $1 and records.digest <> given.digest order by place`,
    [run, ...columnsOf(records, "hashcode", "digest")],
  );
  return found.map(({ place, first }) => ({ first, dropped: records[place - 1] as NewRecord }));
}

export function dropRefusedVersions(sql: Sql, ids: number[]): Promise<void> {
  return drop(sql, "other.state = 'refused'", ids);
}

export async function addPublished(
  sql: Sql,
  task: string,
  records: Omit<NewRecord, "quiet">[],
  history: NewChange[],
): Promise<void> {
  const same = "select from records join payloads using (id) where hashcode = $1 and state = 'published' and json = $2";
  for (const record of records) {
    if ((await sql.all(same, [record.hashcode, record.payload])).length > 0) continue;
    const ids = await addRecords(sql, task, null, [{ ...record, quiet: true }]);
    await markPublished(sql, ids);
    await drop(sql, "other.state = 'published'", ids);
    await dropDeleted(sql, ids);
    await addHistory(
      sql,
      task,
      history.filter(({ hashcode }) => hashcode === record.hashcode),
    );
  }
}

async function addHistory(sql: Sql, task: string, history: NewChange[]): Promise<void> {
  if (history.length === 0) return;
  await sql.all(
    `insert into history (task, run, at, block, hashcode, change, old)
     select $1, (select coalesce(max(id), 0) from runs where task = $1), $2, * from unnest($3::text[], $4::text[], $5::text[], $6::text[])`,
    [task, Date.now(), ...columnsOf(history, "block", "hashcode", "change", "old")],
  );
}

export async function forgetPages(sql: Sql, task: string, keys: string[]): Promise<void> {
  if (keys.length > 0) await sql.all("update cache set keep = false where task = $1 and key = any($2)", [task, keys]);
}

export function pending(sql: Sql, task: string, block: string, limit: number): Promise<OutboxRecord[]> {
  return sql.all<OutboxRecord>(
    `select id, hashcode, digest, ${PAYLOAD} from records
     where task = $1 and block = $2 and state = 'pending' order by task, block, state, id limit $3`,
    [task, block, limit],
  );
}

/** Takes records out of the outbox, and drops the versions that they replace. */
export async function settle(sql: Sql, task: string, done: Acknowledgement): Promise<void> {
  const { published, silent, held = [], refused, forget } = done;
  const takeDigest = `update records set digest = later.digest from records later
    where later.id = any($1) and records.hashcode = later.hashcode and records.state = 'published'`;
  const refusals = [refused.map(({ id }) => id), refused.map(({ message }) => message.replaceAll("\0", ""))];
  const refuse = `update records set state = 'refused', error = given.error
    from unnest($1::bigint[], $2::text[]) given (id, error) where records.id = given.id`;
  await Promise.all([
    silent.length > 0 && sql.all(takeDigest, [silent]),
    markPublished(sql, published),
    drop(sql, "other.id < own.id", published),
    // What is left may have been published outside a run while this record waited.
    drop(sql, "other.state = 'published'", published),
    dropDeleted(sql, published),
    addHistory(sql, task, done.history),
    held.length > 0 && sql.all("update records set state = 'held' where id = any($1)", [held]),
    drop(sql, "other.id < own.id and other.state <> 'published'", held),
    refused.length > 0 && sql.all(refuse, refusals),
    forgetPages(sql, task, forget),
  ]);
}

/** A record that has not changed keeps its time and its position. */
async function markPublished(sql: Sql, ids: number[]): Promise<void> {
  if (ids.length === 0) return;
  await sql.all(
    `with given as materialized (select id, nextval('positions') as position from unnest($1::bigint[]) id)
     update records set state = 'published', error = null, (published_at, position) = (
       select coalesce(max(same.published_at), $2), coalesce(max(same.position), given.position) from records same
       where same.hashcode = records.hashcode and same.digest = records.digest)
     from given where records.id = given.id and records.id = any($1)`,
    [ids, Date.now()],
  );
}

function drop(sql: Sql, condition: string, ids: number[]): Promise<void> {
  return dropWhere(sql, `id = any(array(${OTHERS} and ${condition}))`, ids);
}

function dropDeleted(sql: Sql, ids: number[]): Promise<void> {
  return dropWhere(sql, "id = any($1) and missing = 'delete'", ids);
}

async function dropWhere(sql: Sql, condition: string, ids: number[]): Promise<void> {
  if (ids.length === 0) return;
  await sql.all(
    `with dropped as (delete from records where ${condition} returning id)
     delete from payloads where id = any(array(select id from dropped))`,
    [ids],
  );
}
