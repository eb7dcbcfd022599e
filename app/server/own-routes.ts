import * as z from "zod";
import { UnavailableError } from "../../engine/errors.ts";
import { pageOf } from "../../services/rows.ts";
import { pageSchemaOf } from "../../services/schemas.ts";
import { SETTINGS } from "../../services/settings/settings.ts";
import { readAudit } from "../../services/users/audit.ts";
import type { ServerContext } from "./context.ts";
import { LOG_LEVELS, type LogLine } from "./log.ts";
import { paging } from "./paging.ts";
import { type Route, route } from "./route.ts";

const HEALTH_TIMEOUT_MS = 5000;

const AUDIT_PAGE = pageSchemaOf(
  z.object({
    id: z.number(),
    at: z.iso.datetime(),
    by: z.string(),
    action: z.string(),
    subject: z.string(),
    detail: z.string(),
  }),
);
export type AuditPage = z.infer<typeof AUDIT_PAGE>;

const LOG_PAGE = pageSchemaOf(
  z.object({
    id: z.number(),
    time: z.iso.datetime(),
    level: z.enum(LOG_LEVELS),
    message: z.string(),
    fields: z.record(z.string(), z.unknown()),
  }),
);
export type LogPage = z.infer<typeof LOG_PAGE>;

interface Inside {
  recentLog: readonly LogLine[];
  /** Every route of the server, these too. */
  groups: Record<string, Route[]>;
  draining: AbortSignal;
}

/** The routes about the server itself. */
export function ownRoutes({ db, metrics, settings }: ServerContext, inside: Inside): Route[] {
  let description: Promise<Record<string, unknown>> | undefined;
  return [
    route({
      method: "GET",
      path: "/healthz",
      summary: "Answer 200 while the server can reach its state, and 503 if it cannot or is stopping",
      access: "anyone",
      response: z.object({ status: z.literal("ok") }),
      async handle() {
        if (inside.draining.aborted) throw new UnavailableError("stopping", "the server is stopping");
        await db
          .raw("select 1")
          .timeout(HEALTH_TIMEOUT_MS)
          .catch((cause: unknown) => {
            throw new UnavailableError("unavailable", "the state's database does not answer", { cause });
          });
        return { status: "ok" as const };
      },
    }),
    route({
      method: "GET",
      path: "/metrics",
      summary: "Give this node's metrics, for Prometheus",
      access: "reader",
      produces: "text/plain",
      handle: ({ reply }) => {
        reply.type(metrics.contentType);
        return metrics.metrics();
      },
    }),
    route({
      method: "GET",
      path: "/openapi.json",
      summary: "Describe this API",
      access: "anyone",
      response: z.record(z.string(), z.unknown()),
      handle: () => (description ??= import("./openapi.ts").then(({ describeApi }) => describeApi(inside.groups))),
    }),
    route({
      method: "GET",
      path: "/api/settings",
      summary: "Give the settings",
      access: "admin",
      response: SETTINGS,
      handle: () => settings.read(),
    }),
    route({
      method: "PATCH",
      path: "/api/settings",
      summary: "Change some settings",
      access: "admin",
      body: SETTINGS.partial().extend({
        seen: SETTINGS.partial()
          .optional()
          .describe("Their values as you saw them. If one has another now, that is a conflict"),
      }),
      response: SETTINGS,
      handle: ({ body: { seen, ...changes }, caller }) => settings.change(changes, caller.name, seen),
    }),
    route({
      method: "GET",
      path: "/api/audit",
      summary: "List who did what, the newest first",
      access: "admin",
      query: z.object({
        by: z.string().optional(),
        action: z.string().optional(),
        subject: z.string().optional(),
        ...paging,
      }),
      response: AUDIT_PAGE,
      handle: ({ query }) => readAudit(db, query),
    }),
    route({
      method: "GET",
      path: "/api/logs",
      summary: "List this node's recent log lines, the newest first",
      access: "admin",
      query: z.object({ level: z.enum(LOG_LEVELS).default("debug").describe("The least"), ...paging }),
      response: LOG_PAGE,
      handle({ query }) {
        const levels = LOG_LEVELS.slice(LOG_LEVELS.indexOf(query.level));
        const lines = inside.recentLog.filter(
          ({ id, level }) => id < (query.after ?? Infinity) && levels.includes(level),
        );
        return pageOf(lines.reverse(), query.limit, ({ id }) => id);
      },
    }),
  ];
}
