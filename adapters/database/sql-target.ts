import knex, { type Knex } from "knex";
import type { DatabaseTask } from "../../engine/contracts/database-task.ts";
import type { Target, Verdict } from "../../engine/contracts/target.ts";
import { diskError, SluiceError, UnavailableError } from "../../engine/errors.ts";
import type { RecordView } from "../../engine/records/record-view.ts";
import type { BoundStatement } from "../../engine/templates.ts";
import type { Json } from "../../engine/values.ts";
import type { BlockPlan, Connection, Plan } from "../../rdf/plan.ts";
import { type Driver, DRIVERS } from "./drivers.ts";
import { describe, reasonOf, troubleIn } from "./failures.ts";
import { claimHashcodes, createHashcodeTable, forgetHashcodes } from "./hashcodes.ts";
import { RecordTable } from "./record-table.ts";
import { Session } from "./session.ts";
import { runStatements } from "./statements.ts";

const SILENT = { warn: () => undefined, error: () => undefined, deprecate: () => undefined, debug: () => undefined };

/**
 * Blocks that share a SQLite file share its one connection. With two, the second would wait for the first's lock on
 * the very thread that the first needs to finish.
 */
const sqlitePools = new Map<string, { db: Knex; users: number }>();

/** A `<database>` block on SQLite, PostgreSQL or MySQL. */
export class SqlTarget implements Target {
  readonly #driver: Driver;
  readonly #table: RecordTable | undefined;
  readonly #pool: { db: Knex; users: number };

  constructor(
    private readonly plan: Plan,
    private readonly block: BlockPlan,
    private readonly connection: Connection & { location: string },
    private readonly plugin?: DatabaseTask,
  ) {
    const { dialect, location } = connection;
    this.#driver = DRIVERS[dialect];
    this.#table =
      block.table === undefined ? undefined : new RecordTable(this.#driver, dialect, block.table, plan.columns);
    try {
      this.#pool = sqlitePools.get(location) ?? {
        db: knex({ ...this.#driver.config(connection), log: SILENT }),
        users: 0,
      };
    } catch (error) {
      throw diskError(error, `the database ${location}`) ?? error;
    }
    this.#pool.users++;
    if (dialect === "sqlite") sqlitePools.set(location, this.#pool);
  }

  async connect(): Promise<void> {
    try {
      await Session.of(this.#driver, this.#pool.db, (session) => session.query("select 1"));
    } catch (error) {
      const trouble = troubleIn(error, this.connection);
      if (this.connection.dialect === "sqlite" && trouble) throw trouble;
      const hint = trouble
        ? "check that the server is running, and the <database> url"
        : "check the <database> url, username and userpassword";
      throw new SluiceError(
        "database",
        `cannot connect to the database ${describe(this.connection)} (${reasonOf(error)}); ${hint}`,
        { cause: error },
      );
    }
  }

  async prepare(): Promise<void> {
    const { plan, block } = this;
    if (!this.#stores) return;
    const prepare = (): Promise<void> =>
      this.#use(async (session) => {
        await createHashcodeTable(session);
        if (!this.#table) return;
        const existing = await this.#table.existingColumns(session);
        // The table was dropped, so its records are to be written again, unless that would repeat statements too.
        if (existing.length === 0 && block.sqls.length === 0 && !block.class)
          await forgetHashcodes(session, plan.id, block.id);
        await this.#table.prepare(session, existing);
      });
    // Another task may be creating the same tables just now.
    await prepare()
      .catch(prepare)
      .catch((error: unknown) => {
        if (!(error instanceof SluiceError) || error.code !== "sql") throw error;
        throw new SluiceError(
          "database",
          `cannot create the tables in the database ${describe(this.connection)}: ${error.message}`,
          { cause: error },
        );
      });
  }

  execute(statements: BoundStatement[]): Promise<Json[]> {
    return this.#use(async (session) => {
      let rows: Json[] = [];
      for (const statement of statements) rows = await session.run(statement);
      return rows;
    });
  }

  /**
   * Records share a transaction until one is refused; then the batch is halved until that one stands alone. A plug-in
   * gets a transaction for each record, so that it does not see a record again because another failed.
   */
  async publish(records: RecordView[]): Promise<Verdict[]> {
    if (!this.#stores) return records.map(() => ({ status: "unchanged" }));
    if (records.length === 0) return [];
    // An earlier run's version of a record may still wait beside this run's, and they must be written in turn.
    const fitsOneTransaction = !this.plugin && new Set(records.map(({ hashcode }) => hashcode)).size === records.length;
    if (records.length === 1 || fitsOneTransaction) {
      try {
        return await this.#pool.db.transaction((transaction) => this.#write(transaction, records));
      } catch (error) {
        const trouble = await this.#troubleBehind(error);
        if (trouble) throw trouble;
        if (records.length === 1) return [{ status: "refused", message: reasonOf(error) }];
      }
    }
    const half = records.length >> 1;
    return [...(await this.publish(records.slice(0, half))), ...(await this.publish(records.slice(half)))];
  }

  async close(): Promise<void> {
    if (--this.#pool.users > 0) return;
    sqlitePools.delete(this.connection.location);
    await this.#pool.db.destroy();
  }

  /** False for a block that is only there to be queried. */
  get #stores(): boolean {
    return this.#table !== undefined || this.block.sqls.length > 0 || this.plugin !== undefined;
  }

  async #write(transaction: Knex.Transaction, records: RecordView[]): Promise<Verdict[]> {
    return Session.of(this.#driver, transaction, async (session) => {
      const claims = await claimHashcodes(session, records);
      await this.#table?.write(
        session,
        records.filter((_, index) => claims[index]?.mustWrite),
      );
      const verdicts: Verdict[] = [];
      for (const [index, { status, mustWrite }] of claims.entries()) {
        const record = records[index] as RecordView;
        const sqls = this.block.sqls.filter(({ when }) => when === status || when === "any");
        if (mustWrite && status !== "unchanged") {
          await runStatements(session, sqls, record);
          await this.plugin?.run(record, transaction, status);
        }
        verdicts.push({ status, untaken: status === "changed" && sqls.length === 0 && !this.#table && !this.plugin });
      }
      // PostgreSQL answers COMMIT with a silent rollback if a plug-in swallowed an error; any other statement fails.
      if (this.plugin) await session.query("select 1");
      return verdicts;
    });
  }

  /** A plug-in's own network error looks like the database's, so the database is asked whether it is really gone. */
  async #troubleBehind(error: unknown): Promise<SluiceError | undefined> {
    const trouble = troubleIn(error, this.connection);
    const couldBeThePlugins = this.plugin && trouble instanceof UnavailableError && "syscall" in (error as Error);
    if (!couldBeThePlugins) return trouble;
    return this.#use((session) => session.query("select 1")).then(
      () => undefined,
      () => trouble,
    );
  }

  async #use<Result>(action: (session: Session) => Promise<Result>): Promise<Result> {
    try {
      return await Session.of(this.#driver, this.#pool.db, action);
    } catch (error) {
      throw troubleIn(error, this.connection) ?? new SluiceError("sql", reasonOf(error), { cause: error });
    }
  }
}
