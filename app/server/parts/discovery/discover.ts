import { readFile } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { codeOf, ConflictError } from "../../../../engine/errors.ts";
import { isWebAddress } from "../../../../engine/web/address.ts";
import type { Libraries } from "../../../../services/discovery/libraries.ts";
import { SHARED_INDEX } from "../../../../filters/websearch/providers/own-index.ts";
import { chooseProvider, configuredProviders } from "../../../../services/discovery/providers.ts";
import { type Discovery, type DiscoveryRule, PROVIDERS, writeRule } from "../../../../services/discovery/rule.ts";
import type { ServerContext } from "../../context.ts";
import { type Route, route } from "../../route.ts";

const DRAW_TIMEOUT_MS = 120_000;

// Never a path: a caller may not read the server's files.
const address = z.string().refine(isWebAddress, "write a web address, such as https://host/path");
const request = z
  .strictObject({
    keywords: z.array(z.string()).max(1000).default([]),
    library: z.string().max(200).optional().describe("Also the keywords of this library"),
    from: z.array(address).max(100).default([]).describe("Crawl from these addresses instead of searching"),
    provider: z.enum(PROVIDERS).optional().describe("Default: the first of /api/discovery/providers but `index`"),
    providerUrl: address.optional().describe("The address of a SearXNG instance"),
    count: z
      .number()
      .int()
      .min(1)
      .max(1e8)
      .optional()
      .describe("Results for each keyword (20), or pages of a crawl (100)"),
    allow: z.array(z.string().max(300)).max(100).default([]).describe("Private hosts that results may lie on"),
    name: z.string().optional().describe("The task's id. Default: made from the keywords"),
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
  rule: z.string(),
});
const drawn = z.object({
  keywords: z.array(z.object({ keyword: z.string(), pages: z.number() })).describe("Those of most pages first"),
  failures: z.array(z.object({ page: z.string(), message: z.string() })),
});

export type DiscoveryRequest = z.input<typeof request>;
export type StartedDiscovery = z.infer<typeof started>;
export type DrawnKeywords = z.infer<typeof drawn>;

export function discoverRoutes(context: ServerContext, libraries: Libraries): Route[] {
  const { tasks } = context;

  /** Whether a rule can be saved without replacing a task or a file that says something else. */
  async function hasRoom({ task, text }: DiscoveryRule): Promise<boolean> {
    const file = path.resolve(context.rulesFolder, `${task}.xml`);
    if (tasks.list().some(({ plan, source }) => plan.id === task && source.file !== file)) return false;
    return readFile(file, "utf8").then(
      (existing) => existing === text,
      (error: unknown) => {
        if (codeOf(error) === "ENOENT") return true;
        throw error;
      },
    );
  }

  async function placeRule(discovery: Discovery): Promise<DiscoveryRule> {
    const first = writeRule(discovery);
    let rule = first;
    for (let number = 2; !(await hasRoom(rule)); number++) {
      if (discovery.name !== undefined)
        throw new ConflictError("exists", `there is already a task or a file "${rule.task}"; choose another name`);
      rule = writeRule({ ...discovery, name: `${first.task}-${number}` });
    }
    return rule;
  }

  return [
    route({
      method: "GET",
      path: "/api/discovery/providers",
      summary: "List the search providers that this server is set up for, the default first",
      access: "admin",
      response: z.object({ items: z.array(z.enum(PROVIDERS)) }),
      handle: () => ({ items: [...configuredProviders(process.env), "index" as const] }),
    }),
    route({
      method: "POST",
      path: "/api/discovery",
      summary: "Save a task that collects and indexes articles about keywords, and start it",
      access: "admin",
      body: request,
      response: started,
      async handle({ caller, body: { provider: name, providerUrl: url, library: libraryName, ...rest } }) {
        const provider =
          rest.from.length > 0
            ? undefined
            : chooseProvider({ name, url }, process.env, context.state.url ? SHARED_INDEX : context.state.path);
        const library =
          libraryName === undefined
            ? undefined
            : { name: libraryName, keywords: await libraries.values({ kind: "keywords", name: libraryName }) };
        const { task, text } = await placeRule({ ...rest, provider, library });
        const file = `${task}.xml`;
        await tasks.save(file, text);
        await context.audit({ by: caller.name, action: "discovery.save", subject: task });
        await tasks.start(task, { by: caller.name });
        return { task, file, rule: text };
      },
    }),
    route({
      method: "POST",
      path: "/api/discovery/keywords",
      summary: "Draw keywords from articles and forum threads",
      access: "admin",
      body: z.strictObject({ pages: z.array(address).min(1).max(20) }),
      response: drawn,
      handle: ({ body, signal }) =>
        context.operations.call("discovery", "drawKeywords", body, { timeoutMs: DRAW_TIMEOUT_MS, signal }),
    }),
  ];
}
