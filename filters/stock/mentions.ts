import type { Resources } from "./resources.ts";
import { byPosition, longestWins, overlap, pattern, type Span } from "./spans.ts";
import { wordsOf } from "./words.ts";

/** A place where a comment names a stock, by its code, its name or both. */
export interface Mention extends Span {
  code: string | null;
  name: Span | undefined;
}

const CODE =
  /(?<![\dA-Z]|\d\.)(?:(S[HZ]|BJ)[.:]?)?(\d{6})(?:\.(S[HZS]|BJ))?(?!\d|\.\d)|(?<![\dA-Z.])(?:HK(\d{5})|(\d{4,5})\.HK)(?!\d)/g;
/** The ranges of shares and listed funds. Others, such as 200…, are too like dates to count unless they are listed. */
const CODE_RANGE = /^(?:00[0-3]|30[01]|60[0135]|68[89]|900|920|43|8[37]|159|184|50[01]|51\d|588)/;
const UNIT = pattern`^${"股(?![份票价]) 手 元 块 万(?![科华]) 亿(?![纬联]) 点(?!评) 年(?![线报]) 人(?![民福]) 户 吨 笔 %"}`;
const QUANTITY = pattern`${"[¥$] 成交量 成交额 金额 市值 价格 日期 电话 编号 指数 [沪综成板]指"}[:(为达约是]?$`;
const STATUS = /(?:S?\*ST|S?ST|XD|XR|DR) ?$/;
const ST_NAME = /(?<![A-Z])S?\*?ST ?(?![股板的类个摘]|保持|还是)\p{sc=Han}{2}/gu;
const COMPANY = /(?<![一-鿿])[一-鿿]{2}(?:股份|科技|集团|控股|药业|实业|电子|生化|电器|制药|矿业|高科|重工|光电)/g;
const BUSINESS = new RegExp(
  pattern`(?<=[一-鿿]{2})${`股份 科技 集团 控股 药业 实业 电子 生化 电器 制药 矿业 高科 重工 光电 环保 节能 能源 电气 电力 生物 医药 医疗 文化 传媒
  化工 地产 置业 钢铁 汽车 机械 通信 软件 食品 酒业 锂业 铝业 铜业 纸业 新材 智能 证券 银行 航空 种业 精工 乳业 电缆 机电 激光 通讯 环境 家居`}`,
  "g",
);
/** Words of one character that stand before an industry: 买点医药, 两大银行. */
const NOT_IN_STEMS =
  /[一二两几各某每些个只支家点有无为以向给让到去来上下前后里内做搞买卖持选换加减补追炒看说像比跟同等及含涨跌拉抛大小好最更再又都而且因由按除非真纯属其之股仓类型性化级年月日市盘]|[中新]$/;
const LEADING_NAME = /^[一-鿿]{4}(?=[\s:])/;
const NAME_BEFORE_CODE = /(\p{sc=Han}{2,5}[AB]?)(?: ?[([-]| )?$/u;
const NAME_AFTER_CODE = /^([)\] :-]{0,2})(\p{sc=Han}{2,5}[AB]?)/u;
const NOT_IN_NAMES =
  /[的了是在和与及或可该此这那我你他她它们也还就很不没吗呢吧啊请已将把被对从于但如若]|有(?![色研机线])|(?<![成南首京洪])都|建议|目前|短[线期]|近期|今[天日]|走势|股票|个股|代码|公司|谢谢|大家|分析|例如|比如|点评|板块|行业|日线|主力|随着|作为|首次|仓股/;
/** Fund houses share short names with companies: 金鹰基金. */
const FUND = /^(?:基金|[中大小]+盘(?:基金|精选)|(?:成长|精选|优选|策略)+基金)/;
const JOINER = /^[ ([\]):\t-]{0,3}$/;
const WORD_START = pattern`(?:[^\u4e00-\u9fff]|^|${"和 与 及 跟 买 卖 补 换 了 的 是 在 对 把 比 像 看好 持有 买入 卖出 加仓 减仓 清仓 建仓 关注 推荐 抄底 感恩 感谢 加油 今天 明天 觉得 认为 相信 坚守"})$`;
const BROKER = /证券|国际|建投|中金|宏源|海通|君安|银河|太平洋|高盛/;
const BROKER_SPEAKS = pattern`^(?:\(.{2,4}\))?(?:-(?!\d)|:.*(?:板块|行业|市场|A股|大盘)|.{0,6}${"认为 指出 表示 给予 给与 维持 首予 重申 上调 下调 发布 研报 研究 分析师 营业部 首席 预计 称 推荐 点评"})`;

