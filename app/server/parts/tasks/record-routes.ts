import { Readable } from "node:stream";
import * as z from "zod";
import { FORMATS } from "../../../../adapters/files/export.ts";
import type { PublishedRecord } from "../../../../engine/contracts/run-store.ts";
import { NotFoundError } from "../../../../engine/errors.ts";
import { flatten, type Layout, layoutOf, type RecordPayload } from "../../../../engine/records/record-view.ts";
import { type ChangeQuery, listChanges } from "../../../../services/tasks/changes.ts";
import { chooseBlock, encodePublished } from "../../../../services/tasks/records.ts";
import { offerDownload } from "../../disposition.ts";
import { cutPage, paging } from "../../paging.ts";
import { type Route, route } from "../../route.ts";
import type { TasksContext } from "./context.ts";
import { type ChangePage, changePage, recordPage, taskParams, type TaskRecord, taskRecord } from "./schemas.ts";
import { columnsOf, isoTime } from "./views.ts";

const database = z.string().optional().describe("The id of a <database> of the task");

export function recordRoutes({ store, tasks, log }: TasksContext): Route[] {
  /** The last run's, since the rule may have been edited after the records were made. */
  async function layoutFor(id: string): Promise<Layout> {
    const { plan } = tasks.get(id);
    const [last] = await store.runs({ task: id, limit: 1 });
    return last?.layout ?? layoutOf(plan);
  }

  async function changesOf(id: string, query: ChangeQuery): Promise<ChangePage> {
    const layout = await layoutFor(id);
    const found = await listChanges(store, layout, { ...query, limit: query.limit + 1 });
    return { ...cutPage(found, query.limit, (change) => change.id), columns: columnsOf(layout.columns) };
  }

  return [
    route({
      method: "GET",
      path: "/api/tasks/:id/records",
      summary: "List a task's published records, the most recently new or changed first",
      access: "reader",
      params: taskParams,
      query: z.object({ database, ...paging }),
      response: recordPage,
      async handle({ params: { id }, query }) {
        const layout = await layoutFor(id);
        const block = chooseBlock(layout, query.database);
        const found = await store.latest(id, block, query.after, query.limit + 1);
        const { items, next } = cutPage(found, query.limit, ({ position }) => position);
        return {
          items: items.map((record) => viewOf(record, layout)),
          next,
          total: await store.countPublished(id, block),
          columns: columnsOf(layout.columns),
        };
      },
    }),
    route({
      method: "GET",
      path: "/api/tasks/:id/records/:hashcode",
      summary: "Show a published record",
      access: "reader",
      params: taskParams.extend({ hashcode: z.string() }),
      response: taskRecord,
      async handle({ params: { id, hashcode } }) {
        const layout = await layoutFor(id);
        const record = await store.publishedRecord(hashcode);
        if (record?.task !== id) throw new NotFoundError("unknown-record", `task "${id}" has no record ${hashcode}`);
        return viewOf(record, layout);
      },
    }),
    route({
      method: "GET",
      path: "/api/tasks/:id/records/:hashcode/history",
      summary: "List the changes of one record, the latest first",
      access: "reader",
      params: taskParams.extend({ hashcode: z.string() }),
      query: z.object(paging),
      response: changePage,
      handle: ({ params: { id, hashcode }, query }) => changesOf(id, { ...query, hashcode, newestFirst: true }),
    }),
    route({
      method: "GET",
      path: "/api/tasks/:id/changes",
      summary: "List a task's new, changed and missing records",
      access: "reader",
      params: taskParams,
      query: z.object({
        database,
        change: z.enum(["new", "changed", "missing"]).optional(),
        run: z.coerce
          .number()
          .int()
          .min(0)
          .max(2 ** 31 - 1)
          .optional()
          .describe("Only those of this run"),
        since: z.iso.datetime({ offset: true }).optional(),
        order: z.enum(["newest", "oldest"]).default("newest").describe("Which come first"),
        ...paging,
      }),
      response: changePage,
      handle: ({ params: { id }, query: { run, since, order, ...query } }) =>
        changesOf(id, {
          ...query,
          fromRun: run,
          toRun: run,
          since: since === undefined ? undefined : Date.parse(since),
          newestFirst: order === "newest",
        }),
    }),
    route({
      method: "GET",
      path: "/api/tasks/:id/export",
      summary: "Download all of a task's published records",
      access: "reader",
      params: taskParams,
      query: z.object({ database, format: z.enum(FORMATS).default("jsonl") }),
      produces: "application/octet-stream",
      async handle({ params: { id }, query, reply }) {
        const content = encodePublished(store, await layoutFor(id), query, (warning) =>
          log.warn({ task: id }, warning),
        );
        offerDownload(reply, id, query.format);
        return Readable.from(content, { objectMode: false });
      },
    }),
  ];
}

function viewOf({ hashcode, block, publishedAt, payload }: PublishedRecord, { columns, blocks }: Layout): TaskRecord {
  const parsed = JSON.parse(payload) as RecordPayload;
  return {
    hashcode,
    database: blocks.find(({ id }) => id === block)?.name ?? block,
    publishedAt: new Date(publishedAt).toISOString(),
    url: String(parsed.lineage.at(-1)?.values._url ?? ""),
    missingSince: isoTime(parsed.missing?.since),
    values: flatten(columns, parsed),
  };
}
