import * as z from "zod";
import type { BackgroundReview } from "../../../../services/review/background.ts";
import { approve, reject, reopen, unpublish } from "../../../../services/review/decisions.ts";
import { editItem } from "../../../../services/review/editing.ts";
import { countItems, listItems, listLog, showItem } from "../../../../services/review/queue.ts";
import { related } from "../../../../services/review/relatives.ts";
import type { Review } from "../../../../services/review/tables.ts";
import { STATUSES } from "../../../../services/review/types.ts";
import { searchIds } from "../../../../services/search/ids.ts";
import type { ServerContext } from "../../context.ts";
import { paging } from "../../paging.ts";
import { type Route, route } from "../../route.ts";
import * as schemas from "./schemas.ts";

const params = z.object({ id: schemas.id });

export function readingRoutes({ search }: ServerContext, review: Review): Route[] {
  return [
    route({
      method: "GET",
      path: "/api/review",
      summary: "List the records in review, the oldest first",
      access: "reader",
      query: z.object({
        status: z.enum(STATUSES).default("pending"),
        task: schemas.words,
        run: schemas.id.optional(),
        q: schemas.words.describe("Words of the title or the address"),
        duplicates: z.stringbool().optional().describe("Only those with duplicates, or only those without"),
        ...paging,
      }),
      response: schemas.items,
      handle: ({ query }) => listItems(review, query),
    }),
    route({
      method: "GET",
      path: "/api/review/counts",
      summary: "Count each task's records in review, by status",
      access: "reader",
      response: schemas.counts,
      handle: async () => ({ items: await countItems(review) }),
    }),
    route({
      method: "GET",
      path: "/api/review/log",
      summary: "List who did what in review, the newest first",
      access: "reader",
      query: z.object({ record: schemas.id.optional(), ...paging }),
      response: schemas.log,
      handle: ({ query }) => listLog(review, query),
    }),
    route({
      method: "GET",
      path: "/api/review/:id",
      summary: "Show a record with its fields, links, duplicates and log",
      access: "reader",
      params,
      response: schemas.detail,
      handle: ({ params }) => showItem(review, params.id),
    }),
    route({
      method: "GET",
      path: "/api/review/:id/related",
      summary: "Offer records to link: sub-pages, those of the same run, and published ones",
      access: "reader",
      params,
      query: z.object({ q: schemas.words.describe("Default: the record's title") }),
      response: schemas.related,
      handle: ({ params, query }) =>
        related(review, params.id, query.q, (words, limit) => searchIds(search, words, limit)),
    }),
  ];
}

export function changingRoutes(review: Review, background: BackgroundReview): Route[] {
  const decisions = [
    ["approve", approve, "Approve records, which are then published in the background"],
    ["reject", reject, "Reject records, so that no later run brings them back. What is published of them stays"],
    [
      "unpublish",
      unpublish,
      "Reject records, and take what is published of them out of the table, the index and the feeds",
    ],
    ["reopen", reopen, "Put rejected, dropped or published records back in the queue"],
  ] as const;
  return [
    route({
      method: "PATCH",
      path: "/api/review/:id",
      summary: "Edit a record's fields, cut blocks out of them, or change its links",
      access: "editor",
      params,
      body: schemas.edit,
      response: schemas.detail,
      async handle({ params, body, caller }) {
        await editItem(review, params.id, body, caller.name);
        return showItem(review, params.id);
      },
    }),
    ...decisions.map(([name, decide, summary]) =>
      route({
        method: "POST",
        path: `/api/review/${name}`,
        summary,
        access: "editor",
        body: schemas.decision,
        response: schemas.decided,
        async handle({ body, caller }) {
          const decided = await decide(review, body.items, caller.name, body.note);
          if (decide === approve || decide === unpublish) await background.publish();
          return decided;
        },
      }),
    ),
    route({
      method: "POST",
      path: "/api/review/:id/subpages",
      summary: "Fetch the links that remain in a record, and add their pages' records to the queue",
      access: "editor",
      params,
      body: z.strictObject({ urls: z.array(z.string()).optional().describe("Some of its `outlinks`. Default: all") }),
      response: schemas.subpages,
      handle: async ({ params: { id }, body: { urls }, caller, signal }) => ({
        items: await background.fetchLinks({ id, urls, by: caller.name }, signal),
      }),
    }),
  ];
}
