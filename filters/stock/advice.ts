import { BLANK, type Clause, textAfter, textBefore } from "./clauses.ts";
import { conditionOf } from "./conditions.ts";
import { ADVERBS, IFS, MODALS, NEGATIONS, URGING, WIDE_NEGATIONS } from "./grammar.ts";
import type { Action, AdviceSense } from "./lexicons.ts";
import { isFormerRating, isRating } from "./ratings.ts";
import { type Cue, isReport, type Use } from "./reports.ts";
import { longestWins, pattern, type Span } from "./spans.ts";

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

const MODAL = pattern`${MODALS}`;
const URGED = pattern`${URGING}地?${ADVERBS}{0,2}$|${"大家 兄弟们 短线 中线 长线 长期 中期"}$`;
const STARTS_URGING = pattern`^${URGING}|^快|待涨$`;
const MODAL_AFTER = pattern`^${"观望 等待 一下 下 操作 比较 较"}?${"为主 为宜 为好 为佳 为上 为妙 即可 就好 就行 就对 就是了 吧+[啊呀哈]*$ 最好 好$ 合适 安全 是上策 正当时 的?可以了?$ 没问题"}`;
const CHANCE = pattern`^的?${"绝好 绝佳 极佳 最佳 最好 大好 好 良好 最后 不错"}?的?${"机会 时机 良机 时候 位置 点$ 信号 价值"}`;
const LEAD_IN = pattern`(?:${URGING}|${ADVERBS}){1,2}$|${"建议 可以 可 考虑 值得 应该 该 不妨"}$`;
const TAIL = pattern`^${"为主 为宜 为好 即可"}`;

/** A verb of one character is a verb only between words such as these. */
const BEFORE_BARE_VERB = pattern`(?:${MODALS}|${URGING}|${NEGATIONS}|${"再 先 就 则 快 不 位 价 近 右 下 上 去 着 于 续 反弹 回调 轻易 盲目 随便 现在 \\d"})$`;
const AFTER_BARE_VERB = pattern`^${`$ 了 吧 啊 呀 哦 啦 的(?![很太挺不比]) 他 掉 点 些 一[点些下部半会] 部分 为 即可 就 比较 这 该 此 它 [\\dA-Z${BLANK}]`}`;
const PLAIN_BARE_VERB = /^[买卖抛]$/;

const ENDS_NEGATION =
  "而 但 反(?!弹) (?<![这那两几一])只 (?<![天在上])就 可以 应该 坚[定决持] 耐心 果断 担心 害怕 怕 慌(?!性) 犹豫 错过 忘 着急了 紧(?!跟)";
const NEGATION = pattern`${WIDE_NEGATIONS}(?:(?!${ENDS_NEGATION}).){0,14}$|${NEGATIONS}(?:(?!${ENDS_NEGATION}|逢[低高]).){0,6}$|不${"太 怎么 会[太很] 再 去 轻易 盲目 会 [太大]?会[考选][虑择].{0,2} 太?愿意 在.{1,5}"}?$`;
const DOUBLE_NEGATION = pattern`${"不得不 不能不 何不 还不 不是不能 不是不可以 并非不能 未尝不可"}.{0,4}$`;
const NEGATION_AFTER = pattern`^的?(?:${"我 个人"}${"认为 觉得"})?.{0,3}?${`有风险 充满风险 风险[较很太偏]?[大高] [需要须宜应]谨慎 [需要须宜应]慎重 不可取 不明智 不合适 不适合 划不来 不划算 不着急 不要急 没有?必要
  意义.?不大 价值不大 为时尚早 为时过早 意思不大 不太?理性 不[太是]好 [尚还]早 时机[尚还]?[未不] 不是时候 就不必 [需要]耐心等`}`;
const NO_REASON = /^的(?:理由|必要)/;
const NO_CHANCE = /没|不会?给|错过|失去/;

