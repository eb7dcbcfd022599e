import type { FastifyRequest } from "fastify";
import * as z from "zod";
import { asSearch, revisionOf, type Subscription } from "../../../../services/subscriptions/subscription.ts";
import type { Subscriptions, WantedWebhook } from "../../../../services/subscriptions/subscriptions.ts";
import { checkWebhookUrl } from "../../../../services/subscriptions/webhooks/call.ts";
import { countUndelivered } from "../../../../services/subscriptions/webhooks/outbox.ts";
import { ForbiddenError } from "../../../../services/users/errors.ts";
import type { Caller } from "../../../../services/users/roles.ts";
import type { ServerContext } from "../../context.ts";
import { type Route, route } from "../../route.ts";
import { NEW_SUBSCRIPTION, SUBSCRIPTION, SUBSCRIPTION_CHANGES, type SubscriptionAnswer } from "./schemas.ts";

export function manageRoutes(context: ServerContext, subscriptions: Subscriptions): Route[] {
  const params = z.object({ id: z.string() });

  async function shown(
    subscription: Subscription,
    { role }: Caller,
    request: FastifyRequest,
  ): Promise<SubscriptionAnswer> {
    const { id, name, user, task, search, feedKey, webhook, signingSecret, pausedBy, createdAt } = subscription;
    const feed = (task !== null || search) && feedKey && `${context.originOf(request)}/feeds/${feedKey}`;
    return {
      id,
      name,
      user,
      task,
      search,
      feeds: feed ? { atom: `${feed}/atom`, rss: `${feed}/rss`, json: `${feed}/json` } : null,
      webhook: webhook && {
        ...webhook,
        // Many services take the address itself for the password.
        ...(role === "reader" ? { url: new URL(webhook.url).origin } : { secret: signingSecret }),
        ...(await countUndelivered(context.db, id)),
      },
      paused: pausedBy !== null,
      pausedBy,
      revision: revisionOf(subscription),
      createdAt: new Date(createdAt).toISOString(),
    };
  }

  async function checkWebhook(caller: Caller, webhook?: WantedWebhook | null): Promise<void> {
    if (caller.role === "reader")
      throw new ForbiddenError("forbidden", "a webhook needs the role editor; a reader may subscribe to feeds");
    if (webhook) checkWebhookUrl(webhook.url, (await context.settings.read()).webhookHosts);
  }

  return [
    route({
      method: "GET",
      path: "/api/subscriptions",
      summary: "List your subscriptions; an admin sees everyone's",
      access: "reader",
      response: z.object({ items: z.array(SUBSCRIPTION) }),
      handle: async ({ caller, request }) => ({
        items: await Promise.all((await subscriptions.list(caller)).map((one) => shown(one, caller, request))),
      }),
    }),
    route({
      method: "POST",
      path: "/api/subscriptions",
      summary: "Subscribe to a task, to a search, or with neither to the runs of every task",
      access: "reader",
      body: NEW_SUBSCRIPTION,
      response: SUBSCRIPTION,
      async handle({ body, caller, request }) {
        if (body.webhook) await checkWebhook(caller, body.webhook);
        // Each of these throws what is wrong with it.
        if (body.task !== undefined) context.tasks.get(body.task);
        if (body.search) await context.search.search(...asSearch(body.search));
        return shown(await subscriptions.add(body, caller), caller, request);
      },
    }),
    route({
      method: "GET",
      path: "/api/subscriptions/:id",
      summary: "Give a subscription",
      access: "reader",
      params,
      response: SUBSCRIPTION,
      handle: async ({ params, caller, request }) => shown(await subscriptions.get(params.id, caller), caller, request),
    }),
    route({
      method: "PATCH",
      path: "/api/subscriptions/:id",
      summary: "Rename a subscription, change or pause its webhook, or renew its secrets",
      access: "reader",
      params,
      body: SUBSCRIPTION_CHANGES,
      response: SUBSCRIPTION,
      async handle({ params, body, caller, request }) {
        if (body.webhook !== undefined || body.paused !== undefined || body.renew?.includes("secret"))
          await checkWebhook(caller, body.webhook);
        return shown(await subscriptions.change(params.id, body, caller), caller, request);
      },
    }),
    route({
      method: "DELETE",
      path: "/api/subscriptions/:id",
      summary: "Remove a subscription, with its feeds and all that waits to be delivered",
      access: "reader",
      params,
      async handle({ params, caller }) {
        if ((await subscriptions.get(params.id, caller)).webhook) await checkWebhook(caller);
        await subscriptions.remove(params.id, caller);
      },
    }),
  ];
}
