import { LINKS, type RecordView } from "../../engine/records/record-view.ts";
import type { Value } from "../../engine/values.ts";
import type { Dialect, FlatColumn } from "../../rdf/plan.ts";
import type { Driver } from "./driver.ts";
import type { Session } from "./session.ts";

/** Ties a row to its record. No key's column can have this name, since ids that start with `_` get none. */
const HASHCODE_COLUMN = "_hashcode";

type TableColumn = Pick<FlatColumn, "name" | "type" | "array">;

/** The table of a block under review also has each record's links. */
export const LINKS_COLUMN: TableColumn = { name: LINKS, type: "text", array: true };

/** The table of a `<database table>`. */
export class RecordTable {
  readonly #table: string;
  /** The quoted name of each column, in the letter case that the table has it. */
  #names: string[] = [];

  constructor(
    private readonly driver: Driver,
    private readonly dialect: Dialect,
    private readonly name: string,
    private readonly columns: TableColumn[],
  ) {
    // A task's id may have a dot, but SQLite has no schemas to mistake it for.
    this.#table = (dialect === "sqlite" ? [name] : name.split(".")).map((part) => driver.quote(part)).join(".");
  }

  /** The table's columns, or none if it does not exist. */
  async existingColumns(session: Session): Promise<string[]> {
    const [table = "", schema = null] = this.name.split(".").reverse();
    const queries = {
      sqlite: () => session.query<{ name: string }>("select name from pragma_table_info(\0)", [this.name]),
      postgres: () =>
        session.query<{ name: string }>(
          // A namesake among the tables of a shared state is not this table.
          `select attname as name from pg_attribute join pg_class on pg_class.oid = attrelid
           where attrelid = to_regclass(\0) and attnum > 0 and not attisdropped
           and (relnamespace::regnamespace::text <> 'sluice' or coalesce(\0, current_schema()) = 'sluice')`,
          [this.#table, schema],
        ),
      mysql: () =>
        session.query<{ name: string }>(
          "select column_name as name from information_schema.columns where table_schema = coalesce(\0, database()) and table_name = \0",
          [schema, table],
        ),
    };
    return (await queries[this.dialect]()).map(({ name }) => name);
  }

  /** Creates the table, or adds the columns that it lacks. */
  async prepare(session: Session, existing: string[]): Promise<void> {
    const { driver } = this;
    const tooLong = this.columns.find(({ name }) => Buffer.byteLength(name) > driver.maxNameBytes);
    if (tooLong) throw new Error(`the name "${tooLong.name}" is too long for a column; shorten the key's id`);
    const found = (name: string): string | undefined =>
      existing.find((other) => other === name) ?? existing.find((other) => other.toLowerCase() === name.toLowerCase());
    const definitions = this.columns
      .filter(({ name }) => !found(name))
      .map(
        ({ name, type, array }) =>
          `${driver.quote(name)} ${type === "number" && !array ? driver.types.number : driver.types.text}`,
      );
    const hashcode = `${HASHCODE_COLUMN} ${driver.types.hashcode}`;
    this.#names = this.columns.map(({ name }) => driver.quote(found(name) ?? name));
    if (existing.length === 0) {
      await session.query(
        `create table if not exists ${this.#table} (${[...definitions, `${hashcode} unique`].join(", ")})${driver.tableOptions}`,
      );
      return;
    }
    for (const definition of definitions) await session.query(`alter table ${this.#table} add column ${definition}`);
    if (this.dialect !== "sqlite") {
      if (!found(HASHCODE_COLUMN)) await session.query(`alter table ${this.#table} add column ${hashcode} unique`);
    } else if (!found(HASHCODE_COLUMN)) {
      // SQLite cannot add a unique column.
      await session.query(`alter table ${this.#table} add column ${hashcode}`);
      await session.query(
        `create unique index ${driver.quote(`${this.name}${HASHCODE_COLUMN}`)} on ${this.#table} (${HASHCODE_COLUMN})`,
      );
    }
  }

  /** Goes by what the table holds, not by the records' status: a person may have deleted from it, or from the hashcodes. */
  async write(session: Session, records: RecordView[]): Promise<void> {
    if (records.length === 0) return;
    const query = `select ${HASHCODE_COLUMN} as hashcode from ${this.#table} where ${HASHCODE_COLUMN} in (\0)`;
    const hashcodesOf = (list: { hashcode: string }[]): string[] => list.map(({ hashcode }) => hashcode);
    const present = new Set(hashcodesOf(await session.queryIn(query, hashcodesOf(records))));
    const rowOf = (record: RecordView): Value[] => {
      const { values, hashcode } = record;
      return [...this.columns.map(({ name }) => (name === LINKS ? record.links : (values[name] ?? null))), hashcode];
    };
    const update = `update ${this.#table} set ${this.#names.map((name) => `${name} = \0`).join(", ")} where ${HASHCODE_COLUMN} = \0`;
    for (const record of records)
      if (present.has(record.hashcode) && this.#names.length > 0) await session.query(update, rowOf(record));
    await session.insert(
      this.#table,
      [...this.#names, HASHCODE_COLUMN],
      records.filter(({ hashcode }) => !present.has(hashcode)).map(rowOf),
    );
  }
}
