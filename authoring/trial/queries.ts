import { existsSync } from "node:fs";
import { SqlTarget } from "../../adapters/database/sql-target.ts";
import { codeOf, PageError, SluiceError } from "../../engine/errors.ts";
import { KeyedQueue } from "../../engine/waiting.ts";
import type { BoundStatement } from "../../engine/templates.ts";
import type { Json } from "../../engine/values.ts";
import type { Dialect, Plan } from "../../rdf/plan.ts";

const READ_ONLY: Record<Dialect, string> = {
  sqlite: "pragma query_only = on",
  postgres: "begin read only",
  mysql: "start transaction read only",
};
const locks = new KeyedQueue();

/** Runs a filter's query on a connection of its own, on which nothing can be written. */
export async function queryReadOnly(
  plan: Plan,
  database: string,
  statements: BoundStatement[],
  dataFile: string,
): Promise<Json[]> {
  const block = plan.blocks.find(({ id }) => id === database);
  if (!block) throw new Error(`the plan has no database "${database}"`);
  const connection = {
    dialect: "sqlite" as const,
    ...block.connection,
    location: block.connection?.location ?? dataFile,
  };
  const cure = block.setup.length > 0 ? "; a trial runs no <setup> and writes nothing, so run the task once first" : "";
  if (connection.dialect === "sqlite" && !existsSync(connection.location))
    throw new PageError("query", `its query failed: there is no database ${connection.location}${cure}`);
  const leave = await locks.enter(connection.location);
  try {
    const target = new SqlTarget(plan, block, connection);
    try {
      await target.connect();
      const rows: Json[] = [];
      const readOnly = { texts: [READ_ONLY[connection.dialect]], values: [] };
      await target.query([readOnly, ...statements], (some) => Promise.resolve(void rows.push(...some)));
      return rows;
    } finally {
      await target.close();
    }
  } catch (error) {
    if (!(error instanceof SluiceError)) throw error;
    if (codeOf(error.cause) === "SQLITE_READONLY")
      throw new PageError("query", "its query writes to the database, which a trial may not do");
    throw new PageError("query", `its query failed: ${error.message}${cure}`, { cause: error });
  } finally {
    leave();
  }
}
