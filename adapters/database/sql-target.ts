import type { DatabaseTask, Transaction } from "../../engine/contracts/database-task.ts";
import type { FinishHook } from "../../engine/contracts/run-summary.ts";
import type { Target, Verdict } from "../../engine/contracts/target.ts";
import { SluiceError, UnavailableError } from "../../engine/errors.ts";
import type { BlockPast } from "../../engine/records/block-past.ts";
import type { Decision } from "../../engine/records/decide.ts";
import type { RecordView } from "../../engine/records/record-view.ts";
import { KeyedQueue } from "../../engine/waiting.ts";
import type { BoundStatement } from "../../engine/templates.ts";
import type { Json } from "../../engine/values.ts";
import type { BlockPlan, Plan } from "../../rdf/plan.ts";
import { BlockTables } from "./block-tables.ts";
import { hasTable } from "./catalog.ts";
import type { LocatedConnection } from "./driver.ts";
import { connectionHint, describe, isGone, reasonOf, repeating } from "./failures.ts";
import { type Claim, claimHashcodes, writtenAmong } from "./hashcodes.ts";
import { PluginCaller } from "./plugin-call.ts";
import { Pool } from "./pool.ts";
import { RecordTable } from "./record-table.ts";
import type { Session } from "./session.ts";
import { runStatements, statementsFor } from "./statements.ts";
import { TableDefinition } from "./table-definition.ts";

/** Of two `create table if not exists` at once, PostgreSQL fails one. So tasks take turns, by database. */
const schemaChanges = new KeyedQueue();

/** A `<database>` block on SQLite, PostgreSQL or MySQL. */
export class SqlTarget implements Target {
  readonly #pool: Pool;
  readonly #table: RecordTable | undefined;
  readonly #tables: BlockTables;
  readonly #caller: PluginCaller | undefined;

