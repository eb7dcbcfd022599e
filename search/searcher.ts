import { Corrections } from "./assist/corrections.ts";
import { type Rewrite, Rewriter } from "./assist/rewrite.ts";
import { WordLists } from "./assist/word-lists.ts";
import { Cache } from "./cache.ts";
import { columnOf } from "./document.ts";
import { SearchError } from "./errors.ts";
import { checkOptions, type Hit, type SearchOptions, type SearchResult } from "./options.ts";
import { facetsOf, withLabel } from "./query/facets.ts";
import { matches } from "./query/match.ts";
import { type Expression, parse, parsePlain, wantedTerms } from "./query/parse.ts";
import { type Condition, isSentence, Planner, type QueryPlan } from "./query/plan.ts";
import { type Boosts, Ranking } from "./query/ranking.ts";
import { Highlighter } from "./query/snippets.ts";
import type { Store } from "./store/schema.ts";
import type { Settings } from "./store/settings.ts";
import type { Snapshot } from "./store/snapshot.ts";
import { Vocabulary } from "./store/vocabulary.ts";
import { RANGE_HINT, rangeOf } from "./text/dates.ts";
import { foldName } from "./text/fold.ts";
import { phraseOf } from "./text/tokens.ts";

type Clicks = { id: string; count: number }[];
type Ranked = { ranking: Ranking; plan: QueryPlan; searchedFor?: Rewrite };

/** However many clicks a result gets, they add less than half to its score. */
const clickFactor = (count: number): number => 1 + (0.5 * count) / (count + 3);
const listOf = (value: string | string[] = []): string[] => [value].flat();

