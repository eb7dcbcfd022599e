import type { DatabaseTask, Transaction } from "../../engine/contracts/database-task.ts";
import type { Target, Verdict } from "../../engine/contracts/target.ts";
import { SluiceError, UnavailableError } from "../../engine/errors.ts";
import type { RecordView } from "../../engine/records/record-view.ts";
import { KeyedQueue } from "../../engine/run/signals.ts";
import type { BoundStatement } from "../../engine/templates.ts";
import type { Json } from "../../engine/values.ts";
import type { BlockPlan, Plan } from "../../rdf/plan.ts";
import type { LocatedConnection } from "./driver.ts";
import { connectionHint, describe, isGone, PluginRefusal, reasonOf, repeating } from "./failures.ts";
import { claimHashcodes, createHashcodeTable, forgetHashcodes } from "./hashcodes.ts";
import { Pool } from "./pool.ts";
import { LINKS_COLUMN, RecordTable } from "./record-table.ts";
import type { Session } from "./session.ts";
import { runStatements } from "./statements.ts";

/** Of two `create table if not exists` at once, PostgreSQL fails one. So tasks take turns, by database. */
const schemaChanges = new KeyedQueue();

/** A `<database>` block on SQLite, PostgreSQL or MySQL. */
export class SqlTarget implements Target {
  readonly #pool: Pool;
  readonly #table: RecordTable | undefined;

  constructor(
    private readonly plan: Plan,
    private readonly block: BlockPlan,
    private readonly connection: LocatedConnection,
    private readonly plugin?: DatabaseTask,
  ) {
    this.#pool = Pool.open({ ...connection, directory: plan.directory });
    const columns = block.review ? [...plan.columns, LINKS_COLUMN] : plan.columns;
    if (block.table !== undefined)
      this.#table = new RecordTable(this.#pool.driver, connection.dialect, block.table, columns);
  }

  async connect(): Promise<void> {
    try {
      await this.#use((session) => session.query("select 1"));
    } catch (error) {
      if (!(error instanceof UnavailableError) || this.connection.dialect === "sqlite") throw error;
      const { cause } = error;
      const usual = isGone(cause)
        ? "check that the server is running, and the <database> url"
        : "check the <database> url, username and userpassword";
      const hint = connectionHint(cause) ?? usual;
      const message = `cannot connect to the database ${describe(this.connection)} (${reasonOf(cause)}); ${hint}`;
      throw new SluiceError("database", message, { cause });
    }
  }

  setUp(statement: BoundStatement): Promise<void> {
    return this.#changeSchema((session) => session.runRule(statement));
  }

  async prepare(): Promise<void> {
    if (!this.#stores) return;
    const create = (): Promise<void> => this.#changeSchema((session) => this.#createTables(session));
    try {
      // Another process may be creating the same tables just now.
      await create().catch(create).catch(create);
    } catch (error) {
      if (!(error instanceof SluiceError) || error.code !== "sql") throw error;
      const message = `cannot create the tables in the database ${describe(this.connection)}: ${error.message}`;
      throw new SluiceError("database", message, { cause: error });
    }
  }

  query(statements: BoundStatement[]): Promise<Json[]> {
    return this.#use(async (session) => {
      let rows: Json[] = [];
      for (const statement of statements) rows = await repeating(() => session.runRule(statement));
      return rows;
    });
  }

  /**
   * Records share a transaction until one is refused; then the batch is halved until that one stands alone. A plug-in
   * gets a transaction for each record, so that it does not see a record again because another failed.
   */
  async publish(records: RecordView[]): Promise<Verdict[]> {
    if (!this.#stores || records.length === 0) return [];
    // An earlier run's version of a record may still wait beside this run's, and they must be written in turn.
    const fitsOneTransaction = !this.plugin && new Set(records.map(({ hashcode }) => hashcode)).size === records.length;
    if (records.length === 1 || fitsOneTransaction) {
      try {
        return await this.#pool.transact((session, transaction) => this.#write(session, transaction, records));
      } catch (error) {
        if (error instanceof SluiceError) throw error;
        if (records.length === 1) return [{ status: "refused", message: reasonOf(error) }];
      }
    }
    const half = records.length >> 1;
    return [...(await this.publish(records.slice(0, half))), ...(await this.publish(records.slice(half)))];
  }

  close(): Promise<void> {
    return this.#pool.close();
  }

  /** False for a block that is only there to be queried. */
  get #stores(): boolean {
    return this.#table !== undefined || this.block.sqls.length > 0 || this.plugin !== undefined;
  }

  async #createTables(session: Session): Promise<void> {
    const { plan, block } = this;
    await createHashcodeTable(session);
    if (!this.#table) return;
    const existing = await this.#table.existingColumns(session);
    // The table was dropped, so its records are to be written again, unless that would repeat statements too.
    if (existing.length === 0 && block.sqls.length === 0 && !block.class)
      await forgetHashcodes(session, plan.id, block.id);
    await this.#table.prepare(session, existing);
  }

  async #write(session: Session, transaction: Transaction, records: RecordView[]): Promise<Verdict[]> {
    const claims = await claimHashcodes(session, records);
    await this.#table?.write(
      session,
      claims.filter(({ mustWrite }) => mustWrite).map(({ record }) => record),
    );
    const verdicts: Verdict[] = [];
    for (const { record, status, mustWrite, isStale } of claims) {
      const sqls = this.block.sqls.filter(({ when }) => when === status || when === "any");
      if (mustWrite && status !== "unchanged") {
        await runStatements(session, sqls, record);
        if (this.plugin) await runPlugin(session, () => this.plugin?.run(record, transaction, status));
      }
      const untaken = status === "changed" && sqls.length === 0 && !this.#table && !this.plugin;
      verdicts.push({ status, untaken, stale: isStale });
    }
    return verdicts;
  }

  async #changeSchema(change: (session: Session) => Promise<unknown>): Promise<void> {
    const leave = await schemaChanges.enter(describe(this.connection));
    await this.#use((session) => repeating(() => change(session))).finally(leave);
  }

  #use<Result>(action: (session: Session) => Promise<Result>): Promise<Result> {
    return this.#pool.use(action).catch((error: unknown) => {
      throw error instanceof SluiceError ? error : new SluiceError("sql", reasonOf(error), { cause: error });
    });
  }
}

async function runPlugin(session: Session, run: () => unknown): Promise<void> {
  try {
    await run();
  } catch (error) {
    if (!isGone(error) && !(error instanceof SluiceError)) throw error;
    // The plug-in's own network error looks like the database's, so the connection is asked whether it is really gone.
    await session.query("select 1");
    throw new PluginRefusal(reasonOf(error), { cause: error });
  }
  // PostgreSQL answers COMMIT with a silent rollback if the plug-in swallowed an error. Any other statement fails.
  await session.query("select 1");
}
