import { type Clause, textBefore } from "./clauses.ts";
import { IFS, MODALS } from "./grammar.ts";
import { pattern, type Span } from "./spans.ts";

const IF = pattern`${IFS}`;
/** A price event is a condition even without 如果: 跌破10元止损, 不破可持有. */
const EVENT = pattern`${"不跌破 未跌破 不破 不突破 不能突破 不能站 站不上 否则"}|(?<!已|已经)${"跌破 破位 击穿 失守 突破 站稳 站上 企稳 走强 走弱 破"}(?=.{0,8}${"则 就 再 后 时 才 方可 可 要 应 考虑"}|[\d一二三四五六七八九十].{0,7}$|${"年线 均线 支撑 前低 前高"}?$)|${"等待 等到 等 待"}(?!.{0,4}[到至]\d).+(?=再)`;
const LEVEL_BREAK = pattern`^${"跌破 不破 失守 击穿 有效跌破 站稳 站上 突破"}(?:[\d.]+[元块点]?|$)|(?:.{4}|[好破稳涨跌有])的话$`;
const ON_LEVEL = /(?:破|站稳|站上|失守|守住).{0,8}则/;
const CONSEQUENCE = pattern`(?:${"则 就 那么 那 便 再 才 方可 还是 反而 仍 不$ 逢[低高] 果断 坚决 及时 立即 继续$"}|${MODALS}).*$`;
const MODAL = pattern`${MODALS}`;
const THEN = pattern`${"则 就 那么 便 再 才 将 会"}`;

const advises = ({ hits }: Clause): boolean => hits.some(({ entry }) => entry.advice?.action && entry.text.length > 1);

/** What a piece of advice depends on: the opening of its own clause, or the clause before. */
export function conditionOf(clause: Clause, advice: Span): Span | undefined {
  const before = textBefore(clause, advice);
  const opening = IF.exec(before) ?? EVENT.exec(before);
  if (opening) {
    const skipped = opening.index + opening[0].length;
    const end = skipped + before.slice(skipped).replace(CONSEQUENCE, "").length;
    return { start: clause.start + opening.index, end: clause.start + end };
  }
  const { previous } = clause;
  if (!previous) return undefined;
  const earlier = IF.exec(previous.text) ?? LEVEL_BREAK.exec(previous.text);
  // A clause that has its own consequence does not reach into the next.
  if (!earlier || THEN.test(previous.text) || advises(previous) || MODAL.test(previous.text.slice(earlier.index)))
    return undefined;
  return { start: previous.start + (earlier[0].endsWith("的话") ? 0 : earlier.index), end: previous.end };
}

/** Whether a move is only supposed: it stands in an if-clause, or follows from one. */
export function isSupposed(clause: Clause, move: Span): boolean {
  const before = textBefore(clause, move);
  if (IF.test(before) || ON_LEVEL.test(before) || clause.text.endsWith("的话")) return true;
  const { previous } = clause;
  return (
    previous !== undefined && !THEN.test(previous.text) && (IF.test(previous.text) || LEVEL_BREAK.test(previous.text))
  );
}
