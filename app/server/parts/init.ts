import * as z from "zod";
import { taskIdFor } from "../../../authoring/init/order.ts";
import { isWebAddress } from "../../../engine/web/address.ts";
import { freeId } from "../../../services/tasks/task-ids.ts";
import type { PartFactory } from "../context.ts";
import { route } from "../route.ts";

const TIME_LIMIT_MS = 120_000;

const ORDER = z.strictObject({
  url: z.string().trim().refine(isWebAddress, "write the address of a list page, starting with http:// or https://"),
  want: z.record(z.string(), z.string().max(2000)).default({}).describe("By key, a text that it should give"),
  render: z.boolean().default(false).describe("Read the pages in a browser"),
  taken: z
    .array(z.string())
    .max(1000)
    .default([])
    .describe("Further ids that the task must not get, such as those of drafts"),
  login: z
    .strictObject({ user: z.string().min(1), password: z.string().min(1) })
    .optional()
    .describe("For a site that shows a login form in place of the list. The password is not put in the rule"),
});

const WRITTEN_RULE = z.object({
  id: z.string().describe("The task's id"),
  rule: z.string().describe("The text of the rule file"),
  rowCount: z.number().describe("The rows on the one or two pages of the list that were read"),
  hasPager: z.boolean(),
  source: z
    .enum(["page", "data", "browser"])
    .describe("The list is read from the page's source, from the JSON that the page loads, or in a browser"),
  detail: z.enum(["article", "content", "keys", "none"]).describe("How the pages that the rows link to are read"),
  records: z.array(z.record(z.string(), z.unknown())).describe("A few records, as the rule gave them"),
  notes: z.array(z.string()),
});
export type WrittenRuleBody = z.infer<typeof WRITTEN_RULE>;

export const initPart: PartFactory = (context) => ({
  routes: [
    route({
      method: "POST",
      path: "/api/init",
      summary: "Write a rule for a list page, without saving it",
      access: "admin",
      body: ORDER,
      response: WRITTEN_RULE,
      async handle({ body: { url, want, render, login, taken }, signal }) {
        const id = await freeId(context, taskIdFor(url), taken);
        const wants = Object.entries(want).map(([id, text]) => ({ id, text }));
        const order = { source: url, wants, render, login, id };
        return context.operations.module("authoring").writeRule(order, { timeoutMs: TIME_LIMIT_MS, signal });
      },
    }),
  ],
});
