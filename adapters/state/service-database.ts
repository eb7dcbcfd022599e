import { mkdirSync, realpathSync } from "node:fs";
import path from "node:path";
import type Sqlite from "better-sqlite3";
import knex, { type Knex } from "knex";
import type * as Pg from "pg";
import { diskError } from "../../engine/errors.ts";
import { pendingMigrations } from "../../storage/migrations.ts";
import { useWriteAheadLog } from "../../storage/sqlite-file.ts";
import { requireOwnSession } from "../database/pooler.ts";
import { postgresSettings } from "../database/postgres-settings.ts";
import { watchSilence } from "../database/silence.ts";
import { beginWithWriteLock, destroyWithLastUser } from "./knex-seam.ts";
import { newerState } from "./schema.ts";

export const SERVICES_FILE = "services.db";
/** On PostgreSQL all state lies in this schema, apart from the user's own tables. */
export const STATE_SCHEMA = "sluice";
/** Sessions of this name that stall halfway through a statement are ended by the other processes. */
export const APPLICATION_NAME = "sluicebox-state";
const PATIENCE_MS = 10_000;
const MIGRATION_LOCK = 0x736c7569;
const SILENT = { warn: () => undefined, error: () => undefined, deprecate: () => undefined, debug: () => undefined };
/** knex would put the values of a failed statement, such as a password's hash, in its error. */
const DISCREET = { log: SILENT, compileSqlOnError: false };

/** By file. Two pools in one process would wait for each other's lock on the one thread, so all its users share one. */
const sqlitePools = new Map<string, { db: Knex; users: number }>();

/** SQL, or a function where the two dialects differ. */
export type Migration = string | ((db: Knex.Transaction) => PromiseLike<unknown>);

/**
 * Where the services keep users, subscriptions and the like: `services.db` in the state folder, or the PostgreSQL
 * state. It is one knex either way, so each service is written once. Times are `double` milliseconds, since
 * PostgreSQL's driver gives a `bigint` as text.
 */
export function openServiceDatabase({ path: folder, url }: { path: string; url?: string }): Knex {
  if (url !== undefined) return openPostgres(url);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw diskError(error, `the state folder ${folder}`) ?? error;
  }
  const filename = path.join(realpathSync(folder), SERVICES_FILE);
  const pool = sqlitePools.get(filename) ?? { db: openSqlite(filename), users: 0 };
  if (pool.users++ === 0) {
    sqlitePools.set(filename, pool);
    destroyWithLastUser(pool.db, () => --pool.users === 0 && sqlitePools.delete(filename));
  }
  return pool.db;
}

function openPostgres(url: string): Knex {
  const settings = {
    ...postgresSettings(url),
    application_name: APPLICATION_NAME,
    connectionTimeoutMillis: PATIENCE_MS,
  };
  const afterCreate = (client: Pg.Client, done: (error: unknown) => void): void => {
    watchSilence(client, settings)
      .then(() => requireOwnSession(client, settings))
      .then(() =>
        client.query(`set search_path = ${STATE_SCHEMA}; set idle_in_transaction_session_timeout = ${PATIENCE_MS}`),
      )
      .then(
        () => done(undefined),
        (error: unknown) => client.end().finally(() => done(error)),
      );
  };
  const pool = { min: 0, max: 4, afterCreate };
  return knex({ client: "pg", connection: { ...settings } as Knex.PgConnectionConfig, pool, ...DISCREET });
}

export function openSqlite(filename: string): Knex {
  return knex({
    client: "better-sqlite3",
    connection: { filename },
    useNullAsDefault: true,
    // One connection: a second would wait for the first's lock on the very thread that the first needs to finish.
    pool: { min: 0, max: 1, afterCreate: prepareSqlite },
    ...DISCREET,
  });
}

function prepareSqlite(db: Sqlite.Database, done: (error: unknown) => void): void {
  try {
    useWriteAheadLog(db);
    db.pragma("synchronous = full");
    db.pragma("foreign_keys = on");
    db.pragma("busy_timeout = 30000");
    beginWithWriteLock(db);
    done(undefined);
  } catch (error) {
    db.close();
    done(error);
  }
}

export function isPostgres(db: Knex): boolean {
  return (db.client as Knex.Client).dialect === "postgresql";
}

/** A value that was overwritten stays in a database's files until this is done. */
export async function wipeFreeSpace(db: Knex, tables: string[]): Promise<void> {
  if (isPostgres(db)) return void (await db.raw("vacuum full ??", [tables]));
  await db.raw("vacuum");
  await db.raw("pragma wal_checkpoint(truncate)");
}

/** Brings one service's tables to their latest version. Several processes may do so at once. */
export async function migrate(db: Knex, service: string, migrations: Migration[]): Promise<void> {
  await db.transaction(async (transaction) => {
    if (isPostgres(db)) {
      await transaction.raw("select pg_advisory_xact_lock(?)", [MIGRATION_LOCK]);
      await transaction.raw("create schema if not exists ??", [STATE_SCHEMA]);
    }
    await transaction.raw("create table if not exists formats (name text primary key, version integer not null)");
    const format = { name: `the state's "${service}" part`, migrations, refusal: newerState };
    const pending = pendingMigrations(format, await storedVersion(transaction, service));
    if (pending.length === 0) return;
    for (const step of pending) await (typeof step === "string" ? transaction.raw(step) : step(transaction));
    await transaction("formats").insert({ name: service, version: migrations.length }).onConflict("name").merge();
  });
}

/** 0 for a service that has no tables yet. */
export async function storedVersion(db: Knex, service: string): Promise<number> {
  return (await db("formats").where({ name: service }).first<{ version: number } | undefined>())?.version ?? 0;
}
