import type { Corpus } from "../corpus.ts";
import type { Postings, Scope, Snapshot } from "../store/snapshot.ts";
import { bonuses, RESCORED } from "./rescore.ts";

export type Sort = "relevance" | "date" | "oldest";

/** The multipliers of a score that do not depend on the query's words. */
export interface Boosts {
  /** By the catalogue's code for the source. */
  sources: number[];
  /** Pairs of a document's number and its factor. */
  documents: [number, number][];
  /** Another shard of the index may have weights, so this one must score as if it had. */
  isShard?: boolean;
}

/** Where a day sorts. Documents without a date come last either way. */
export function placeOfDay(day: number, sort: Sort): number {
  return sort === "relevance" ? 0 : (sort === "date" ? -day : day) || 1e9;
}

function addScores(totals: Float32Array, { numbers, scores }: Postings, share: number): void {
  for (let index = 0; index < numbers.length; index++) {
    const number = numbers[index] as number;
    totals[number] = (totals[number] as number) + share * (scores[index] as number);
  }
}

/** The matches of a query with their scores. They are put in order only as far as someone pages. */
export class Ranking {
  readonly scores: Float32Array;
  /** Each token that some document has, with its worth. */
  readonly #idfs = new Map<string, number>();
  readonly #factors = new Map<number, number>();
  #ordered: number[] = [];

  constructor(
    private readonly snapshot: Snapshot,
    readonly numbers: number[],
    shares: Iterable<[token: string, share: number]>,
    private readonly boosts: Boosts,
    private readonly options: { scope: Scope; sort: Sort },
  ) {
    const scores = (this.scores = new Float32Array(snapshot.catalogue.size));
    for (const [token, share] of numbers.length > 0 ? shares : []) {
      const postings = snapshot.postings(token, options.scope);
      if (postings.numbers.length > 0) this.#idfs.set(token, postings.idf * share);
      addScores(scores, postings, share);
    }
    const factors = this.#factors;
    for (const [number, factor] of boosts.documents) factors.set(number, (factors.get(number) ?? 1) * factor);
    // A match without a scoring word, as of a date range, is still ranked by its weights.
    if (snapshot.catalogue.isWeighted || boosts.sources.length > 0 || boosts.isShard || factors.size > 0)
      for (const number of numbers) scores[number] = (scores[number] || 0.001) * this.#weightOf(number);
    for (const [number, factor] of factors) scores[number] = (scores[number] as number) * factor;
  }

  /** The second pass. It only raises scores, so the documents that it reads stay ahead of those that it does not. */
  rescore(corpus: Corpus): void {
    const { snapshot, scores } = this;
    if (this.#idfs.size === 0) return;
    const best = this.#best(RESCORED).map((number) => ({
      number,
      score: scores[number] as number,
      fields: snapshot.document(number).fields,
      length: snapshot.catalogue.lengths[number] as number,
    }));
    const earned = bonuses(corpus, best, this.#idfs, this.options.scope);
    for (const [index, { number, score }] of best.entries())
      scores[number] = score + (earned[index] as number) * this.boostOf(number);
  }

  /** All that multiplies a document's score. */
  boostOf(number: number): number {
    return this.#weightOf(number) * (this.#factors.get(number) ?? 1);
  }

  page(offset: number, limit: number): number[] {
    if (this.#ordered.length < Math.min(offset + limit, this.numbers.length))
      this.#ordered = this.#best(2 * (offset + limit));
    return this.#ordered.slice(offset, offset + limit);
  }

  #weightOf(number: number): number {
    const { weights, sources } = this.snapshot.catalogue;
    return (weights[number] as number) * (this.boosts.sources[sources.codes[number] as number] ?? 1);
  }

  #best(count: number): number[] {
    const compare = this.#comparison();
    let best: number[] = [];
    let bar: number | undefined;
    for (let index = 0; index < this.numbers.length; index++) {
      const number = this.numbers[index] as number;
      if (bar !== undefined && compare(number, bar) > 0) continue;
      if (best.push(number) < 2 * count) continue;
      best = best.sort(compare).slice(0, count);
      bar = best.at(-1);
    }
    return best.sort(compare).slice(0, count);
  }

  #comparison(): (a: number, b: number) => number {
    const { scores } = this;
    const { days } = this.snapshot.catalogue;
    const byScore = (a: number, b: number): number => (scores[b] as number) - (scores[a] as number) || a - b;
    if (this.options.sort === "relevance") return byScore;
    const place = (number: number): number => placeOfDay(days[number] as number, this.options.sort);
    return (a, b) => place(a) - place(b) || byScore(a, b);
  }
}
