import type { Knex } from "knex";
import { migrateRuns } from "../../adapters/state/postgres/schema.ts";
import { migrate, type Migration, STATE_SCHEMA, storedVersion } from "../../adapters/state/service-database.ts";

/** A cluster has only PostgreSQL, so this and the other SQL here is PostgreSQL's. */
const MIGRATIONS: Migration[] = [
  `create table cluster_lease (
     cluster uuid primary key default gen_random_uuid(),
     -- Being unique makes it a key, which the leader's transactions lock without holding up a renewal.
     epoch integer not null unique default 0,
     holder text,
     expires_at timestamptz not null default '-infinity',
     members jsonb not null default '[]');
   insert into cluster_lease default values;
   create table cluster_nodes (
     id text primary key,
     listens boolean not null,
     -- From its command line. An admin may put another in the next column.
     given_priority integer not null,
     priority integer not null,
     is_draining boolean not null default false,
     is_removed boolean not null default false,
     started_at timestamptz not null default clock_timestamp(),
     seen_at timestamptz not null default clock_timestamp(),
     report jsonb not null)`,
  `create table rule_files (
     -- Names the secret that the content is encrypted with.
     key text,
     name text,
     digest text not null,
     revision integer not null,
     is_deleted boolean not null,
     content text not null,
     primary key (key, name));
   create table rule_versions (
     key text,
     version text,
     content text not null,
     seen_at double precision not null,
     primary key (key, version))`,
  `insert into processes select md5(id)::uuid, '', id, null, false, seen_at, seen_at + interval '5 seconds', true
     from cluster_nodes;
   alter table cluster_nodes drop column seen_at`,
];

export async function migrateCluster(db: Knex): Promise<void> {
  // A node's heartbeat lies in the runs' table of processes.
  await migrateRuns(db);
  await migrate(db, "cluster", MIGRATIONS);
}

/** Whether a server has used the database. If so, its tables are brought up to date, or refused if they are newer. */
export async function hasCluster(db: Knex): Promise<boolean> {
  const hasFormats = await db.schema.withSchema(STATE_SCHEMA).hasTable("formats");
  const version = hasFormats ? await storedVersion(db, "cluster") : 0;
  if (version !== 0 && version !== MIGRATIONS.length) await migrateCluster(db);
  return version !== 0;
}