const NOUN = pattern`^${`的 后 之后 以来 时 前(?![期面]) 价(?!值) 盘 者 人 量 额 期(?!待) 意愿 情绪 气氛 氛围 态度$ 心态 成本 比例 数量 数据 计划 公告 股份 力度
  迹象 排名 决心 周期 占 目标[价位] 区域 行为 动作 资金 动能 力量 名单 过程 难 理由 点位 走势 思路 越来 与否 和 还是 是(?!上策)`}`;
/** 关注 takes any noun as its object, so little that follows can make it one. */
const WATCH_AS_NOUN = /^(?:的|度|者|人数|情绪|气氛|氛围|少|较少)/;
/** In 建议没有进场的不要追高, the first verb says who is meant. */
const NAMES_HOLDERS = pattern`^的(?:人|朋友|投资者)?(?:${MODALS}|${URGING}|${NEGATIONS})`;
/** 一涨就卖 describes a habit. */
const HABIT = /(?:一(?![旦定])|每次|总是)[^\d]{1,4}就.{0,2}$/;
const SUPPOSED = pattern`(?:${IFS}|${"即使 即便 既然 就算 无论 不管 虽然 是否 能否"})[^则就再便]{0,8}$`;
const WAITS_FOR_SIGN = pattern`${"等待 等到 等 待"}[^\d]*再.{0,4}$|${"等待 静待 等候 寻找"}[^\d]{0,6}$`;
/** 明朗后再买 and 有机会再买 put the purchase off, with no price at which to make it. */
const PUTS_OFF = pattern`${"明确 明朗 确认 稳定 走平 机会(?=再)"}[^\d]{0,3}再.{0,6}$`;
const WAITS = pattern`${"等待 等到 静待 ^先?等"}[^\d]*$`;
/** Who holds how much is a fact about owners. */
const HOLDING = pattern`^${`大量 不少 很多 少量的 多年 [\\d.]+[%万亿] .{2,4}多年`}`;
const POSITION_SIZE = /^[全满重]仓$/;
/** 止损位 and 止损设在 are advice to keep the share, with a floor under it. */
const STOP_TERM = /^[止停][损盈]$/;
const STOP_LEVEL = pattern`^${"位 点 价 线 保护 就?[设放定看] 可以?[设放] 考虑 参考 在 为 \\d"}`;
const STOP_SETTING = pattern`${"设 做好 一个 带好 带上 注意 跟踪 追踪 移动 提高 上移 为 做"}[^破]{0,7}$`;

/** The words before a term that negate it. */
function negationOf({ before, after }: Use): string | undefined {
  if (DOUBLE_NEGATION.test(before)) return undefined;
  return (NO_REASON.test(after) ? /没有?.{0,2}$/ : NEGATION).exec(before)?.[0];
}

function isVerb({ term, before, after }: Use): boolean {
  // What is considered, if nothing is named, is buying.
  if (term === "考虑") return /^(?:一?下)?[了的吧]?$/.test(after) && /[可以得不]$/.test(before);
  if (term.length > 1 || (PLAIN_BARE_VERB.test(term) && /^(?:就行|就对|即可)/.test(after))) return true;
  return (
    BEFORE_BARE_VERB.test(before) &&
    (AFTER_BARE_VERB.test(after) || (PLAIN_BARE_VERB.test(term) && MODAL.test(before.slice(-4))))
  );
}

/** With nothing to mark it as advice, a term is advice only if it makes up most of its clause, or follows a "then". */
function standsAlone({ before, after }: Use, sense: AdviceSense, isConditional: boolean): boolean {
  if (/[再就则快]$/.test(before)) return true;
  if (sense.needsCue)
    return sense.action === "watch" && /^(?:继续|先)$|^$/.test(before) && (before !== "" || after === "");
  if (sense.action === "watch" && !sense.isWeak && after === "") return true;
  const length = (text: string): number => text.replace(/[\dA-Z.\ue000]+/g, "").length;
  const lead = isConditional || /^(?:现在|此时)$/.test(before) ? 0 : length(before);
  return lead <= 8 && (length(after) <= 6 || lead <= (sense.action === "watch" ? 4 : 0));
}

