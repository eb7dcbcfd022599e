// A second look at the best hits of a whole sentence, with measures that would cost too much on every match.
import type { Corpus } from "../corpus.ts";
import type { Fields } from "../document.ts";
import type { Scope } from "../store/snapshot.ts";
import { fold } from "../text/fold.ts";
import { isStopWord } from "../text/stop-words.ts";
import { isUnspaced, tokensOfFolded } from "../text/tokens.ts";

export interface Candidate {
  fields: Fields;
  /** The number of tokens in its body. */
  length: number;
  /** Its BM25F score. */
  score: number;
}

type Text = { title: string[]; body: string[] };
type Worth = Map<string, number>;

/** How many of the best hits get the second look. */
export const RESCORED = 20;
const MAX_CHARACTERS = 5000;
/** About a sentence. */
const PASSAGE_TOKENS = 40;
const FEEDBACK_DOCUMENTS = 5;
const FEEDBACK_WORDS = 20;
const CHINESE_SHARE = 0.5;

/**
 * What to add to each candidate's score, given best first. Chinese earns it by the query's single characters, which
 * credits an abbreviation or another word order, and by the passage that holds most of the query. Other text earns it by
 * the words that mark the very best hits (pseudo-relevance feedback).
 */
export function bonuses(corpus: Corpus, candidates: Candidate[], idfs: Worth, scope: Scope): number[] {
  const tokensOf = (text = ""): string[] => tokensOfFolded(fold(text.slice(0, MAX_CHARACTERS)));
  const textOf = ({ title, body, describe }: Fields): Text => ({
    title: tokensOf(title),
    body: tokensOf(scope === "full" ? (body ?? describe) : describe),
  });
  const texts = candidates.map(({ fields }) => textOf(fields));
  const characters = [...idfs.keys()].filter(isUnspaced).flatMap((token) => [...token]);
  const isChinese = characters.length > 0;
  const extra: Worth = isChinese
    ? new Map(
        characters
          .filter((one) => !idfs.has(one))
          .map((one) => [one, corpus.bm25.idfOfSpread(corpus.vocabulary.spreadOf(one))]),
      )
    : feedback(corpus, texts, candidates, idfs.size);
  const all = new Map([...idfs, ...extra]);
  return texts.map((text, index) => {
    const { length } = candidates[index] as Candidate;
    const unitOf = (token: string): string => (isChinese && isUnspaced(token) ? token.charAt(0) : token);
    const [inTitle, inBody] = [tally(text.title.map(unitOf), extra), tally(text.body.map(unitOf), extra)];
    let sum = 0;
    for (const [unit, worth] of extra)
      sum += worth * corpus.bm25.saturation(length, inTitle.get(unit) ?? 0, inBody.get(unit) ?? 0);
    return isChinese ? CHINESE_SHARE * (sum + bestPassage(text, all)) : sum;
  });
}

function tally(units: string[], wanted: Worth): Map<string, number> {
  const counts = new Map<string, number>();
  for (const unit of units) if (wanted.has(unit)) counts.set(unit, (counts.get(unit) ?? 0) + 1);
  return counts;
}

/** Together these words weigh as much as the query's own. */
function feedback(corpus: Corpus, texts: Text[], candidates: Candidate[], queryWords: number): Worth {
  const shares = new Map<string, number>();
  texts.slice(0, FEEDBACK_DOCUMENTS).forEach(({ title, body }, index) => {
    const trust = ((candidates[index]?.score ?? 0) / (candidates[0]?.score || 1)) ** 2;
    for (const token of [...title, ...body])
      if (!isStopWord(token) && !isUnspaced(token))
        shares.set(token, (shares.get(token) ?? 0) + trust / (title.length + body.length));
  });
  const heaviest = (entries: [string, number][], count: number): [string, number][] =>
    entries.sort((a, b) => b[1] - a[1]).slice(0, count);
  const idfOf = (token: string): number => corpus.bm25.idf(corpus.count({ kind: "phrase", tokens: [token] }, "full"));
  const frequent = heaviest([...shares], 2 * FEEDBACK_WORDS);
  const telling = heaviest(
    frequent.map(([token, share]) => [token, share * idfOf(token)]),
    FEEDBACK_WORDS,
  );
  const total = telling.reduce((sum, [, weight]) => sum + weight, 0) || 1;
  return new Map(telling.map(([token, weight]) => [token, (queryWords * weight * idfOf(token)) / total]));
}

/** The most that the title and one passage hold between them, each unit counted once. */
function bestPassage({ title, body }: Text, worth: Worth): number {
  const counts = new Map<string, number>();
  let sum = 0;
  const count = (unit: string, step: 1 | -1): void => {
    const value = worth.get(unit);
    if (value === undefined) return;
    const before = counts.get(unit) ?? 0;
    counts.set(unit, before + step);
    if (before === 0 || before + step === 0) sum += step * value;
  };
  const move = (token: string, step: 1 | -1): void => {
    count(token, step);
    if (token.length === 2 && isUnspaced(token)) count(token.charAt(0), step);
  };
  for (const token of title) move(token, 1);
  return body.reduce((best, token, index) => {
    if (index >= PASSAGE_TOKENS) move(body[index - PASSAGE_TOKENS] as string, -1);
    move(token, 1);
    return Math.max(best, sum);
  }, sum);
}