  constructor(
    plan: Plan,
    private readonly block: BlockPlan,
    private readonly connection: LocatedConnection,
    private readonly plugin?: DatabaseTask,
    signal?: AbortSignal,
  ) {
    this.#caller = plugin && new PluginCaller(block.class?.name ?? "", block.timeoutMs, signal);
    this.#pool = Pool.open({ ...connection, directory: plan.directory });
    if (block.table !== undefined)
      this.#table = new RecordTable(
        new TableDefinition(block.table, connection.dialect, plan.timezone),
        block,
        block.columns ?? plan.columns,
      );
    this.#tables = new BlockTables(plan.id, block, connection.dialect, this.#table);
  }

  get finishHook(): FinishHook | undefined {
    const { plugin } = this;
    const finish: FinishHook["finish"] = (summary) =>
      this.#pool.transact(async (session, transaction) => {
        await this.#caller?.call(session, () => plugin?.onRunEnd?.(summary, transaction));
        return [];
      });
    return plugin?.onRunEnd && { name: this.block.class?.name ?? "", finish };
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

  hasTable(name: string): Promise<boolean> {
    return this.#use((session) => hasTable(session, this.connection.dialect, name));
  }

  pasts(): Promise<BlockPast[]> {
    return this.#use((session) => this.#tables.pasts(session));
  }

  noticeDrops(block: string): Promise<void> {
    return this.#changeSchema((session) => this.#tables.noticeDrops(session, block));
  }

  hasRecords(block: string): Promise<boolean> {
    return this.#use((session) => this.#tables.hasRecords(session, block));
  }

  async holds(hashcodes: string[]): Promise<string[]> {
    return this.#stores ? this.#use((session) => writtenAmong(session, hashcodes)) : [];
  }

  forget(): Promise<void> {
    return this.#use((session) => this.#tables.forget(session));
  }

  setUp(statement: BoundStatement): Promise<void> {
    return this.#changeSchema((session) => session.runRule(statement));
  }

  async prepare(past: BlockPast): Promise<void> {
    if (!this.#stores) return;
    const create = (): Promise<void> => this.#changeSchema((session) => this.#tables.prepare(session, past));
    try {
      // Another process may be creating the same tables just now.
      await create().catch(create).catch(create);
    } catch (error) {
      if (!(error instanceof SluiceError) || error.code !== "sql") throw error;
      const message = `cannot create the tables in the database ${describe(this.connection)}: ${error.message}`;
      throw new SluiceError("database", message, { cause: error });
    }
  }

  query(statements: BoundStatement[], take: (rows: Json[]) => Promise<void>): Promise<void> {
    let hasGivenRows = false;
    const give = (rows: Json[]): Promise<void> => {
      hasGivenRows = true;
      return take(rows);
    };
    return this.#use(async (session) => {
      for (const statement of statements)
        await repeating(() => {
          // The caller has to begin again too.
          if (hasGivenRows) throw new UnavailableError("unavailable", "the database broke off a query");
          return session.runRule(statement, statement === statements.at(-1) ? give : undefined);
        });
    });
  }

  /**
   * Records share a transaction until one is refused; then the batch is halved until that one stands alone. A plug-in
   * gets a transaction for each record, so that it does not see a record again because another failed.
   */
  async publish(decisions: Decision[]): Promise<Verdict[]> {
    if (!this.#stores || decisions.length === 0) return [];
    const records = decisions.map(({ record }) => record);
    // An earlier run's version of a record may still wait beside this run's, and they must be written in turn.
    const fitsOneTransaction = !this.plugin && new Set(records.map(({ hashcode }) => hashcode)).size === records.length;
    if (records.length === 1 || fitsOneTransaction) {
      try {
        await this.#makeRoom(records);
        return await this.#pool.transact((session, transaction) => this.#write(session, transaction, decisions));
      } catch (error) {
        if (error instanceof SluiceError) throw error;
        if (records.length === 1) return [{ status: "refused", message: reasonOf(error) }];
      }
    }
    const half = records.length >> 1;
    return [...(await this.publish(decisions.slice(0, half))), ...(await this.publish(decisions.slice(half)))];
  }

  close(): Promise<void> {
    return this.#pool.close();
  }

  /** False for a block that is only there to be queried. */
  get #stores(): boolean {
    return this.#table !== undefined || this.block.sqls.length > 0 || this.plugin !== undefined;
  }

  /** Widens the columns that would lose part of a value. On MySQL that commits, so it has a transaction of its own. */
  async #makeRoom(records: RecordView[]): Promise<void> {
    const table = this.#table;
    while (table?.tooNarrowFor(records)) {
      await this.#pool.transact(async (session) => {
        // Another process may have done so already.
        await table.definition.read(session);
        const narrow = table.tooNarrowFor(records);
        if (narrow) await table.definition.widen(session, narrow.column, narrow.type);
        return true;
      });
    }
  }

  async #write(session: Session, transaction: Transaction, decisions: Decision[]): Promise<Verdict[]> {
    const claims = await claimHashcodes(session, decisions);
    await this.#table?.write(
      session,
      claims.filter(({ mustWrite }) => mustWrite),
    );
    const verdicts: Verdict[] = [];
    for (const claim of claims.map((each) => this.#withReturn(each))) {
      const { record, status, mustWrite, isStale } = claim;
      const sqls = statementsFor(this.block, claim);
      // A record that was missing already has only been given another treatment.
      if (mustWrite && !(status === "missing" && record.before?.payload.missing)) {
        await runStatements(session, sqls, record);
        const call = this.#callFor(claim, transaction);
        if (call) await this.#caller?.call(session, call);
      }
      const untaken = status === "changed" && sqls.length === 0 && !this.#table && !this.plugin;
      verdicts.push({ status, untaken, stale: isStale });
    }
    return verdicts;
  }

  /** What was done when a record went missing can be undone only if its return counts as a change. */
  #withReturn(claim: Claim): Claim {
    const wasTold = this.block.sqls.some(({ when }) => when === "missing") || this.plugin?.missing !== undefined;
    return claim.hasReturned && claim.status === "unchanged" && wasTold ? { ...claim, status: "changed" } : claim;
  }

  #callFor({ record, status, filled }: Claim, transaction: Transaction): (() => unknown) | undefined {
    const { plugin, block } = this;
    if (!plugin) return undefined;
    if (status === "missing") return () => plugin.missing?.(record, transaction);
    if (status !== "unchanged") return () => plugin.run(record, transaction, status);
    // Without a hashcode of its own, a class has only ever been given new records, and would store this one again.
    return filled.length > 0 && !block.hashcodeIsDefault ? () => plugin.run(record, transaction, "changed") : undefined;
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
