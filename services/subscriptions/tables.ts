import type { Knex } from "knex";
import { migrate } from "../../adapters/state/service-database.ts";
import { migrateUsers } from "../users/tables.ts";

/** A receiver pauses its webhook by answering 410. */
export const PAUSED = { no: 0, byUser: 1, byReceiver: 2 } as const;

export interface SubscriptionRow {
  id: string;
  name: string;
  user_name: string;
  task: string | null;
  /** JSON, as is `webhook`. */
  search: string | null;
  /** Of the key in its feeds' addresses. */
  feed_fingerprint: string;
  webhook: string | null;
  /** Encrypted. */
  signing_secret: string;
  is_paused: (typeof PAUSED)[keyof typeof PAUSED];
  /** Until then a node is calling the webhook, or its receiver has asked for a rest. */
  busy_until: number;
  created_at: number;
}

export interface DeliveryRow {
  /** PostgreSQL gives it as text. */
  position: number | string;
  id: string;
  subscription: string;
  type: string;
  body: string;
  status: "pending" | "delivered" | "failed";
  attempts: number;
  outcome: string | null;
  created_at: number;
  due_at: number;
}

/** A document that a saved search has found, kept so that it is news only once. */
export interface MatchRow {
  subscription: string;
  fingerprint: string;
  document: string;
  found_at: number;
}

export async function migrateSubscriptions(db: Knex): Promise<void> {
  await migrateUsers(db);
  await migrate(db, "subscriptions", [
    ({ schema }) =>
      schema
        .createTable("subscriptions", (table) => {
          table.text("id").primary();
          table.text("name").notNullable();
          table.text("user_name").notNullable().references("users.name").onDelete("cascade");
          table.text("task");
          table.text("search");
          table.text("feed_fingerprint").notNullable().unique();
          table.text("webhook");
          table.text("signing_secret").notNullable();
          table.integer("is_paused").notNullable();
          table.double("busy_until").notNullable();
          table.double("created_at").notNullable();
        })
        .createTable("webhook_deliveries", (table) => {
          table.bigIncrements("position");
          table.text("id").notNullable().unique();
          table.text("subscription").notNullable().references("subscriptions.id").onDelete("cascade");
          table.text("type").notNullable();
          table.text("status").notNullable();
          table.integer("attempts").notNullable();
          table.text("outcome");
          table.double("created_at").notNullable().index();
          table.double("due_at").notNullable();
          table.text("body").notNullable();
          table.index(["subscription", "status", "due_at", "position"]);
          table.index(["subscription", "position"]);
        })
        .createTable("subscription_matches", (table) => {
          table.text("subscription").notNullable().references("subscriptions.id").onDelete("cascade");
          table.text("fingerprint").notNullable();
          table.text("document").notNullable();
          table.double("found_at").notNullable();
          table.primary(["subscription", "fingerprint"]);
          table.index(["subscription", "found_at"]);
        }),
    // The secrets are encrypted from here on, which the first node with a keyring sees to.
    () => Promise.resolve(),
  ]);
}
