import { escapeUTF8 } from "entities/escape";
import * as z from "zod";
import type { ServerContext } from "../../context.ts";
import { type Route, route } from "../../route.ts";
import { logFor } from "./queries.ts";

export function openSearchRoutes(context: ServerContext): Route[] {
  return [
    route({
      method: "GET",
      path: "/opensearch.xml",
      summary: "Let a browser add the search to its address bar",
      access: "anyone",
      produces: "application/opensearchdescription+xml",
      handle: ({ request }) => describeSearch(context.originOf(request)),
    }),
    route({
      method: "GET",
      path: "/opensearch/suggestions",
      summary: "Give suggestions in the form that a browser's address bar reads",
      access: "search",
      query: z.object({ q: z.string() }),
      response: z.tuple([z.string(), z.array(z.string())]),
      handle: async ({ query: { q }, caller }): Promise<[string, string[]]> => [
        q,
        (await context.search.suggest(q, undefined, logFor(caller))).map(({ query }) => query),
      ],
    }),
  ];
}

function describeSearch(origin: string): string {
  const base = escapeUTF8(origin);
  return `<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>Sluicebox</ShortName>
  <Description>Search what Sluicebox has collected</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image width="16" height="16" type="image/svg+xml">${base}/assets/icon.svg</Image>
  <Url type="text/html" template="${base}/#/search?q={searchTerms}"/>
  <Url type="application/x-suggestions+json" template="${base}/opensearch/suggestions?q={searchTerms}"/>
</OpenSearchDescription>
`;
}
