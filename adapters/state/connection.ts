import type Database from "better-sqlite3";
import { diskError } from "../../engine/errors.ts";
import { memoize } from "../../engine/lazy.ts";
import { openStateDatabase } from "./schema.ts";

/** The state database, with prepared statements kept and the disk's troubles explained. */
export class StateConnection {
  readonly db: Database.Database;
  readonly #statement: (sql: string) => Database.Statement;
  readonly #transaction: Database.Transaction<(action: () => unknown) => unknown>;

  constructor(readonly folder: string) {
    this.db = openStateDatabase(folder);
    this.#statement = memoize((sql) => this.db.prepare(sql));
    this.#transaction = this.db.transaction((action: () => unknown) => action());
  }

  run(sql: string, ...values: unknown[]): Database.RunResult {
    return this.#statement(sql).run(...values);
  }

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller knows its query's columns
  get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.#statement(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.#statement(sql).all(...values) as Row[];
  }

  /** Gives a synchronous action the contract's asynchronous form. */
  read<Result>(action: () => Result): Promise<Result> {
    try {
      return Promise.resolve(action());
    } catch (error) {
      return Promise.reject(diskError(error, `the state folder ${this.folder}`) ?? (error as Error));
    }
  }

  /** Takes the write lock at once: a reader that turns writer would fail instead of waiting for another process. */
  write<Result>(action: () => Result): Promise<Result> {
    return this.read(() => this.#transaction.immediate(action) as Result);
  }
}
