import * as z from "zod";
import { noDocument } from "../../../../search/errors.ts";
import { searchAndLog } from "../../../../services/search/logged-search.ts";
import type { Caller } from "../../../../services/users/roles.ts";
import type { ServerContext } from "../../context.ts";
import { type Route, route } from "../../route.ts";

const MAX_HITS = 100;
/** A list of results has no room for more, and a body can be megabytes. */
const BODY_SHOWN = 300;

const count = (most: number): z.ZodOptional<z.ZodCoercedNumber> => z.coerce.number().int().min(1).max(most).optional();
const repeatable = z.union([z.string(), z.array(z.string()).max(20)]).optional();
const facetValues = z.array(z.object({ value: z.string(), count: z.number() }));
export const facetsSchema = z.object({ kind: facetValues, source: facetValues, date: facetValues });
const fields = z.record(z.string(), z.string());
const suggestions = z.object({ items: z.array(z.object({ query: z.string(), hits: z.number() })) });

const searchQuery = z.object({
  q: z.string().describe("The query, in the query language"),
  mode: z.enum(["broad", "all", "exact"]).optional(),
  scope: z.enum(["full", "metadata"]).optional(),
  plain: z.stringbool().optional().describe("Nothing in the query is syntax"),
  within: repeatable.describe("Earlier queries, whose results this one narrows"),
  kind: repeatable,
  source: repeatable,
  date: z.string().optional().describe("A period or a range, as after date: in a query"),
  sort: z.enum(["relevance", "date", "oldest"]).optional(),
  page: count(1000),
  limit: count(MAX_HITS),
  facets: z.stringbool().optional(),
  rewrite: z.stringbool().optional().describe("false searches for the query as it is typed"),
  log: z.stringbool().default(true).describe("false leaves it out of the log, as when the same search is shown again"),
});

const searchAnswer = z.object({
  query: z.string(),
  searchedFor: z.object({ query: z.string(), reason: z.enum(["pinyin", "spelling"]) }).optional(),
  total: z.number(),
  page: z.number(),
  partial: z.boolean().describe("A part of the cluster's index did not answer in time"),
  hits: z.array(
    z.object({
      id: z.string(),
      score: z.number(),
      fields: fields.describe(`Plain text. The body is cut after ${BODY_SHOWN} characters`),
      html: z.object({ title: z.string(), snippet: z.string() }).optional().describe("Escaped, with <mark>s"),
    }),
  ),
  facets: facetsSchema.optional(),
});

export type SearchAnswer = z.infer<typeof searchAnswer>;

/** A visitor is kept from the log of queries: they could read in it what users searched for, or plant suggestions. */
export function logFor(caller: Caller | undefined): { log: boolean } {
  return { log: caller !== undefined };
}

export function queryRoutes({ search }: ServerContext): Route[] {
  const typed = z.object({ q: z.string(), limit: count(20) });
  return [
    route({
      method: "GET",
      path: "/api/search",
      summary: "Search the index",
      access: "search",
      query: searchQuery,
      response: searchAnswer,
      async handle({ query: { q, log, ...options }, caller }) {
        const result = await searchAndLog(search, q, { ...options, log: log && logFor(caller).log });
        for (const { fields } of result.hits)
          if (fields.body) fields.body = fields.body.slice(0, BODY_SHOWN).toWellFormed();
        return result;
      },
    }),
    route({
      method: "GET",
      path: "/api/search/suggestions",
      summary: "Complete what is being typed",
      access: "search",
      query: typed,
      response: suggestions,
      handle: async ({ query, caller }) => ({ items: await search.suggest(query.q, query.limit, logFor(caller)) }),
    }),
    route({
      method: "GET",
      path: "/api/search/related",
      summary: "Give searches that are related to one",
      access: "search",
      query: typed,
      response: suggestions,
      handle: async ({ query, caller }) => ({ items: await search.related(query.q, query.limit, logFor(caller)) }),
    }),
    route({
      method: "POST",
      path: "/api/search/clicks",
      summary: "Record that a hit was opened, which raises it for that query. A visitor's is not recorded",
      access: "search",
      body: z.strictObject({ query: z.string(), id: z.string() }),
      response: z.object({ recorded: z.boolean() }),
      handle: async ({ body, caller }) => ({
        recorded: caller !== undefined && (await search.click(body.query, body.id)),
      }),
    }),
    route({
      method: "GET",
      path: "/api/search/document",
      summary: "Give all the fields of an indexed document",
      access: "search",
      query: z.object({ id: z.string() }),
      response: z.object({ id: z.string(), fields }),
      async handle({ query: { id } }) {
        const found = await search.document(id);
        if (!found) throw noDocument(id);
        return { id, fields: found };
      },
    }),
  ];
}
