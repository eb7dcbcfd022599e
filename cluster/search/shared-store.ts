import type { Knex } from "knex";
import { migrate } from "../../adapters/state/service-database.ts";
import { digestOf } from "../../engine/values.ts";
import { digestOfContent, type Fields } from "../../search/document.ts";
import type { Setting } from "../../search/store/setting.ts";
import type { AddResult, Entry } from "../../search/store/writer.ts";
import type { Changes, ChangeSource, Head } from "./shards/follower.ts";
import { slotOf, SLOTS } from "./shards/slots.ts";

const BATCH_DOCUMENTS = 500;
const BATCH_BYTES = 2_000_000;
/** A connection that a partition has cut would otherwise hold up a follower for minutes. */
const HEAD_TIMEOUT_MS = 10_000;
const CHANGES_TIMEOUT_MS = 60_000;

/** Keys are digests and contents are JSON, since a user's text may be too long for an index, or hold a NUL. */
const TABLES = `
  create table search_head (
    store uuid primary key default gen_random_uuid(),
    sequence bigint not null default 0, settings integer not null default 0, rebuilds integer not null default 0);
  insert into search_head default values;
  -- A removed document keeps its row, without digest and content, for the shards that have yet to hear of it.
  create table search_documents (
    key text primary key, id text not null, slot smallint not null, sequence bigint not null unique,
    digest text, source text, content text);
  create table search_owners (owner text, key text, primary key (owner, key));
  create index on search_owners (key);
  create table search_settings (list text, key text, setting text not null, primary key (list, key));
  create table search_queries (key text collate "C" primary key, query text not null, count integer not null, hits integer not null);
  create table search_clicks (key text, document text, id text not null, count integer not null, primary key (key, document))`;

const HEAD = "select store, sequence::float8, settings, rebuilds from search_head";

/** One statement, so that the head and the documents are of one moment. It gives a row even without changes. */
const CHANGES = `
  select head.sequence::float8 as head, found::integer, changed.sequence::float8, id, content from search_head head left join (
    select *, count(*) over () as found, sum(size) over (order by sequence) - size as before from (
      select sequence, id, content, coalesce(octet_length(content), 0) as size from search_documents
      where sequence > :least and sequence > (cast(:after as bigint[]))[slot + 1]
      order by sequence limit ${BATCH_DOCUMENTS}) next
  ) changed on before < ${BATCH_BYTES} order by changed.sequence`;

type ChangeRow = { head: number; found: number | null; sequence: number; id: string | null; content: string | null };

export async function rowsOf<Row>(
  db: Knex,
  sql: string,
  values: Knex.RawBinding[] | Knex.ValueDict = [],
): Promise<Row[]> {
  return (await db.raw<{ rows: Row[] }>(sql, values as Knex.ValueDict)).rows;
}

/** All documents and settings of a cluster's index, in PostgreSQL. */
export class SharedStore implements ChangeSource {
  private constructor(private readonly db: Knex) {}

  static async open(db: Knex): Promise<SharedStore> {
    await migrate(db, "search", [TABLES]);
    return new SharedStore(db);
  }

  async head(): Promise<Head> {
    return (await this.db.raw<{ rows: [Head] }>(HEAD).timeout(HEAD_TIMEOUT_MS)).rows[0];
  }

  async changes(after: Record<number, number>): Promise<Changes> {
    const bySlot = SLOTS.map((slot) => after[slot] ?? "null");
    const values = { least: Math.min(...Object.values(after)), after: `{${bySlot.join()}}` };
    const { rows } = await this.db.raw<{ rows: ChangeRow[] }>(CHANGES, values).timeout(CHANGES_TIMEOUT_MS);
    const { head, found, sequence } = rows.at(-1) as ChangeRow;
    const isLast = found === null || (found === rows.length && found < BATCH_DOCUMENTS);
    const changes: Changes = { put: [], removed: [], sequence: isLast ? head : sequence, isLast };
    for (const { id, content } of rows)
      if (content !== null) changes.put.push({ ...(JSON.parse(content) as Entry), id: JSON.parse(id ?? "") as string });
      else if (id !== null) changes.removed.push(JSON.parse(id) as string);
    return changes;
  }

  async document(id: string): Promise<Fields | undefined> {
    const sql = "select content from search_documents where key = ? and content is not null";
    const [row] = await rowsOf<{ content: string }>(this.db, sql, [digestOf(id)]);
    return row && (JSON.parse(row.content) as Entry).fields;
  }

  put(entries: Entry[]): Promise<AddResult> {
    return this.#write((db) => put(db, entries));
  }

