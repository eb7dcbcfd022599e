import type { Searcher } from "../searcher.ts";
import type { Usage } from "../store/usage.ts";
import { pinyinKey } from "../store/vocabulary.ts";
import { fold, foldName } from "../text/fold.ts";
import { isStopWord } from "../text/stop-words.ts";
import { phraseOf, stem, withoutRunEnds } from "../text/tokens.ts";
import { wordsOf } from "../text/words.ts";

export interface Suggestion {
  query: string;
  /** The number of documents that searching for it finds now. */
  hits: number;
}

const MAX_ADDED_TOKENS = 5;
const RELATED_DOCUMENTS = 10;
const RELATED_CHARACTERS = 3000;

const lengthInTokens = (text: string): number => withoutRunEnds(phraseOf(text)).length;

/** The first candidates that are allowed and find something, each once. */
function offer(searcher: Searcher, candidates: Iterable<string>, limit: number, except = ""): Suggestion[] {
  const seen = new Set([except]);
  const offered: Suggestion[] = [];
  for (const query of candidates) {
    if (seen.has(foldName(query))) continue;
    seen.add(foldName(query));
    const hits = searcher.count(query);
    if (hits > 0 && offered.push({ query, hits }) >= limit) break;
  }
  return offered;
}

/** Past queries that start with the text, then completions of its last word, which may be pinyin. */
export function suggest(searcher: Searcher, usage: Usage | undefined, typed: string, limit: number): Suggestion[] {
  const { vocabulary, lists } = searcher;
  const prefix = foldName(typed);
  if (prefix === "" || lists.isBlocked(typed)) return [];
  function* candidates(): Generator<string> {
    // Someone else's whole sentence is seldom what is being typed, and is costly to count.
    const longest = lengthInTokens(prefix) + MAX_ADDED_TOKENS;
    yield* usage?.startingWith(prefix, 2 * limit).filter((query) => lengthInTokens(query) <= longest) ?? [];
    const [, head = "", last = ""] = /^(.*?)([\p{L}\p{N}]*)$/u.exec(prefix) ?? [];
    function* complete(key: "word" | "pinyin" | "initials", start: string, before = head): Generator<string> {
      for (const word of vocabulary.startingWith(key, start, 2 * limit)) {
        // Alone, a word that no document has any more would show by its count of 0.
        const isReal = before === "" || searcher.occurs(before.slice(head.length) + word);
        if (isReal && !isStopWord(stem(word))) yield before + word;
      }
    }
    if (last === "") return;
    yield* complete("word", last);
    if (/^[a-z]{2,}$/.test(last)) {
      yield* complete("pinyin", pinyinKey(last));
      yield* complete("initials", last);
    }
    // The last word of a run of Chinese may start at any of its last characters.
    if (/^\p{Script=Han}{3,}$/u.test(last))
      for (let at = Math.max(2, last.length - 3); at < last.length; at++)
        yield* complete("word", last.slice(at), head + last.slice(0, at));
  }
  return offer(searcher, candidates(), limit);
}

/** Past queries that share a word with this one, then the words that set its best hits apart. */
export function related(searcher: Searcher, usage: Usage | undefined, query: string, limit: number): Suggestion[] {
  const { hits, searchedFor } = searcher.search(query, { limit: RELATED_DOCUMENTS, snippets: false }, []);
  const asked = foldName(searchedFor?.query ?? query);
  const own = [...wordsOf(asked)].filter((word) => !isStopWord(stem(word)));
  const counts = new Map<string, number>();
  for (const { fields } of hits) {
    const text = [fields.title, fields.keywords, fields.describe, fields.body?.slice(0, RELATED_CHARACTERS)].join(" ");
    for (const word of wordsOf(fold(text))) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  const ownStems = new Set(own.map(stem));
  const telling = [...counts]
    .filter(([word]) => !asked.includes(word) && !ownStems.has(stem(word)) && !isStopWord(stem(word)))
    .map(([word, count]) => {
      const idf = searcher.snapshot.idf(searcher.vocabulary.countOf(word) ?? count);
      return { word, score: (count - 0.9) * idf * idf };
    })
    .sort((a, b) => b.score - a.score);
  const past = own.slice(0, 5).flatMap((word) => usage?.containing(word, limit + 1) ?? []);
  return offer(searcher, [...past, ...telling.map(({ word }) => word)], limit, asked);
}
