import * as z from "zod";
import { PeerFiles } from "../../../cluster/node/peer-files.ts";
import { NotFoundError } from "../../../engine/errors.ts";
import { ProcessPool } from "../../../engine/processes/pool.ts";
import { PreviewCache } from "../../../services/previews/cache.ts";
import { Converter } from "../../../services/previews/converter.ts";
import { filesFolders, findFile, findSubject, type PreviewContext } from "../../../services/previews/find-subject.ts";
import { PREVIEW, previewOf } from "../../../services/previews/preview.ts";
import { type PreviewTools, READING_TIMEOUT_MS, VIEW, viewOf } from "../../../services/previews/view.ts";
import { sourcePage } from "../../../services/review/source-pages.ts";
import type { Operations } from "../../operations.ts";
import type { PartFactory, ServerContext } from "../context.ts";
import { type Route, route } from "../route.ts";
import { sendFile } from "../send-file.ts";
import { id as reviewId } from "./review/schemas.ts";

const subject = z.object({ id: z.string().describe("A document's id, or a record's hashcode") });
const oneFile = subject.extend({ file: z.string().describe("The key of one of its files") });

export const previewsPart: PartFactory = (server) => {
  const context = {
    ...server,
    peerFiles: server.cluster && new PeerFiles(server.cluster.node, () => filesFolders(server)),
  };
  const cache = new PreviewCache(context.state.path);
  // Processes of its own, so that readers cannot keep the rule editor waiting.
  const pool: Operations = new ProcessPool();
  const tools = { cache, converter: new Converter(cache), operations: pool.module("previews") };
  const prune = async (): Promise<void> => cache.shrinkTo((await context.settings.read()).previewCacheMb * 1e6);
  return {
    routes: [...previewRoutes(context, tools), sourcePageRoute(context, tools), ...cacheRoutes(context, cache)],
    chores: [{ name: "preview cache", autotime: "every 1h", onEveryNode: true, run: prune }],
    close: async () => void (await Promise.all([tools.converter.close(), pool.close()])),
  };
};

function previewRoutes(context: PreviewContext, tools: PreviewTools): Route[] {
  return [
    route({
      method: "GET",
      path: "/api/previews",
      summary: "Give what there is to see of a document or record",
      access: "search",
      query: subject,
      response: PREVIEW,
      handle: async ({ query: { id }, caller, signal }) =>
        previewOf(id, await findSubject(context, id, caller), tools, signal),
    }),
    route({
      method: "GET",
      path: "/api/previews/view",
      summary: "Say how a browser can show a file, and start converting it if that is needed",
      access: "search",
      query: oneFile,
      response: VIEW,
      handle: async ({ query, caller }) =>
        viewOf((await findFile(context, query, caller)).path, await context.settings.read(), tools),
    }),
    route({
      method: "GET",
      path: "/api/previews/file",
      summary: "Give a file, or a part that was made of it; ranges are served",
      access: "search",
      query: oneFile.extend({
        part: z.string().optional().describe("A name from the file's view"),
        download: z.stringbool().default(false),
      }),
      produces: "*/*",
      async handle({ query, caller, reply }) {
        const { path, name } = await findFile(context, query, caller);
        const { part, download } = query;
        if (part === undefined) return sendFile(reply, path, name, download);
        const made = await tools.converter.find(path, await context.settings.read());
        if (!made || ![made.converted, made.clip, ...made.thumbnails.map((each) => each.name)].includes(part))
          throw new NotFoundError("unknown-part", "the file has no such part; ask for its view again");
        return sendFile(reply, tools.cache.fileOf(made.key, part), `${name.replace(/\.\w+$/, "")} ${part}`, download);
      },
    }),
  ];
}

function sourcePageRoute(context: ServerContext, { operations }: PreviewTools): Route {
  return route({
    method: "GET",
    path: "/api/previews/review/:id",
    summary: "Give the page that a record in review was taken from, sanitised",
    access: "reader",
    params: z.object({ id: reviewId }),
    response: z.object({ html: z.string() }),
    async handle({ params: { id }, signal }) {
      const page = await sourcePage({ db: context.db, store: context.store }, id);
      if (!page) throw new NotFoundError("unknown-page", "no copy of the record's page is kept");
      return { html: await operations.showPage(page, { timeoutMs: READING_TIMEOUT_MS, signal }) };
    },
  });
}

function cacheRoutes(context: ServerContext, cache: PreviewCache): Route[] {
  return [
    route({
      method: "GET",
      path: "/api/previews/cache",
      summary: "Give the size of this node's converted files",
      access: "admin",
      response: z.object({ entries: z.number(), bytes: z.number() }),
      handle: () => cache.size(),
    }),
    route({
      method: "DELETE",
      path: "/api/previews/cache",
      summary: "Delete this node's converted files",
      access: "admin",
      async handle({ caller }) {
        await cache.shrinkTo(0);
        await context.audit(caller, "cache.clear", "previews");
      },
    }),
  ];
}
