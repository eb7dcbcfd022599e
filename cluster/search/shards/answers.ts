import type { Fields } from "../../../search/document.ts";
import type { SearchOptions } from "../../../search/options.ts";
import { type Facets, facetsOf } from "../../../search/query/facets.ts";
import type { Condition } from "../../../search/query/plan.ts";
import { Ranking } from "../../../search/query/ranking.ts";
import type { Searcher } from "../../../search/searcher.ts";
import type { Scope } from "../../../search/store/snapshot.ts";
import type { Clicks } from "../../../search/store/usage.ts";

export interface RankRequest {
  condition: Condition;
  options: Pick<SearchOptions, "scope" | "sort" | "kind" | "source" | "facets">;
  /** Each token's share of the query, times its idf among all documents. */
  worth: [token: string, worth: number][];
  clicks: Clicks;
  count: number;
}

export interface Ranked {
  total: number;
  best: { id: string; score: number; day: number; length: number; boost: number }[];
  facets?: Facets;
}

type Counted = [word: string, count: number][];

/**
 * What a shard can be asked; all of it is JSON. What a user sees counted is counted within the slots that were asked
 * for. What only guides the ranking comes from the whole shard, so a slot that is on the move may weigh double there.
 */
export interface Answers {
  rank(request: RankRequest): Ranked;
  count(condition: Condition, scope: Scope): number;
  document(id: string): Fields | null;
  hasAll(phrases: string[][], scope: Scope): boolean;
  frequency(token: string, scope: Scope): number;
  countOf(word: string): number;
  spreadOf(character: string): [number, number];
  withKey(key: "pinyin" | "initials", letters: string): Counted;
  startingWith(key: "word" | "pinyin" | "initials", prefix: string, limit: number): Counted;
  near(word: string, edits: number): Counted;
}

/** Without `isAsked`, all of the shard's documents are. */
export function answersOf(searcher: Searcher, isAsked?: (number: number) => boolean): Answers {
  const { corpus, snapshot } = searcher;
  const { vocabulary } = corpus;
  const counted = (words: string[]): Counted => words.map((word) => [word, vocabulary.countOf(word) ?? 0]);
  const select = (condition: Condition, options: SearchOptions): number[] => {
    const numbers = searcher.select(condition, options);
    return isAsked ? numbers.filter(isAsked) : numbers;
  };

  function rank({ condition, options, worth, clicks, count }: RankRequest): Ranked {
    const { scope = "full", sort = "relevance" } = options;
    const { catalogue } = snapshot;
    const numbers = select(condition, options);
    // The postings are scored with this shard's own idf.
    const shares = worth.map(([token, all]): [string, number] => [token, all / snapshot.postings(token, scope).idf]);
    const boosts = { ...searcher.boostsWith(clicks), isShard: true };
    const ranking = new Ranking(snapshot, numbers, shares, boosts, { scope, sort });
    const best = (count > 0 ? ranking.page(0, count) : []).map((number) => ({
      id: snapshot.idOf(number),
      score: ranking.scores[number] as number,
      day: catalogue.days[number] as number,
      length: catalogue.lengths[number] as number,
      boost: ranking.boostOf(number),
    }));
    return { total: numbers.length, best, facets: options.facets ? facetsOf(numbers, catalogue) : undefined };
  }

  return {
    rank,
    count: (condition, scope) => (isAsked ? select(condition, { scope }).length : corpus.count(condition, scope)),
    document: (id) => snapshot.fieldsOf(id) ?? null,
    hasAll: (phrases, scope) => corpus.hasAll(phrases, scope),
    frequency: (token, scope) => corpus.frequency(token, scope),
    countOf: (word) => vocabulary.countOf(word) ?? 0,
    spreadOf: (character) => vocabulary.spreadOf(character),
    withKey: (key, letters) => counted(vocabulary.withKey(key, letters)),
    startingWith: (key, prefix, limit) => counted(vocabulary.startingWith(key, prefix, limit)),
    near: (word, edits) => counted(vocabulary.near(word, edits)),
  };
}
