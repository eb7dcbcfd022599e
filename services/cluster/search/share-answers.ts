// The shapes in which another node's share answers.
import { z } from "zod";
import type { Answers } from "../../../search/shares/answers.ts";
import type { Holdings, Question } from "../../../search/shares/share.ts";

const number = z.number();
const counted = z.array(z.tuple([z.string(), number]));
const facet = z.array(z.object({ value: z.string(), count: number }));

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

export function answersTo(questions: Question[]): z.ZodType<unknown[]> {
  const isSound = (answers: unknown[]): boolean =>
    questions.every(([name], index) => ANSWERS[name].safeParse(answers[index]).success);
  return z.array(z.unknown()).refine(isSound);
}
