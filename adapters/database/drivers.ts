// What differs between the databases. Statements go straight to the driver, on knex's connection, so that their text
// arrives untouched.
import { existsSync, mkdirSync } from "node:fs";
import path from "node:path";
import type Sqlite from "better-sqlite3";
import type { Knex } from "knex";
import type * as Mysql from "mysql2";
import type * as Pg from "pg";
import { lazyPackage, memoize } from "../../engine/lazy.ts";
import type { BoundStatement } from "../../engine/templates.ts";
import type { Json, Value } from "../../engine/values.ts";
import type { Connection, Dialect } from "../../rdf/plan.ts";

export interface Driver {
  config(connection: Connection & { location: string }): Knex.Config;
  run(connection: unknown, statement: BoundStatement): Promise<Record<string, Json>[]>;
  quote(name: string): string;
  types: { text: string; number: string; hashcode: string };
  tableOptions: string;
  /** Locks the rows that a select returns. SQLite has one writer anyway. */
  forUpdate: string;
  maxNameBytes: number;
}

const CONNECT_TIMEOUT_MS = 10_000;
const pg = lazyPackage<typeof Pg>("pg");
const doubleQuote = (name: string): string => `"${name.replaceAll('"', '""')}"`;
const flatten = (value: Value): string | number | null => (Array.isArray(value) ? JSON.stringify(value) : value);

function toJson(value: unknown): Json {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return Buffer.isBuffer(value) ? value.toString() : (value as Json);
}

function plainRows(rows: unknown): Record<string, Json>[] {
  return Array.isArray(rows)
    ? rows.map((row: object) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, toJson(value)])))
    : [];
}

/** JDBC addresses carry the user and password in the query. */
function serverOf({ location, username, password }: Connection & { location: string }): URL {
  const url = new URL(location.replace("@/", "@localhost/"));
  for (const [part, value] of [
    ["username", username ?? url.searchParams.get("user")],
    ["password", password ?? url.searchParams.get("password")],
  ] as const)
    if (value) url[part] = encodeURIComponent(value);
  for (const name of ["user", "password"]) url.searchParams.delete(name);
  return url;
}

const preparers = new WeakMap<Sqlite.Database, (sql: string) => Sqlite.Statement>();

const sqlite: Driver = {
  config({ location }) {
    const isNew = !existsSync(location);
    if (isNew) mkdirSync(path.dirname(location), { recursive: true });
    const afterCreate = (db: Sqlite.Database, done: (error: unknown) => void): void => {
      try {
        // In a file of our own making, a reader never blocks the crawl. The user's own keeps its journal mode.
        if (isNew) db.pragma("journal_mode = wal");
        // A record is acknowledged once this commit returns, so it must survive a power cut.
        db.pragma("synchronous = full");
        // The wait blocks the main thread. A longer lock is waited out between tries.
        db.pragma("busy_timeout = 500");
        done(undefined);
      } catch (error) {
        done(error);
      }
    };
    return {
      client: "better-sqlite3",
      connection: { filename: location },
      useNullAsDefault: true,
      pool: { min: 0, max: 1, afterCreate },
    };
  },
  run(connection, { texts, values }) {
    const db = connection as Sqlite.Database;
    if (!preparers.has(db))
      preparers.set(
        db,
        memoize((sql) => db.prepare(sql).safeIntegers(), 100),
      );
    const statement = preparers.get(db)?.(texts.join("?")) as Sqlite.Statement;
    // The driver binds every number as REAL, which would store 7 in a text column as "7.0".
    const bound = values.map(flatten).map((value) => (Number.isSafeInteger(value) ? BigInt(value as number) : value));
    return Promise.resolve(plainRows(statement.reader ? statement.all(bound) : statement.run(bound)));
  },
  quote: doubleQuote,
  types: { text: "text", number: "numeric", hashcode: "text" },
  tableOptions: "",
  forUpdate: "",
  maxNameBytes: Infinity,
};

/** date, time, timestamp, timestamptz and interval stay as the server writes them, free of this machine's zone. */
const TEMPORAL_TYPES = new Set([1082, 1083, 1114, 1184, 1186]);
const getTypeParser = (oid: number): unknown => (TEMPORAL_TYPES.has(oid) ? String : pg().types.getTypeParser(oid));

const postgres: Driver = {
  config(connection) {
    const url = serverOf(connection);
    const schema = url.searchParams.get("currentSchema");
    return {
      client: "pg",
      connection: {
        connectionString: url.href,
        connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
        keepAlive: true,
        application_name: "sluicebox",
      },
      searchPath: schema?.split(","),
      pool: { min: 0, max: 4 },
    };
  },
  async run(connection, { texts, values }) {
    const text = texts.reduce((sql, piece, index) => `${sql}$${index}${piece}`);
    // PostgreSQL's text cannot hold NUL, in JSON neither.
    const withoutNul = (value: Value): Value =>
      typeof value === "string"
        ? value.replaceAll("\0", "")
        : Array.isArray(value)
          ? (value.map(withoutNul) as Value)
          : value;
    const result = await (connection as Pg.Client).query({
      text,
      values: values.map(withoutNul).map(flatten),
      types: { getTypeParser },
    });
    return plainRows(result.rows);
  },
  quote: doubleQuote,
  types: { text: "text", number: "double precision", hashcode: "varchar(32)" },
  tableOptions: "",
  forUpdate: " for update",
  maxNameBytes: 63,
};

const mysql: Driver = {
  config(connection) {
    const url = serverOf(connection);
    const wantsTls = [...url.searchParams].some(
      ([name, value]) => /^(ssl|usessl|ssl-?mode)$/i.test(name) && /^(true|1|required|verify.*)$/i.test(value),
    );
    return {
      client: "mysql2",
      connection: {
        host: url.hostname.replace(/^\[|\]$/g, ""),
        port: Number(url.port || 3306),
        socketPath: url.searchParams.get("socket") ?? undefined,
        user: decodeURIComponent(url.username),
        password: decodeURIComponent(url.password),
        database: decodeURIComponent(url.pathname.slice(1)),
        ssl: wantsTls ? {} : undefined,
        charset: "utf8mb4",
        dateStrings: true,
        supportBigNumbers: true,
        connectTimeout: CONNECT_TIMEOUT_MS,
        maxPreparedStatements: 200,
      },
      pool: { min: 0, max: 4 },
    };
  },
  run(connection, { texts, values }) {
    const client = connection as Mysql.Connection;
    return new Promise((resolve, reject) => {
      const done = (error: Error | null, rows: unknown): void => (error ? reject(error) : resolve(plainRows(rows)));
      // `query` would put the values into the text itself, but not every statement can be prepared.
      if (values.length === 0) client.query(texts.join(""), done);
      else client.execute(texts.join("?"), values.map(flatten), done);
    });
  },
  quote: (name) => `\`${name.replaceAll("`", "``")}\``,
  types: { text: "longtext character set utf8mb4", number: "double", hashcode: "varchar(32) character set ascii" },
  tableOptions: " engine = InnoDB default charset = utf8mb4",
  forUpdate: " for update",
  maxNameBytes: 64 * 3,
};

export const DRIVERS: Record<Dialect, Driver> = { sqlite, postgres, mysql };
