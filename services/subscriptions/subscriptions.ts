import type { Knex } from "knex";
import { wipeFreeSpace } from "../../adapters/state/service-database.ts";
import { ConflictError, NotFoundError, UsageError } from "../../engine/errors.ts";
import type { Keyring } from "../keys/keyring.ts";
import { audit } from "../users/audit.ts";
import { type Caller, ownerFilter } from "../users/roles.ts";
import { fingerprintOf, newId, newSecret } from "../users/secrets.ts";
import {
  encryptWebhook,
  type EventType,
  revisionOf,
  type SavedSearch,
  type Subscription,
  subscriptionOf,
  type Webhook,
} from "./subscription.ts";
import { migrateSubscriptions, PAUSED, type SubscriptionRow } from "./tables.ts";
import { newSigningSecret } from "./webhooks/signature.ts";

/** Each saved search costs every run that indexes a little. */
const MOST_PER_USER = 200;

type Source = Pick<Subscription, "task" | "search">;

export interface WantedWebhook {
  url: string;
  events?: EventType[];
}

export interface NewSubscription {
  name?: string;
  task?: string;
  search?: SavedSearch;
  webhook?: WantedWebhook;
}

export interface SubscriptionChanges {
  /** The one that the person saw. Without it the changes apply to whatever is there. */
  revision?: string;
  name?: string;
  webhook?: WantedWebhook | null;
  paused?: boolean;
  renew?: ("feeds" | "secret")[];
}

/** A user sees their own subscriptions, and an admin everyone's. */
export class Subscriptions {
  private constructor(
    private readonly db: Knex,
    private readonly keyring?: Keyring,
  ) {}

  /** Without the keyring, as in a run, they can only be read, and without their secrets. */
  static async open(db: Knex, keyring?: Keyring): Promise<Subscriptions> {
    await migrateSubscriptions(db);
    if (keyring) await encryptOldSecrets(db, keyring);
    return new Subscriptions(db, keyring);
  }

