import knex, { type Knex } from "knex";
import { diskError, UnavailableError } from "../../engine/errors.ts";
import type { Dialect } from "../../rdf/plan.ts";
import type { Driver, LocatedConnection } from "./driver.ts";
import { AbandonedError, describe, repeating, troubleIn, unreachable } from "./failures.ts";
import { mysql } from "./mysql.ts";
import { postgres } from "./postgres.ts";
import { Session } from "./session.ts";
import { sqlite } from "./sqlite.ts";

const DRIVERS: Record<Dialect, Driver> = { sqlite, postgres, mysql };
const SILENT = { warn: () => undefined, error: () => undefined, deprecate: () => undefined, debug: () => undefined };

/**
 * Blocks that share a SQLite file share its one connection. With two, the second would wait for the first's lock on
 * the very thread that the first needs to finish.
 */
const sqlitePools = new Map<string, Pool>();

/** The connections to one database. */
export class Pool {
  readonly driver: Driver;
  readonly #db: Knex;
  /** knex hears only of the failures of its own statements, and would lend these again. */
  readonly #broken = new WeakSet<object>();
  #users = 0;

  private constructor(private readonly connection: LocatedConnection) {
    this.driver = DRIVERS[connection.dialect];
    try {
      const config = this.driver.config(connection);
      const validate = (lent: object): boolean => !this.#broken.has(lent);
      this.#db = knex({ ...config, pool: { ...config.pool, validate }, log: SILENT });
    } catch (error) {
      throw diskError(error, `the database ${describe(connection)}`) ?? error;
    }
  }

  static open(connection: LocatedConnection): Pool {
    const pool = sqlitePools.get(connection.location) ?? new Pool(connection);
    if (connection.dialect === "sqlite") sqlitePools.set(connection.location, pool);
    pool.#users++;
    return pool;
  }

  /** Lends a connection. A failure to get one is never a statement's fault, so it is always a SluiceError. */
  async use<Result>(action: (session: Session) => Promise<Result>): Promise<Result> {
    const client = this.#db.client as Knex.Client;
    const acquire = (): Promise<unknown> => client.acquireConnection() as Promise<unknown>;
    const connection = await acquire()
      .catch((error: unknown) => {
        if (this.driver.fallBack?.(error, this.connection)) return acquire();
        throw error;
      })
      .catch((error: unknown) => {
        throw troubleIn(error, this.connection) ?? unreachable(error, this.connection);
      });
    try {
      return await action(new Session(this.driver, connection));
    } catch (error) {
      const trouble = troubleIn(error, this.connection);
      if ((trouble instanceof UnavailableError || error instanceof AbandonedError) && this.driver !== sqlite)
        this.#broken.add(connection as object);
      throw trouble ?? error;
    } finally {
      await client.releaseConnection(connection);
    }
  }

  /** Commits what the action did, or none of it. */
  transact<Result>(action: (session: Session, transaction: Knex.Transaction) => Promise<Result>): Promise<Result> {
    const attempt = async (session: Session): Promise<Result> => {
      const { connection } = session;
      // knex would report a ROLLBACK that fails in place of the error that led to it.
      const errors: unknown[] = [];
      const run = async (transaction: Knex.Transaction): Promise<{ result: Result }> => {
        try {
          await this.driver.begin?.(connection);
          return { result: await action(session, transaction) };
        } catch (error) {
          errors.push(error);
          throw error;
        }
      };
      try {
        const ended = (await this.#db.transaction(run, { connection })) as { result?: Result } | undefined;
        if (!ended?.result) throw new Error("its class ended the transaction; throw an error to refuse a record");
        return ended.result;
      } catch (error) {
        this.driver.recover?.(connection);
        throw errors[0] ?? error;
      }
    };
    return repeating(() => this.use(attempt));
  }

  async close(): Promise<void> {
    if (--this.#users > 0) return;
    sqlitePools.delete(this.connection.location);
    await this.#db.destroy();
  }
}
