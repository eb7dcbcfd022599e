import type { Knex } from "knex";
import { UnavailableError } from "../../../engine/errors.ts";
import { FIRST_FORMAT_DATA } from "../rows.ts";
import { migrate, openServiceDatabase } from "../service-database.ts";
import type { Connections } from "./connection.ts";

const FORMAT = "runs";

// The tables have older names: `gathering` for a barrier, `gathered` for its rows, `mark` for a seen key, and
// `turns` for the locks.
const MIGRATIONS = [
  `-- attempt rises when a failed run is reopened. working_version is that of the processes which may work on it.
   create table runs (
     id integer primary key generated always as identity, task text not null, status text not null,
     started_at bigint not null, ended_at bigint, plan_digest text not null, layout text not null, source text not null,
     version text, trigger text, drift text, attempt integer not null default 1, working_version text not null);
   create index runs_of_task on runs (task, id);
   create unique index runs_by_trigger on runs (task, trigger) where trigger is not null;
   create table counts (run integer, name text, value bigint not null, primary key (run, name));
   create table problems (
     id bigint generated always as identity, run integer, kind text not null, code text not null, detail text not null,
     primary key (run, id));

   -- Jobs that can be claimed are pg-boss's. These wait for the gathering in blocked_on or, without one, are parked.
   create table waiting_jobs (
     id bigint generated always as identity, run integer, blocked_on text collate "C", impatient boolean not null,
     job text not null, primary key (run, id));
   create index waiting_by_gathering on waiting_jobs (run, blocked_on);
   create table holds (run integer, gathering text collate "C", jobs integer not null, primary key (run, gathering));
   create table gathered (
     run integer, gathering text collate "C", id text collate "C", row_text text not null, primary key (run, gathering, id));
   create table marks (run integer, mark text collate "C", primary key (run, mark));

   create table cache (
     task text, key text collate "C", run integer not null, checked_at bigint not null, used_at bigint not null,
     keep boolean not null, failed boolean not null, text text not null, bytes bytea, primary key (task, key));
   -- A plug-in's key may be too long for an index, and is kept as JSON, since text cannot hold NUL.
   create table memory (task text not null, space text not null, key text not null, value text not null);
   create unique index memory_by_key on memory (task, space, md5(key));

   -- state: pending (the outbox), published, held or refused. run: null if it was published outside one.
   -- Payloads lie apart, so that a change of state rewrites little.
   create table records (
     id bigint primary key generated always as identity, task text not null, block text not null,
     hashcode text collate "C" not null, run integer, state text not null, quiet boolean not null, digest text not null,
     error text, published_at bigint, position bigint);
   create unique index records_by_hashcode on records (hashcode, run);
   create index records_by_state on records (task, block, state, id);
   create index extracted_records on records (run, block, id) where not quiet;
   create index latest_records on records (task, block, position) where position is not null;
   create sequence positions;
   create table payloads (id bigint primary key, json text not null);

   -- version is set once the process has joined the open run.
   create table processes (
     id uuid primary key, task text not null, name text not null, version text, has_cookies boolean not null,
     seen_at timestamptz not null, dead_at timestamptz not null, is_visitor boolean not null);
   create table turns (task text, name text collate "C", process uuid not null, primary key (task, name));
   create table receipts (id uuid primary key, written_at timestamptz not null default now());
   create table task_values (task text, name text, value text not null, primary key (task, name));
   create table hosts (host text primary key, revision bigint not null, state text not null, written_at timestamptz not null);
   create table cookie_sessions (id uuid primary key, task text not null, owner text not null, unique (task, owner));
   create table cookies (
     session uuid references cookie_sessions on delete cascade, site text, cookies jsonb not null,
     primary key (session, site));`,

  `alter table records add column source text, add column page text, add column missing text;
   create table aliases (
     alias text collate "C", rank bigint, hashcode text collate "C", task text not null, primary key (alias, rank, hashcode));
   create table history (
     id bigint generated always as identity, task text not null, block text not null, hashcode text collate "C" not null,
     run integer not null, at bigint not null, change text not null, old text, primary key (task, block, id));
   create index history_of_record on history (hashcode, id);
   create table texts (
     digest text collate "C", task text, is_new boolean not null, json text not null, primary key (digest, task));
   create index texts_of_task on texts (task, is_new);
   ${FIRST_FORMAT_DATA}`,
];

/** 0 if no task has run with this database. */
export async function formatOf(connections: Connections): Promise<number> {
  try {
    return await connections.use(async (sql) => {
      if ((await sql.all("select where to_regclass('formats') is not null")).length === 0) return 0;
      const [format] = await sql.all<{ version: number }>("select version from formats where name = $1", [FORMAT]);
      return format?.version ?? 0;
    });
  } catch (error) {
    if (!(error instanceof UnavailableError)) throw error;
    throw new UnavailableError(
      "unavailable",
      `${error.message}; check that the server is running, and the --state address`,
    );
  }
}

export const migrateRuns = (db: Knex): Promise<void> => migrate(db, FORMAT, MIGRATIONS);

/** Creates the tables or brings them up to date, and refuses those of a newer Sluicebox. */
export async function prepareSchema(connections: Connections, url: string): Promise<void> {
  if ((await formatOf(connections)) === MIGRATIONS.length) return;
  const db = openServiceDatabase({ path: "", url });
  try {
    await migrateRuns(db);
  } catch (error) {
    throw connections.explain(error);
  } finally {
    await db.destroy();
  }
}
