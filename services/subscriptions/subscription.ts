import { digestOf } from "../../engine/values.ts";
import type { SearchOptions } from "../../search/options.ts";
import type { Keyring } from "../keys/keyring.ts";
import { PAUSED, type SubscriptionRow } from "./tables.ts";

export const EVENT_TYPES = [
  "record.new",
  "record.changed",
  "record.missing",
  "search.match",
  "run.failed",
  "run.drift",
] as const;
export type EventType = (typeof EVENT_TYPES)[number];

export type SavedSearch = { q: string } & Pick<
  SearchOptions,
  "mode" | "scope" | "plain" | "within" | "kind" | "source" | "date"
>;

export interface Webhook {
  url: string;
  events: EventType[];
}

/** Many services take the address itself for the password, so `url` is only its origin. 0.1.0 stored it whole. */
type StoredWebhook = Webhook & { encryptedUrl?: string };

export function encryptWebhook({ url, events }: Webhook, keyring: Keyring): string {
  return JSON.stringify({
    url: new URL(url).origin,
    events,
    encryptedUrl: keyring.encrypt(url),
  } satisfies StoredWebhook);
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
  /** None on a node that lacks the key. There the webhook's address is only its origin. */
  signingSecret: string | undefined;
  pausedBy: "user" | "receiver" | null;
  /** No call is made before this time. */
  restsUntil: number;
  createdAt: number;
}

export function subscriptionOf(row: SubscriptionRow, keyring?: Keyring): Subscription {
  const webhook = JSON.parse(row.webhook ?? "null") as StoredWebhook | null;
  const url = webhook?.encryptedUrl === undefined ? undefined : keyring?.decrypt(webhook.encryptedUrl);
  return {
    id: row.id,
    name: row.name,
    user: row.user_name,
    task: row.task,
    search: JSON.parse(row.search ?? "null") as SavedSearch | null,
    webhook: webhook && { url: url ?? webhook.url, events: webhook.events },
    signingSecret: webhook && !url ? undefined : keyring?.decrypt(row.signing_secret),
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
