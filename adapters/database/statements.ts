import type { RecordView } from "../../engine/records/record-view.ts";
import { bind } from "../../engine/templates.ts";
import type { Json, Value } from "../../engine/values.ts";
import type { SqlPlan } from "../../rdf/plan.ts";
import type { Session } from "./session.ts";

type ResultRow = Record<string, Json> | undefined;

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
        const [first] = await session.run(bind(statement, scope));
        if (first) returned.set(row.id, first);
      }
    }
    if (sql.id) results.set(sql.id, returned);
  }
}

/** PostgreSQL folds the names that it returns to lower case. */
function columnOf(row: ResultRow, column: string): Value {
  const value = row?.[column] ?? row?.[column.toLowerCase()] ?? null;
  return typeof value === "object" && value !== null
    ? JSON.stringify(value)
    : typeof value === "boolean"
      ? Number(value)
      : value;
}
