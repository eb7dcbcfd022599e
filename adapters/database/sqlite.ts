import { existsSync, mkdirSync } from "node:fs";
import path from "node:path";
import type Sqlite from "better-sqlite3";
import { memoize } from "../../engine/lazy.ts";
import type { Scalar } from "../../engine/values.ts";
import { doubleQuote, type Driver, passOn, plainRows, toScalar } from "./driver.ts";

const STATEMENTS_KEPT = 100;
const preparers = new WeakMap<Sqlite.Database, (sql: string) => Sqlite.Statement>();

function prepare(db: Sqlite.Database, sql: string): Sqlite.Statement {
  let preparer = preparers.get(db);
  if (!preparer) preparers.set(db, (preparer = memoize((text) => db.prepare(text).safeIntegers(), STATEMENTS_KEPT)));
  return preparer(sql);
}

export const sqlite: Driver = {
  config({ location }) {
    const isNew = !existsSync(location);
    if (isNew) mkdirSync(path.dirname(location), { recursive: true });
    const afterCreate = (db: Sqlite.Database, done: (error: unknown) => void): void => {
      try {
        // In a file of our own making, a reader never blocks the crawl. The user's own keeps its journal mode.
        if (isNew) db.pragma("journal_mode = wal");
        // A record is acknowledged once this commit returns, so it must survive a power cut.
        db.pragma("synchronous = full");
        db.pragma("cache_size = -4096");
        // The wait blocks the thread. A longer lock is waited out between tries.
        db.pragma("busy_timeout = 500");
        done(undefined);
      } catch (error) {
        db.close();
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
  run(connection, { texts, values }, take) {
    const statement = prepare(connection as Sqlite.Database, texts.join("?"));
    // The client binds every number as REAL, which would store 7 in a text column as "7.0".
    const isWhole = (value: Scalar): value is number | boolean =>
      typeof value === "boolean" || Number.isSafeInteger(value);
    const bound = values.map(toScalar).map((value) => (isWhole(value) ? BigInt(value) : value));
    if (take && statement.reader) return passOn(statement.iterate(bound), take);
    return Promise.resolve(plainRows(statement.reader ? statement.all(bound) : statement.run(bound)));
  },
  /** A COMMIT that fails, on a lock or a deferred constraint, leaves SQLite's transaction open. */
  recover(connection) {
    const db = connection as Sqlite.Database;
    if (db.inTransaction) db.exec("rollback");
  },
  isRemote: false,
  quote: doubleQuote,
  types: { text: "text", number: "numeric", hashcode: "text" },
  tableOptions: "",
  forUpdate: "",
  maxNameBytes: Infinity,
};
