import type { Knex } from "knex";
import type { BoundStatement } from "../../engine/templates.ts";
import type { Json, Value } from "../../engine/values.ts";
import type { Driver } from "./drivers.ts";

/** Within every database's limit on bound values, SQLite's 32,766 being the lowest. */
const MAX_VALUES = 30_000;
/** Well within MariaDB's default packet size. */
const MAX_CHARACTERS = 1_000_000;

/** One connection, in or out of a transaction. */
export class Session {
  constructor(
    readonly driver: Driver,
    private readonly connection: unknown,
  ) {}

  static async of<Result>(driver: Driver, db: Knex, use: (session: Session) => Promise<Result>): Promise<Result> {
    const client = db.client as Knex.Client;
    const connection: unknown = await client.acquireConnection();
    try {
      return await use(new Session(driver, connection));
    } finally {
      await client.releaseConnection(connection);
    }
  }

  run(statement: BoundStatement): Promise<Record<string, Json>[]> {
    return this.driver.run(this.connection, statement);
  }

  /** For our own statements, in which `\0` stands for a value: unlike `?`, no name can hold it. */
  query<Row>(text: string, values: Value[] = []): Promise<Row[]> {
    return this.run({ texts: text.split("\0"), values }) as Promise<Row[]>;
  }

  /** The table and the columns come quoted. */
  async insert(table: string, columns: string[], rows: Value[][]): Promise<void> {
    const tuple = `(${placeholders(columns.length)})`;
    for (let from = 0, to = 0; from < rows.length; from = to) {
      for (
        let size = 0;
        to < rows.length && size < MAX_CHARACTERS && (to - from + 1) * columns.length <= MAX_VALUES;
        to++
      )
        for (const value of rows[to] ?? []) size += String(value).length;
      const chunk = rows.slice(from, to);
      await this.query(
        `insert into ${table} (${columns.join(", ")}) values ${chunk.map(() => tuple).join(", ")}`,
        chunk.flat(),
      );
    }
  }
}

export function placeholders(count: number): string {
  return Array.from({ length: count }, () => "\0").join(", ");
}
