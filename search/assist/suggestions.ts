import type { Interpreter } from "../interpreter.ts";
import type { Usage } from "../store/usage.ts";
import { pinyinKey } from "../store/vocabulary.ts";
import { foldName } from "../text/fold.ts";
import { isStopWord } from "../text/stop-words.ts";
import { phraseOf, stem, withoutRunEnds } from "../text/tokens.ts";

export interface Suggestion {
  query: string;
  /** The number of documents that searching for it finds now. */
  hits: number;
}

export type PastQueries = Pick<Usage, "startingWith" | "containing">;

const MAX_ADDED_TOKENS = 5;

export const lengthInTokens = (text: string): number => withoutRunEnds(phraseOf(text)).length;

/** The first candidates that are allowed and find something, each once. */
export function offer(
  interpreter: Interpreter,
  candidates: Iterable<string>,
  limit: number,
  except = "",
): Suggestion[] {
  const seen = new Set([except]);
  const offered: Suggestion[] = [];
  for (const query of candidates) {
    if (seen.has(foldName(query))) continue;
    seen.add(foldName(query));
    const hits = interpreter.count(query);
    if (hits > 0 && offered.push({ query, hits }) >= limit) break;
  }
  return offered;
}

/** Past queries that start with the text, then completions of its last word, which may be pinyin. */
export function suggest(
  interpreter: Interpreter,
  usage: PastQueries | undefined,
  typed: string,
  limit: number,
): Suggestion[] {
  const { vocabulary } = interpreter.corpus;
  const prefix = foldName(typed);
  if (prefix === "" || interpreter.lists.isBlocked(typed)) return [];
  function* candidates(): Generator<string> {
    // Someone else's whole sentence is seldom what is being typed, and is costly to count.
    const longest = lengthInTokens(prefix) + MAX_ADDED_TOKENS;
    yield* usage?.startingWith(prefix, 2 * limit).filter((query) => lengthInTokens(query) <= longest) ?? [];
    const [, head = "", last = ""] = /^(.*?)([\p{L}\p{N}]*)$/u.exec(prefix) ?? [];
    function* complete(key: "word" | "pinyin" | "initials", start: string, before = head): Generator<string> {
      for (const word of vocabulary.startingWith(key, start, 2 * limit)) {
        // Alone, a word that no document has any more would show by its count of 0.
        const isReal = before === "" || interpreter.occurs(before.slice(head.length) + word);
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
  return offer(interpreter, candidates(), limit);
}
