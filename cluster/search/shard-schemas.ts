// What one node may ask of another's shard, and how that answers.
import * as z from "zod";
import type { Condition } from "../../search/query/plan.ts";
import type { Answers } from "./shards/answers.ts";
import type { Holdings, Question } from "./shards/shard.ts";

const LONGEST_WAIT_MS = 60_000;
const MOST_EDITS = 5;

const number = z.number();
const counted = z.array(z.tuple([z.string(), number]));
const facet = z.array(z.object({ value: z.string(), count: number }));

const [text, count] = [z.string(), z.int().min(0)];
/** The full-text engine takes a NUL for the end of its query. */
const token = z.string().regex(/^[^\0]*$/);
const scope = z.enum(["full", "metadata"]);
const labels = z.union([text, z.array(text)]);
const condition: z.ZodType<Condition> = z.lazy(() =>
  z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("phrase"), tokens: z.array(token), field: text.optional() }),
    z.object({ kind: z.literal("dates"), from: number, to: number }),
    z.object({ kind: z.literal("not"), operand: condition }),
    z.object({ kind: z.enum(["and", "or"]), operands: z.array(condition) }),
  ]),
);
const rankRequest = z.object({
  condition,
  options: z
    .object({ scope, sort: z.enum(["relevance", "date", "oldest"]), kind: labels, source: labels, facets: z.boolean() })
    .partial(),
  worth: z.array(z.tuple([token, number])),
  clicks: z.array(z.object({ id: text, count })),
  count,
});

export const SLOT_LIST = z.array(z.int());
export const MEASURE = z.object({ words: number, bytes: number });
export const HOLDINGS: z.ZodType<Holdings> = z.object({
  store: z.string(),
  slots: SLOT_LIST,
  sequence: number,
  documents: number,
  length: number,
  fields: z.array(z.string()),
});

const ANSWERS: { [Name in keyof Answers]: z.ZodType<ReturnType<Answers[Name]>> } = {
  rank: z.object({
    total: number,
    best: z.array(z.object({ id: z.string(), score: number, day: number, length: number, boost: number })),
    facets: z.object({ kind: facet, source: facet, date: facet }).optional(),
  }),
  count: number,
  document: z.record(z.string(), z.string()).nullable(),
  hasAll: z.boolean(),
  frequency: number,
  countOf: number,
  spreadOf: z.tuple([number, number]),
  withKey: counted,
  startingWith: counted,
  near: counted,
};

const question: z.ZodType<Question> = z.union([
  z.tuple([z.literal("rank"), rankRequest]),
  z.tuple([z.literal("count"), condition, scope]),
  z.tuple([z.literal("document"), text]),
  z.tuple([z.literal("hasAll"), z.array(z.array(token)), scope]),
  z.tuple([z.literal("frequency"), token, scope]),
  z.tuple([z.literal("countOf"), text]),
  z.tuple([z.literal("spreadOf"), text]),
  // These keys become the names of columns.
  z.tuple([z.literal("withKey"), z.enum(["pinyin", "initials"]), text]),
  z.tuple([z.literal("startingWith"), z.enum(["word", "pinyin", "initials"]), text, count]),
  z.tuple([z.literal("near"), text, count.max(MOST_EDITS)]),
]);

const call = <Method extends string, Args extends z.ZodTuple>(method: Method, args: Args) =>
  z.object({ type: z.literal("share"), method: z.literal(method), args });

export const SHARD_REQUEST = z.discriminatedUnion("method", [
  call("holdings", z.tuple([count, count.max(LONGEST_WAIT_MS)])),
  call(
    "answer",
    z.tuple([
      z.object({
        slots: SLOT_LIST,
        whole: z.object({ documents: number, length: number }),
        questions: z.array(question),
      }),
    ]),
  ),
  call("measure", z.tuple([])),
  call("kept", z.tuple([])),
]);

export function answersTo(questions: Question[]): z.ZodType<unknown[]> {
  const isSound = (answers: unknown[]): boolean =>
    questions.every(([name], index) => ANSWERS[name].safeParse(answers[index]).success);
  return z.array(z.unknown()).refine(isSound);
}
