import { Keyring } from "../../../services/keys/keyring.ts";
import { passphrasesOf } from "../../../services/keys/passphrases.ts";
import { Subscriptions } from "../../../services/subscriptions/subscriptions.ts";
import { pruneDeliveries } from "../../../services/subscriptions/webhooks/outbox.ts";
import { openWebhooks } from "../../../services/subscriptions/webhooks/start.ts";
import type { PartFactory } from "../context.ts";
import { deliveryRoutes } from "./subscriptions/deliveries.ts";
import { feedRoutes } from "./subscriptions/feeds.ts";
import { manageRoutes } from "./subscriptions/manage.ts";

export const subscriptionsPart: PartFactory = async (context) => {
  const { db } = context;
  const keyring = await Keyring.open(db, passphrasesOf(context.state));
  const subscriptions = await Subscriptions.open(db, keyring);
  const { sender, sweep, start, close } = openWebhooks(context, subscriptions, keyring);
  return {
    routes: [
      ...manageRoutes(context, subscriptions),
      ...deliveryRoutes(context, subscriptions, sender),
      ...feedRoutes(context, subscriptions),
    ],
    chores: [
      { name: "webhooks for runs", autotime: "* * * * *", run: sweep },
      { name: "old deliveries", autotime: "23 3 * * *", run: () => pruneDeliveries(db) },
    ],
    start,
    close,
  };
};
