import type { Knex } from "knex";
import type { Published, RecordSink } from "../../engine/contracts/target.ts";
import type { RecordView } from "../../engine/records/record-view.ts";
import type { Fields } from "../../search/document.ts";
import { remember } from "./matches.ts";
import { type Subscription, wants } from "./subscription.ts";
import { Subscriptions } from "./subscriptions.ts";
import { enqueue, type WebhookEvent } from "./webhooks/outbox.ts";

/** A whole book has no place in a notice. */
const BODY_SENT = 10_000;
const RECORD_EVENTS = ["record.new", "record.changed", "record.missing"] as const;

export type DocumentsOf = (record: RecordView) => { id: string; fields: Fields }[];

export interface SinkOptions {
  task: string;
  /** The sink closes it. */
  db: Knex;
  /** For a task that indexes: where the index is, and what a record puts in it. */
  index?: { folder: string; documentsOf: DocumentsOf };
}

interface Match {
  subscription: string;
  document: { id: string; fields: Fields };
  isCalled: boolean;
}

/**
 * Turns a task's new, changed and missing records into webhook deliveries and matches of saved searches. The store moves on
 * only after this has committed, so a replay meets the same earlier versions, and gives the same ids.
 */
export class SubscriptionSink implements RecordSink {
  #subscriptions: Subscriptions | undefined;

  constructor(private readonly options: SinkOptions) {}

  async accept(records: Published[]): Promise<void> {
    const { db, task, index } = this.options;
    if (!this.#subscriptions && !(await db.schema.hasTable("subscriptions"))) return;
    // Asked each time, since people subscribe while a run goes on.
    const following = await (this.#subscriptions ??= await Subscriptions.open(db)).following(task);
    const toRecords = following.filter((one) => RECORD_EVENTS.some((type) => wants(one, type)));
    const toSearches = index ? following.filter(({ search }) => search) : [];
    if (toRecords.length + toSearches.length === 0) return;
    const news = records.filter((each) => each.news !== undefined);
    const events = toRecords.flatMap((subscription) => news.flatMap((item) => recordEvent(subscription, item) ?? []));
    const matches = await this.#matchesIn(records.filter(mayMatchAnew), toSearches);
    if (events.length + matches.length === 0) return;
    await db.transaction(async (transaction) => {
      const called = (await remember(transaction, matches)).filter(({ isCalled }) => isCalled);
      await enqueue(transaction, [...events, ...called.map((match) => matchEvent(task, match))]);
    });
  }

  async close(): Promise<void> {
    await this.options.db.destroy();
  }

  /** A document is a new match if it matches now, and did not in its record's earlier version. */
  async #matchesIn(news: Published[], subscriptions: Subscription[]): Promise<Match[]> {
    const { db, index } = this.options;
    if (!index || subscriptions.length === 0 || news.length === 0) return [];
    const present = news.flatMap(({ record }) => index.documentsOf(record));
    const past = news.flatMap(({ record: { before } }) => (before ? index.documentsOf(before) : []));
    const { matchDocuments } = await import("./matching.ts");
    const found = await matchDocuments(
      { folder: index.folder, db },
      [...present, ...past].map(({ fields }) => fields),
      subscriptions.flatMap(({ search }) => search ?? []),
    );
    return subscriptions.flatMap((subscription, at) => {
      const known = new Set(past.filter((_, place) => found[at]?.has(present.length + place)).map(({ id }) => id));
      return present
        .filter(({ id }, place) => found[at]?.has(place) && !known.has(id))
        .map((document) => ({
          subscription: subscription.id,
          document,
          isCalled: wants(subscription, "search.match"),
        }));
    });
  }
}

const mayMatchAnew = ({ news }: Published): boolean => news === "new" || news === "changed";

function recordEvent(subscription: Subscription, { record, news, change }: Published): WebhookEvent | undefined {
  const type = RECORD_EVENTS.find((each) => each === `record.${news}`);
  // That a record is back, as it was, is news only to one who was told that it had gone.
  if (!type || !wants(subscription, type) || (change === "unchanged" && !wants(subscription, "record.missing")))
    return undefined;
  const { hashcode, digest, url, values, old, layout, payload } = record;
  // The run's start tells a value that comes back from the same change made earlier.
  const identity = [hashcode, digest, payload.missing?.since ?? payload.now];
  const data = { task: layout.task, hashcode, url, record: values, ...(news === "changed" && { old }) };
  return { subscription: subscription.id, type, identity, data };
}

function matchEvent(task: string, { subscription, document: { id, fields } }: Match): WebhookEvent {
  const sent = { ...fields, body: fields.body?.slice(0, BODY_SENT).replace(/[\ud800-\udbff]$/, "") };
  return { subscription, type: "search.match", identity: [id], data: { task, id, fields: sent } };
}