/** Whether a purchase is left until something has become clear, in this clause or the one before. */
function isPutOff({ before, clause }: Use): boolean {
  if (WAITS_FOR_SIGN.test(before) || PUTS_OFF.test(before)) return true;
  const earlier = [clause.previous, clause.previous?.previous];
  return before.startsWith("再") && earlier.some((other) => other && WAITS.test(other.text));
}

function interpret(use: Use, { start, end }: Span, sense: AdviceSense): Advice | undefined {
  const { clause, term, before, after } = use;
  if (!sense.action || sense.isRatingOnly || clause.isQuestion || !isVerb(use)) return undefined;
  const negation = negationOf(use);
  const lateNegation = negation ? undefined : NEGATION_AFTER.exec(after)?.[0];
  const isNegated = Boolean(negation ?? lateNegation);
  const isChance = CHANCE.test(after) && !NO_CHANCE.test(before);
  const isStopLevel = STOP_TERM.test(term) && !isNegated && (STOP_LEVEL.test(after) || STOP_SETTING.test(before));
  const hasModalAfter = MODAL_AFTER.test(after);
  const hasModal = hasModalAfter || MODAL.test(before.slice(-16)) || (negation !== undefined && negation !== "不");
  const isUrged = URGED.test(before) || STARTS_URGING.test(term) || isChance || isNegated || isStopLevel;
  const cue: Cue = hasModal ? "modal" : isUrged ? "adverb" : "none";

  if (isReport(use, cue) || (cue === "none" && HABIT.test(before))) return undefined;
  // In 可以继续持有的, the 的 only adds emphasis.
  const isPredicate =
    isChance ||
    isStopLevel ||
    hasModalAfter ||
    lateNegation ||
    (hasModal && /^[的和]/.test(after)) ||
    (isNegated && after.startsWith("是"));
  if ((!hasModalAfter && NAMES_HOLDERS.test(after)) || (cue === "none" && HOLDING.test(after))) return undefined;
  if (!hasModal && !isNegated && sense.action === "watch" && /(?<![真切心续])的$/.test(before)) return undefined;
  if (!isPredicate && (sense.action === "watch" ? WATCH_AS_NOUN : NOUN).test(after)) return undefined;
  if (CHANCE.test(after) && !isChance && !isNegated && sense.action !== "watch") return undefined;
  const condition = conditionOf(clause, { start, end });
  // 如果买入 supposes the trade, where 如果跌破10元止损 advises it.
  if (!hasModal && SUPPOSED.test(before) && (after.endsWith("的话") || !/[破涨跌弹调稳\d]|当然/.test(before)))
    return undefined;
  if (cue === "none" && !standsAlone(use, sense, condition !== undefined)) return undefined;

  const said = isStopLevel ? "hold" : sense.action;
  const action = isNegated ? NEGATED[said] : said === "buy" && isPutOff(use) ? "watch" : said;
  if (!action) return undefined;
  return {
    start: start - (negation ?? LEAD_IN.exec(before)?.[0] ?? "").length,
    end: end + (lateNegation ?? TAIL.exec(after)?.[0] ?? "").length,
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
  const found: Advice[] = [];
  const hits = longestWins(clause.hits.filter(({ entry }) => entry.advice));
  for (const [index, hit] of hits.entries()) {
    const sense = hit.entry.advice as AdviceSense;
    const use = { clause, term: hit.entry.text, before: textBefore(clause, hit), after: textAfter(clause, hit) };
    const [last, next] = [hits[index - 1], hits[index + 1]];
    // 全仓 in 全仓卖出 only says how much, and 卖出还是持有 leaves the choice open.
    const isAdverb = next?.start === hit.end && POSITION_SIZE.test(use.term);
    const isAlternative = last?.end === hit.start - 2 && use.before.endsWith("还是");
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
