import { BLANK, type Clause, textAfter, textBefore } from "./clauses.ts";
import { conditionOf } from "./conditions.ts";
import { ADVERBS, IFS, MODALS, NEGATIONS, OTHERS, PAST, URGING } from "./grammar.ts";
import type { Action, AdviceSense } from "./lexicons.ts";
import { longestWins, pattern, type Span } from "./spans.ts";

export interface Advice extends Span {
  action: Action;
  condition: Span | undefined;
  isRating: boolean;
  /** Of several pieces of advice, the one that ranks highest counts. */
  rank: number;
}

/** An advice term in its clause. */
interface Use extends Span {
  sense: AdviceSense;
  clause: Clause;
  term: string;
  before: string;
  after: string;
}

const NEGATED: Record<Action, Action | undefined> = { buy: "watch", sell: "hold", hold: "sell", watch: undefined };
const RANK = { rating: 20, plain: 10, uncued: -1, negated: -3, conditional: -2.5, conditionalBuy: -4, weak: -5 };

const MODAL = pattern`${MODALS}`;
const UP_TO_LAST_MODAL = pattern`^.*${MODALS}`;
const URGED = pattern`${URGING}(?:${ADVERBS}){0,2}$`;
const STARTS_URGING = pattern`^${URGING}`;
const CUE_AFTER = pattern`^(?:${"观望 等待 一下 下 操作"})?${"为主 为宜 为好 为佳 为上 为妙 即可 就好 就行 就对 就是 吧 最好 较好 比较好 是上策 正当时 可以$"}`;
const CHANCE = pattern`^的?${"绝好 绝佳 最佳 最好 大好 好 良好 最后"}?的?${"机会 时机 良机 时候 点$ 信号 价值"}`;
const LEAD_IN = pattern`(?:${URGING}|${ADVERBS}){1,2}$|${"建议 可以 可 考虑 值得 应该 该 不妨"}$`;
const TAIL = pattern`^${"为主 为宜 为好 即可"}`;
/** A verb of one character is a verb only between words such as these. */
const BEFORE_BARE_VERB = pattern`(?:${MODALS}|${URGING}|${NEGATIONS}|${"再 先 就 快 不 位 价 近 右 下 上 去 着 于 反弹 回调 轻易 盲目 随便 现在 \\d"})$`;
const AFTER_BARE_VERB = pattern`^${"$ 了 吧 啊 呀 哦 啦 的 掉 点 些 一[点些下部半会] 部分 为 即可 就 比较 这 该 此 它 \\d"}|^${BLANK}`;

const NEGATION = pattern`${NEGATIONS}(?:(?!${"而 但 反 只 就 可以 应该 逢[低高] 坚[定决持] 耐心 果断 担心 害怕 怕 慌 犹豫 错过 忘 着急了"}).){0,8}$|不${"再 去 轻易 盲目 会 会考虑"}?$`;
const DOUBLE_NEGATION = pattern`${"不得不 不能不 何不 不是不能 不是不可以 并非不能 未尝不可"}.{0,4}$`;
const NEGATION_AFTER = pattern`^的?.{0,3}?${"有风险 风险[较很太偏]?[大高] 需谨慎 要谨慎 须谨慎 需慎重 要慎重 不可取 不明智 不合适 没有?必要 意义不大 价值不大 为时尚早 为时过早 [尚还]早 时机未到 时机不成熟 时机[尚还]未 就不必"}`;

