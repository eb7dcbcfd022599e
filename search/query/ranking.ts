import type { Postings, Scope, Snapshot } from "../store/snapshot.ts";
import type { QueryPlan } from "./plan.ts";
import { bonuses } from "./rescore.ts";

export type Sort = "relevance" | "date" | "oldest";

/** The multipliers of a score that do not depend on the query's words. */
export interface Boosts {
  /** By the catalogue's code for the source. */
  sources: number[];
  /** Pairs of a document's number and its factor. */
  documents: [number, number][];
}

const RESCORED = 20;

function addScores(totals: Float32Array, { numbers, scores }: Postings, share: number): void {
  for (let index = 0; index < numbers.length; index++) {
    const number = numbers[index] as number;
    totals[number] = (totals[number] as number) + share * (scores[index] as number);
  }
}

/** The matches of a query with their scores. They are put in order only as far as someone pages. */
export class Ranking {
  readonly scores: Float32Array;
  #ordered: number[] = [];

  constructor(
    private readonly snapshot: Snapshot,
    readonly numbers: number[],
    plan: QueryPlan,
    boosts: Boosts,
    private readonly options: { scope: Scope; sort: Sort },
  ) {
    const { size, weights, sources } = snapshot.catalogue;
    const scores = (this.scores = new Float32Array(size));
    const idfs = new Map<string, number>();
    for (const [token, share] of numbers.length > 0 ? plan.shares : []) {
      const postings = snapshot.postings(token, options.scope);
      if (postings.numbers.length > 0) idfs.set(token, postings.idf * share);
      addScores(scores, postings, share);
    }
    const factors = new Map<number, number>();
    for (const [number, factor] of boosts.documents) factors.set(number, (factors.get(number) ?? 1) * factor);
    const weightOf = (number: number): number =>
      (weights[number] as number) * (boosts.sources[sources.codes[number] as number] ?? 1);
    // A match without a scoring word, as of a date range, is still ranked by its weights.
    if (snapshot.catalogue.isWeighted || boosts.sources.length > 0 || factors.size > 0)
      for (const number of numbers) scores[number] = (scores[number] || 0.001) * weightOf(number);
    for (const [number, factor] of factors) scores[number] = (scores[number] as number) * factor;
    if (!plan.isSentence || idfs.size === 0 || options.sort !== "relevance") return;
    // This only raises scores, so the documents that it reads stay ahead of those that it does not.
    const best = this.#best(RESCORED).map((number) => ({ number, score: scores[number] as number }));
    const earned = bonuses(snapshot, best, idfs, options.scope);
    for (const [index, { number, score }] of best.entries())
      scores[number] = score + (earned[index] as number) * weightOf(number) * (factors.get(number) ?? 1);
  }

  page(offset: number, limit: number): number[] {
    if (this.#ordered.length < Math.min(offset + limit, this.numbers.length))
      this.#ordered = this.#best(2 * (offset + limit));
    return this.#ordered.slice(offset, offset + limit);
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
    const direction = this.options.sort === "date" ? -1 : 1;
    // Documents without a date come last either way.
    const place = (number: number): number => direction * (days[number] as number) || 1e9;
    return (a, b) => place(a) - place(b) || byScore(a, b);
  }
}
