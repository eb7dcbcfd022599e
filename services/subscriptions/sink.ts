import type { Knex } from "knex";
import type { OutboxRecord, RunStore } from "../../engine/contracts/run-store.ts";
import type { RecordSink } from "../../engine/contracts/target.ts";
import { type RecordPayload, RecordView } from "../../engine/records/record-view.ts";
import type { Fields } from "../../search/document.ts";
import { remember } from "./matches.ts";
import { type Subscription, wants } from "./subscription.ts";
import { Subscriptions } from "./subscriptions.ts";
import { enqueue, type WebhookEvent } from "./webhooks/outbox.ts";

/** A whole book has no place in a notice. */
const BODY_SENT = 10_000;

export type DocumentsOf = (record: RecordView) => { id: string; fields: Fields }[];

export interface SinkOptions {
  task: string;
  /** The sink closes both. */
  db: Knex;
  openStore(): RunStore;
  /** For a task that indexes: where the index is, and what a record puts in it. */
  index?: { folder: string; documentsOf: DocumentsOf };
}

interface News {
  record: RecordView;
  isNew: boolean;
  /** Its version before this batch. */
  stored?: OutboxRecord;
}

interface Match {
  subscription: string;
  document: { id: string; fields: Fields };
  isCalled: boolean;
}

/**
 * Turns a task's new and changed records into webhook deliveries and matches of saved searches. The store moves on
 * only after this has committed, so a replay meets the same earlier versions, and gives the same ids.
 */
export class SubscriptionSink implements RecordSink {
  #subscriptions: Subscriptions | undefined;
  #store: RunStore | undefined;

  constructor(private readonly options: SinkOptions) {}

  async accept(records: RecordView[]): Promise<void> {
    const { db, task, index } = this.options;
    if (!this.#subscriptions && !(await db.schema.hasTable("subscriptions"))) return;
    // Asked each time, since people subscribe while a run goes on.
    const following = await (this.#subscriptions ??= await Subscriptions.open(db)).following(task);
    const toRecords = following.filter((one) => wants(one, "record.new") || wants(one, "record.changed"));
    const toSearches = index ? following.filter(({ search }) => search) : [];
    if (toRecords.length + toSearches.length === 0) return;
    const news = await this.#newsIn(records);
    const events = toRecords.flatMap((subscription) => news.flatMap((item) => recordEvent(subscription, item) ?? []));
    const matches = await this.#matchesIn(news, toSearches);
    if (events.length + matches.length === 0) return;
    await db.transaction(async (transaction) => {
      const called = (await remember(transaction, matches)).filter(({ isCalled }) => isCalled);
      await enqueue(transaction, [...events, ...called.map((match) => matchEvent(task, match))]);
    });
  }

  async close(): Promise<void> {
    await this.#store?.close();
    await this.options.db.destroy();
  }

  async #newsIn(records: RecordView[]): Promise<News[]> {
    const store = (this.#store ??= this.options.openStore());
    // After a crash, one batch can hold two runs' versions of a record.
    const inBatch = new Map<string, string>();
    const news: News[] = [];
    for (const record of records) {
      const stored = await store.publishedRecord(record.hashcode);
      const earlier = inBatch.get(record.hashcode) ?? stored?.digest;
      if (earlier !== record.digest) news.push({ record, isNew: earlier === undefined, stored });
      inBatch.set(record.hashcode, record.digest);
    }
    return news;
  }

  /** A document is a new match if it matches now, and did not in its record's earlier version. */
  async #matchesIn(news: News[], subscriptions: Subscription[]): Promise<Match[]> {
    const { db, index } = this.options;
    if (!index || subscriptions.length === 0 || news.length === 0) return [];
    const present = news.flatMap(({ record }) => index.documentsOf(record));
    const past = news.flatMap(({ record: { layout, block }, stored }) =>
      stored
        ? index.documentsOf(new RecordView(layout, block, JSON.parse(stored.payload) as RecordPayload, stored))
        : [],
    );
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

function recordEvent(subscription: Subscription, { record, isNew }: News): WebhookEvent | undefined {
  const type = isNew ? "record.new" : "record.changed";
  if (!wants(subscription, type)) return undefined;
  const { hashcode, digest, url, values, layout, payload } = record;
  // The run's start tells a value that comes back from the same change made earlier.
  const identity = isNew ? [hashcode] : [hashcode, digest, payload.now];
  return { subscription: subscription.id, type, identity, data: { task: layout.task, hashcode, url, record: values } };
}

function matchEvent(task: string, { subscription, document: { id, fields } }: Match): WebhookEvent {
  const sent = { ...fields, body: fields.body?.slice(0, BODY_SENT).replace(/[\ud800-\udbff]$/, "") };
  return { subscription, type: "search.match", identity: [id], data: { task, id, fields: sent } };
}
