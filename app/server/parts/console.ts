import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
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
export const consolePart: PartFactory = async () => {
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
        summary: "Give the web console",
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
        summary: "Give a script, style sheet or image of the console",
        access: "anyone",
        params: z.object({ file: z.string() }),
        produces: "*/*",
        handle({ params: { file }, reply }) {
          const found = assets.get(file);
          if (!found) throw new NotFoundError("unknown-asset", "the console has no such file; reload the page");
          const isNamedByContent = /-[A-Z\d]{8}\./.test(file);
          reply.type(TYPES[path.extname(file)] as string);
          reply.header("cache-control", isNamedByContent ? "max-age=31536000, immutable" : "no-cache");
          return readFile(found);
        },
      }),
    ],
  };
};
