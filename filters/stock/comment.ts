import { type Advice, adviceIn, mainAdvice } from "./advice.ts";
import { BLANK, type Clause, clausesOf } from "./clauses.ts";
import { type Feature, featuresIn } from "./features.ts";
import { fold } from "./fold.ts";
import type { Action, Trend } from "./lexicons.ts";
import { mainFeatures } from "./main-features.ts";
import { type Mention, mentionsIn } from "./mentions.ts";
import type { Resources } from "./resources.ts";
import { overlap, type Span } from "./spans.ts";
import { trendOf } from "./trend.ts";

/** What a comment says about one stock. Words are given as they were written. */
export type StockRow = {
  code: string | null;
  name: string | null;
  feature1: string | null;
  feature2: string | null;
  features: string[];
  trend: Trend | null;
  advice: string | null;
  action: Action | null;
  condition: string | null;
  text: string;
};

export interface ParsedComment {
  folded: string;
  mentions: Mention[];
  clauses: Clause[];
  features: Feature[];
  advice: Advice[];
}

/** One stock, with all that is said about it. */
interface Subject extends Pick<Mention, "code" | "name"> {
  features: Feature[];
  advice: Advice[];
}

/** Longer text is read in parts. Each row repeats its text, so work and output would otherwise grow with the square. */
const LONGEST_COMMENT = 2000;
const WHOLE_SENTENCES = new RegExp(`[^]{1,${LONGEST_COMMENT - 1}}(?:[。！？；\\n]|$)|[^]{1,${LONGEST_COMMENT}}`, "gu");
const LIST_JOINER = /^[\s,、/和与及跟或同以还有)]*$/;
const FOR_ALL = /都|均(?![线价])|两[只个者]|二者|以上个股/;

export function parseComment(text: string, resources: Resources): ParsedComment {
  const folded = fold(text);
  const mentions = mentionsIn(folded, resources);
  let blanked = "";
  for (const { start, end } of mentions)
    blanked += folded.slice(blanked.length, start).padEnd(end - blanked.length, BLANK);
  const clauses = clausesOf(blanked + folded.slice(blanked.length), resources);
  const [features, advice]: [Feature[], Advice[]] = [[], []];
  for (const clause of clauses) {
    if (clause.hits.length === 0) continue;
    const pieces = adviceIn(clause, folded);
    advice.push(...pieces);
    features.push(...featuresIn(clause, pieces));
  }
  return { folded, mentions, clauses, features, advice };
}

/** Shares out the comment. Stocks that are named in a row have one passage, which runs until the next is named. */
function passagesOf({
  folded,
  mentions,
  clauses,
  features,
  advice,
}: ParsedComment): (Span & { mentions: Mention[] })[] {
  const passages: (Span & { mentions: Mention[] })[] = [];
  for (const [index, mention] of mentions.entries()) {
    const [passage, last] = [passages.at(-1), mentions[index - 1]];
    if (!passage || !last) {
      passages.push({ start: 0, end: folded.length, mentions: [mention] });
      continue;
    }
    const clauseStart = clauses.find(({ end }) => end > mention.start)?.start ?? mention.start;
    const isBetween = ({ start }: Span): boolean => start >= last.end && start < mention.start;
    const sharesClause = clauseStart < last.end;
    const isListed = LIST_JOINER.test(folded.slice(last.end, mention.start));
    if (isListed || (sharesClause && !features.some(isBetween) && !advice.some(isBetween)))
      passage.mentions.push(mention);
    else {
      // In 卖出甲买入乙 each verb stands before its stock.
      const verb = advice.find(({ end }) => end === mention.start && advice.some((other) => other.end === last.start));
      passage.end = sharesClause ? (verb ?? mention).start : clauseStart;
      passages.push({ start: passage.end, end: folded.length, mentions: [mention] });
    }
  }
  return passages;
}

function subjectsOf(parsed: ParsedComment): Subject[] {
  const { folded, mentions, features, advice } = parsed;
  if (mentions.length < 2) return [{ code: mentions[0]?.code ?? null, name: mentions[0]?.name, features, advice }];
  const subjects = new Map<string, Subject>();
  for (const passage of passagesOf(parsed)) {
    const isInside = ({ start }: Span): boolean => start >= passage.start && start < passage.end;
    for (const { code, name, start, end } of passage.mentions) {
      const written = folded.slice(name?.start ?? start, name?.end ?? end);
      const subject = subjects.get(code ?? written) ??
        subjects.get(written) ?? { code, name, features: [], advice: [] };
      subjects.set(code ?? written, subject).set(written, subject);
      subject.code ??= code;
      subject.name ??= name;
      subject.features = [...new Set([...subject.features, ...features.filter(isInside)])];
      subject.advice.push(...advice.filter(isInside));
    }
  }
  // A closing 都可以持有 speaks of them all, and a report's rating of the stock that it opens with.
  const lastEnd = mentions.at(-1)?.end ?? 0;
  const closing = advice.filter(
    ({ start }) => start > lastEnd && FOR_ALL.test(folded.slice(Math.max(lastEnd, start - 8), start)),
  );
  const all = [...new Set(subjects.values())];
  for (const subject of all) if (subject.advice.length === 0) subject.advice = closing;
  const [first, last] = [all[0], advice.at(-1)];
  const isHeadline = last?.isRating && /-\d{6,8}\s+$/.test(folded.slice(0, last.start));
  return first && isHeadline ? [{ ...first, features, advice: [last] }] : all;
}

/** A row for each stock that a comment names, or one row without a stock if it names none. */
export function readComment(text: string, resources: Resources): StockRow[] {
  if (text.length <= LONGEST_COMMENT) return rowsOf(text, resources);
  return (text.match(WHOLE_SENTENCES) ?? []).flatMap((part) => rowsOf(part, resources));
}

function rowsOf(text: string, resources: Resources): StockRow[] {
  const words = (span: Span | undefined): string | null => (span ? text.slice(span.start, span.end) : null);
  return subjectsOf(parseComment(text, resources)).map((subject) => {
    const advice = mainAdvice(subject.advice);
    // In a broker's report, 突破 and 回升 are said of the business unless the price is named.
    const moves = advice?.isRating
      ? subject.features.filter(({ clause }) => resources.grammar.has("price", clause.text))
      : subject.features;
    const trend = trendOf(
      moves.filter((move) => !subject.advice.some(({ condition }) => condition && overlap(condition, move))),
    );
    const features = mainFeatures(subject.features, moves, trend).map(({ start, end }) => text.slice(start, end));
    return {
      code: subject.code,
      name: words(subject.name),
      feature1: features[0] ?? null,
      feature2: features[1] ?? null,
      features,
      trend,
      advice: words(advice),
      action: advice?.action ?? null,
      condition: words(advice?.condition),
      text,
    };
  });
}
