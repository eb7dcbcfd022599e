import { readdir } from "node:fs/promises";
import * as z from "zod";
import { taskIdFor } from "../../../authoring/init/order.ts";
import { isWebAddress } from "../../../engine/web/address.ts";
import type { PartFactory, ServerContext } from "../context.ts";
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

/** A deleted task leaves its state and its database file behind, and a new one must get neither. */
async function freeId({ tasks, store, rulesFolder }: ServerContext, wish: string, drafts: string[]): Promise<string> {
  const files = (await readdir(rulesFolder).catch(() => [])).flatMap(
    (name) => /^(.+)\.(?:db|xml)$/i.exec(name)?.[1] ?? [],
  );
  const taken = new Set(
    [...drafts, ...files, ...tasks.list().map(({ plan }) => plan.id)].map((id) => id.toLowerCase()),
  );
  for (let number = 1; ; number++) {
    const id = number === 1 ? wish : `${wish}-${number}`;
    if (!taken.has(id.toLowerCase()) && (await store.runs({ task: id, limit: 1 })).length === 0) return id;
  }
}

export const initPart: PartFactory = (context) =>
  Promise.resolve({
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
          return context.operations.call(
            "init",
            "write",
            { source: url, wants, render, login, id },
            { timeoutMs: TIME_LIMIT_MS, signal },
          );
        },
      }),
    ],
  });
