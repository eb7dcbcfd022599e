import { type Clause, textAfter, textBefore } from "./clauses.ts";
import { conditionOf } from "./conditions.ts";
import type { Action, AdviceSense } from "./lexicons.ts";
import { isFormerRating, isRating } from "./ratings.ts";
import { type Cue, isReport, type Use } from "./reports.ts";
import { longestWins, type Span } from "./spans.ts";

export interface Advice extends Span {
  action: Action;
  condition?: Span;
  isRating?: boolean;
  isNegated?: boolean;
  /** Of several pieces of advice, the one that ranks highest counts. */
  rank: number;
}

const NEGATED: Record<Action, Action | undefined> = { buy: "watch", sell: "hold", hold: "sell", watch: undefined };
const RANK = { rating: 10, uncued: -1, conditional: -2.5, negated: -3, weak: -5 };

/** The words before a term that negate it. */
function negationOf({ before, after, clause: { grammar } }: Use): string | undefined {
  if (grammar.has("double-negation-before", before)) return undefined;
  return grammar.find(grammar.has("reason-after", after) ? "no-reason-before" : "negated-before", before)?.[0];
}

function isVerb({ term, before, after, clause: { grammar } }: Use): boolean {
  if (grammar.has("objectless-term", term))
    return grammar.has("objectless-after", after) && grammar.has("objectless-before", before);
  if (term.length > 1 || (grammar.has("plain-verb-term", term) && grammar.has("plain-verb-after", after))) return true;
  return (
    grammar.has("bare-verb-before", before) &&
    (grammar.has("bare-verb-after", after) ||
      (grammar.has("plain-verb-term", term) && grammar.has("modal", before.slice(-4))))
  );
}

/** With nothing to mark it as advice, a term is advice only if it makes up most of its clause, or follows a "then". */
function standsAlone({ before, after, clause: { grammar } }: Use, sense: AdviceSense, isConditional: boolean): boolean {
  if (grammar.has("then-before", before)) return true;
  if (sense.needsCue) return sense.action === "watch" && (grammar.has("still-term", before) || before + after === "");
  if (sense.action === "watch" && !sense.isWeak && after === "") return true;
  const length = (text: string): number => text.replace(/[\dA-Z.\ue000]+/g, "").length;
  const lead = isConditional || grammar.has("now-term", before) ? 0 : length(before);
  return lead <= 8 && (length(after) <= 6 || lead <= (sense.action === "watch" ? 4 : 0));
}

/** Whether a purchase is left until something has become clear, in this clause or the one before. */
function isPutOff({ before, clause }: Use): boolean {
  const { grammar } = clause;
  if (grammar.has("put-off-before", before)) return true;
  const earlier = [clause.previous, clause.previous?.previous];
  return (
    grammar.has("only-then", before) && earlier.some((other) => other && grammar.has("waiting-clause", other.text))
  );
}

