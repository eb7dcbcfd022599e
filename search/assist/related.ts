import type { Interpreter } from "../interpreter.ts";
import type { Hit, SearchOptions, SearchResult } from "../options.ts";
import { fold, foldName } from "../text/fold.ts";
import { isChineseName } from "../text/packages.ts";
import { isStopWord } from "../text/stop-words.ts";
import { isUnspaced, stem } from "../text/tokens.ts";
import { plainWordsOf } from "../text/words.ts";
import { lengthInTokens, offer, type PastQueries, type Suggestion } from "./suggestions.ts";

/** The search whose hits `related` reads. */
export const RELATED_SEARCH: SearchOptions = { limit: 20, snippets: false };

const CHARACTERS_READ = 5000;
const MOST_PAST_TOKENS = 6;
/** Of the words in the best hits, only so many are looked up. */
const MOST_CANDIDATES = 200;
/** How much commoner beside the query than in the whole collection a word must be. */
const LEAST_LIFT = 4;
/** Below this many documents, how common a word is says nothing. */
const FEW_DOCUMENTS = 50;
/** A word that scores under this share of the best one is more likely chance. */
const LEAST_SHARE = 0.3;
const SENTENCE_END = /[。!?;\n]|\.\s/;

/** Words that writing on any subject has. */
const GENERAL = new Set(
  (
    "after all another based between both case compare consider describe different discuss each evaluate example few " +
    "find first general give given include investigate just know large lead like made make many more most much need " +
    "new now obtain only other out over paper present problem provide result said same say see several show shown small " +
    "study take thing three through time two under use very way well work year"
  )
    .split(" ")
    .map(stem),
);

const isNoun = (word: string): boolean =>
  isUnspaced(word) ? isChineseName(word) : !GENERAL.has(stem(word)) && !/..(ly|[^e]ed)$/.test(word);
const topicsOf = (folded: string): string[] => plainWordsOf(folded).filter((word) => !isStopWord(stem(word)));

/** Past queries that share a word with this one, then the names and nouns that keep company with it in its best hits. */
export function related(
  interpreter: Interpreter,
  usage: PastQueries | undefined,
  { query, hits, searchedFor }: SearchResult,
  limit: number,
): Suggestion[] {
  const asked = foldName(searchedFor?.query ?? query);
  const own = topicsOf(asked);
  // The log is searched for letters, which also finds "art" in "start".
  const past = own
    .slice(0, 5)
    .flatMap((word) =>
      (usage?.containing(word, 2 * limit) ?? []).filter(
        (other) =>
          lengthInTokens(other) <= MOST_PAST_TOKENS &&
          (isUnspaced(word) || topicsOf(fold(other)).includes(word)) &&
          !topicsOf(fold(other)).every((each) => own.includes(each)),
      ),
    );
  return offer(interpreter, [...past, ...companions(interpreter, hits, asked, own)], limit, asked);
}

function companions({ corpus }: Interpreter, hits: Hit[], asked: string, own: string[]): string[] {
  const stems = own.length > 0 ? own.map(stem) : [asked];
  const found = new Map<string, { word: string; hits: number; headings: number }>();
  for (const { fields } of hits) {
    const byStem = (text: string): [string, string][] => topicsOf(text).map((word) => [stem(word), word]);
    const heading = new Map(byStem(fold([fields.title, fields.keywords].join("\n"))));
    const sentences = fold([fields.describe, fields.body?.slice(0, CHARACTERS_READ)].join("\n")).split(SENTENCE_END);
    // A stem's last letter may not be the word's: "librari".
    const near = sentences.filter((text) => stems.some((each) => text.includes(each.replace(/(?<=[a-z]{3})i$/, ""))));
    for (const [key, word] of new Map([...byStem(near.join("\n")), ...heading])) {
      const seen = found.get(key) ?? { word, hits: 0, headings: 0 };
      found.set(key, { word: seen.word, hits: seen.hits + 1, headings: seen.headings + Number(heading.has(key)) });
    }
  }
  const { documents } = corpus.bm25;
  const scored = [...found]
    .filter(([key, seen]) => (seen.hits > 1 || (seen.headings > 0 && hits.length < 5)) && !stems.includes(key))
    .map(([, seen]) => seen)
    .filter(({ word }) => !asked.includes(word) && isNoun(word))
    .sort((a, b) => b.hits - a.hits)
    .slice(0, MOST_CANDIDATES)
    .flatMap(({ word, hits: count, headings }) => {
      const having = Math.max(count, corpus.vocabulary.countOf(word) ?? 0);
      const isTelling =
        documents < FEW_DOCUMENTS || count / hits.length >= Math.min(0.5, (LEAST_LIFT * having) / documents);
      return isTelling && (documents < FEW_DOCUMENTS || having < documents / 4)
        ? { word, score: (count + headings - 1) * corpus.bm25.idf(having) ** 2 }
        : [];
    })
    .sort((a, b) => b.score - a.score);
  return scored.filter(({ score }) => score >= LEAST_SHARE * (scored[0]?.score ?? 0)).map(({ word }) => word);
}
