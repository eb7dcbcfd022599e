import { textAfter, textBefore } from "./clauses.ts";
import { isSupposed } from "./conditions.ts";
import type { Feature } from "./features.ts";
import type { Trend } from "./lexicons.ts";

const LEAST_WEIGHT = 0.45;

/** Whether a feature is said to hold, and not only asked about, supposed, doubted or named as the occasion for a trade. */
export function isAsserted(feature: Feature): boolean {
  const { clause } = feature;
  const { grammar } = clause;
  const [before, after] = [textBefore(clause, feature), textAfter(clause, feature)];
  return !(
    clause.isQuestion ||
    isSupposed(clause, feature) ||
    grammar.has("doubted-before", before) ||
    grammar.has("occasion-before", before) ||
    grammar.has("occasion-after", after)
  );
}

/** Whether the last word for a span of time, in this clause or the one before, is for the short or the long term. */
function termOf({ clause }: Feature, said: string): "short" | "long" | undefined {
  const text = `${clause.previous?.text ?? ""},${said}`;
  const [short = -1, long = -1] = ["short-term-view", "long-term-view"].map(
    (list) => clause.grammar.findAll(list, text).at(-1)?.index,
  );
  return short > long ? "short" : long > short ? "long" : undefined;
}

function weightOf(feature: Feature): number {
  const { clause } = feature;
  const { grammar } = clause;
  const [before, after] = [textBefore(clause, feature), textAfter(clause, feature)];
  if (!isAsserted(feature) || grammar.has("not-price-before", before)) return 0;
  if (grammar.has("ended-after", after) || grammar.has("ended-before", before)) return 0;
  if (grammar.has("level-after", after) && !grammar.has("took-place", before)) return 0;
  let weight = feature.isWeak ? 0.5 : 1;
  const words = clause.text.slice(before.length, clause.text.length - after.length);
  if (grammar.has("over-after", after)) weight *= 0.4;
  else if (
    grammar.has("forecast-term", words) ||
    grammar.has("forecast", before + words) ||
    grammar.has("forecast-after", after)
  )
    weight *= 3;
  else if (grammar.has("over", before + words)) weight *= 0.5;
  else if (grammar.has("past", before)) weight *= 0.9;
  if (grammar.has("contrast", before)) weight *= 1.3;
  if (grammar.has("market", before)) weight *= 0.9;
  const term = termOf(feature, before + words);
  return term === "long" ? Math.min(weight, 0.9) : term === "short" ? weight * 1.5 : weight;
}

/** Where the price is said to go. A forecast beats the past, and the short term beats the long. */
export function trendOf(features: Feature[]): Trend | null {
  const votes = { up: 0, down: 0, flat: 0 };
  let leader: Trend | null = null;
  for (const feature of features) {
    // That a fall has not come, or a breakout, says little of what will.
    if (!feature.trend || feature.isNegated) continue;
    const { grammar } = feature.clause;
    const trend = grammar.has("unlikely-after", textAfter(feature.clause, feature)) ? "flat" : feature.trend;
    votes[trend] += weightOf(feature);
    if (votes[trend] >= (leader ? votes[leader] : LEAST_WEIGHT)) leader = trend;
  }
  return leader;
}
