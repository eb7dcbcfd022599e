import { Readable } from "node:stream";
import * as z from "zod";
import { FORMATS } from "../../../../adapters/files/export.ts";
import { NotFoundError } from "../../../../engine/errors.ts";
import { type Layout, layoutOf } from "../../../../engine/records/record-view.ts";
import type { OpenRecords } from "../../../../services/records/open.ts";
import { OPERATORS, PUBLISHED } from "../../../../services/records/query.ts";
import { pageOf } from "../../../../services/rows.ts";
import { type ChangeQuery, listChanges } from "../../../../services/tasks/changes.ts";
import { type ChangePage, changePage, recordPage, taskParams, taskRecord } from "../../../../services/tasks/schemas.ts";
import { columnsOf, recordViewOf } from "../../../../services/tasks/views.ts";
import type { ServerContext } from "../../context.ts";
import { offerDownload } from "../../disposition.ts";
import { paging } from "../../paging.ts";
import { type Route, route } from "../../route.ts";

const database = z.string().optional().describe("The id of a <database> of the task");
const repeatable = (most: number): z.ZodType<string[] | undefined> =>
  z
    .union([
      z
        .string()
        .max(1000)
        .transform((one) => [one]),
      z.array(z.string().max(1000)).max(most),
    ])
    .optional();
const selection = {
  database,
  q: z.string().max(200).optional().describe("Words, each of which must stand in some column"),
  where: repeatable(20).describe(`Repeatable: column:operator:value, with one of ${OPERATORS.join(", ")}`),
  sort: z.string().optional().describe(`A column or ${PUBLISHED}, after a - for the greatest first`),
};

export function recordRoutes({ store, tasks, log }: ServerContext, { browser, prepare }: OpenRecords): Route[] {
  /** The last run's, since the rule may have been edited after the records were made. */
  async function layoutFor(id: string): Promise<Layout> {
    const { plan } = tasks.get(id);
    const [last] = await store.runs({ task: id, limit: 1 });
    return last?.layout ?? layoutOf(plan);
  }

  async function changesOf(id: string, query: ChangeQuery): Promise<ChangePage> {
    const layout = await layoutFor(id);
    const found = await listChanges(store, layout, { ...query, limit: query.limit + 1 });
    return { ...pageOf(found, query.limit, (change) => change.id), columns: columnsOf(layout.columns) };
  }

  return [
    route({
      method: "GET",
      path: "/api/tasks/:id/records",
      summary: "List a task's published records, by default the most recently new or changed first",
      access: "reader",
      params: taskParams,
      query: z.object({ ...selection, ...paging }),
      response: recordPage,
      async handle({ params: { id }, query }) {
        const layout = await layoutFor(id);
        const { items, ...rest } = await browser.list(layout, query);
        // Whoever opens the list is likely to filter it next.
        if (query.after === undefined) prepare(id);
        return {
          ...rest,
          items: items.map((record) => recordViewOf(record, layout)),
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
        return recordViewOf(record, layout);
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
      summary: "Download a task's published records: all, or those that the list gives for the same query",
      access: "reader",
      params: taskParams,
      query: z.object({
        ...selection,
        columns: repeatable(2000).describe("Repeatable. Default: all"),
        format: z.enum(FORMATS).default("jsonl"),
      }),
      produces: "application/octet-stream",
      async handle({ params: { id }, query, reply }) {
        const content = await browser.export(await layoutFor(id), query, (warning) => log.warn({ task: id }, warning));
        offerDownload(reply, id, query.format);
        return Readable.from(content, { objectMode: false });
      },
    }),
  ];
}
