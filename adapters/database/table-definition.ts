import { SluiceError } from "../../engine/errors.ts";
import type { Dialect } from "../../rdf/plan.ts";
import { columnsOfTable, quotedTable, type TableColumn } from "./catalog.ts";
import { isOwnType, type Place, typeFor, type ValueKind } from "./column-types.ts";
import type { Session } from "./session.ts";

/** Ties a row to its record, and marks a table as one that Sluicebox keeps. No key's column can start with `_`. */
export const HASHCODE_COLUMN = "_hashcode";

export type WantedColumn = ValueKind & { name: string };

/** Creates and extends the table of a `<database table>`, unless someone else has made it. */
export class TableDefinition {
  #columns: TableColumn[] = [];

  constructor(
    readonly name: string,
    readonly dialect: Dialect,
    private readonly timezone: string | undefined,
  ) {}

  get isOwn(): boolean {
    return this.find(HASHCODE_COLUMN) !== undefined;
  }

  /** The primary key, in the table's spelling. */
  get key(): string[] {
    return this.#columns.filter(({ isInKey }) => isInKey).map(({ name }) => name);
  }

  find(name: string): TableColumn | undefined {
    const columns = this.#columns;
    return (
      columns.find((each) => each.name === name) ??
      columns.find((each) => each.name.toLowerCase() === name.toLowerCase())
    );
  }

  placeOf(name: string): Place {
    const { type = "" } = this.find(name) ?? {};
    return { dialect: this.dialect, timezone: this.timezone, type, isOwn: this.isOwn && isOwnType(type) };
  }

  /** Gives whether the table exists. */
  async read(session: Session): Promise<boolean> {
    this.#columns = await columnsOfTable(session, this.dialect, this.name);
    return this.#columns.length > 0;
  }

  /** `isMadeByRule`: the block's `<setup>` creates it, which leaves it to Sluicebox unless it has a key of its own. */
  async prepare(session: Session, wanted: WantedColumn[], isMadeByRule: boolean): Promise<void> {
    const { driver } = session;
    const table = quotedTable(session, this.dialect, this.name);
    const tooLong = wanted.find(({ name }) => Buffer.byteLength(name) > driver.maxNameBytes);
    if (tooLong) throw new Error(`the name "${tooLong.name}" is too long for a column; shorten the key's id`);
    const exists = await this.read(session);
    const lacking = wanted.filter(({ name }) => !this.find(name));
    // When a record went missing is an instant, whatever the task's zone.
    const definitions = lacking.map(
      (column) =>
        `${driver.quote(column.name)} ${typeFor(column, this.dialect, column.name.startsWith("_") ? "UTC" : this.timezone)}`,
    );
    const hashcode = `${HASHCODE_COLUMN} ${driver.types.hashcode}`;
    if (!exists) {
      await session.query(
        `create table if not exists ${table} (${[...definitions, `${hashcode} unique`].join(", ")})${driver.tableOptions}`,
      );
    } else if (this.isOwn || (isMadeByRule && !this.hasKeyAmong(wanted))) {
      for (const definition of definitions) await session.query(`alter table ${table} add column ${definition}`);
      if (!this.isOwn) await this.#addHashcodes(session, table, hashcode);
    } else if (lacking.length > 0) {
      const names = lacking.map(({ name }) => `"${name}"`).join(", ");
      throw new SluiceError(
        "foreign-table",
        `the table "${this.name}" has no column ${names}, and Sluicebox does not alter a table that it did not make; add what is lacking, or choose the keys to store with columns="…"`,
      );
    }
    await this.read(session);
  }

  hasKeyAmong(wanted: WantedColumn[]): boolean {
    const { key } = this;
    return key.length > 0 && key.every((name) => wanted.some((column) => this.find(column.name)?.name === name));
  }

  /** Every value that the column has stays as it is. */
  async widen(session: Session, column: string, type: string): Promise<void> {
    const table = quotedTable(session, this.dialect, this.name);
    const name = session.driver.quote(this.find(column)?.name ?? column);
    const hasValues = async (): Promise<boolean> =>
      (await session.query(`select 1 from ${table} where ${name} is not null limit 1`)).length > 0;
    if (this.dialect === "mysql") await session.query(`alter table ${table} modify ${name} ${type}`);
    else if (this.dialect === "postgres") {
      // Times without an offset cannot be given one.
      const wider = type === "timestamptz" && (await hasValues()) ? "text" : type;
      const text = /^(date|time)/.test(this.placeOf(column).type) ? `to_json(${name}) #>> '{}'` : `${name}::text`;
      await session.query(`alter table ${table} alter ${name} type ${wider} using (${text})::${wider}`);
    } else {
      const steps = [`add column _wider ${type}`, `drop column ${name}`, `rename column _wider to ${name}`].map(
        (step) => `alter table ${table} ${step}`,
      );
      steps.splice(1, 0, `update ${table} set _wider = ${name}`);
      for (const step of steps) await session.query(step);
    }
    await this.read(session);
  }

  async #addHashcodes(session: Session, table: string, definition: string): Promise<void> {
    if (this.dialect !== "sqlite")
      return void (await session.query(`alter table ${table} add column ${definition} unique`));
    // SQLite cannot add a unique column.
    await session.query(`alter table ${table} add column ${definition}`);
    await session.query(
      `create unique index ${session.driver.quote(`${this.name}${HASHCODE_COLUMN}`)} on ${table} (${HASHCODE_COLUMN})`,
    );
  }
}