function codesIn(text: string, { shares }: Resources): Mention[] {
  const found: Mention[] = [];
  if (!/\d{4}/.test(text)) return found;
  for (const match of text.matchAll(CODE)) {
    const [whole, prefix, code, suffix, hongKong = match[5]] = match;
    const [start, end] = [match.index, match.index + whole.length];
    const isBare = code !== undefined && !prefix && !suffix;
    if (isBare && !shares.codes.has(code) && !CODE_RANGE.test(code)) continue;
    const isAmount =
      UNIT.test(text.slice(end, end + 2)) && (!shares.codes.has(code ?? "") || !/^[万亿人]/.test(text.charAt(end)));
    if (isBare && (isAmount || QUANTITY.test(text.slice(Math.max(0, start - 4), start)))) continue;
    found.push({ start, end, code: code ?? hongKong?.padStart(5, "0") ?? null, name: undefined });
  }
  return found;
}

function named(start: number, end: number, code: string | null): Mention {
  return { start, end, code, name: { start, end } };
}

function couldBeName(word: string, { lexicons }: Resources): boolean {
  return (
    !NOT_IN_NAMES.test(word) &&
    !lexicons.find(word).some(({ start, end, entry }) => end - start > 1 && (entry.feature ?? entry.advice))
  );
}

