import type { Resources } from "./resources.ts";
import { byPosition, longestWins, overlap, type Span } from "./spans.ts";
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
const STATUS = /(?:S?\*ST|S?ST|XD|XR|DR) ?$/;
const LEADING_NAME = /^[一-鿿]{4}(?=[\s:])/;
const NAME_BEFORE_CODE = /(\p{sc=Han}{2,5}[AB]?)(?: ?[([-]| )?$/u;
const NAME_AFTER_CODE = /^([)\] :-]{0,2})(\p{sc=Han}{2,5}[AB]?)/u;
const JOINER = /^[ ([\]):\t-]{0,3}$/;

function codesIn(text: string, { shares, grammar }: Resources): Mention[] {
  const found: Mention[] = [];
  if (!/\d{4}/.test(text)) return found;
  for (const match of text.matchAll(CODE)) {
    const [whole, prefix, code, suffix, hongKong = match[5]] = match;
    const [start, end] = [match.index, match.index + whole.length];
    const isBare = code !== undefined && !prefix && !suffix;
    if (isBare && !shares.codes.has(code) && !CODE_RANGE.test(code)) continue;
    const isAmount =
      grammar.has("unit-after", text.slice(end, end + 2)) &&
      (!shares.codes.has(code ?? "") || !grammar.has("doubtful-unit-after", text.charAt(end)));
    if (isBare && (isAmount || grammar.has("amount-before", text.slice(Math.max(0, start - 4), start)))) continue;
    found.push({ start, end, code: code ?? hongKong?.padStart(5, "0") ?? null, name: undefined });
  }
  return found;
}

function named(start: number, end: number, code: string | null): Mention {
  return { start, end, code, name: { start, end } };
}

function couldBeName(word: string, { lexicons, grammar }: Resources): boolean {
  return (
    !grammar.has("not-in-name", word) &&
    !lexicons.find(word).some(({ start, end, entry }) => end - start > 1 && (entry.feature ?? entry.advice))
  );
}

function listedNamesIn(text: string, codes: Mention[], resources: Resources): Mention[] {
  const { grammar } = resources;
  const found: Mention[] = [];
  for (const { start, end, entry } of resources.shares.names.find(text)) {
    const before = text.slice(Math.max(0, start - 4), start);
    const status = STATUS.exec(before)?.[0] ?? "";
    if (!status && entry.kind !== "full" && !codes.some(({ code }) => code === entry.code)) {
      const standsApart = start === 0 && /^[\s:(]/.test(text.charAt(end));
      const isWord = (): boolean =>
        grammar.has("name-before", before) ||
        (!grammar.has("loose-start", text.slice(start, end)) && wordsOf(text, { start, end }) !== undefined);
      if (!(entry.kind === "ordinary" ? standsApart : isWord())) continue;
      if (grammar.has("fund-after", text.slice(end, end + 6)) || !couldBeName(text.slice(start, end), resources))
        continue;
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
  const { grammar } = resources;
  const hasNameShape = (word: string): boolean =>
    word.length === 4 && (grammar.has("fund-name", word) || resources.shares.endings.has(word.slice(2)));
  const [, gap = "", following = ""] = NAME_AFTER_CODE.exec(text.slice(code.end, code.end + 8)) ?? [];
  const from = code.end + gap.length;
  const candidate = following.slice(0, 4);
  const inside = grammar.findAll("inside-name", candidate);
  const masked = Array.from(candidate, (each, at) => (inside.some(({ index }) => index === at) ? "?" : each)).join("");
  const isShapely = gap !== "-" && hasNameShape(candidate) && !grammar.has("not-in-name", masked);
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
  const { grammar } = resources;
  const found: Mention[] = [];
  for (const { index, 0: word } of grammar.findAll("st-name", text))
    if (!grammar.has("not-in-name", word.slice(-2))) found.push(named(index, index + word.length, null));
  const leading = LEADING_NAME.exec(text)?.[0];
  if (leading && resources.shares.endings.has(leading.slice(2)) && couldBeName(leading, resources))
    found.push(named(0, 4, null));
  for (const { index, 0: word } of grammar.findAll("company-name", text)) {
    const isDistinct =
      (index === 0 && grammar.has("legal-form", word)) || !resources.shares.ordinaryWords.has(word.slice(0, 2));
    if (isDistinct && couldBeName(word, resources)) found.push(named(index, index + word.length, null));
  }
  return found;
}

/** Unlisted names within a sentence: two characters that make no word, then a line of business, as in 远达环保. */
function coinedNamesIn(text: string, known: Mention[], resources: Resources): Mention[] {
  const { grammar } = resources;
  const found: Mention[] = [];
  for (const { index } of grammar.findAll("business-ending", text)) {
    const name = named(index - 2, index + 2, null);
    if (known.some((other) => overlap(name, other))) continue;
    const stem = text.slice(name.start, index);
    const isRenamed =
      resources.shares.wordStems.has(stem) && grammar.has("renamed-after", text.slice(index, index + 2));
    if (!couldBeName(stem, resources) || (!isRenamed && grammar.has("not-in-stem", stem))) continue;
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
  return mentions.filter((mention, index) => !isBroker(mention, mentions[index + 1], text, resources));
}

/** A broker is named as the source of a view, unless it comes with its own code. */
function isBroker(
  { start, end, name }: Mention,
  next: Mention | undefined,
  text: string,
  { grammar }: Resources,
): boolean {
  if (name?.start !== start || name.end !== end) return false;
  const after = text.slice(end, end + 30);
  if (next && start === 0 && /^[^-,。\s]{0,10}-$/.test(text.slice(end, next.start))) return true;
  if (!grammar.has("broker", text.slice(start, end + 2))) return false;
  const isByline = next !== undefined && /^[\s:】\]]/.test(after) && next.start - end < 8;
  return (
    isByline ||
    grammar.has("broker-after", after) ||
    grammar.has("source-before", text.slice(Math.max(0, start - 4), start))
  );
}
