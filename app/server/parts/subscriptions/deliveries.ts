import * as z from "zod";
import { ConflictError } from "../../../../engine/errors.ts";
import type { Subscriptions } from "../../../../services/subscriptions/subscriptions.ts";
import type { WebhookSender } from "../../../../services/subscriptions/webhooks/sender.ts";
import { enqueue, listDeliveries, retryDeliveries } from "../../../../services/subscriptions/webhooks/outbox.ts";
import { newId } from "../../../../services/users/secrets.ts";
import type { ServerContext } from "../../context.ts";
import { paging } from "../../paging.ts";
import { type Route, route } from "../../route.ts";
import { DELIVERY_PAGE, DELIVERY_STATUS } from "./schemas.ts";

export function deliveryRoutes({ db }: ServerContext, subscriptions: Subscriptions, sender: WebhookSender): Route[] {
  const params = z.object({ id: z.string() });
  return [
    route({
      method: "GET",
      path: "/api/subscriptions/:id/deliveries",
      summary: "List a webhook's deliveries, the newest first",
      access: "editor",
      params,
      query: z.object({
        status: DELIVERY_STATUS.optional(),
        ...paging,
      }),
      response: DELIVERY_PAGE,
      handle: async ({ params, query, caller }) =>
        listDeliveries(db, await subscriptions.get(params.id, caller), query),
    }),
    route({
      method: "POST",
      path: "/api/subscriptions/:id/test",
      summary: "Queue a delivery of the type test",
      access: "editor",
      params,
      async handle({ params, caller }) {
        const { id, webhook } = await subscriptions.get(params.id, caller);
        if (!webhook) throw new ConflictError("no-webhook", "this subscription has no webhook; give it one first");
        const event = { subscription: id, type: "test" as const, identity: [newId()], data: {} };
        await db.transaction((transaction) => enqueue(transaction, [event]));
        sender.wake();
      },
    }),
    route({
      method: "POST",
      path: "/api/subscriptions/:id/retry",
      summary: "Try a webhook's waiting and failed deliveries again now",
      access: "editor",
      params,
      response: z.object({ deliveries: z.number() }),
      async handle({ params, caller }) {
        const deliveries = await retryDeliveries(db, (await subscriptions.get(params.id, caller)).id);
        sender.wake();
        return { deliveries };
      },
    }),
  ];
}
