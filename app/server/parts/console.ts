import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { escapeUTF8 } from "entities/escape";
import { z } from "zod";
import { NotFoundError } from "../../../engine/errors.ts";
import { packageFile } from "../../../engine/package.ts";
import type { PartFactory } from "../context.ts";
import { route } from "../route.ts";
import { languageRoute } from "./console/language.ts";

const TYPES: Record<string, string> = {
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".bcmap": "application/octet-stream",
};
/** Inline styles are for CodeMirror, and for the sandboxed frames, which inherit this policy beside their own. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "media-src 'self'",
  "connect-src 'self'",
  "worker-src 'self'",
  "font-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** The console's own files. Only names that the build made are served, so no path is ever taken from a request. */
export const consolePart: PartFactory = async (context) => {
  const folder = packageFile("dist/console");
  const assets = new Map<string, string>();
  // pdf.js asks for its character maps among the assets.
  for (const place of [folder, packageFile("dist/cmaps")])
    for (const name of await readdir(place)) if (path.extname(name) in TYPES) assets.set(name, path.join(place, name));
  return {
    routes: [
      languageRoute,
      route({
        method: "GET",
        path: "/",
        summary: "The web console",
        access: "anyone",
        produces: "text/html",
        handle({ reply }) {
          reply.header("content-security-policy", POLICY);
          return readFile(path.join(folder, "index.html"), "utf8");
        },
      }),
      route({
        method: "GET",
        path: "/assets/:file",
        summary: "A script, style sheet or image of the console",
        access: "anyone",
        params: z.object({ file: z.string() }),
        produces: "*/*",
        handle({ params: { file }, reply }) {
          const found = assets.get(file);
          if (!found) throw new NotFoundError("no-asset", "the console has no such file; reload the page");
          const isNamedByContent = /-[A-Z\d]{8}\./.test(file);
          reply.type(TYPES[path.extname(file)] as string);
          reply.header("cache-control", isNamedByContent ? "max-age=31536000, immutable" : "no-cache");
          return readFile(found);
        },
      }),
      route({
        method: "GET",
        path: "/opensearch.xml",
        summary: "Lets a browser add the search to its address bar",
        access: "anyone",
        produces: "application/opensearchdescription+xml",
        handle: ({ request }) => describeSearch(context.originOf(request)),
      }),
      route({
        method: "GET",
        path: "/opensearch/suggestions",
        summary: "Suggestions in the form that a browser's address bar reads",
        access: "search",
        query: z.object({ q: z.string() }),
        response: z.tuple([z.string(), z.array(z.string())]),
        handle: async ({ query: { q } }): Promise<[string, string[]]> => [
          q,
          (await context.search.suggest(q)).map(({ query }) => query),
        ],
      }),
    ],
  };
};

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
