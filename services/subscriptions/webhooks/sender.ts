import type { Knex } from "knex";
import type { Logger } from "pino";
import { CALL_TIMEOUT_MS } from "../../../adapters/http/call.ts";
import { SluiceError } from "../../../engine/errors.ts";
import type { Keyring } from "../../keys/keyring.ts";
import { Loop } from "../../loop.ts";
import { subscriptionOf } from "../subscription.ts";
import { type DeliveryRow, PAUSED, type SubscriptionRow } from "../tables.ts";
import { afterAttempt, type NextStep } from "./backoff.ts";
import { callWebhook } from "./call.ts";

const POLL_MS = 1000;
const CLAIM_MS = 2 * CALL_TIMEOUT_MS;
const MOST_AT_ONCE = 16;

export interface SenderOptions {
  db: Knex;
  keyring: Keyring;
  log: Logger;
  allowedHosts(): Promise<string[]>;
  onAttempt(attempt: { subscription: string; delivery: string; outcome: string } & NextStep): void;
}

/**
 * Delivers the outbox. Every node runs one: a node claims a subscription for one call, so each receiver gets one call
 * at a time, a slow one holds up no other, and the claim of a node that died runs out.
 */
export class WebhookSender {
  readonly #inHand = new Map<string, Promise<void>>();
  readonly #loop: Loop;
  /** Says that there may be something new. Without it, that is noticed within a second. */
  readonly wake = (): void => this.#loop.wake();

  constructor(private readonly options: SenderOptions) {
    const step = (): Promise<void> => this.#beginDue();
    this.#loop = new Loop("delivering webhooks", options.log, step, () => POLL_MS);
  }

  start(): void {
    this.#loop.start();
  }

  /** Lets the calls in hand finish. */
  async stop(): Promise<void> {
    await this.#loop.stop();
    await Promise.all(this.#inHand.values());
  }

  async #beginDue(): Promise<void> {
    for (const id of await this.#due()) {
      if (this.#inHand.has(id) || this.#inHand.size >= MOST_AT_ONCE) continue;
      const call = this.#deliverOne(id)
        .finally(() => this.#inHand.delete(id))
        .then(this.wake, (err: unknown) => this.options.log.error({ err }, "could not deliver webhooks"));
      this.#inHand.set(id, call);
    }
  }

  /** The subscriptions with something to send. The one that has waited longest comes first. */
  #due(): Promise<string[]> {
    const { db } = this.options;
    const waiting = this.#waiting().whereRaw("subscription = subscriptions.id").select("position");
    return db("subscriptions")
      .where({ is_paused: PAUSED.no })
      .where("busy_until", "<=", Date.now())
      .whereExists(waiting)
      .orderBy("busy_until")
      .pluck("id");
  }

  #waiting(): Knex.QueryBuilder<DeliveryRow, DeliveryRow[]> {
    return this.options
      .db<DeliveryRow, DeliveryRow[]>("webhook_deliveries")
      .where({ status: "pending" })
      .where("due_at", "<=", Date.now());
  }

  async #deliverOne(id: string): Promise<void> {
    const { db } = this.options;
    const claim = { id, busy_until: Date.now() + CLAIM_MS };
    const [row] = await db<SubscriptionRow>("subscriptions")
      .where({ id, is_paused: PAUSED.no })
      .where("busy_until", "<=", Date.now())
      .update(claim)
      .returning("*");
    if (!row) return;
    const { webhook, signingSecret: secret } = subscriptionOf(row, this.options.keyring);
    const [delivery] = await this.#waiting().where({ subscription: id }).orderBy(["due_at", "position"]).limit(1);
    if (!delivery || !webhook) {
      // A run that had not yet heard of the webhook's removal may have added more.
      if (!webhook) await db("webhook_deliveries").where({ subscription: id }).delete();
      await db("subscriptions").where(claim).update({ busy_until: Date.now() });
      return;
    }
    if (secret === undefined) {
      // Another node may have the key.
      await db("subscriptions")
        .where(claim)
        .update({ busy_until: Date.now() + Math.random() * CLAIM_MS });
      throw new SluiceError(
        "no-key",
        `this node cannot decrypt the webhook of subscription ${id}; restore secret.key in the state folder, give all nodes the same SLUICE_CLUSTER_SECRET, or enter the webhook's address again and renew its secret`,
      );
    }
    const message = { url: webhook.url, secret, id: delivery.id, body: delivery.body };
    const outcome = await callWebhook(message, await this.options.allowedHosts());
    const attempts = delivery.attempts + 1;
    const step = afterAttempt(outcome, attempts, Date.now(), Math.random());
    await db.transaction(async (transaction) => {
      await transaction("subscriptions")
        .where(claim)
        .update({ busy_until: Date.now() + step.restMs, ...(step.isGone && { is_paused: PAUSED.byReceiver }) });
      await transaction("webhook_deliveries")
        .where({ id: delivery.id, status: "pending" })
        .update({
          status: step.status,
          attempts,
          outcome: outcome.description,
          due_at: step.dueAt,
          // The row stays only so that a replay is known for one.
          ...(step.status === "delivered" && { body: "" }),
        });
    });
    this.options.onAttempt({ subscription: id, delivery: delivery.id, outcome: outcome.description, ...step });
  }
}