const FIRST_PERSON = pattern`(?:我(?![国们])|本人|老子|俺|咱)(?!.*${"觉得 认为 建议 倾向 感觉 意见 看法 观点 是你 相信 推荐"}|${"看[^好] 想[^买卖加] 的话"})`;
const OTHER_PERSON = pattern`${OTHERS}(?!${"股 板块 类 面 行业"})`;
const READER = pattern`${"投资者 大家 兄弟 朋友 各位 散户 你 您 操作上 策略 [持空轻重]仓者 稳健者 激进者"}`;
const EARLIER = pattern`${PAST}`;
const TODAYS_TRADE = pattern`^${"今天 今日 今早 早上 早盘 上午 尾盘"}|${"准备 打算 计划 想 敢 舍得 懒得 挂单 等着 坐等"}`;
const DONE = pattern`^${"了 过 完 成功 中$ 至今 [到至]\\d [\\d.]+[万千W]?[股手] [\\d一两二三四五六七八九十几]+[万千百][股手]?"}`;
const NOUN = pattern`^${"的 后 之后 以来 时 前 价(?!值) 盘 者 人 量 额 期 意愿 情绪 气氛 氛围 态度$ 心态 成本 比例 数量 计划 公告 股份 力度 迹象 行为 动作 资金 动能 力量 度 名单 过程 难"}`;
const SUPPOSED = pattern`(?:${IFS}|${"即使 即便 既然 就算 无论 不管 虽然 是否 能否"})[^则就再便]{0,8}$`;
const WAIT_FOR_SIGN = pattern`${"等待 等到 等 待"}[^\d]*再.{0,4}$|${"等待 静待 等候 寻找"}[^\d]{0,6}$`;
/** 止损位 and 止损设在: advice to keep the share, with a floor under it. */
const STOP_TERM = /^[止停][损盈]$/;
const STOP_LEVEL = pattern`^${"位 点 价 线 保护 就?[设放定看] 可以?[设放] 考虑 参考 在 为 \\d"}`;
const STOP_SETTING = pattern`${"设 做好 带好 带上 注意 跟踪 追踪 移动 提高 上移 为 做"}[^破]{0,7}$`;

