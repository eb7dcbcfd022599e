import { digestOf } from "../../engine/values.ts";
import type { SearchOptions } from "../../search/options.ts";
import { PAUSED, type SubscriptionRow } from "./tables.ts";

export const EVENT_TYPES = ["record.new", "record.changed", "search.match", "run.failed", "run.drift"] as const;
export type EventType = (typeof EVENT_TYPES)[number];

export type SavedSearch = { q: string } & Pick<
  SearchOptions,
  "mode" | "scope" | "plain" | "within" | "kind" | "source" | "date"
>;

export interface Webhook {
  url: string;
  events: EventType[];
}

/** To a task, to a saved search, or with neither to the runs of every task. */
export interface Subscription {
  id: string;
  name: string;
  user: string;
  task: string | null;
  search: SavedSearch | null;
  /** Known only just after it was made, since nothing but its fingerprint is stored. */
  feedKey?: string;
  webhook: Webhook | null;
  signingSecret: string;
  pausedBy: "user" | "receiver" | null;
  /** No call is made before this time. */
  restsUntil: number;
  createdAt: number;
}

export function subscriptionOf(row: SubscriptionRow): Subscription {
  return {
    id: row.id,
    name: row.name,
    user: row.user_name,
    task: row.task,
    search: JSON.parse(row.search ?? "null") as SavedSearch | null,
    webhook: JSON.parse(row.webhook ?? "null") as Webhook | null,
    signingSecret: row.signing_secret,
    pausedBy: row.is_paused === PAUSED.no ? null : row.is_paused === PAUSED.byUser ? "user" : "receiver",
    restsUntil: row.busy_until,
    createdAt: row.created_at,
  };
}

/** Changes with what a person can edit. */
export function revisionOf({ id, name, webhook }: Subscription): string {
  return digestOf([id, name, webhook]);
}

export function wants({ webhook }: Subscription, type: EventType): boolean {
  return webhook?.events.includes(type) ?? false;
}

/** It is never respelled: people subscribe to words that no document has yet. */
export function asSearch({ q, ...options }: SavedSearch): [query: string, options: SearchOptions] {
  return [q, { ...options, rewrite: false, log: false, snippets: false }];
}
