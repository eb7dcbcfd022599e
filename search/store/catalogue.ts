import type { Store } from "./schema.ts";

/** A column of few distinct texts, each held as its place in `names`. */
export class Labels {
  readonly names: string[] = [];
  readonly codes: number[] = [];
  readonly #places = new Map<string, number>();

  push(name: string): void {
    if (!this.#places.has(name)) this.#places.set(name, this.names.push(name) - 1);
    this.codes.push(this.#places.get(name) as number);
  }
}

type Row = [number: number, kind: string, source: string, day: number, weight: number, length: number];
const PAGE_SIZE = 20_000;

/**
 * What ranking and facets need of every document, in memory and by its number. These never change under a number, so
 * only new documents are read. A removed one stays here, but no posting leads to it.
 */
export class Catalogue {
  readonly kinds = new Labels();
  readonly sources = new Labels();
  readonly days: number[] = [];
  readonly weights: number[] = [];
  readonly lengths: number[] = [];
  /** Some weight is not 1. */
  isWeighted = false;

  constructor(readonly epoch: number) {}

  /** One more than the highest number. */
  get size(): number {
    return this.days.length;
  }

  catchUp(store: Store): void {
    const sql = `select json_group_array(json_array(number, kind, source, day, weight, length))
      from (select * from documents where number >= ? order by number limit ${PAGE_SIZE})`;
    for (let rows; (rows = JSON.parse(store.column<string>(sql, this.size)[0] as string) as Row[]).length > 0;)
      for (const row of rows) while (this.size <= row[0]) this.#push(row);
  }

  #push([, kind, source, day, weight, length]: Row): void {
    this.kinds.push(kind);
    this.sources.push(source);
    this.days.push(day);
    this.weights.push(weight);
    this.isWeighted ||= weight !== 1;
    this.lengths.push(length);
  }
}
