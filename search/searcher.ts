import { WordLists } from "./assist/word-lists.ts";
import { Cache } from "./cache.ts";
import { type Corpus, corpusOf } from "./corpus.ts";
import { type Interpretation, Interpreter } from "./interpreter.ts";
import { checkOptions, type SearchOptions, type SearchResult } from "./options.ts";
import { facetsOf, withLabel } from "./query/facets.ts";
import { highlighted } from "./query/hits.ts";
import { matches } from "./query/match.ts";
import type { Condition } from "./query/plan.ts";
import { type Boosts, Ranking } from "./query/ranking.ts";
import type { Store } from "./store/schema.ts";
import type { Settings } from "./store/settings.ts";
import type { Snapshot } from "./store/snapshot.ts";
import type { Clicks } from "./store/usage.ts";
import { foldName } from "./text/fold.ts";

type Ranked = Interpretation & { ranking: Ranking };

/** However many clicks a result gets, they add less than half to its score. */
const clickFactor = (count: number): number => 1 + (0.5 * count) / (count + 3);

/** Answers queries on one generation of the index. Its caches go with it when the index changes. */
export class Searcher {
  readonly corpus: Corpus;
  readonly isLogging: boolean;
  readonly #boosts: Boosts;
  readonly #rankings = new Cache<Ranked>(
    16_000_000,
    ({ ranking }) => ranking.scores.length + ranking.numbers.length + 10_000,
  );
  #interpreter: Interpreter | undefined;

  constructor(
    store: Store,
    readonly snapshot: Snapshot,
    private readonly settings: Settings,
  ) {
    this.corpus = corpusOf(store, snapshot);
    this.isLogging = settings.logging;
    const sources = settings.weights("source");
    this.#boosts = {
      sources: sources.size > 0 ? snapshot.catalogue.sources.names.map((name) => sources.get(foldName(name)) ?? 1) : [],
      documents: this.#byNumber([...settings.weights("document")]),
    };
  }

  get interpreter(): Interpreter {
    return (this.#interpreter ??= new Interpreter(this.corpus, new WordLists(this.settings), new Cache(50_000)));
  }

  search(query: string, options: SearchOptions, clicks: Clicks): SearchResult {
    checkOptions(options);
    const { page = 1, limit = 10, facets, mode, scope, plain, within, kind, source, date, sort } = options;
    const key = JSON.stringify([query, mode, scope, plain, within, kind, source, date, sort, options.rewrite, clicks]);
    const { ranking, plan, searchedFor } = this.#rankings.get(key, () => this.#rank(query, options, clicks));
    const found = ranking
      .page((page - 1) * limit, limit)
      .map((number) => ({ ...this.snapshot.document(number), score: ranking.scores[number] as number }));
    const hits = highlighted(found, plan, options);
    const counted = facets ? facetsOf(ranking.numbers, this.snapshot.catalogue) : undefined;
    return { query, searchedFor, total: ranking.numbers.length, page, hits, facets: counted };
  }

  /** The numbers of the documents that meet a condition and the options' filters. */
  select(condition: Condition, { scope = "full", kind = [], source = [] }: SearchOptions): number[] {
    const { kinds, sources } = this.snapshot.catalogue;
    return withLabel(
      withLabel(matches(condition, this.snapshot, scope), kinds, [kind].flat()),
      sources,
      [source].flat(),
    );
  }

  boostsWith(clicks: Clicks): Boosts {
    const clicked = this.#byNumber(clicks.map(({ id, count }) => [id, clickFactor(count)]));
    return { ...this.#boosts, documents: [...this.#boosts.documents, ...clicked] };
  }

  #rank(query: string, options: SearchOptions, clicks: Clicks): Ranked {
    const { scope = "full", sort = "relevance" } = options;
    const { plan, searchedFor } = this.interpreter.interpret(query, options);
    const numbers = this.select(plan.condition, options);
    const ranking = new Ranking(this.snapshot, numbers, plan.shares, this.boostsWith(clicks), { scope, sort });
    if (plan.isSentence && sort === "relevance") ranking.rescore(this.corpus);
    return { ranking, plan, searchedFor };
  }

  #byNumber(factors: [id: string, factor: number][]): [number, number][] {
    return factors.flatMap(([id, factor]): [number, number][] => {
      const number = this.snapshot.numberOf(id);
      return number === undefined ? [] : [[number, factor]];
    });
  }
}
