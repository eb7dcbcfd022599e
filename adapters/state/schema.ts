import { UsageError } from "../../engine/errors.ts";
import type { SqliteFormat } from "../../storage/sqlite-file.ts";
import { FIRST_FORMAT_DATA } from "./rows.ts";

// The tables have older names: `gathering` for a barrier, `gathered` for its rows, `mark` for a seen key, and
// `lane` for a job's host.
const MIGRATIONS = [
  `create table runs (
     id integer primary key autoincrement, task text not null, status text not null,
     started_at integer not null, ended_at integer, plan_digest text not null, layout text not null, source text not null,
     version text, "trigger" text, drift text);
   create index runs_of_task on runs (task, id);
   create unique index runs_by_trigger on runs (task, "trigger") where "trigger" is not null;
   create table counts (run integer, name text, value integer not null, primary key (run, name)) without rowid;
   create table problems (id integer primary key, run integer not null, kind text not null, detail text not null);
   create index problems_of_run on problems (run);

   -- state: ready, claimed, waiting (for the gathering in blocked_on) or parked.
   create table jobs (
     id integer primary key, run integer not null, state text not null, lane text not null, priority real not null,
     blocked_on text, impatient integer not null, holds text, waits_for text, work text not null);
   create index ready_jobs on jobs (run, lane, priority desc, id) where state = 'ready';
   create index waiting_jobs on jobs (run, blocked_on) where state = 'waiting';
   create table holds (run integer, gathering text, job integer, primary key (run, gathering, job)) without rowid;
   create table gathered (run integer not null, gathering text not null, id text not null, row text not null);
   create unique index gathered_in_order on gathered (run, gathering, id);
   create table marks (run integer, mark text, primary key (run, mark)) without rowid;

   create table cache (
     task text not null, key text not null, run integer not null, checked_at integer not null, used_at integer not null,
     keep integer not null, failed integer not null, text text not null, bytes blob);
   create unique index cache_by_key on cache (task, key);
   create table memory (task text, space text, key text, value text not null, primary key (task, space, key)) without rowid;

   -- state: pending (the outbox), published, held or refused. run: null if it was published outside one.
   -- Payloads lie apart, so that a change of state rewrites little.
   create table records (
     id integer primary key autoincrement, task text not null, block text not null, hashcode text not null,
     run integer, state text not null, quiet integer not null, digest text not null, error text,
     published_at integer, position integer);
   create index latest_records on records (task, block, position) where position is not null;
   create table positions (last integer not null);
   insert into positions values (0);
   create unique index records_by_hashcode on records (hashcode, run);
   create index records_by_state on records (task, block, state, id);
   create index extracted_records on records (run, block, id) where not quiet;
   create table payloads (id integer primary key, json text not null);
   create trigger record_deleted after delete on records begin delete from payloads where id = old.id; end;`,

  `alter table records add column source text;
   alter table records add column page text;
   alter table records add column missing text;
   create table aliases (
     alias text, rank integer, hashcode text, task text not null, primary key (alias, rank, hashcode)) without rowid;
   create table history (
     id integer primary key autoincrement, task text not null, block text not null, hashcode text not null,
     run integer not null, at integer not null, change text not null, old text);
   create index history_of_block on history (task, block);
   create index history_of_record on history (hashcode);
   create table texts (digest text not null, task text not null, is_new integer not null, json text not null);
   create unique index texts_by_digest on texts (digest, task);
   create index texts_of_task on texts (task, is_new);
   ${FIRST_FORMAT_DATA}`,
];

export const newerState = (message: string): Error =>
  new UsageError("newer-state", `${message}, or choose another --state`);

export function stateFormat(folder: string): SqliteFormat {
  return {
    name: `the state in ${folder}`,
    migrations: MIGRATIONS,
    refusal: newerState,
    firstPragmas: ["page_size = 8192", "auto_vacuum = incremental"],
    pragmas: [
      // A power cut may undo the last commits but never tears one, and replaying them is harmless.
      "synchronous = normal",
      // The system caches the file anyway, and a second large copy would only count as our memory.
      "cache_size = -4096",
      "journal_size_limit = 33554432",
      "wal_autocheckpoint = 4000",
      "temp_store = memory",
    ],
  };
}
