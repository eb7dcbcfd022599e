import { SluiceError } from "../../engine/errors.ts";
import { destinationOf } from "../../engine/records/block-match.ts";
import type { BlockPast } from "../../engine/records/block-past.ts";
import type { BlockPlan, Dialect } from "../../rdf/plan.ts";
import { onlyInserts, tablesCreatedBy, tablesWrittenBy } from "../../rdf/sql-effects.ts";
import { BLOCK_TABLE, deletePasts, readPasts, writePast } from "./block-pasts.ts";
import { engineWithoutTransactions, hasTable } from "./catalog.ts";
import { BlockHashcodes, createHashcodeTable, HASHCODE_TABLE, isExactly } from "./hashcodes.ts";
import type { RecordTable } from "./record-table.ts";
import type { Session } from "./session.ts";

/** Looks after the tables of one block between runs: those that it writes, and Sluicebox's own. */
export class BlockTables {
  constructor(
    private readonly task: string,
    private readonly block: BlockPlan,
    private readonly dialect: Dialect,
    private readonly table: RecordTable | undefined,
  ) {}

  async pasts(session: Session): Promise<BlockPast[]> {
    return (await hasTable(session, this.dialect, BLOCK_TABLE)) ? readPasts(session, this.task) : [];
  }

  async hasRecords(session: Session, id: string): Promise<boolean> {
    return (await hasTable(session, this.dialect, HASHCODE_TABLE)) && this.#hashcodes(session, id).exist();
  }

  /** If all that the block has written is gone, its records are new again. If only its `table` is, no statement repeats. */
  async noticeDrops(session: Session, id: string): Promise<void> {
    const { block, dialect } = this;
    const since = Date.now();
    if (!(await hasTable(session, dialect, HASHCODE_TABLE))) return;
    if (block.table !== undefined && (await this.table?.definition.read(session))) return;
    const inserts = block.sqls
      .filter(({ when }) => when === "new" || when === "any")
      .flatMap(({ statements }) => statements);
    const filled = inserts.flatMap(tablesWrittenBy);
    // Only a table that the rule creates is known to be dropped when it is not there: <setup> may attach or choose others.
    const made = this.#madeByRule();
    let isAllGone =
      !block.class &&
      inserts.every(onlyInserts) &&
      (filled.length > 0 || (inserts.length === 0 && block.table !== undefined));
    for (const name of filled)
      isAllGone &&= made.includes(name.toLowerCase()) && !(await hasTable(session, dialect, name));
    if (isAllGone) await this.#hashcodes(session, id).forget(since);
    else if (block.table !== undefined) await this.#hashcodes(session, id).markUnwritten();
  }

  /** Comes after the rule's `<setup>`. It refuses what would break exactly once before anything is written. */
  async prepare(session: Session, past: BlockPast): Promise<void> {
    const { block, dialect, table } = this;
    for (const name of dialect === "mysql" ? [...destinationOf(block).tables, HASHCODE_TABLE] : []) {
      const engine = await engineWithoutTransactions(session, name);
      if (engine !== undefined)
        throw new SluiceError(
          "no-transactions",
          `the table "${name}" has the engine ${engine}, which cannot undo a write, so a crash could double its rows; convert it with: alter table ${name} engine = InnoDB`,
        );
    }
    // <setup> may have dropped the table.
    if (table && !(await table.definition.read(session))) await this.noticeDrops(session, past.id);
    await this.#checkName(session, past.id);
    await table?.prepare(session, this.#madeByRule().includes(block.table?.toLowerCase() ?? ""));
    await createHashcodeTable(session);
    await writePast(session, this.task, past);
  }

  async forget(session: Session): Promise<void> {
    const { dialect, task } = this;
    if (await hasTable(session, dialect, HASHCODE_TABLE))
      await session.query(`delete from ${HASHCODE_TABLE} where ${isExactly("task", dialect)}`, [task]);
    if (await hasTable(session, dialect, BLOCK_TABLE)) await deletePasts(session, task);
  }

  /** PostgreSQL cuts a long name short, and two could then be one. A block that has filled such a table keeps it. */
  async #checkName(session: Session, id: string): Promise<void> {
    const { maxNameBytes } = session.driver;
    const long = this.block.table?.split(".").find((part) => Buffer.byteLength(part) > maxNameBytes);
    if (long === undefined || (await this.hasRecords(session, id))) return;
    throw new SluiceError(
      "table-name",
      `the table name "${long}" has over ${maxNameBytes} bytes, and the database would cut it short; set a shorter table="…"`,
    );
  }

  #madeByRule(): string[] {
    const changesPlace = this.block.setup.some((statement) =>
      /^\s*(attach|use|set)\b/im.test(statement.filter((part) => typeof part === "string").join("")),
    );
    return changesPlace ? [] : this.block.setup.flatMap(tablesCreatedBy).map((name) => name.toLowerCase());
  }

  #hashcodes(session: Session, id: string): BlockHashcodes {
    return new BlockHashcodes(session, this.dialect, this.task, id);
  }
}
