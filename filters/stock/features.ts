import { type Clause, textBefore } from "./clauses.ts";
import type { FeatureSense } from "./lexicons.ts";
import { longestWins, overlap, type Span } from "./spans.ts";

export interface Feature extends Span, FeatureSense {
  clause: Clause;
  isNegated: boolean;
}

/** The most characters between the two terms of a combination: 跌破 + 了60日 + 均线. */
const WIDEST_GAP = 6;
/** Of those, the most that are not fillers. More make it another phrase. */
const MOST_OTHER_WORDS = 2;

const lengthOf = (matches: RegExpExecArray[]): number => matches.reduce((sum, [text]) => sum + text.length, 0);

function combinationsIn({ hits, text, start, grammar }: Clause): (Span & FeatureSense)[] {
  const found: (Span & FeatureSense)[] = [];
  for (const [index, first] of hits.entries()) {
    const { seconds } = first.entry;
    if (!seconds) continue;
    for (
      let next = index + 1, second = hits[next];
      second && second.start <= first.end + WIDEST_GAP;
      second = hits[++next]
    ) {
      const sense = second.start >= first.end ? seconds.get(second.entry.text) : undefined;
      if (!sense) continue;
      const gap = text.slice(first.end - start, second.start - start);
      if (grammar.has("ends-phrase", gap)) break;
      if (gap.length > MOST_OTHER_WORDS && gap.length - lengthOf(grammar.findAll("filler", gap)) > MOST_OTHER_WORDS)
        continue;
      // 走势 + 不是 + 很好 is bad news, but 走势 + 不算 + 很差 is not yet good news.
      const trend = !grammar.has("negates-phrase", gap) ? sense.trend : sense.trend === "up" ? "down" : null;
      found.push({ start: first.start, end: second.end, trend, isWeak: sense.isWeak });
    }
  }
  return found;
}

/** The features and combinations of a clause, outside the spans that are `taken` by advice. */
export function featuresIn(clause: Clause, taken: Span[]): Feature[] {
  const candidates: (Span & FeatureSense)[] = [];
  for (const { start, end, entry } of clause.hits) if (entry.feature) candidates.push({ start, end, ...entry.feature });
  candidates.push(...combinationsIn(clause));
  const { grammar } = clause;
  let reached = clause.start;
  // Of two that overlap and are as long, as in 要涨停, the weak one gives way.
  const free = candidates
    .filter((span) => !taken.some((other) => overlap(span, other)))
    .sort((a, b) => Number(a.isWeak) - Number(b.isWeak));
  return longestWins(free)
    .filter(({ isIgnored }) => !isIgnored)
    .map((span) => {
      const before = textBefore(clause, span).slice(Math.max(reached, span.start - 10) - clause.start);
      const negation = grammar.find("denied-before", before);
      const start = span.start - ((negation ?? grammar.find("modifier-before", before))?.[0].length ?? 0);
      reached = span.end;
      return {
        start,
        end: span.end,
        trend: span.trend,
        isWeak: span.isWeak,
        clause,
        isNegated: negation !== undefined,
      };
    });
}
