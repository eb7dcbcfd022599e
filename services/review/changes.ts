// Every change to a record goes through here, so that each raises its version and is logged.
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Knex } from "knex";
import { ConflictError } from "../../engine/errors.ts";
import { type ItemRow, type Review, table } from "./tables.ts";
import type { Status } from "./types.ts";

/** Who acts when no person does. No user can have this name. */
export const SYSTEM = "(sluicebox)";

export interface Act {
  by: string;
  action: string;
  detail?: string;
}

/** `review.db` is the transaction in which the item was read. */
export async function change(review: Review, item: ItemRow, columns: Partial<ItemRow>, act: Act): Promise<void> {
  Object.assign(item, columns, { version: item.version + 1, updated_at: Date.now() });
  await table(review.db, "items")
    .where({ id: item.id })
    .update({ ...columns, version: item.version, updated_at: item.updated_at });
  await log(review, item.id, act);
  // SQLite answers at once, so a bulk decision would otherwise keep a server from its other requests.
  await nextTurn();
}

export async function log({ db, audit }: Review, item: number, { by, action, detail = "" }: Act): Promise<void> {
  const text = detail.replaceAll("\0", "");
  await table(db, "log").insert({ item, at: Date.now(), actor: by, action, detail: text });
  await audit?.({ by, action: `review.${action}`, subject: `record ${item}`, detail: text || undefined }, db);
}

export function transact<Result>(review: Review, work: (review: Review) => Promise<Result>): Promise<Result> {
  return review.db.transaction((db) => work({ ...review, db }));
}

/** Refuses to act on a record that is not as the person saw it. */
export async function expectStatus(db: Knex, item: ItemRow, statuses: Status[], version?: number): Promise<void> {
  if (version !== undefined && version !== item.version) {
    const last = await table(db, "log").where({ item: item.id }).orderBy("id", "desc").first();
    const cause = last ? ` (last: ${last.action} by ${last.actor})` : "";
    throw new ConflictError(
      "conflict",
      `record ${item.id} is at version ${item.version}, not ${version}${cause}; look at it again, and repeat your change`,
    );
  }
  if (statuses.includes(item.status)) return;
  const cure = statuses.includes("pending") && item.status !== "withdrawn" ? "; reopen it first" : "";
  throw new ConflictError("wrong-status", `record ${item.id} is ${item.status}${cure}`);
}
