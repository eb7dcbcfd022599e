import { BLANK, type Clause, textBefore } from "./clauses.ts";
import type { FeatureSense } from "./lexicons.ts";
import { longestWins, overlap, pattern, type Span } from "./spans.ts";

export interface Feature extends Span, FeatureSense {
  clause: Clause;
  isNegated: boolean;
}

/** The most characters between the two terms of a combination: 跌破 + 了60日 + 均线. */
const WIDEST_GAP = 6;
const MOST_FEATURES = 2;
const ENDS_PHRASE = new RegExp(`[但而则就后和及与或且${BLANK}]`);
const MODIFIER = pattern`(?:${"继续 持续 连续 大幅 小幅 快速 加速 稳步 强劲的? 强势 弱势 反复 向上 向下 高位 低位 区间 再度 技术性 前期 较强 \\d+[日天周]"})$`;
const NEGATION = pattern`(?:${"没有 没 尚未 未能 未见 未(?!来) 不会 不能 无法 无力 难以 很难 难有 难 缺乏 缺少 不具备 不是 并非 结束 不再"})(?:${"有效 明显的? 出现 形成 确认 走出 继续 持续 再 能 有 大幅 什么 特别的? 太大的?"}){0,2}$|不$`;

function combinationsIn({ hits, text, start }: Clause): (Span & FeatureSense)[] {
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
      if (ENDS_PHRASE.test(gap)) break;
      // 走势 + 不是 + 很好 is bad news, but 走势 + 不算 + 很差 is not yet good news.
      const trend = !/不(?!断)|[没未难]/.test(gap) ? sense.trend : sense.trend === "up" ? "down" : null;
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
  let reached = clause.start;
  return longestWins(candidates.filter((span) => !taken.some((other) => overlap(span, other)))).map((span) => {
    const before = textBefore(clause, span).slice(Math.max(reached, span.start - 10) - clause.start);
    const negation = NEGATION.exec(before);
    const start = span.start - ((negation ?? MODIFIER.exec(before))?.[0].length ?? 0);
    reached = span.end;
    return { start, end: span.end, trend: span.trend, isWeak: span.isWeak, clause, isNegated: negation !== null };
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
