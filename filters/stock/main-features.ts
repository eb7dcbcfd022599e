import { textAfter } from "./clauses.ts";
import type { Feature } from "./features.ts";
import type { Trend } from "./lexicons.ts";
import type { Span } from "./spans.ts";
import { isAsserted } from "./trend.ts";

const MOST_FEATURES = 2;
/** A second feature must weigh this much. */
const LEAST_WEIGHT = 1;
const WEIGHT = { strong: 2, directed: 1, long: 1, agreeing: 1, level: 1, unasserted: -2 };

interface Phrase extends Span {
  text: string;
  weight: number;
}

function phraseOf(feature: Feature, trend: Trend | null, isMove: boolean): Phrase {
  const { start, end, clause, isWeak } = feature;
  const { grammar } = clause;
  const text = clause.text.slice(start - clause.start, end - clause.start);
  const after = textAfter(clause, feature);
  const tail =
    grammar.find("modifier-after", after) ??
    (grammar.has("level-term", text) ? grammar.find("price-after", after) : undefined);
  const weight =
    (isWeak ? 0 : WEIGHT.strong) +
    (feature.trend ? (isMove ? WEIGHT.directed : -WEIGHT.directed) : 0) +
    (text.length > 3 ? WEIGHT.long : 0) +
    (trend && feature.trend === trend ? WEIGHT.agreeing : 0) +
    (grammar.has("level", text) ? WEIGHT.level : 0) +
    (isAsserted(feature) ? 0 : WEIGHT.unasserted);
  return { start, end: end + (tail?.[0].length ?? 0), text, weight };
}

/**
 * The two features that say most, in text order. Where there are more, neighbours are first joined: 放量 + 涨停.
 * `moves` are those that speak of the price.
 */
export function mainFeatures(features: Feature[], moves: Feature[], trend: Trend | null): Span[] {
  const phrases: Phrase[] = [];
  for (const phrase of features.map((feature) => phraseOf(feature, trend, moves.includes(feature)))) {
    const last = phrases.at(-1);
    if (phrases.some(({ text }) => text.includes(phrase.text))) continue;
    if (features.length > MOST_FEATURES && last && last.end >= phrase.start)
      Object.assign(last, {
        end: phrase.end,
        text: last.text + phrase.text,
        weight: Math.max(last.weight, phrase.weight) + 0.5,
      });
    else phrases.push(phrase);
  }
  return phrases
    .sort((a, b) => b.weight - a.weight)
    .filter(({ weight }, rank) => rank < MOST_FEATURES && (rank === 0 || weight >= LEAST_WEIGHT))
    .sort((a, b) => a.start - b.start);
}
