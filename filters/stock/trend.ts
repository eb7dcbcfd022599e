import { textAfter, textBefore } from "./clauses.ts";
import { isSupposed } from "./conditions.ts";
import type { Feature } from "./features.ts";
import { FORECASTS, PAST } from "./grammar.ts";
import type { Trend } from "./lexicons.ts";
import { pattern } from "./spans.ts";

const FORECAST = pattern`${FORECASTS}`;
const FORECAST_AFTER = pattern`^的?${"可能 概率 需求 需要 要求 迹象 动力 动能 风险 在即 可期"}`;
const SHORT_TERM = pattern`${"短线 短期"}`;
const LONG_TERM = pattern`${"长线 长期 中线 中期"}`;
const OVER = pattern`${"经过 经历 随着 前期 虽然 尽管 去年 此前 之前"}`;
const EARLIER = pattern`${PAST}`;
/** A move that is only named as the occasion for a trade: 逢回调, 等待突破, 反弹到12元. */
const OCCASION = pattern`${"逢 趁 等 待 遇 借 利用 关注 每次 每逢 任何 能否 是否 操作 希望 但愿"}.{0,4}$|等待.{0,6}$`;
const OCCASION_AFTER = pattern`^${"时 再 就 则 即 都是 的话 者 情况 与否 买入 卖出 减[仓磅持] 加仓 出局 止损 介入 低吸 仍?宜 可(?![能期])"}`;
/** 反弹到12元 names a level, unless the move is told as one that took place: 从9元反弹到12元. */
const TO_LEVEL = /^[到至]\d/;
const TOOK_PLACE = pattern`${"从 由 已 一度 一路 股价"}`;
const ENDED_BEFORE = /(?:结束|终结|扭转|改变了).{0,7}的$/;
const ENDED = pattern`^.{0,2}${"已经?结束 告一段落 难以持续 难以为继 难持续 不再 无望 不可持续"}`;
const UNLIKELY = pattern`^.{0,4}${"可能性?也?不会?[很太]?大 可能性?[较很]小 概率也?不会?[很太]?大 概率[较很][小低] 难度[较很]大 希望不大"}`;
const NOT_A_PRICE = pattern`${"业绩 利润 盈利 营收 收入 销量 产量 产能 订单 需求 成本 毛利率? 净利 经济 失业 人数 疫情 通胀 GDP 油价 美元 利率 费用 业务 产品 技术(?![性面上])"}.{0,4}$`;
const DOUBTED = pattern`${"不能确定 不能确认 不确定 不能?代表 不意味 不能说 难说 难言 谈不上"}.{0,6}$`;
/** These forecast by themselves: 看涨, 必跌. */
const OWN_FORECAST = /^(?:看[涨跌多空高淡]|[必会要][涨跌])/;
const LEAST_WEIGHT = 0.45;

function weightOf(feature: Feature): number {
  const { clause } = feature;
  const [before, after] = [textBefore(clause, feature), textAfter(clause, feature)];
  if (clause.isQuestion || isSupposed(clause, feature) || NOT_A_PRICE.test(before)) return 0;
  if (DOUBTED.test(before) || OCCASION.test(before) || OCCASION_AFTER.test(after) || ENDED.test(after)) return 0;
  if (ENDED_BEFORE.test(before) || (TO_LEVEL.test(after) && !TOOK_PLACE.test(before))) return 0;
  let weight = feature.isWeak ? 0.5 : 1;
  const words = clause.text.slice(before.length, clause.text.length - after.length);
  if (OWN_FORECAST.test(words) || FORECAST.test(before) || FORECAST_AFTER.test(after)) weight *= 3;
  else if (OVER.test(before) || /^之?后(?!市)/.test(after)) weight *= 0.5;
  else if (EARLIER.test(before)) weight *= 0.9;
  if (SHORT_TERM.test(before)) weight *= 1.5;
  else if (LONG_TERM.test(before)) weight *= 0.9;
  return weight;
}

/** Where the price is said to go. A forecast beats the past, and the short term beats the long. */
export function trendOf(features: Feature[]): Trend | null {
  const votes = { up: 0, down: 0, flat: 0 };
  let leader: Trend | null = null;
  for (const feature of features) {
    // That a fall has not come, or a breakout, says little of what will.
    if (!feature.trend || feature.isNegated) continue;
    const trend = UNLIKELY.test(textAfter(feature.clause, feature)) ? "flat" : feature.trend;
    votes[trend] += weightOf(feature);
    if (votes[trend] >= (leader ? votes[leader] : LEAST_WEIGHT)) leader = trend;
  }
  return leader;
}
