import { type Clause, textBefore } from "./clauses.ts";
import type { FeatureSense } from "./lexicons.ts";
import { longestWins, overlap, type Span } from "./spans.ts";

export interface Feature extends Span, FeatureSense {
  clause: Clause;
  isNegated: boolean;
}

/** The most characters between the two terms of a combination: 跌破 + 了60日 + 均线. */
const WIDEST_GAP = 6;
const MOST_FEATURES = 2;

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
  for (const { start, end, entry } of clause.hits)
    if (entry.feature) candidates.push({ start, end, trend: entry.feature.trend, isWeak: entry.feature.isWeak });
  candidates.push(...combinationsIn(clause));
  const { grammar } = clause;
  let reached = clause.start;
  return longestWins(candidates.filter((span) => !taken.some((other) => overlap(span, other)))).map((span) => {
    const before = textBefore(clause, span).slice(Math.max(reached, span.start - 10) - clause.start);
    const negation = grammar.find("denied-before", before);
    const start = span.start - ((negation ?? grammar.find("modifier-before", before))?.[0].length ?? 0);
    reached = span.end;
    return { start, end: span.end, trend: span.trend, isWeak: span.isWeak, clause, isNegated: negation !== undefined };
  });
}

/** The two features that say most, in text order. Where there are more, neighbours are first joined: 放量 + 涨停. */
export function mainFeatures(features: Feature[]): Span[] {
  if (features.length <= MOST_FEATURES) return features;
  const phrases: (Span & { weight: number })[] = [];
  for (const { start, end, isWeak, trend } of features) {
    const weight = (isWeak ? 0 : 2) + (trend ? 1 : 0) + (end - start > 3 ? 1 : 0);
    const last = phrases.at(-1);
    if (last?.end === start) [last.end, last.weight] = [end, Math.max(last.weight, weight) + 0.5];
    else phrases.push({ start, end, weight });
  }
  return phrases
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MOST_FEATURES)
    .sort((a, b) => a.start - b.start);
}
