import type { Clause } from "./clauses.ts";

/** An advice term in its clause, with the words on each side of it. */
export interface Use {
  clause: Clause;
  term: string;
  before: string;
  after: string;
}

/** How plainly the words around a term address the reader: 可以买入, 逢低买入 or just 买入. */
export type Cue = "modal" | "adverb" | "none";

/** A verb in a sentence this long is seldom an order, unless something marks it as one. */
const LONG_SENTENCE = 30;
/** From this length on, an adverb such as 逐步 is no such mark. */
const PRESS_SENTENCE = 50;

function sentenceBefore({ previous }: Clause): string {
  let text = "";
  for (let clause = previous; clause && text.length < 200; clause = clause.previous) text = `${clause.text},${text}`;
  return text;
}

/** Whether a term tells of a trade, the writer's or anyone's, and does not ask for one. */
export function isReport({ before, after, clause, term }: Use, cue: Cue): boolean {
  const { grammar } = clause;
  const isAboutOthers =
    grammar.has("other-person", before.slice(-14)) &&
    !grammar.has("reader", before) &&
    !(cue !== "none" && grammar.has("manoeuvre", before));
  if (grammar.has("recalled-before", before)) return true;
  if (cue === "modal") {
    const subject = before.slice(grammar.find("up-to-modal", before)?.[0].length);
    return (
      (isAboutOthers && !grammar.has("recommends", before)) ||
      grammar.has("writer", subject) ||
      grammar.has("writers-plan", before)
    );
  }
  if (grammar.has("writer", before))
    return !(grammar.has("waiting-term", term) && grammar.has("choice-before", before));
  const isDecision = grammar.has("decision-after", after) && grammar.has("decision-before", before);
  if (
    isAboutOthers ||
    (grammar.has("earlier-before", before) && !grammar.has("therefore-before", before)) ||
    (grammar.has("done-after", after) && !isDecision)
  )
    return true;
  const sentence = sentenceBefore(clause);
  if (cue === "adverb") {
    const whole = sentence + clause.text;
    return (
      whole.length > PRESS_SENTENCE &&
      grammar.has("other-person", whole) &&
      !grammar.has("reader", whole) &&
      grammar.has("narrative", before)
    );
  }
  const isDiary = grammar.has("diary", before) && !grammar.has("addressed", before) && !grammar.has("addressed", after);
  if (isDiary || grammar.has("price-paid-before", before) || grammar.has("reckoned-after", after)) return true;
  if (grammar.has("reader", sentence + before) || grammar.has("waiting-term", term) || clause.text === term)
    return false;
  const isNews =
    sentence.length + clause.text.length > LONG_SENTENCE && grammar.has("other-person", sentence + clause.text);
  return isNews || (before.length < 5 && (grammar.has("writer", sentence) || grammar.has("own-trade", sentence)));
}
