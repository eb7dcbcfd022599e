import Database from "better-sqlite3";
import { type Format, pendingMigrations } from "./migrations.ts";

export interface SqliteFormat extends Format<string> {
  /** Those that only take effect on a file without tables. */
  firstPragmas?: string[];
  pragmas: string[];
}

/** A SQLite file of our own, brought to its latest format, with its statements compiled once. */
export class SqliteFile {
  /** @internal Like the others, it stays out of the declarations, whose users lack the types of better-sqlite3. */
  readonly db: Database.Database;
  /** @internal */
  protected readonly transaction: Database.Transaction<(action: () => unknown) => unknown>;
  readonly #statements = new Map<string, Database.Statement>();

  constructor(file: string, format: SqliteFormat) {
    this.db = new Database(file, { timeout: 60_000 });
    try {
      this.transaction = this.db.transaction((action: () => unknown) => action());
      this.#migrate(format);
    } catch (error) {
      this.db.close();
      throw error;
    }
  }

  /** @internal */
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

  /** The first column of each row. */
  column<Value>(sql: string, ...values: unknown[]): Value[] {
    return this.#statement(sql)
      .pluck()
      .all(...values) as Value[];
  }

  close(): void {
    this.db.close();
  }

  #statement(sql: string): Database.Statement {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, (statement = this.db.prepare(sql)));
    return statement;
  }

  #migrate(format: SqliteFormat): void {
    const { db } = this;
    const version = (): number => db.pragma("user_version", { simple: true }) as number;
    const isCurrent = pendingMigrations(format, version()).length === 0;
    if (version() === 0) for (const pragma of format.firstPragmas ?? []) db.pragma(pragma);
    useWriteAheadLog(db);
    for (const pragma of format.pragmas) db.pragma(pragma);
    if (isCurrent) return;
    this.transaction.immediate(() => {
      // Another process may have done it in the meantime.
      for (const migration of pendingMigrations(format, version())) db.exec(migration);
      db.pragma(`user_version = ${format.migrations.length}`);
    });
  }
}

/** Two processes that switch a new file at once are told that it is busy, whatever their timeout. @internal */
export function useWriteAheadLog(db: Database.Database): void {
  for (let attempt = 0; ; attempt++) {
    try {
      db.pragma("journal_mode = wal");
      return;
    } catch (error) {
      if (!(error instanceof Database.SqliteError) || error.code !== "SQLITE_BUSY" || attempt > 100) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5 + Math.random() * 20);
    }
  }
}
