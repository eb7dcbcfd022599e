import type { Grammar } from "./grammar.ts";
import type { Term } from "./lexicons.ts";
import type { Resources } from "./resources.ts";
import { type Hit, type Span } from "./spans.ts";

export interface Clause extends Span {
  /** Folded, and with the stocks blanked out. */
  text: string;
  /** Every lexicon term in it, in text order and overlapping. Offsets are those of the whole comment. */
  hits: Hit<Term>[];
  /** The clause before it in the same sentence. */
  previous: Clause | undefined;
  isQuestion: boolean;
  /** What it is read with. */
  grammar: Grammar;
}

/** Stands for each character of a stock's name or code, so that 基金金鑫 is no fund that trades and 步步高 no trend. */
export const BLANK = "\ue000";
/** Text without punctuation is cut here, which keeps the work in step with the length. */
const LONGEST_CLAUSE = 120;
// A point, a dash or a tilde belongs to the clause if it stands in a number.
const CLAUSE = new RegExp(String.raw`(?:[^\s,。;!?:、…|~.—【】-]|(?<=\d)[.~—-](?=\d)){1,${LONGEST_CLAUSE}}`, "g");
const SENTENCE_END = /[。;!?\n]/;

/** Cuts a folded comment into clauses, and finds the terms in each. */
export function clausesOf(text: string, { lexicons, grammar }: Resources): Clause[] {
  const clauses: Clause[] = [];
  CLAUSE.lastIndex = 0;
  for (let match = CLAUSE.exec(text); match; match = CLAUSE.exec(text)) {
    const [words, start, end] = [match[0], match.index, CLAUSE.lastIndex];
    const last = clauses.at(-1);
    clauses.push({
      start,
      end,
      text: words,
      hits: lexicons.find(words, start),
      previous: last && !SENTENCE_END.test(text.slice(last.end, start)) ? last : undefined,
      isQuestion: text[end] === "?" || grammar.has("question", words),
      grammar,
    });
  }
  return clauses;
}

export const textBefore = (clause: Clause, span: Span): string => clause.text.slice(0, span.start - clause.start);
export const textAfter = (clause: Clause, span: Span): string => clause.text.slice(span.end - clause.start);
