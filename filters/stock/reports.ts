import type { Clause } from "./clauses.ts";
import { MODALS, OTHERS, PAST } from "./grammar.ts";
import { pattern } from "./spans.ts";

/** An advice term in its clause, with the words on each side of it. */
export interface Use {
  clause: Clause;
  term: string;
  before: string;
  after: string;
}

/** How plainly the words around a term address the reader: 可以买入, 逢低买入 or just 买入. */
export type Cue = "modal" | "adverb" | "none";

const TRADES = "买[入进]? 卖[出掉]? [清加建补减]仓 抄底 割肉";
const UP_TO_LAST_MODAL = pattern`^.*${MODALS}`;
const WRITER = pattern`(?:我(?![国们])|本人|老子|俺|咱(?!们))(?!.*${"觉得 觉的 认为 建议 倾向 感觉 意见 看法 观点 是你 能说 相信 推荐 会选择 会考虑 看[^好] 想[^买卖加] 的话 更?愿意"})`;
const WRITERS_PLAN = /我(?:[也就还都]?要|准备|只(?!能说))/;
const OTHER_PERSON = pattern`${OTHERS}(?!${"股 板块 类 面 行业"})`;
/** In 庄家洗盘坚定持有, the other person has had a verb already. */
const MANOEUVRE = pattern`${"洗盘 洗筹 震仓 控盘 护盘 砸盘 出货 吸筹 流入 流出 出逃 拉升"}`;
const READER = pattern`(?<!部分)${"投资者 大家 兄弟 朋友 各位 散户 你 您 操作上 策略[上:] [持空轻重]仓者 稳健者 激进者"}`;
const RECOMMENDS = /建议|可|不妨|值得|宜/;
const EARLIER = pattern`${PAST}[^就则]{0,6}$`;
/** Advice that was given on another day, or that is quoted as a trick. */
const RECALLED = pattern`${"上次 上周 前几天 前天 当时 当初 曾经? 数月前"}(?:(?!现在|目前|今天|所以|但).){0,16}${"建议 推荐 提示 让"}.{0,4}$`;
const LURED = pattern`${"忽悠 骗 怂恿 诱导"}${"大家 散户 小散 别?人 我们"}.{0,2}$`;
const THEREFORE = /当然.{0,2}$/;
const DIARY = pattern`^${"今天 今日 今早 早上 早盘 上午 尾盘"}|${"准备 打算 计划 想 敢 舍得 懒得 挂单 等着 坐等 决定 忽悠 骗 发现 自己 一直 宣布 正在"}`;
/** 准备减仓 is a plan, unless it is said to someone. */
const ADDRESSED = /随时准备$|^吧/;
/** Advice names a level (附近, 以下, 跌破). A price to the cent, or one with no other word, is the one that was paid. */
const PRICE_PAID = /^(?:[^破到至于等]*\d\.\d\d|\d+\.\d)[元块]?(?:[全满重]仓)?$/;
/** How long or how much: 持股9个月, 买入近百亿. */
const RECKONED = /^\ue000*\d+多?个?[天月年](?![以内线均])|^\ue000*[近约超]?[\d.十百千]+[亿万]/;
const OWN_TRADE = pattern`${PAST}[^,]{0,6}${TRADES}|${TRADES}了`;
const COUNT = String.raw`[\d.一两二三四五六七八九十几半]+`;
const DONE = pattern`^${`了(?!吧) 爽了 [一两二三几]次$ 过 完 成功 至今 [到至]${COUNT} ${COUNT}[万千百W]?[股手] ${COUNT}[万千] [近快]?${COUNT}个?多?[天月年周][了多半] ${COUNT}个?多[月年] ${COUNT}天 这么 那么 .{0,8}成交了`}`;
/** A verb in a sentence this long is seldom an order, unless something marks it as one. */
const LONG_SENTENCE = 30;
/** From this length on, an adverb such as 逐步 is no such mark. */
const PRESS_SENTENCE = 50;

function sentenceBefore({ previous }: Clause): string {
  let text = "";
  for (let clause = previous; clause && text.length < 200; clause = clause.previous) text = `${clause.text},${text}`;
  return text;
}

/** Whether a term tells of a trade, the writer's or anyone's, and does not ask for one. */
export function isReport({ before, after, clause, term }: Use, cue: Cue): boolean {
  const isAboutOthers =
    OTHER_PERSON.test(before.slice(-14)) && !READER.test(before) && !(cue !== "none" && MANOEUVRE.test(before));
  if (RECALLED.test(before) || LURED.test(before)) return true;
  if (cue === "modal") {
    const subject = before.replace(UP_TO_LAST_MODAL, "");
    return (isAboutOthers && !RECOMMENDS.test(before)) || WRITER.test(subject) || WRITERS_PLAN.test(before);
  }
  // An analyst who "chooses to wait" is advising it.
  if (WRITER.test(before)) return !(term === "观望" && before.endsWith("选择"));
  // In 那就观望了, the 了 marks a decision and no past trade.
  const isDecision = after === "了" && /那么?就$/.test(before);
  if (isAboutOthers || (EARLIER.test(before) && !THEREFORE.test(before)) || (DONE.test(after) && !isDecision))
    return true;
  const sentence = sentenceBefore(clause);
  if (cue === "adverb") {
    const whole = sentence + clause.text;
    return (
      whole.length > PRESS_SENTENCE && OTHER_PERSON.test(whole) && !READER.test(whole) && /[将也都已并]/.test(before)
    );
  }
  const isDiary = DIARY.test(before) && !ADDRESSED.test(before) && !ADDRESSED.test(after);
  if (isDiary || PRICE_PAID.test(before) || RECKONED.test(after)) return true;
  if (READER.test(sentence + before) || term === "观望" || clause.text === term) return false;
  const isNews = sentence.length + clause.text.length > LONG_SENTENCE && OTHER_PERSON.test(sentence + clause.text);
  return (
    isNews ||
    (before.length < 5 &&
      (WRITER.test(sentence) || /今天.{0,8}[清加建补减]仓/.test(sentence) || OWN_TRADE.test(sentence)))
  );
}
