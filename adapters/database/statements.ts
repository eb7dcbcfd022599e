import type { RecordView } from "../../engine/records/record-view.ts";
import { bind } from "../../engine/templates.ts";
import type { Value } from "../../engine/values.ts";
import type { SqlPlan } from "../../rdf/plan.ts";
import type { ResultRow } from "./driver.ts";
import type { Session } from "./session.ts";

/** Runs a block's `<sql>` elements for one record, in order. */
export async function runStatements(session: Session, sqls: SqlPlan[], record: RecordView): Promise<void> {
  /** The first row that each statement returned, by the id of the row that it ran for. */
  const results = new Map<string, Map<string, ResultRow>>();
  for (const sql of sqls) {
    const returned = new Map<string, ResultRow>();
    for (const row of sql.for ? record.rowsOf(sql.for) : [record.row]) {
      const result = (id: string, column: string): Value => {
        const ranFor = sqls.find((other) => other.id === id)?.for;
        const related = ranFor ? record.rowsOf(ranFor, row)[0] : record.row;
        return columnOf(results.get(id)?.get(related?.id ?? ""), column);
      };
      const scope = { ...record.scope(row), result };
      for (const statement of sql.statements) {
        const [first] = await session.runRule(bind(statement, scope));
        if (first) returned.set(row.id, first);
      }
    }
    if (sql.id) results.set(sql.id, returned);
  }
}

/** As in SQL, letter case does not matter: PostgreSQL folds the names that it returns. */
function columnOf(row: ResultRow | undefined, column: string): Value {
  const name =
    row && column in row ? column : Object.keys(row ?? {}).find((key) => key.toLowerCase() === column.toLowerCase());
  const value = row?.[name ?? ""] ?? null;
  if (typeof value === "boolean") return Number(value);
  return typeof value === "object" && value !== null ? JSON.stringify(value) : value;
}