  /** Gives each owner exactly these documents. One that several owners share goes when the last of them drops it. */
  async replaceOwned(owned: Map<string, Entry[]>): Promise<void> {
    const pairs = [...owned].flatMap(([owner, entries]) => entries.map(({ id }) => [owner, digestOf(id)] as const));
    const values = { all: [...owned.keys()], owners: pairs.map(([owner]) => owner), keys: pairs.map(([, key]) => key) };
    const given = "select * from unnest(cast(:owners as text[]), cast(:keys as text[]))";
    await this.#write(async (db) => {
      const drop = `delete from search_owners where owner = any(:all) and (owner, key) not in (${given}) returning key`;
      const dropped = (await rowsOf<{ key: string }>(db, drop, values)).map(({ key }) => key);
      await db.raw(`insert into search_owners ${given} on conflict do nothing`, values);
      const isOrphan = "key = any(?) and not exists (select from search_owners where key = search_documents.key)";
      if (dropped.length > 0) await remove(db, isOrphan, dropped);
      await put(db, [...owned.values()].flat());
    });
  }

  /** Gives the number of documents that were there. */
  remove(ids: string[]): Promise<number> {
    return this.#write((db) => remove(db, "key = any(?)", ids.map(digestOf)));
  }

  removeSource(source: string): Promise<number> {
    return this.#write((db) => remove(db, "source = ?", digestOf(source)));
  }

  /** Has every shard analyse its documents again. Gives their number. */
  async rebuild(): Promise<number> {
    await this.db.raw("update search_head set rebuilds = rebuilds + 1");
    const sql = "select count(digest)::integer from search_documents";
    return (await rowsOf<{ count: number }>(this.db, sql))[0]?.count ?? 0;
  }

  async settings(list?: string): Promise<Setting[]> {
    const rows = await this.db("search_settings")
      .where(list === undefined ? {} : { list })
      .pluck<string[]>("setting");
    return rows.map((row) => JSON.parse(row) as Setting).sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  async putSettings(settings: Setting[]): Promise<void> {
    const rows = [...new Map(settings.map((one) => [digestOf([one.list, one.key]), one]))];
    await this.#changeSettings(
      `insert into search_settings select * from unnest(?::text[], ?::text[], ?::text[])
       on conflict (list, key) do update set setting = excluded.setting`,
      [rows.map(([, { list }]) => list), rows.map(([key]) => key), rows.map(([, one]) => JSON.stringify(one))],
    );
  }

  /** Gives the number that were there. */
  removeSettings(list: string, keys: string[]): Promise<number> {
    const sql = "delete from search_settings where list = ? and key = any(?)";
    return this.#changeSettings(sql, [list, keys.map((key) => digestOf([list, key]))]);
  }

  #changeSettings(sql: string, values: Knex.RawBinding[]): Promise<number> {
    return this.#write(async (db) => {
      await db.raw("update search_head set sequence = sequence + 1, settings = settings + 1");
      return (await db.raw<{ rowCount: number }>(sql, values)).rowCount;
    });
  }

  /**
   * Writers take turns at the head, so changes commit in the order of their numbers. With a PostgreSQL sequence a
   * follower could read number 8 before 7 had committed, and never look back.
   */
  #write<Result>(work: (db: Knex) => Promise<Result>): Promise<Result> {
    return this.db.transaction(async (transaction) => {
      await transaction.raw("select from search_head for update");
      return work(transaction);
    });
  }
}

async function put(db: Knex, entries: Entry[]): Promise<AddResult> {
  const latest = new Map(entries.map((entry) => [digestOf(entry.id), entry]));
  const find = "select key, digest from search_documents where key = any(?) and digest is not null";
  const rows = await rowsOf<{ key: string; digest: string }>(db, find, [[...latest.keys()]]);
  const stored = new Map(rows.map(({ key, digest }) => [key, digest]));
  const changed = [...latest]
    .map(([key, entry]) => ({ key, entry, digest: digestOfContent(entry) }))
    .filter(({ key, digest }) => stored.get(key) !== digest)
    .map(({ key, entry: { id, fields, weight }, digest }, index) => ({
      key,
      id: JSON.stringify(id),
      slot: slotOf(id),
      sequence: index + 1,
      digest,
      source: digestOf(fields.source ?? ""),
      content: JSON.stringify({ fields, weight }),
    }));
  if (changed.length === 0) return { added: 0, replaced: 0, unchanged: entries.length };
  await db.raw(
    `with head as (update search_head set sequence = sequence + :count returning sequence - :count as before)
     insert into search_documents select key, id, slot, before + sequence, digest, source, content
     from head, json_populate_recordset(cast(null as search_documents), :rows)
     on conflict (key) do update
     set sequence = excluded.sequence, digest = excluded.digest, source = excluded.source, content = excluded.content`,
    { count: changed.length, rows: JSON.stringify(changed) },
  );
  const replaced = changed.filter(({ key }) => stored.has(key)).length;
  return {
    added: changed.length - replaced,
    replaced: replaced + entries.length - latest.size,
    unchanged: latest.size - changed.length,
  };
}

async function remove(db: Knex, condition: string, value: Knex.RawBinding): Promise<number> {
  const [row] = await rowsOf<{ count: number }>(
    db,
    `with found as (select key, row_number() over () as place from search_documents where digest is not null and ${condition}),
       disowned as (delete from search_owners where key in (select key from found)),
       emptied as (
         update search_documents document set digest = null, source = null, content = null, sequence = head.sequence + place
         from found, search_head head where document.key = found.key)
     update search_head set sequence = sequence + (select count(*) from found) returning (select count(*)::integer from found)`,
    [value],
  );
  return row?.count ?? 0;
}
