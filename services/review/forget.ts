import type { Knex } from "knex";
import { table } from "./tables.ts";

/** How many records of a task review has, whatever has become of them. */
export async function countOfTask(db: Knex, task: string): Promise<number> {
  if (!(await db.schema.hasTable("review_items"))) return 0;
  return Number((await table(db, "items").where({ task }).count({ count: "*" }).first())?.count);
}

/** Deletes them. The copies of their pages go with the next pruning. */
export async function forgetTask(db: Knex, task: string): Promise<void> {
  await db.transaction(async (tx) => {
    const ids = (): Knex.QueryBuilder => table(tx, "items").where({ task }).select("id");
    for (const name of ["contents", "approvals", "bands", "twins", "subpages", "log"] as const)
      await table(tx, name).whereIn("item", ids()).delete();
    // No server of this version may have opened these tables yet.
    if (await tx.schema.hasTable("review_removals")) await table(tx, "removals").where({ task }).delete();
    await table(tx, "twins").whereIn("other", ids()).delete();
    await table(tx, "subpages").whereIn("subpage", ids()).delete();
    await table(tx, "items").where({ task }).delete();
  });
}
