import * as z from "zod";
import { Additions } from "../../../../services/search/additions.ts";
import type { ServerContext } from "../../context.ts";
import { paging } from "../../paging.ts";
import { type Route, route } from "../../route.ts";
import { facetsSchema } from "./queries.ts";

const list = z.object({ list: z.enum(["dictionary", "synonyms", "blocked"]) });
const entries = z.strictObject({ entries: z.array(z.string()).min(1) });
const weights = z.record(z.string(), z.number());
const removed = z.object({ removed: z.number() });

export function indexRoutes(context: ServerContext): Route[] {
  return [...documentRoutes(context), ...wordRoutes(context), ...rankingRoutes(context)];
}

function documentRoutes(context: ServerContext): Route[] {
  const { search } = context;
  const additions = new Additions(search, { folder: context.state.path, db: context.db });
  return [
    route({
      method: "GET",
      path: "/api/index",
      summary: "Give the size of the index, and its documents by kind, source and month",
      access: "reader",
      response: facetsSchema.extend({
        documents: z.number(),
        words: z.number(),
        fields: z.array(z.string()),
        bytes: z.number(),
      }),
      handle: () => search.stats(),
    }),
    route({
      method: "POST",
      path: "/api/index/documents",
      summary: "Add documents, or replace those with the same ids",
      access: "admin",
      body: z.strictObject({
        documents: z.array(z.looseObject({ id: z.union([z.string(), z.number()]) })),
        replace: z.boolean().default(true).describe("With false, an id that is there already is a conflict"),
      }),
      response: z.object({ added: z.number(), replaced: z.number(), unchanged: z.number() }),
      async handle({ body, caller }) {
        const result = await additions.add(body.documents, body);
        await context.audit(caller, "index.add", `${body.documents.length} documents`);
        return result;
      },
    }),
    route({
      method: "POST",
      path: "/api/index/remove",
      summary: "Remove documents by their ids, or all those of a source",
      access: "admin",
      body: z.union([z.strictObject({ ids: z.array(z.string()) }), z.strictObject({ source: z.string() })]),
      response: removed,
      async handle({ body, caller }) {
        const count = await ("ids" in body ? search.remove(body.ids) : search.removeSource(body.source));
        const subject = "ids" in body ? `${count} documents` : body.source;
        await context.audit(caller, "index.remove", subject);
        return { removed: count };
      },
    }),
    route({
      method: "POST",
      path: "/api/index/rebuild",
      summary: "Analyse every document again; searches go on meanwhile",
      access: "admin",
      response: z.object({ documents: z.number() }),
      async handle({ caller }) {
        const documents = await search.rebuild();
        await context.audit(caller, "index.rebuild", `${documents} documents`);
        return { documents };
      },
    }),
  ];
}

function wordRoutes(context: ServerContext): Route[] {
  const { search } = context;
  return [
    route({
      method: "GET",
      path: "/api/index/words/:list",
      summary: "Give the dictionary, the synonyms or the blocked words",
      access: "editor",
      params: list,
      response: z.object({ items: z.array(z.string()) }),
      handle: async ({ params }) => ({ items: await search.words(params.list) }),
    }),
    route({
      method: "POST",
      path: "/api/index/words/:list",
      summary: "Add to a word list; an entry of synonyms is a group of words between commas",
      access: "editor",
      params: list,
      body: entries,
      async handle({ params, body, caller }) {
        await search.addWords(params.list, body.entries);
        await context.audit(caller, "words.add", params.list);
      },
    }),
    route({
      method: "POST",
      path: "/api/index/words/:list/remove",
      summary: "Remove from a word list",
      access: "editor",
      params: list,
      body: entries,
      response: removed,
      async handle({ params, body, caller }) {
        const count = await search.removeWords(params.list, body.entries);
        await context.audit(caller, "words.remove", params.list);
        return { removed: count };
      },
    }),
  ];
}

function rankingRoutes(context: ServerContext): Route[] {
  const { search } = context;
  return [
    route({
      method: "GET",
      path: "/api/index/weights",
      summary: "Give the weights of fields, sources and documents",
      access: "editor",
      response: z.object({ field: weights, source: weights, document: weights }),
      handle: async () => ({
        field: await search.weights("field"),
        source: await search.weights("source"),
        document: await search.weights("document"),
      }),
    }),
    route({
      method: "PUT",
      path: "/api/index/weights",
      summary: "Set one weight",
      access: "editor",
      body: z.strictObject({
        kind: z.enum(["field", "source", "document"]),
        name: z.string().min(1),
        weight: z.number(),
      }),
      async handle({ body: { kind, name, weight }, caller }) {
        await search.setWeight(kind, name, weight);
        await context.audit(caller, "index.weight", `${kind} ${name}`, `${weight}`);
      },
    }),
    route({
      method: "GET",
      path: "/api/index/log",
      summary: "Give the commonest queries",
      access: "admin",
      query: z.object({ limit: paging.limit }),
      response: z.object({
        logging: z.boolean(),
        queries: z.array(z.object({ query: z.string(), count: z.number(), hits: z.number() })),
      }),
      handle: ({ query }) => search.queryLog(query.limit),
    }),
    route({
      method: "PUT",
      path: "/api/index/log",
      summary: "Turn the recording of queries and clicks on or off",
      access: "admin",
      body: z.strictObject({ logging: z.boolean() }),
      async handle({ body: { logging }, caller }) {
        await search.setLogging(logging);
        await context.audit(caller, "index.log", "queries", logging ? "on" : "off");
      },
    }),
    route({
      method: "DELETE",
      path: "/api/index/log",
      summary: "Forget all queries and clicks",
      access: "admin",
      async handle({ caller }) {
        await search.clearLog();
        await context.audit(caller, "index.log", "queries", "cleared");
      },
    }),
  ];
}
