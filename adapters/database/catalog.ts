// Asks a database what its tables are like.
import type { Dialect } from "../../rdf/plan.ts";
import type { Session } from "./session.ts";

export interface TableColumn {
  name: string;
  /** In lower case, as the database spells it: `numeric(10,2)`. */
  type: string;
  isInKey: boolean;
}

/** A task's id may have a dot, but SQLite has no schemas to mistake it for. */
export function quotedTable({ driver }: Pick<Session, "driver">, dialect: Dialect, name: string): string {
  return (dialect === "sqlite" ? [name] : name.split(".")).map((part) => driver.quote(part)).join(".");
}

/** None if the table does not exist. */
export async function columnsOfTable(session: Session, dialect: Dialect, name: string): Promise<TableColumn[]> {
  type Row = { name: string; type: string; keyed: number | boolean | null };
  const [table = "", schema = null] = name.split(".").reverse();
  const queries = {
    sqlite: () => session.query<Row>("select name, type, pk as keyed from pragma_table_info(\0)", [name]),
    postgres: () =>
      session.query<Row>(
        // A namesake among the tables of a shared state is not this table.
        `select attname as name, format_type(atttypid, atttypmod) as type,
           exists (select from pg_index where indrelid = attrelid and indisprimary and attnum = any(indkey)) as keyed
         from pg_attribute join pg_class on pg_class.oid = attrelid
         where attrelid = to_regclass(\0) and attnum > 0 and not attisdropped
         and (relnamespace::regnamespace::text <> 'sluice' or coalesce(\0, current_schema()) = 'sluice') order by attnum`,
        [quotedTable(session, dialect, name), schema],
      ),
    mysql: () =>
      session.query<Row>(
        `select column_name as name, column_type as type, column_key = 'PRI' as keyed from information_schema.columns
         where table_schema = coalesce(\0, database()) and table_name = \0 order by ordinal_position`,
        [schema, table],
      ),
  };
  const rows = await queries[dialect]();
  return rows.map((row) => ({ name: row.name, type: row.type.toLowerCase(), isInKey: Boolean(row.keyed) }));
}

/** For a name from a rule's SQL, which may have been written without quotes. */
export async function hasTable(session: Session, dialect: Dialect, name: string): Promise<boolean> {
  for (const spelling of new Set([name, dialect === "postgres" ? name.toLowerCase() : name]))
    if ((await columnsOfTable(session, dialect, spelling)).length > 0) return true;
  return false;
}

/** The storage engine of a MySQL table, if that has no transactions. */
export async function engineWithoutTransactions(session: Session, name: string): Promise<string | undefined> {
  const [table = "", schema = null] = name.split(".").reverse();
  const [row] = await session.query<{ name: string }>(
    `select engine as name from information_schema.tables join information_schema.engines using (engine)
     where table_schema = coalesce(\0, database()) and table_name = \0 and transactions <> 'YES'`,
    [schema, table],
  );
  return row?.name;
}
