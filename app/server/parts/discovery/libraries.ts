import { Readable } from "node:stream";
import * as z from "zod";
import { LIBRARY_KINDS } from "../../../../services/discovery/entries.ts";
import type { Addition, Libraries, Library } from "../../../../services/discovery/libraries.ts";
import { encodeList, LIST_FORMATS } from "../../../../services/discovery/list-file.ts";
import { pageSchemaOf } from "../../../../services/schemas.ts";
import type { Caller } from "../../../../services/users/roles.ts";
import type { ServerContext } from "../../context.ts";
import { offerDownload } from "../../disposition.ts";
import { paging } from "../../paging.ts";
import { type Route, route } from "../../route.ts";

const IMPORT_TIMEOUT_MS = 60_000;
const REFUSALS_SHOWN = 100;

const kind = z.enum(LIBRARY_KINDS);
const library = z.object({ kind, name: z.string().max(200) });
const named = z.strictObject({ entries: z.array(z.string()).max(100_000) });
const summaries = z.object({ items: z.array(z.object({ name: z.string(), entries: z.number() })) });
const entries = pageSchemaOf(z.object({ id: z.number(), value: z.string(), addedAt: z.iso.datetime() }));
const addition = z.object({
  added: z.number(),
  duplicates: z.number(),
  refused: z.number(),
  refusals: z.array(z.object({ value: z.string(), reason: z.string() })).describe(`The first ${REFUSALS_SHOWN}`),
});

export type LibrarySummaries = z.infer<typeof summaries>;
export type LibraryEntries = z.infer<typeof entries>;
export type LibraryAddition = z.infer<typeof addition>;

export function libraryRoutes(context: ServerContext, libraries: Libraries): Route[] {
  const audit = (by: Caller, action: string, { kind, name }: Library, detail?: string): Promise<void> =>
    context.audit(by, `library.${action}`, `${kind}:${name}`, detail);

  async function add(by: Caller, to: Library, list: string[]): Promise<LibraryAddition> {
    const { refused, ...counts }: Addition = await libraries.add(to, list);
    await audit(by, "add", to, `${counts.added} added`);
    return { ...counts, refused: refused.length, refusals: refused.slice(0, REFUSALS_SHOWN) };
  }

  return [
    route({
      method: "GET",
      path: "/api/libraries/:kind",
      summary: "List the keyword or URL libraries",
      access: "reader",
      params: z.object({ kind }),
      response: summaries,
      handle: async ({ params }) => ({ items: await libraries.list(params.kind) }),
    }),
    route({
      method: "GET",
      path: "/api/libraries/:kind/:name",
      summary: "List a library's entries, the oldest first",
      access: "reader",
      params: library,
      query: z.object({
        ...paging,
        q: z
          .string()
          .max(200)
          .regex(/^[^\0]*$/)
          .optional()
          .describe("Only those that have this text"),
      }),
      response: entries,
      handle: ({ params, query: { q, ...page } }) => libraries.entries(params, { ...page, containing: q }),
    }),
    route({
      method: "POST",
      path: "/api/libraries/:kind/:name",
      summary: "Add entries, less any duplicates; a new library is created, even with none",
      access: "editor",
      params: library,
      body: named,
      response: addition,
      handle: ({ caller, params, body }) => add(caller, params, body.entries),
    }),
    route({
      method: "POST",
      path: "/api/libraries/:kind/:name/remove",
      summary: "Remove entries",
      access: "editor",
      params: library,
      body: named,
      response: z.object({ removed: z.number() }),
      async handle({ caller, params, body }) {
        const removed = await libraries.remove(params, body.entries);
        await audit(caller, "remove", params, `${removed} removed`);
        return { removed };
      },
    }),
    route({
      method: "DELETE",
      path: "/api/libraries/:kind/:name",
      summary: "Delete a whole library",
      access: "editor",
      params: library,
      async handle({ caller, params }) {
        await libraries.delete(params);
        await audit(caller, "delete", params);
      },
    }),
    route({
      method: "POST",
      path: "/api/libraries/:kind/:name/import",
      summary: "Add the entries of a text, CSV or Excel file",
      access: "editor",
      params: library,
      body: z.strictObject({
        file: z.string().max(300).describe("The file's name"),
        content: z.base64().describe("Its bytes as they were saved, whatever their charset"),
        column: z.string().optional().describe("A header, or a number from 1 in a table that has none"),
      }),
      response: addition,
      async handle({ caller, params, body: { file, content, column }, signal }) {
        const input = { kind: params.kind, name: file, bytes: Buffer.from(content, "base64"), column };
        const options = { timeoutMs: IMPORT_TIMEOUT_MS, signal };
        return add(caller, params, await context.operations.module("discovery").readList(input, options));
      },
    }),
    route({
      method: "GET",
      path: "/api/libraries/:kind/:name/export",
      summary: "Download a library",
      access: "reader",
      params: library,
      query: z.object({ format: z.enum(LIST_FORMATS).default("txt") }),
      produces: "application/octet-stream",
      async handle({ params, query: { format }, reply }) {
        const content = encodeList(params.kind, await libraries.values(params), format);
        offerDownload(reply, params.name, format);
        return Readable.from(content, { objectMode: false });
      },
    }),
  ];
}
