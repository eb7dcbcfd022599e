import { Counter, Gauge } from "prom-client";
import type { ServiceContext } from "../../context.ts";
import type { Keyring } from "../../keys/keyring.ts";
import { RunEvents } from "../run-events.ts";
import type { Subscriptions } from "../subscriptions.ts";
import { WebhookSender } from "./sender.ts";
import { countUndelivered } from "./outbox.ts";

export interface Webhooks {
  sender: WebhookSender;
  /** Queues what has not been told of the runs that ended. */
  sweep: () => Promise<void>;
  start: () => void;
  close: () => Promise<void>;
}

/** Delivers a server's webhooks, and queues those for the end of each run. */
export function openWebhooks(context: ServiceContext, subscriptions: Subscriptions, keyring: Keyring): Webhooks {
  const { db, store, tasks, log } = context;
  const sender = createSender(context, keyring);
  const runs = new RunEvents(db, store, subscriptions);
  let telling = Promise.resolve();
  function tell(action: () => Promise<void>): void {
    telling = telling.then(action).then(sender.wake, (err: unknown) => log.error({ err }, "could not tell of a run"));
  }
  tasks.onRunEnd(({ task, summary, error }) =>
    tell(() => (error === undefined || summary?.endedAt ? runs.sweep() : runs.broke(task, error, summary))),
  );
  return {
    sender,
    sweep: () => runs.sweep(),
    start() {
      sender.start();
      tell(() => runs.sweep());
    },
    async close() {
      await telling;
      await sender.stop();
    },
  };
}

function createSender({ db, log, metrics, settings }: ServiceContext, keyring: Keyring): WebhookSender {
  const attempts = new Counter({
    name: "sluice_webhook_attempts_total",
    help: "Calls of webhooks from this node, by what the delivery was afterwards",
    labelNames: ["status"],
    registers: [metrics],
  });
  new Gauge({
    name: "sluice_webhook_deliveries",
    help: "Deliveries that wait, and that were given up",
    labelNames: ["status"],
    registers: [metrics],
    async collect() {
      // The other metrics matter most when the database is away.
      const counts = await countUndelivered(db).catch(() => ({}));
      for (const [status, count] of Object.entries<number>(counts)) this.set({ status }, count);
    },
  });
  return new WebhookSender({
    db,
    keyring,
    log,
    allowedHosts: async () => (await settings.read()).webhookHosts,
    onAttempt({ subscription, delivery, outcome, status, isGone }) {
      attempts.inc({ status });
      const next = isGone
        ? "it is paused"
        : status === "failed"
          ? "the delivery is given up"
          : "it will be tried again";
      if (status !== "delivered") log.warn({ subscription, delivery, outcome }, `a webhook failed; ${next}`);
    },
  });
}
