import * as z from "zod";
import { isWebAddress } from "../../../../engine/web/address.ts";
import type { Discoveries } from "../../../../services/discovery/discoveries.ts";
import { PROVIDERS } from "../../../../services/discovery/rule.ts";
import type { ServerContext } from "../../context.ts";
import { type Route, route } from "../../route.ts";

const DRAW_TIMEOUT_MS = 120_000;

// Never a path: a caller may not read the server's files.
const address = z
  .string()
  .refine((text) => isWebAddress(text) && URL.canParse(text), "write a web address, such as https://host/path");
const request = z
  .strictObject({
    keywords: z.array(z.string()).max(1000).default([]),
    library: z.string().max(200).optional().describe("Also the keywords of this library"),
    from: z.array(address).max(100).default([]).describe("Crawl from these addresses instead of searching"),
    provider: z.enum(PROVIDERS).optional().describe("Default: the first of /api/discovery/providers but `index`"),
    providerUrl: address.optional().describe("The address of a SearXNG instance. Needs the role admin"),
    count: z
      .number()
      .int()
      .min(1)
      .max(1e8)
      .optional()
      .describe("Results for each keyword (20), or pages of a crawl (100)"),
    allow: z
      .array(z.string().max(300))
      .max(100)
      .default([])
      .describe("Private hosts that results may lie on. Needs the role admin"),
    name: z.string().optional().describe("The task's id. Default: made from the keywords"),
    temporary: z
      .boolean()
      .default(false)
      .describe("It is discarded with its records after seven days, unless it is kept"),
  })
  .refine(({ provider = "searxng", providerUrl }) => providerUrl === undefined || provider === "searxng", {
    path: ["providerUrl"],
    error: "only SearXNG takes an address",
  })
  .refine(({ from, provider, providerUrl }) => from.length === 0 || (provider ?? providerUrl) === undefined, {
    path: ["from"],
    error: "a crawl asks no provider; give one or the other",
  });
const started = z.object({
  task: z.string().describe("Its id, which is also the source of its articles in the index"),
  file: z.string().describe("Its rule file, within the served folder"),
  rule: z.string().describe("Empty unless the caller is an admin"),
});
const entry = z.object({
  task: z.string(),
  keywords: z.array(z.string()).describe("And the name of its library"),
  by: z.string(),
  startedAt: z.iso.datetime(),
  expiresAt: z.iso.datetime().nullable().describe("When a temporary one is discarded"),
  records: z.number(),
});
const drawn = z.object({
  keywords: z.array(z.object({ keyword: z.string(), pages: z.number() })).describe("Those of most pages first"),
  failures: z.array(z.object({ page: z.string(), message: z.string() })),
});

export type DiscoveryRequest = z.input<typeof request>;
export type StartedDiscovery = z.infer<typeof started>;
export type DrawnKeywords = z.infer<typeof drawn>;

export function discoverRoutes(context: ServerContext, discoveries: Discoveries): Route[] {
  const params = z.object({ task: z.string() });
  return [
    route({
      method: "GET",
      path: "/api/discovery/providers",
      summary: "List the search providers that this server is set up for, the default first",
      access: "editor",
      response: z.object({ items: z.array(z.enum(PROVIDERS)) }),
      handle: async () => ({ items: await discoveries.providers() }),
    }),
    route({
      method: "GET",
      path: "/api/discovery",
      summary: "List the discoveries, the newest first",
      access: "editor",
      response: z.object({ items: z.array(entry) }),
      handle: async () => ({ items: await discoveries.list() }),
    }),
    route({
      method: "POST",
      path: "/api/discovery",
      summary: "Save a task that collects and indexes articles about keywords, and start it",
      access: "editor",
      body: request,
      response: started,
      handle: ({ body, caller }) => discoveries.start(body, caller),
    }),
    route({
      method: "POST",
      path: "/api/discovery/:task/keep",
      summary: "Make a temporary discovery a task like any other",
      access: "editor",
      params,
      handle: ({ params, caller }) => discoveries.keep(params.task, caller.name),
    }),
    route({
      method: "DELETE",
      path: "/api/discovery/:task",
      summary: "Discard a temporary discovery, with its records",
      access: "editor",
      params,
      handle: ({ params, caller }) => discoveries.discard(params.task, caller.name),
    }),
    route({
      method: "POST",
      path: "/api/discovery/keywords",
      summary: "Draw keywords from articles and forum threads",
      access: "admin",
      body: z.strictObject({ pages: z.array(address).min(1).max(20) }),
      response: drawn,
      handle: ({ body, signal }) =>
        context.operations.module("discovery").drawKeywords(body, { timeoutMs: DRAW_TIMEOUT_MS, signal }),
    }),
  ];
}
