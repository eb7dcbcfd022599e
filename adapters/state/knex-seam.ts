// The one place that reaches past knex's public interface, for two things that it has no setting for.
// test/adapters/state/knex-seam.test.ts fails if an upgrade breaks either.
import type Sqlite from "better-sqlite3";
import type { Knex } from "knex";

/** knex begins deferred transactions, and a reader that turns writer fails instead of waiting for another process. */
export function beginWithWriteLock(connection: Sqlite.Database): void {
  const prepare = connection.prepare.bind(connection);
  connection.prepare = (sql: string) => prepare(sql === "BEGIN;" ? "BEGIN IMMEDIATE;" : sql);
}

/** Lets several users share a pool: each one's `destroy` asks `isLastUser`, and only the last closes it. */
export function destroyWithLastUser(db: Knex, isLastUser: () => boolean): void {
  const client = db.client as Pick<Knex, "destroy">;
  Object.defineProperty(db, "destroy", { value: async () => (isLastUser() ? client.destroy() : undefined) });
}
