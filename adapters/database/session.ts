import type { BoundStatement } from "../../engine/templates.ts";
import type { Value } from "../../engine/values.ts";
import type { Driver, ResultRow, TakeRows } from "./driver.ts";

/** Well within the 65,535 bound values that the servers take. */
const MAX_VALUES = 30_000;
/** Well within MariaDB's default packet size. */
const MAX_CHARACTERS = 1_000_000;

/** One connection, in or out of a transaction. */
export class Session {
  constructor(
    readonly driver: Driver,
    readonly connection: unknown,
  ) {}

  /** For the statements of a rule file. */
  runRule(statement: BoundStatement, take?: TakeRows): Promise<ResultRow[]> {
    const { driver, connection } = this;
    return driver.runRule?.(connection, statement, take) ?? driver.run(connection, statement, take);
  }

  /** For our own statements, in which `\0` stands for a value: unlike `?`, no name can hold it. */
  query<Row>(text: string, values: Value[] = []): Promise<Row[]> {
    return this.driver.run(this.connection, { texts: text.split("\0"), values }) as Promise<Row[]>;
  }

  /** The table and the columns come quoted. */
  async insert(table: string, columns: string[], rows: Value[][]): Promise<void> {
    const tuple = `(${placeholders(columns.length)})`;
    const opening = `insert into ${table} (${columns.join(", ")}) values `;
    if (this.driver.isRemote) {
      for (const chunk of chunksOf(rows)) await this.query(opening + chunk.map(() => tuple).join(", "), chunk.flat());
      return;
    }
    const texts = (opening + tuple).split("\0");
    for (const values of rows) await this.driver.run(this.connection, { texts, values });
  }

  /** Runs a statement whose one `\0` stands for a list, as in `in (\0)`. */
  queryIn<Row>(text: string, list: string[]): Promise<Row[]> {
    // One text for every length spares SQLite preparing each.
    const [inner, bound] = this.driver.isRemote
      ? [placeholders(list.length), list]
      : ["select value from json_each(\0)", [list]];
    return this.query(text.replace("\0", inner), bound);
  }
}

function* chunksOf(rows: Value[][]): Generator<Value[][]> {
  let chunk: Value[][] = [];
  let characters = 0;
  for (const row of rows) {
    if (characters >= MAX_CHARACTERS || (chunk.length + 1) * row.length > MAX_VALUES) {
      yield chunk;
      [chunk, characters] = [[], 0];
    }
    chunk.push(row);
    for (const value of row) characters += String(value).length;
  }
  if (chunk.length > 0) yield chunk;
}

function placeholders(count: number): string {
  return Array.from({ length: count }, () => "\0").join(", ");
}
