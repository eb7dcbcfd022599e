// What a trial shows, in a terminal and in the API.
import * as z from "zod";
import { mapStrings } from "../../engine/secrets/secrets.ts";
import { shorten } from "../../services/text.ts";
import { STEPS } from "../explain/explanation.ts";

export const valuesSchema = z.record(
  z.string(),
  z.union([
    z.string(),
    z.number(),
    z.boolean(),
    z.null(),
    z.array(z.union([z.string(), z.number(), z.boolean(), z.null()])),
  ]),
);

const explanationSchema = z.object({
  severity: z.enum(["error", "note"]).describe("An error never gives a value. A note is about some rows only."),
  subject: z.enum(["input", "rows", "key", "page", "follow"]),
  key: z.string().optional(),
  step: z.enum(STEPS),
  message: z.string().describe("Pieces of the rule and of the page stand between backticks."),
  hint: z.string(),
  url: z.string().optional(),
  line: z.number().optional().describe("Of the rule file, from 1."),
});

const numbers = z.array(z.number());

const pageSchema = z.object({
  id: z.string().describe("The same in every trial that makes the same request."),
  url: z.string(),
  fetchedAt: z.iso.datetime(),
  cached: z.boolean(),
  rows: z.number(),
  elements: z
    .object({ rows: numbers, page: numbers, keys: z.record(z.string(), numbers) })
    .optional()
    .describe("The numbers of the elements that were matched, for a page of HTML."),
});

const filterSchema = z.object({
  id: z.string(),
  parent: z.string().optional(),
  line: z.number().optional(),
  pages: z.array(pageSchema),
  hasMore: z.boolean().describe("A run would read more pages."),
  rowCount: z.number(),
  dropped: z.number(),
  rows: z.array(z.object({ page: z.string(), values: valuesSchema })),
  keys: z.array(
    z.object({
      id: z.string(),
      type: z.string(),
      line: z.number().optional(),
      filled: z.number(),
      fillRate: z.number().describe("From 0 to 1."),
    }),
  ),
  explanations: z.array(explanationSchema),
  problems: z.array(
    z.object({
      kind: z.enum(["page", "record", "gone", "forbidden"]),
      url: z.string(),
      code: z.string(),
      message: z.string(),
    }),
  ),
});

export const trialReportSchema = z.object({
  task: z.string(),
  ok: z.boolean().describe("No page failed, and no explanation is an error."),
  filters: z.array(filterSchema),
  warnings: z.array(z.string()),
});

export type Explanation = z.infer<typeof explanationSchema>;
export type PageReport = z.infer<typeof pageSchema>;
export type FilterReport = z.infer<typeof filterSchema>;
export type TrialReport = z.infer<typeof trialReportSchema>;

const differenceSchema = z.object({
  filter: z.string(),
  row: z.number().describe("From 1, among the expected rows; for a row that was not expected, among the actual ones."),
  key: z.string().optional().describe("None where a whole row is missing or was not expected."),
  expected: z.unknown().optional(),
  actual: z.unknown().optional(),
});
export type Difference = z.infer<typeof differenceSchema>;

export const checkSchema = z.object({
  passed: z.boolean(),
  rows: z.number().describe("How many were expected."),
  differences: z.array(differenceSchema),
  trial: trialReportSchema,
});
export type Check = z.infer<typeof checkSchema>;

const stepChoiceSchema = z.object({
  action: z
    .enum(["click", "more", "next", "scroll", "fill", "select", "waitfor"])
    .describe("`more` clicks until nothing more comes, and `next` makes the element the filter's `<page click>`."),
  value: z.string().max(2000).optional().describe("For `fill` and `select`."),
  enter: z.boolean().optional().describe("Presses Enter afterwards."),
});
export type StepChoice = z.infer<typeof stepChoiceSchema>;

export const choiceSchema = z.object({
  element: z.number().int().nonnegative().describe("Its data-sluice number."),
  as: z.enum(["rows", "key", "step"]),
  step: stepChoiceSchema.optional().describe("What a browser is to do there. Default: one click."),
  key: z
    .string()
    .regex(/^[\p{L}_][\p{L}\p{N}_-]*$/u)
    .optional()
    .describe("The id for the key. One that the filter has gets the new selector."),
  isNew: z.boolean().optional().describe("Refuses an id that a key of the task has, so that no column changes."),
  attribute: z
    .string()
    .regex(/^[\w:.-]+$/)
    .optional()
    .describe("Reads this attribute, of the element or of the nearest one around or in it that has it."),
});
export type Choice = z.infer<typeof choiceSchema>;

export const pickedSchema = z.object({
  id: z.string().optional().describe("The key's."),
  css: z.string().describe("Empty for a key that takes its whole row."),
  type: z.string().optional(),
  text: z.string().describe("The rule with the edit."),
});
export type Picked = z.infer<typeof pickedSchema>;

export const MOST_ROWS = 200;
const LONGEST_VALUE = 2000;

/** Small enough to be sent at every pause in typing. */
export function abridge(report: TrialReport): TrialReport {
  return {
    ...report,
    filters: report.filters.map((filter) => ({
      ...filter,
      rows: mapStrings(filter.rows.slice(0, MOST_ROWS), (text) => shorten(text, LONGEST_VALUE)),
    })),
  };
}