function interpret(use: Use, { start, end }: Span, sense: AdviceSense): Advice | undefined {
  const { clause, term, before, after } = use;
  const { grammar } = clause;
  if (!sense.action || sense.isRatingOnly || clause.isQuestion || !isVerb(use)) return undefined;
  const negation = negationOf(use);
  const lateNegation = negation ? undefined : grammar.find("negated-after", after)?.[0];
  const isNegated = Boolean(negation ?? lateNegation);
  const isChance = grammar.has("chance-after", after) && !grammar.has("no-chance", before);
  const isStopLevel =
    grammar.has("stop-term", term) &&
    !isNegated &&
    (grammar.has("stop-level-after", after) || grammar.has("stop-level-before", before));
  const hasModalAfter = grammar.has("modal-after", after);
  const hasModal =
    hasModalAfter || grammar.has("modal", before.slice(-16)) || (negation !== undefined && negation !== "不");
  const isUrged =
    grammar.has("urged-before", before) ||
    grammar.has("urged-after", after) ||
    grammar.has("urging-term", term) ||
    isChance ||
    isNegated ||
    isStopLevel;
  const cue: Cue = hasModal ? "modal" : isUrged ? "adverb" : "none";

  if (isReport(use, cue) || (cue === "none" && grammar.has("habit-before", before))) return undefined;
  const isPredicate =
    isChance ||
    isStopLevel ||
    hasModalAfter ||
    lateNegation ||
    (hasModal && grammar.has("emphasis-after", after)) ||
    (isNegated && grammar.has("verdict-after", after));
  if (
    (!hasModalAfter && grammar.has("holders-after", after)) ||
    (cue === "none" && grammar.has("holding-after", after))
  )
    return undefined;
  if (!hasModal && !isNegated && sense.action === "watch" && grammar.has("watch-noun-before", before)) return undefined;
  if (!isPredicate && grammar.has(sense.action === "watch" ? "watch-noun-after" : "noun-after", after))
    return undefined;
  if (grammar.has("chance-after", after) && !isChance && !isNegated && sense.action !== "watch") return undefined;
  const condition = conditionOf(clause, { start, end });
  if (
    !hasModal &&
    grammar.has("supposed-before", before) &&
    (grammar.has("supposed-end", after) || !grammar.has("price-event", before))
  )
    return undefined;
  if (!isNegated && grammar.has("supposed-after", after)) return undefined;
  if (cue === "none" && !standsAlone(use, sense, condition !== undefined)) return undefined;

  const said = isStopLevel ? "hold" : sense.action;
  const action = isNegated ? NEGATED[said] : said === "buy" && isPutOff(use) ? "watch" : said;
  if (!action) return undefined;
  return {
    start: start - (negation ?? grammar.find("lead-in-before", before)?.[0] ?? "").length,
    end: end + (lateNegation ?? grammar.find("tail-after", after)?.[0] ?? "").length,
    action,
    condition,
    isNegated,
    rank:
      (cue === "none" && clause.text.length > term.length + 2 ? RANK.uncued : 0) +
      (isNegated || isStopLevel ? RANK.negated : sense.isWeak ? RANK.weak : 0) +
      (condition ? RANK.conditional : 0),
  };
}

/** Each piece of advice in a clause. `comment` is the whole folded text. */
export function adviceIn(clause: Clause, comment: string): Advice[] {
  const { grammar } = clause;
  const found: Advice[] = [];
  const hits = longestWins(clause.hits.filter(({ entry }) => entry.advice));
  for (const [index, hit] of hits.entries()) {
    const sense = hit.entry.advice as AdviceSense;
    const use = { clause, term: hit.entry.text, before: textBefore(clause, hit), after: textAfter(clause, hit) };
    const [last, next] = [hits[index - 1], hits[index + 1]];
    const isAdverb = next?.start === hit.end && grammar.has("size-term", use.term);
    const isAlternative = last !== undefined && grammar.has("or-term", use.before.slice(last.end - clause.start));
    if (!sense.action || isAdverb || isAlternative || isFormerRating(use)) continue;
    const advice = isRating(use, comment, sense.isRatingOnly)
      ? { start: hit.start, end: hit.end, action: sense.action, isRating: true, rank: RANK.rating }
      : interpret(use, hit, sense);
    if (advice) found.push(advice);
  }
  return found;
}

/** Advice for now beats advice on a condition, positive beats negated, and otherwise the first stands. */
export function mainAdvice(pieces: Advice[]): Advice | undefined {
  // "Do not buy now; buy if it breaks out" is advice to wait.
  const forbidsBuying = pieces.some(
    ({ isNegated, action, condition }) => isNegated && action === "watch" && !condition,
  );
  let best: Advice | undefined;
  for (const piece of pieces) {
    if (forbidsBuying && piece.action === "buy" && piece.condition) continue;
    if (!best || piece.rank > best.rank) best = piece;
  }
  return best;
}
