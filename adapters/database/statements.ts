import { codeOf, messageOf } from "../../engine/errors.ts";
import { nameOf, type RecordView } from "../../engine/records/record-view.ts";
import { bind, type BoundStatement } from "../../engine/templates.ts";
import type { Value } from "../../engine/values.ts";
import { type BlockPlan, keysIn, type SqlPlan } from "../../rdf/plan.ts";
import { hasOffset, wallTime } from "./column-types.ts";
import type { ResultRow } from "./driver.ts";
import type { Claim } from "./hashcodes.ts";
import type { Session } from "./session.ts";

/** The `<sql>` elements that run for a claim. */
export function statementsFor({ sqls, hashcodeIsDefault }: BlockPlan, { status, filled }: Claim): SqlPlan[] {
  if (status === "new" || status === "missing")
    return sqls.filter(({ when }) => when === status || (when === "any" && status === "new"));
  // Without a hashcode of its own, a block's `any` was written for records that are new, and may well be a plain insert.
  const updates = sqls.filter(({ when }) => when === "changed" || (when === "any" && !hashcodeIsDefault));
  if (status === "changed") return updates;
  const names = new Set(filled.map(nameOf));
  const fills = ({ statements }: SqlPlan): boolean =>
    statements
      .flat()
      .some((piece) => typeof piece !== "string" && keysIn(piece.value).some((key) => names.has(nameOf(key))));
  // A statement with an id may give the others what they need.
  return updates.some(fills) ? updates.filter((sql) => fills(sql) || sql.id !== undefined) : [];
}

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
      scope.clock.now = record.payload.missing?.since ?? scope.clock.now;
      for (const statement of sql.statements) {
        const [first] = await run(session, bind(statement, scope), record.layout.timezone);
        if (first) returned.set(row.id, first);
      }
    }
    if (sql.id) results.set(sql.id, returned);
  }
}

/** MariaDB has no way to take a time with an offset. It names the value that it refuses, which is then sent without. */
async function run(session: Session, statement: BoundStatement, timezone: string | undefined): Promise<ResultRow[]> {
  try {
    return await session.runRule(statement);
  } catch (error) {
    const isRefused = (value: Value): value is string =>
      hasOffset(value) && messageOf(error).includes(`value: '${value}'`);
    if (codeOf(error) !== "ER_TRUNCATED_WRONG_VALUE" || !statement.values.some(isRefused)) throw error;
    const values = statement.values.map((value) => (isRefused(value) ? wallTime(value, timezone) : value));
    return run(session, { ...statement, values }, timezone);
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
