import { Counter, Gauge } from "prom-client";
import { Keyring } from "../../../services/keys/keyring.ts";
import { passphrasesOf } from "../../../services/keys/passphrases.ts";
import { RunEvents } from "../../../services/subscriptions/run-events.ts";
import { Subscriptions } from "../../../services/subscriptions/subscriptions.ts";
import { Courier } from "../../../services/subscriptions/webhooks/courier.ts";
import { countUndelivered, pruneDeliveries } from "../../../services/subscriptions/webhooks/outbox.ts";
import type { PartFactory, ServerContext } from "../context.ts";
import { deliveryRoutes } from "./subscriptions/deliveries.ts";
import { feedRoutes } from "./subscriptions/feeds.ts";
import { manageRoutes } from "./subscriptions/manage.ts";

export const subscriptionsPart: PartFactory = async (context) => {
  const { db, store, tasks, log } = context;
  const keyring = await Keyring.open(db, passphrasesOf(context.state));
  const subscriptions = await Subscriptions.open(db, keyring);
  const courier = createCourier(context, keyring);
  const runs = new RunEvents(db, store, subscriptions);
  let telling = Promise.resolve();
  function tell(action: () => Promise<void>): void {
    telling = telling.then(action).then(courier.wake, (err: unknown) => log.error({ err }, "could not tell of a run"));
  }
  tasks.onRunEnd(({ task, summary, error }) =>
    tell(() => (error === undefined || summary?.endedAt ? runs.sweep() : runs.broke(task, error, summary))),
  );
  return {
    routes: [
      ...manageRoutes(context, subscriptions),
      ...deliveryRoutes(context, subscriptions, courier),
      ...feedRoutes(context, subscriptions),
    ],
    chores: [
      { name: "webhooks for runs", autotime: "* * * * *", run: () => runs.sweep() },
      { name: "old deliveries", autotime: "23 3 * * *", run: () => pruneDeliveries(db) },
    ],
    start() {
      courier.start();
      tell(() => runs.sweep());
      return Promise.resolve();
    },
    async close() {
      await telling;
      await courier.stop();
    },
  };
};

function createCourier({ db, log, metrics, settings }: ServerContext, keyring: Keyring): Courier {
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
  return new Courier({
    db,
    keyring,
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
    onError: (err) => log.error({ err }, "could not deliver webhooks"),
  });
}