const RATING_AFTER = /^["”」'’)]?(?:-?[AB])?["”」]?的?(?:投资)?评级/;
const RATING_BEFORE = pattern`(?:${"给予 给与 予以 首予 维持 重申 上调至 下调至 调高至 调低至 调整为 上调为 下调为 评级为 评级至 评级 评为"})["“「'‘]?(?:强烈|谨慎|审慎)?$`;
const FORMER_RATING = /[由从]["“「]?$|(?:前次|上次|原)评级/;
const RATING_NOTE = /^\((?:首次|维持|上调|下调|调高|调低)/;
const RATING_CONTEXT = /评级|研报|点评|报告|(?:证券|国际|控股)[^,。]{0,4}[-:]|-\d{6,8}\s/;

/** The advice terms of a clause, longest match first. */
export function adviceTermsOf(clause: Clause): Clause["hits"] {
  return longestWins(clause.hits.filter(({ entry }) => entry.advice));
}

function isRating({ before, after, clause, sense }: Use, comment: string): boolean {
  if (FORMER_RATING.test(before)) return false;
  if (RATING_AFTER.test(after) || (RATING_BEFORE.test(before) && (after.length < 2 || /^["”」(]/.test(after))))
    return true;
  if (before !== "") return false;
  const standsAlone = after === "" && (clause.previous !== undefined || clause.start > 0);
  return (
    RATING_NOTE.test(after) ||
    (standsAlone &&
      (RATING_CONTEXT.test(comment) || (sense.isRatingOnly && /\s/.test(comment.charAt(clause.start - 1)))))
  );
}

/** Whether the term tells of a trade, the writer's or anyone's, and does not ask for one. */
function isReport({ before, after, clause }: Use, hasModal: boolean, isUrged: boolean): boolean {
  if (hasModal) {
    const subject = before.replace(UP_TO_LAST_MODAL, "");
    const isAboutOthers = OTHER_PERSON.test(before) && !READER.test(before) && !/建议|可|不妨|值得/.test(before);
    return isAboutOthers || FIRST_PERSON.test(subject) || /我(?:[也就还都]?要|准备|选择|只)/.test(before);
  }
  if (FIRST_PERSON.test(before) || (OTHER_PERSON.test(before.slice(-12)) && !READER.test(before))) return true;
  if (EARLIER.test(before.slice(-8)) || DONE.test(after)) return true;
  if (isUrged) return false;
  const previous = clause.previous?.text ?? "";
  return TODAYS_TRADE.test(before) || (before.length > 0 && before.length < 3 && FIRST_PERSON.test(previous));
}

function interpret(use: Use, comment: string): Advice | undefined {
  const { sense, clause, term, before, after, start, end } = use;
  if (!sense.action) return undefined;
  if (isRating(use, comment))
    return { start, end, action: sense.action, condition: undefined, isRating: true, rank: RANK.rating };
  if (sense.isRatingOnly || clause.isQuestion || FORMER_RATING.test(before)) return undefined;
  if (term.length === 1 && !(BEFORE_BARE_VERB.test(before) && AFTER_BARE_VERB.test(after))) return undefined;

  const negation = DOUBLE_NEGATION.test(before) ? null : NEGATION.exec(before);
  const lateNegation = negation ? null : NEGATION_AFTER.exec(after);
  const isNegated = negation !== null || lateNegation !== null;
  const isChance = CHANCE.test(after);
  const hasModal = MODAL.test(before.slice(-16)) || CUE_AFTER.test(after) || (negation?.[0].length ?? 0) > 1;
  const isUrged = URGED.test(before) || STARTS_URGING.test(term) || isChance;
  const isStopLevel = STOP_TERM.test(term) && !isNegated && (STOP_LEVEL.test(after) || STOP_SETTING.test(before));
  const condition = conditionOf(clause, use);
  const isCued = hasModal || isUrged || isNegated || isStopLevel;

  if (isReport(use, hasModal, isUrged)) return undefined;
  if (SUPPOSED.test(before) && !hasModal && (after !== "" || !condition) && !isUrged) return undefined;
  const isEmphatic = after.startsWith("的") && hasModal;
  if (NOUN.test(after) && !(isChance || isEmphatic || isStopLevel || lateNegation || CUE_AFTER.test(after)))
    return undefined;
  if (!isCued) {
    // With nothing to mark it as advice, only a term that makes up most of a short clause is one.
    const lead = condition ? "" : before.replace(/[\d.\ue000]+/g, "");
    const isFollowUp = /[再就则快]$/.test(before);
    if (sense.needsCue && !isFollowUp) return undefined;
    if (!isFollowUp && (lead.length > 7 || (after.length > 6 && lead.length > 2))) return undefined;
  }

  let action: Action | undefined = isStopLevel ? "hold" : sense.action;
  if (isNegated) action = NEGATED[action];
  else if (action === "buy" && WAIT_FOR_SIGN.test(before)) action = "watch";
  if (!action) return undefined;
  const rank =
    RANK.plain +
    (isCued ? 0 : RANK.uncued) +
    (isNegated || isStopLevel ? RANK.negated : sense.isWeak ? RANK.weak : 0) +
    (!condition ? 0 : action === "buy" ? RANK.conditionalBuy : RANK.conditional);
  return {
    start: start - ((negation ?? LEAD_IN.exec(before))?.[0].length ?? 0),
    end: end + ((lateNegation ?? TAIL.exec(after))?.[0].length ?? 0),
    action,
    condition,
    isRating: false,
    rank,
  };
}

/** Each piece of advice in a clause. `comment` is the whole folded text. */
export function adviceIn(clause: Clause, comment: string): Advice[] {
  const found: Advice[] = [];
  for (const hit of adviceTermsOf(clause)) {
    const { start, end, entry } = hit;
    const [before, after] = [textBefore(clause, hit), textAfter(clause, hit)];
    const advice = interpret(
      { start, end, sense: entry.advice as AdviceSense, term: entry.text, clause, before, after },
      comment,
    );
    if (advice) found.push(advice);
  }
  return found;
}

/** Advice for now beats advice on a condition, positive beats negated, and otherwise the first stands. */
export function mainAdvice(pieces: Advice[]): Advice | undefined {
  let best = pieces[0];
  for (const piece of pieces) if (best && piece.rank > best.rank) best = piece;
  return best;
}