  async list(caller?: Caller): Promise<Subscription[]> {
    return (await this.#rows(caller).orderBy("created_at")).map(this.#read);
  }

  /** Those that the records of a task may concern. */
  async following(task: string): Promise<Subscription[]> {
    return (await this.#rows().where({ task }).whereNotNull("webhook").orWhereNotNull("search")).map(this.#read);
  }

  async get(id: string, caller: Caller): Promise<Subscription> {
    const [row] = await this.#rows(caller).where({ id });
    if (!row) throw new NotFoundError("unknown-subscription", `you have no subscription with the id "${id}"`);
    return this.#read(row);
  }

  async byFeedKey(key: string): Promise<Subscription> {
    const [row] = await this.#rows().where({ feed_fingerprint: fingerprintOf(key) });
    if (!row)
      throw new NotFoundError(
        "unknown-feed",
        "this address is wrong or has been revoked; renew the feeds of the subscription",
      );
    return this.#read(row);
  }

  async add({ name, task, search, webhook }: NewSubscription, caller: Caller): Promise<Subscription> {
    const source = { task: task ?? null, search: search ?? null };
    if (task !== undefined && search) throw new UsageError("two-sources", "give a task or a search, not both");
    const feedKey = newSecret("feed");
    const row: SubscriptionRow = {
      id: newId(),
      name: name ?? task ?? (search && (search.q.trim() || "Search")) ?? "All tasks",
      user_name: caller.name,
      task: source.task,
      search: search ? JSON.stringify(search) : null,
      feed_fingerprint: fingerprintOf(feedKey),
      webhook: storedWebhook(webhook ?? null, source, this.#keys),
      signing_secret: this.#keys.encrypt(newSigningSecret()),
      is_paused: PAUSED.no,
      busy_until: 0,
      created_at: Date.now(),
    };
    await this.db.transaction(async (db) => {
      if ((await db("subscriptions").where({ user_name: caller.name }).pluck("id")).length >= MOST_PER_USER)
        throw new ConflictError("too-many", `a user may have ${MOST_PER_USER} subscriptions; remove one first`);
      await db("subscriptions").insert(row);
      await audit(db, { by: caller.name, action: "subscription.add", subject: row.id, detail: row.name });
    });
    return { ...this.#read(row), feedKey };
  }

  async change(id: string, { revision, ...changes }: SubscriptionChanges, caller: Caller): Promise<Subscription> {
    const subscription = await this.get(id, caller);
    const { name, webhook, paused, renew = [] } = changes;
    const feedKey = renew.includes("feeds") ? newSecret("feed") : undefined;
    const columns: Partial<SubscriptionRow> = {
      id,
      name,
      webhook: webhook === undefined ? undefined : storedWebhook(webhook, subscription, this.#keys),
      is_paused: paused === undefined ? undefined : paused ? PAUSED.byUser : PAUSED.no,
      feed_fingerprint: feedKey && fingerprintOf(feedKey),
      signing_secret: renew.includes("secret") ? this.#keys.encrypt(newSigningSecret()) : undefined,
    };
    await this.db.transaction(async (db) => {
      const row = await db<SubscriptionRow>("subscriptions").where({ id }).forUpdate().first();
      if (row && revision !== undefined && revision !== revisionOf(this.#read(row)))
        throw new ConflictError("conflict", "the subscription has been changed since you read it; look at it again");
      await db("subscriptions").where({ id }).update(columns);
      if (webhook === null) await db("webhook_deliveries").where({ subscription: id }).delete();
      const detail = Object.keys(changes).join(", ");
      await audit(db, { by: caller.name, action: "subscription.change", subject: id, detail });
    });
    return { ...(await this.get(id, caller)), feedKey };
  }

  async remove(id: string, caller: Caller): Promise<void> {
    const { name } = await this.get(id, caller);
    await this.db.transaction(async (db) => {
      await db("subscriptions").where({ id }).delete();
      await audit(db, { by: caller.name, action: "subscription.remove", subject: id, detail: name });
    });
  }

  readonly #read = (row: SubscriptionRow): Subscription => subscriptionOf(row, this.keyring);

  get #keys(): Keyring {
    if (!this.keyring) throw new Error("the subscriptions were opened without their keyring");
    return this.keyring;
  }

  #rows(caller?: Caller): Knex.QueryBuilder<SubscriptionRow, SubscriptionRow[]> {
    const owner = caller && ownerFilter(caller);
    return this.db<SubscriptionRow, SubscriptionRow[]>("subscriptions").where(
      owner === undefined ? {} : { user_name: owner },
    );
  }
}

function storedWebhook(webhook: WantedWebhook | null, { task, search }: Source, keyring: Keyring): string | null {
  if (!webhook && task === null && !search)
    throw new UsageError("no-source", "give a task, a search, or a webhook for the runs of every task");
  if (!webhook) return null;
  const ofRuns: EventType[] = ["run.failed", "run.drift"];
  const [possible, usual]: [EventType[], EventType[]] = search
    ? [["search.match"], ["search.match"]]
    : task === null
      ? [ofRuns, ofRuns]
      : [["record.new", "record.changed", "record.missing", ...ofRuns], ["record.new"]];
  const events = [...new Set(webhook.events ?? usual)];
  const wrong = events.find((type) => !possible.includes(type));
  if (wrong) throw new UsageError("bad-event", `this subscription has no ${wrong}; choose from ${possible.join(", ")}`);
  return encryptWebhook({ url: webhook.url, events }, keyring);
}

/** 0.1.0 stored them in clear. */
async function encryptOldSecrets(db: Knex, keyring: Keyring): Promise<void> {
  const rows = await db<SubscriptionRow>("subscriptions").where("signing_secret", "like", "whsec%");
  for (const { id, signing_secret, webhook } of rows)
    await db("subscriptions")
      .where({ id, signing_secret })
      .update({
        signing_secret: keyring.encrypt(signing_secret),
        webhook: webhook && encryptWebhook(JSON.parse(webhook) as Webhook, keyring),
      });
  if (rows.length > 0) await wipeFreeSpace(db, ["subscriptions"]);
}
