import { related, RELATED_SEARCH } from "../../../search/assist/related.ts";
import { type PastQueries, suggest, type Suggestion } from "../../../search/assist/suggestions.ts";
import type { Corpus } from "../../../search/corpus.ts";
import type { Fields } from "../../../search/document.ts";
import { Interpreter } from "../../../search/interpreter.ts";
import { checkOptions, type SearchOptions, type SearchResult } from "../../../search/options.ts";
import { sumOfFacets } from "../../../search/query/facets.ts";
import { highlighted } from "../../../search/query/hits.ts";
import { placeOfDay } from "../../../search/query/ranking.ts";
import { bonuses, RESCORED } from "../../../search/query/rescore.ts";
import type { IndexStats } from "../../../search/search-index.ts";
import type { Scope } from "../../../search/store/snapshot.ts";
import type { Clicks } from "../../../search/store/usage.ts";
import type { Remote } from "../../../search/threads.ts";
import type { Ranked } from "./answers.ts";
import type { ShardSet } from "./shard-set.ts";
import { Replay } from "./replay.ts";
import type { Preferences } from "./shard.ts";
import { sharedCorpus, sum } from "./shared-corpus.ts";

type Match = Ranked["best"][number] & { fields?: Fields };

/** One query to the shards of an index. It is understood and scored by the code that serves a single index. */
export class ShardedQuery {
  readonly #replay = new Replay();
  readonly #corpus: Corpus;
  readonly #interpreter: Interpreter;

  constructor(
    private readonly shardSet: ShardSet,
    { lists, fieldWeights }: Preferences,
  ) {
    this.#corpus = sharedCorpus(shardSet, this.#replay, fieldWeights);
    this.#interpreter = new Interpreter(this.#corpus, lists);
  }

  async search(query: string, options: SearchOptions, clicks: Clicks): Promise<SearchResult & { partial: boolean }> {
    checkOptions(options);
    const { page = 1, limit = 10, scope = "full", sort = "relevance", kind, source, facets } = options;
    const { plan, searchedFor, worth } = await this.#replay.settle(() => {
      const found = this.#interpreter.interpret(query, options);
      return { ...found, worth: this.#worthOf(found.plan.shares, scope) };
    });
    const isRescored = plan.isSentence && sort === "relevance" && worth.length > 0;
    const count = Math.max(page * limit, isRescored ? RESCORED : 0);
    const request = { condition: plan.condition, options: { scope, sort, kind, source, facets }, worth, clicks, count };
    const parts = await this.shardSet.ask("rank", request);
    const compare = (a: Match, b: Match): number =>
      placeOfDay(a.day, sort) - placeOfDay(b.day, sort) || b.score - a.score;
    const best: Match[] = parts.flatMap((part) => part.best).sort(compare);
    if (isRescored) await this.#rescore(best.slice(0, RESCORED), new Map(worth), scope);
    const shown = await this.#withFields(best.sort(compare).slice((page - 1) * limit, page * limit));
    return {
      query,
      searchedFor,
      total: sum(parts.map(({ total }) => total)),
      page,
      hits: highlighted(shown, plan, options),
      facets: facets ? sumOfFacets(parts.flatMap((part) => part.facets ?? [])) : undefined,
      partial: this.shardSet.isPartial,
    };
  }

  suggest(typed: string, limit: number, past?: Remote<PastQueries>): Promise<Suggestion[]> {
    return this.#replay.settle(() => suggest(this.#interpreter, past && this.#replayed(past), typed, limit));
  }

  async related(query: string, limit: number, past?: Remote<PastQueries>): Promise<Suggestion[]> {
    const result = await this.search(query, RELATED_SEARCH, []);
    return this.#replay.settle(() => related(this.#interpreter, past && this.#replayed(past), result, limit));
  }

  async stats(): Promise<IndexStats> {
    const condition = { kind: "not" as const, operand: { kind: "or" as const, operands: [] } };
    const parts = await this.shardSet.ask("rank", {
      condition,
      options: { facets: true },
      worth: [],
      clicks: [],
      count: 0,
    });
    const measures = await this.shardSet.measure();
    return {
      documents: sum(parts.map(({ total }) => total)),
      // The shards have many words in common, so this is the least that there are.
      words: Math.max(0, ...measures.map(({ words }) => words)),
      fields: [...this.shardSet.fields].sort(),
      bytes: sum(measures.map(({ bytes }) => bytes)),
      ...sumOfFacets(parts.flatMap((part) => part.facets ?? [])),
    };
  }

  #worthOf(shares: Map<string, number>, scope: Scope): [string, number][] {
    return [...shares].flatMap(([token, share]): [string, number][] => {
      const frequency = this.#corpus.frequency(token, scope);
      return frequency > 0 ? [[token, share * this.#corpus.bm25.idf(frequency)]] : [];
    });
  }

  async #rescore(best: Match[], worth: Map<string, number>, scope: Scope): Promise<void> {
    const candidates = await this.#withFields(best);
    const earned = await this.#replay.settle(() => bonuses(this.#corpus, candidates, worth, scope));
    for (const [index, match] of candidates.entries()) match.score += (earned[index] as number) * match.boost;
  }

  /** Leaves out a document that has been removed since it was ranked. */
  async #withFields(matches: Match[]): Promise<Required<Match>[]> {
    await Promise.all(
      matches.map(async (match) => (match.fields ??= (await this.shardSet.ask("document", match.id))[0] ?? undefined)),
    );
    return matches.filter((match): match is Required<Match> => match.fields !== undefined);
  }

  #replayed(past: Remote<PastQueries>): PastQueries {
    const fact = (name: keyof PastQueries) => (text: string, limit: number) =>
      this.#replay.fact(["past", name, text, limit], [], () => past[name](text, limit));
    return { startingWith: fact("startingWith"), containing: fact("containing") };
  }
}
