import path from "node:path";
import * as z from "zod";
import type { Order } from "../../../../authoring/operations.ts";
import { scheduledSchema, timingSchema } from "../../../../authoring/rule-text/schedule.ts";
import { TrialCache } from "../../../../authoring/trial/cache.ts";
import {
  checkSchema,
  choiceSchema,
  MOST_ROWS,
  pickedSchema,
  trialReportSchema,
} from "../../../../authoring/trial/report.ts";
import { UsageError } from "../../../../engine/errors.ts";
import { MAX_RULE_BYTES } from "../../../../rdf/source.ts";
import { DIAGNOSTIC } from "../../../../services/schemas.ts";
import type { ServerContext } from "../../context.ts";
import { type Route, route } from "../../route.ts";

const TRIAL_TIMEOUT_MS = 120_000;

const rule = z.strictObject({
  file: z
    .string()
    .min(1)
    .default("new.xml")
    .describe("Its name within the served folder, to which its paths are relative. It need not exist."),
  text: z.string(),
  params: z.record(z.string(), z.string()).optional(),
  task: z.string().optional().describe("Default: the first."),
  filter: z.string().optional().describe("Runs only this filter, and those that lead to it."),
  pages: z.number().int().min(1).max(50).optional().describe("The most for each filter. Default: 3."),
});
const freshRule = rule.extend({ refresh: z.boolean().default(false).describe("Fetches the pages again.") });
const pageOfRule = rule.extend({ page: z.string().describe("The id of one of the trial's pages.") });

const trialAnswer = z.object({
  diagnostics: z.array(DIAGNOSTIC),
  tasks: z.array(z.string()),
  trial: trialReportSchema
    .optional()
    .describe(`None if the rule has a mistake. It has a filter's first ${MOST_ROWS} rows.`),
});
const pageAnswer = z.object({
  source: z.string(),
  html: z
    .string()
    .optional()
    .describe("Sanitised, with each element's number as data-sluice. None if the page is not HTML."),
});
export type TrialAnswer = z.infer<typeof trialAnswer>;
export type PageAnswer = z.infer<typeof pageAnswer>;

export function trialRoutes(context: ServerContext): Route[] {
  const authoring = context.operations.module("authoring");
  const orderOf = <Body extends z.infer<typeof rule> & { refresh?: boolean }>(body: Body): Body & Order => ({
    ...body,
    state: context.state.address,
    file: pathIn(context.rulesFolder, body.file),
    freshSince: body.refresh ? Date.now() : undefined,
  });
  const timeoutMs = TRIAL_TIMEOUT_MS;
  return [
    route({
      method: "POST",
      path: "/api/trials",
      summary: "Try a rule's text on a few cached pages, and explain what matches nothing",
      access: "admin",
      body: freshRule,
      response: trialAnswer,
      handle: ({ body, signal }) => authoring.tryRule(orderOf(body), { timeoutMs, signal }),
    }),
    route({
      method: "POST",
      path: "/api/trials/page",
      summary: "Give a page of a trial, as its source and as a document that is safe to show",
      access: "admin",
      body: pageOfRule,
      response: pageAnswer,
      handle: ({ body, signal }) => authoring.showPage(orderOf(body), { timeoutMs, signal }),
    }),
    route({
      method: "POST",
      path: "/api/trials/pick",
      summary: "Make a filter's rows, a key or a browser step from an element of a trial's page",
      access: "admin",
      body: pageOfRule.extend({ filter: z.string(), ...choiceSchema.shape }),
      response: pickedSchema,
      handle: ({ body, signal }) => authoring.pickElement(orderOf(body), { timeoutMs, signal }),
    }),
    route({
      method: "POST",
      path: "/api/trials/schedule",
      summary: "Give the next times of a task in a rule's text, or that text with another schedule",
      access: "admin",
      body: z.strictObject({ text: z.string().max(MAX_RULE_BYTES), task: z.string(), timing: timingSchema.optional() }),
      response: scheduledSchema,
      handle: ({ body, signal }) => authoring.scheduleTask(body, { timeoutMs, signal }),
    }),
    route({
      method: "POST",
      path: "/api/trials/save",
      summary: "Keep a trial's pages and rows beside the rule file, as a regression test",
      access: "admin",
      body: freshRule,
      response: trialReportSchema,
      async handle({ body, caller, signal }) {
        const report = await authoring.saveTest(orderOf(body), { timeoutMs, signal });
        await context.audit(caller, "test.save", body.file);
        return report;
      },
    }),
    route({
      method: "POST",
      path: "/api/trials/check",
      summary: "Replay the saved pages, and compare the rows with the saved ones",
      access: "admin",
      body: rule.omit({ pages: true }),
      response: checkSchema,
      handle: ({ body, signal }) => authoring.checkTest(orderOf(body), { timeoutMs, signal }),
    }),
    ...cacheRoutes(context),
  ];
}

function cacheRoutes(context: ServerContext): Route[] {
  const cache = new TrialCache(context.state.trialsFolder);
  return [
    route({
      method: "GET",
      path: "/api/trials/cache",
      summary: "Give the size of this node's cache of trial pages",
      access: "admin",
      response: z.object({ pages: z.number(), bytes: z.number() }),
      handle: () => cache.size(),
    }),
    route({
      method: "DELETE",
      path: "/api/trials/cache",
      summary: "Clear this node's cache of trial pages",
      access: "admin",
      async handle({ caller }) {
        await cache.clear();
        await context.audit(caller, "cache.clear", "trials");
      },
    }),
  ];
}

function pathIn(folder: string, name: string): string {
  const file = path.resolve(folder, name);
  const inside = path.relative(folder, file);
  if (!inside || name.includes("\0") || inside.split(path.sep)[0] === ".." || path.isAbsolute(inside))
    throw new UsageError("rule-name", "file must be a name within the served folder, such as news/RDF.xml");
  return file;
}