/** Answers queries on one generation of the index. Its caches go with it when the index changes. */
export class Searcher {
  readonly vocabulary: Vocabulary;
  readonly lists: WordLists;
  readonly isLogging: boolean;
  readonly #fields: Set<string>;
  readonly #boosts: Boosts;
  readonly #rewriter: Rewriter;
  readonly #rankings = new Cache<Ranked>(
    16_000_000,
    ({ ranking }) => ranking.scores.length + ranking.numbers.length + 10_000,
  );
  readonly #counts = new Cache<number>(50_000);

  constructor(
    store: Store,
    readonly snapshot: Snapshot,
    settings: Settings,
  ) {
    this.vocabulary = new Vocabulary(store);
    this.lists = new WordLists(settings, this.vocabulary);
    this.isLogging = settings.logging;
    this.#fields = new Set(["date", "source", ...store.column<string>("select name from fields")]);
    this.#rewriter = new Rewriter(snapshot, this.lists, new Corrections(snapshot, this.vocabulary));
    const sources = settings.weights("source");
    this.#boosts = {
      sources: sources.size > 0 ? snapshot.catalogue.sources.names.map((name) => sources.get(foldName(name)) ?? 1) : [],
      documents: this.#byNumber([...settings.weights("document")]),
    };
  }

  search(query: string, options: SearchOptions, clicks: Clicks): SearchResult {
    checkOptions(options);
    const { page = 1, limit = 10, facets, snippets, mode, scope, plain, within, kind, source, date, sort } = options;
    const key = JSON.stringify([query, mode, scope, plain, within, kind, source, date, sort, options.rewrite, clicks]);
    const { ranking, plan, searchedFor } = this.#rankings.get(key, () => this.#rank(query, options, clicks));
    const highlighter = snippets === false ? undefined : new Highlighter(plan.phrases);
    const hits = ranking.page((page - 1) * limit, limit).map((number): Hit => {
      const { id, fields } = this.snapshot.document(number);
      const texts = scope === "metadata" ? [fields.describe, fields.keywords] : [fields.body, fields.describe];
      const html = highlighter && {
        title: highlighter.whole(fields.title ?? ""),
        snippet: highlighter.snippet(texts.filter((text) => text !== undefined)),
      };
      return { id, score: ranking.scores[number] as number, fields, html };
    });
    const counted = facets ? facetsOf(ranking.numbers, this.snapshot.catalogue) : undefined;
    return { query, searchedFor, total: ranking.numbers.length, page, hits, facets: counted };
  }

  /** How many documents a query finds as it stands. One that is blocked or malformed finds none. */
  count(query: string): number {
    return this.#counts.get(query, () => {
      try {
        const { condition } = this.#plan(this.#parse(query, {}), {});
        const phrases = anyOf(condition);
        return phrases?.length ? this.snapshot.count(phrases) : matches(condition, this.snapshot, "full").length;
      } catch (error) {
        if (error instanceof SearchError) return 0;
        throw error;
      }
    });
  }

  occurs(text: string): boolean {
    return this.snapshot.hasAll([phraseOf(text)]);
  }

  #rank(query: string, options: SearchOptions, clicks: Clicks): Ranked {
    const { scope = "full", sort = "relevance", date } = options;
    const { snapshot } = this;
    const { plan, searchedFor } = this.#understand(query, options);
    const operands = [query, ...listOf(options.within)].map(
      (earlier, index) => (index === 0 ? plan : this.#understand(earlier, options).plan).condition,
    );
    const range = date === undefined ? undefined : rangeOf(date);
    if (range) operands.push({ kind: "dates", ...range });
    else if (date !== undefined) throw new SearchError("bad-option", `"${date}" is no date or range; ${RANGE_HINT}`);
    // With no query at all, the filters alone choose.
    const isBrowsing = query.trim() === "";
    if (isBrowsing) operands[0] = { kind: "not", operand: { kind: "or", operands: [] } };
    let numbers = matches({ kind: "and", operands }, snapshot, scope);
    numbers = withLabel(numbers, snapshot.catalogue.kinds, listOf(options.kind));
    numbers = withLabel(numbers, snapshot.catalogue.sources, listOf(options.source));
    if (isBrowsing && operands.length === 1 && !options.kind && !options.source) numbers = [];
    const clicked = this.#byNumber(clicks.map(({ id, count }) => [id, clickFactor(count)]));
    const boosts = { ...this.#boosts, documents: [...this.#boosts.documents, ...clicked] };
    return { ranking: new Ranking(snapshot, numbers, plan, boosts, { scope, sort }), plan, searchedFor };
  }

  /** The three filters before a query runs: blocked words, pinyin and spelling. */
  #understand(query: string, options: SearchOptions): { plan: QueryPlan; searchedFor?: Rewrite } {
    const expression = this.#parse(query, options);
    const plan = this.#plan(expression, options);
    if (options.rewrite === false || options.mode === "exact") return { plan };
    const { snapshot } = this;
    const finds = ({ condition }: QueryPlan): boolean =>
      matches(condition, snapshot, options.scope ?? "full").length > 0;
    const terms = wantedTerms(expression);
    // No document has every word of a sentence, so there it is enough that most words are known.
    const isKnown = (token: string): boolean => snapshot.postings(token, options.scope ?? "full").numbers.length > 0;
    const isLong = isSentence(terms) && (terms.length > 1 || plan.shares.size > 11);
    if (isLong && [...plan.shares.keys()].filter(isKnown).length * 2 >= plan.shares.size) return { plan };
    const searchedFor = this.#rewriter.rewrite(query, terms);
    if (!searchedFor) return { plan };
    const rewritten = this.#parse(searchedFor.query, options);
    const other = this.#plan(rewritten, options);
    const isComplete = snapshot.hasAll(wantedTerms(rewritten).map(({ text }) => phraseOf(text)));
    // Hits are good if they meet an expression, or have all the words. Some of the words are better than a weak guess.
    const isBetter = !finds(plan) || (isComplete && !hasOr(expression));
    return isBetter && finds(other) ? { plan: other, searchedFor } : { plan };
  }

  #parse(query: string, { plain }: SearchOptions): Expression {
    const isField = (name: string): boolean => this.#fields.has(name) || columnOf(name) !== undefined;
    const expression = plain ? parsePlain(query) : parse(query, isField);
    // Its terms are also read without the operators between them: 赌 and 博.
    const terms = wantedTerms(expression).map(({ text }) => text);
    if (this.lists.isBlocked(query) || this.lists.isBlocked(terms.join(" ")))
      throw new SearchError("blocked", "the query has a word that the administrator has blocked; leave it out");
    return expression;
  }

  #plan(expression: Expression, { mode = "broad", scope = "full" }: SearchOptions): QueryPlan {
    return new Planner(this.snapshot, this.lists, mode, scope).plan(expression);
  }

  #byNumber(factors: [id: string, factor: number][]): [number, number][] {
    return factors.flatMap(([id, factor]): [number, number][] => {
      const number = this.snapshot.numberOf(id);
      return number === undefined ? [] : [[number, factor]];
    });
  }
}

function hasOr(expression: Expression): boolean {
  if ("operand" in expression) return hasOr(expression.operand);
  return expression.kind === "or" || ("operands" in expression && expression.operands.some(hasOr));
}

/** The phrases of a condition that only asks for any of them, which FTS5 can count without listing the documents. */
function anyOf(condition: Condition): string[][] | undefined {
  if (condition.kind === "phrase") return condition.field === undefined ? [condition.tokens] : undefined;
  if (condition.kind !== "or" && !(condition.kind === "and" && condition.operands.length === 1)) return undefined;
  const parts = condition.operands.map(anyOf);
  return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
}
