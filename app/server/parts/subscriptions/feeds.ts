import type { FastifyReply } from "fastify";
import * as z from "zod";
import { digestOfText } from "../../../../engine/values.ts";
import {
  FEED_FORMATS,
  FEED_TYPES,
  type FeedContent,
  type FeedFormat,
  renderFeed,
} from "../../../../services/subscriptions/feeds/render.ts";
import { savedSearchEntries, searchEntries, taskEntries } from "../../../../services/subscriptions/feeds/sources.ts";
import type { Subscriptions } from "../../../../services/subscriptions/subscriptions.ts";
import type { ServerContext } from "../../context.ts";
import { type Route, route } from "../../route.ts";
import { SAVED_SEARCH } from "./schemas.ts";

export function feedRoutes(context: ServerContext, subscriptions: Subscriptions): Route[] {
  const format = z.enum(FEED_FORMATS);

  function answer(reply: FastifyReply, format: FeedFormat, content: Omit<FeedContent, "home" | "self">): string {
    const { request } = reply;
    const origin = context.originOf(request);
    const text = renderFeed({ ...content, home: `${origin}/`, self: origin + request.url }, format);
    const etag = `"${digestOfText(text)}"`;
    reply.type(`${FEED_TYPES[format]}; charset=utf-8`);
    reply.headers({ etag, "cache-control": "private, no-cache", "x-robots-tag": "noindex" });
    if (!request.headers["if-none-match"]?.includes(etag)) return text;
    reply.code(304);
    return "";
  }

  return [
    route({
      method: "GET",
      path: "/feeds/:key/:format",
      summary: "Give a subscription's feed. The key stands for a login",
      access: "anyone",
      params: z.object({ key: z.string(), format }),
      produces: FEED_TYPES.atom,
      async handle({ params, reply }) {
        const { id, name, task, search, createdAt } = await subscriptions.byFeedKey(params.key);
        const entries = search
          ? await savedSearchEntries(context.db, context.search, { id, createdAt })
          : await taskEntries(context.store, task ?? "");
        return answer(reply, params.format, { id, title: name, since: createdAt, entries });
      },
    }),
    route({
      method: "GET",
      path: "/feeds/search/:format",
      summary: "Give the newest results of a search as a feed, with no subscription",
      access: "search",
      params: z.object({ format }),
      query: z.object({ ...SAVED_SEARCH.shape, plain: z.stringbool().optional() }),
      produces: FEED_TYPES.atom,
      async handle({ params, query, reply }) {
        const entries = await searchEntries(context.search, query);
        return answer(reply, params.format, {
          id: JSON.stringify(query),
          title: query.q || "Search",
          since: 0,
          entries,
        });
      },
    }),
  ];
}
