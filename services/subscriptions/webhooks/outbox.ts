import type { Knex } from "knex";
import { isPostgres } from "../../../adapters/state/service-database.ts";
import { digestOf } from "../../../engine/values.ts";
import { inChunks, type Paged, pageOf } from "../../rows.ts";
import type { EventType, Subscription } from "../subscription.ts";
import type { DeliveryRow } from "../tables.ts";

export const DELIVERIES_KEPT_MS = 30 * 86_400_000;

export interface WebhookEvent {
  subscription: string;
  type: EventType | "test";
  /** What makes it this event and no other. The id follows from it, so a replay adds nothing. */
  identity: unknown[];
  data: object;
}

export interface Delivery {
  id: string;
  type: string;
  status: DeliveryRow["status"];
  attempts: number;
  outcome: string | null;
  createdAt: string;
  nextAttemptAt: string | null;
}

export interface DeliveryPage {
  status?: DeliveryRow["status"];
  after?: number;
  limit: number;
}

/** Those of the subscriptions that still exist. They cannot be removed until the transaction ends. */
export async function holdSubscriptions(db: Knex.Transaction, of: { subscription: string }[]): Promise<Set<string>> {
  const query = db("subscriptions").whereIn("id", [...new Set(of.map(({ subscription }) => subscription))]);
  return new Set<string>(await (isPostgres(db) ? query.forKeyShare() : query).pluck("id"));
}

export async function enqueue(db: Knex.Transaction, events: WebhookEvent[]): Promise<void> {
  const existing = await holdSubscriptions(db, events);
  const now = Date.now();
  const rows = events
    .filter(({ subscription }) => existing.has(subscription))
    .map(({ subscription, type, identity, data }) => ({
      id: `msg_${digestOf([subscription, type, identity])}`,
      subscription,
      type,
      body: JSON.stringify({ type, timestamp: new Date(now).toISOString(), data: { subscription, ...data } }),
      status: "pending",
      attempts: 0,
      created_at: now,
      due_at: now,
    }));
  for (const chunk of inChunks(rows)) await db("webhook_deliveries").insert(chunk).onConflict("id").ignore();
}

/** The newest first. */
export async function listDeliveries(
  db: Knex,
  { id: subscription, restsUntil }: Subscription,
  { status, after, limit }: DeliveryPage,
): Promise<Paged<Delivery>> {
  const rows = await db<DeliveryRow>("webhook_deliveries")
    .select("position", "id", "type", "status", "attempts", "outcome", "created_at", "due_at")
    .where({ subscription, ...(status && { status }) })
    .where("position", "<", after ?? Number.MAX_SAFE_INTEGER)
    .orderBy("position", "desc")
    .limit(limit + 1);
  return pageOf(
    rows,
    limit,
    ({ position }) => Number(position),
    (row) => toDelivery(row, restsUntil),
  );
}

function toDelivery(row: Omit<DeliveryRow, "subscription" | "body">, restsUntil: number): Delivery {
  const { id, type, status, attempts, outcome, created_at, due_at } = row;
  const nextAttemptAt = status === "pending" ? new Date(Math.max(due_at, restsUntil)).toISOString() : null;
  return { id, type, status, attempts, outcome, createdAt: new Date(created_at).toISOString(), nextAttemptAt };
}

/** Of one subscription, or of all. */
export async function countUndelivered(db: Knex, subscription?: string): Promise<{ pending: number; failed: number }> {
  const rows = await db("webhook_deliveries")
    .whereIn("subscription", subscription === undefined ? db("subscriptions").select("id") : [subscription])
    .whereIn("status", ["pending", "failed"])
    .groupBy("status")
    .select<{ status: string; count: number | string }[]>("status", db.raw("count(*) as count"));
  return { pending: 0, failed: 0, ...Object.fromEntries(rows.map(({ status, count }) => [status, Number(count)])) };
}

/** Makes all that is not delivered due now, with a full set of attempts. Gives how many that is. */
export function retryDeliveries(db: Knex, subscription: string): Promise<number> {
  return db("webhook_deliveries")
    .where({ subscription })
    .whereIn("status", ["pending", "failed"])
    .update({ status: "pending", attempts: 0, due_at: Date.now() });
}

/** What still waits is never dropped. */
export async function pruneDeliveries(db: Knex): Promise<void> {
  await db("webhook_deliveries")
    .where("created_at", "<", Date.now() - DELIVERIES_KEPT_MS)
    .where("due_at", "<", Date.now() - DELIVERIES_KEPT_MS)
    .whereNot({ status: "pending" })
    .delete();
}