function listedNamesIn(text: string, codes: Mention[], resources: Resources): Mention[] {
  const found: Mention[] = [];
  for (const { start, end, entry } of resources.shares.names.find(text)) {
    const before = text.slice(Math.max(0, start - 4), start);
    const status = STATUS.exec(before)?.[0] ?? "";
    if (!status && entry.kind !== "full" && !codes.some(({ code }) => code === entry.code)) {
      const standsApart = start === 0 && /^[\s:(]/.test(text.charAt(end));
      // The dictionary leaves 中 and 能 by themselves in 盘中再创 and 应该能建仓.
      const isWord = (): boolean =>
        WORD_START.test(before) ||
        (!"中能".includes(text.charAt(start)) && wordsOf(text, { start, end }) !== undefined);
      if (!(entry.kind === "ordinary" ? standsApart : isWord())) continue;
      if (FUND.test(text.slice(end, end + 6)) || !couldBeName(text.slice(start, end), resources)) continue;
    }
    // A company that has been renamed keeps its stem: 隆基股份 is now 隆基绿能.
    const isOldName = entry.kind === "short" && resources.shares.endings.has(text.slice(end, end + 2));
    if (isOldName && resources.shares.names.entries.has(text.slice(start, end + 2))) continue;
    found.push(named(start - status.length, isOldName ? end + 2 : end, isOldName ? null : entry.code));
  }
  return found;
}

/** A name that the list lacks, known by the code beside it. */
function nameBeside(code: Mention, text: string, resources: Resources): Mention | undefined {
  const hasNameShape = (word: string): boolean =>
    word.length === 4 && (word.startsWith("基金") || resources.shares.endings.has(word.slice(2)));
  const [, gap = "", following = ""] = NAME_AFTER_CODE.exec(text.slice(code.end, code.end + 8)) ?? [];
  const from = code.end + gap.length;
  // Before a line of business, or after 基金, even a character such as 和 is part of a name.
  const isShapely =
    gap !== "-" &&
    hasNameShape(following.slice(0, 4)) &&
    !NOT_IN_NAMES.test(following.slice(0, 4).replace(/(?<=.)[和都有]/g, "?"));
  if (isShapely) return named(from, from + 4, null);

  const [lead = "", preceding = ""] = NAME_BEFORE_CODE.exec(text.slice(Math.max(0, code.start - 8), code.start)) ?? [];
  const to = code.start - lead.length + preceding.length;
  const word = preceding.slice(-4);
  const isSetOff = lead !== preceding && word.length > 2 && (preceding.length < 5 || lead.endsWith("("));
  if ((isSetOff || hasNameShape(word)) && couldBeName(word, resources)) return named(to - word.length, to, null);

  const isToken =
    following.length > 2 && following.length < 5 && (gap === " " || /[:(]/.test(text.charAt(from + following.length)));
  return isToken && couldBeName(following, resources) ? named(from, from + following.length, null) : undefined;
}

/** Names that the list lacks, known by their shape: those of companies since renamed or delisted. */
function unlistedNamesIn(text: string, resources: Resources): Mention[] {
  const found: Mention[] = [];
  for (const { index, 0: word } of text.includes("ST") ? text.matchAll(ST_NAME) : [])
    if (!NOT_IN_NAMES.test(word.slice(-2))) found.push(named(index, index + word.length, null));
  const leading = LEADING_NAME.exec(text)?.[0];
  if (leading && resources.shares.endings.has(leading.slice(2)) && couldBeName(leading, resources))
    found.push(named(0, 4, null));
  for (const { index, 0: word } of text.matchAll(COMPANY)) {
    // 生物科技 is an industry, but no industry ends in 股份.
    const isDistinct =
      (index === 0 && /股份|控股|实业/.test(word)) || !resources.shares.ordinaryWords.has(word.slice(0, 2));
    if (isDistinct && couldBeName(word, resources)) found.push(named(index, index + word.length, null));
  }
  return found;
}

/** Unlisted names within a sentence: two characters that make no word, then a line of business, as in 远达环保. */
function coinedNamesIn(text: string, known: Mention[], resources: Resources): Mention[] {
  const found: Mention[] = [];
  for (const { index } of text.matchAll(BUSINESS)) {
    const name = named(index - 2, index + 2, null);
    if (known.some((other) => overlap(name, other))) continue;
    const stem = text.slice(name.start, index);
    const isRenamed =
      resources.shares.wordStems.has(stem) && /^(?:股份|控股|集团|实业)/.test(text.slice(index, index + 2));
    if (!couldBeName(stem, resources) || (!isRenamed && NOT_IN_STEMS.test(stem))) continue;
    const isCoined = wordsOf(text, { start: name.start, end: index })?.length === 2;
    if ((isRenamed || isCoined) && wordsOf(text, name)) found.push(name);
  }
  return found;
}

/** The stocks that a folded comment names, in text order. */
export function mentionsIn(text: string, resources: Resources): Mention[] {
  const codes = codesIn(text, resources);
  const areJoined = (a: Span, b: Span): boolean =>
    a.end <= b.start && b.start - a.end < 4 && JOINER.test(text.slice(a.end, b.start));
  let names = longestWins([...listedNamesIn(text, codes, resources), ...unlistedNamesIn(text, resources)]);
  names = longestWins([...names, ...coinedNamesIn(text, names, resources)]);
  for (const code of codes) {
    if (names.some((name) => name.end - name.start > 2 && (areJoined(name, code) || areJoined(code, name)))) continue;
    const guess = nameBeside(code, text, resources);
    if (guess) names = [...names.filter((name) => !overlap(name, guess)), guess];
  }

  const mentions: Mention[] = [];
  const parts = [...codes, ...names].sort(byPosition);
  for (const [index, part] of parts.entries()) {
    const [last, next] = [mentions.at(-1), parts[index + 1]];
    const lastPart = parts[index - 1];
    const completesLast = last && last.start === lastPart?.start && !last.name !== !part.name && areJoined(last, part);
    // In "600036 平安银行 000001", the name goes with the code that is its own.
    const belongsToNext = next && part.code !== null && next.code === part.code && last?.code !== part.code;
    if (completesLast && !belongsToNext)
      Object.assign(last, { end: part.end, name: last.name ?? part.name, code: part.name ? last.code : part.code });
    else mentions.push({ ...part });
  }
  return mentions.filter((mention, index) => !isBroker(mention, mentions[index + 1], text));
}

/** A broker is named as the source of a view, unless it comes with its own code. */
function isBroker({ start, end, name }: Mention, next: Mention | undefined, text: string): boolean {
  if (name?.start !== start || name.end !== end) return false;
  const after = text.slice(end, end + 30);
  if (next && start === 0 && /^[^-,。\s]{0,10}-$/.test(text.slice(end, next.start))) return true;
  if (!BROKER.test(text.slice(start, end + 2))) return false;
  const isByline = next !== undefined && /^[\s:】\]]/.test(after) && next.start - end < 8;
  return (
    isByline || BROKER_SPEAKS.test(after) || /(?:来源|机构|作者)[: ]+$/.test(text.slice(Math.max(0, start - 4), start))
  );
}
