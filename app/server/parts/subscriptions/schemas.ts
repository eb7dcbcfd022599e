import * as z from "zod";
import { pageSchemaOf } from "../../../../services/schemas.ts";
import { EVENT_TYPES } from "../../../../services/subscriptions/subscription.ts";

const text = z.string().max(4000);
const repeatable = z.union([text, z.array(text).max(20)]).optional();
const name = z.string().trim().min(1).max(200);
const events = z.array(z.enum(EVENT_TYPES)).min(1);

export const SAVED_SEARCH = z.strictObject({
  q: text,
  mode: z.enum(["broad", "all", "exact"]).optional(),
  scope: z.enum(["full", "metadata"]).optional(),
  plain: z.boolean().optional(),
  within: repeatable,
  kind: repeatable,
  source: repeatable,
  date: text.optional(),
});

const WANTED_WEBHOOK = z
  .strictObject({
    url: text.trim(),
    events: events.optional().describe("Default: record.new for a task, search.match for a search, else both of run.*"),
  })
  .describe("Needs the role editor");

export const NEW_SUBSCRIPTION = z.strictObject({
  name: name.optional(),
  task: z.string().optional(),
  search: SAVED_SEARCH.optional(),
  webhook: WANTED_WEBHOOK.optional(),
});

export const SUBSCRIPTION_CHANGES = z.strictObject({
  revision: z.string().optional().describe("The one that you saw. If it has another now, that is a conflict"),
  name: name.optional(),
  webhook: WANTED_WEBHOOK.nullable().optional(),
  paused: z.boolean().optional().describe("While a webhook is paused, its deliveries wait"),
  renew: z
    .array(z.enum(["feeds", "secret"]))
    .optional()
    .describe("Replaces the feeds' addresses, or the signing secret. The old ones end at once"),
});

export const SUBSCRIPTION = z.object({
  id: z.string(),
  name: z.string(),
  user: z.string(),
  task: z.string().nullable(),
  search: SAVED_SEARCH.nullable(),
  feeds: z
    .object({ atom: z.string(), rss: z.string(), json: z.string() })
    .nullable()
    .describe("Secret addresses, shown only when they are made or renewed"),
  webhook: z
    .object({
      url: z.string().describe("A reader is shown only its origin"),
      events,
      secret: z.string().optional().describe("Not shown to a reader"),
      pending: z.number(),
      failed: z.number(),
    })
    .nullable(),
  paused: z.boolean(),
  pausedBy: z.enum(["user", "receiver"]).nullable().describe("A receiver pauses its webhook by answering 410"),
  revision: z.string().describe("Changes with its name and its webhook"),
  createdAt: z.iso.datetime(),
});
export type SubscriptionAnswer = z.infer<typeof SUBSCRIPTION>;

export const DELIVERY_STATUS = z.enum(["pending", "delivered", "failed"]);
export const DELIVERY_PAGE = pageSchemaOf(
  z.object({
    id: z.string().describe("Its webhook-id"),
    type: z.string(),
    status: DELIVERY_STATUS,
    attempts: z.number(),
    outcome: z.string().nullable().describe("Of the last attempt"),
    createdAt: z.iso.datetime(),
    nextAttemptAt: z.iso.datetime().nullable(),
  }),
);
export type DeliveryPageAnswer = z.infer<typeof DELIVERY_PAGE>;
