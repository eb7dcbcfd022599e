import { Cache } from "../cache.ts";
import { columnOf, COLUMNS, type Fields, tagged } from "../document.ts";
import { Bm25, saturated } from "../query/bm25.ts";
import { isCharacter } from "../text/tokens.ts";
import type { Catalogue } from "./catalogue.ts";
import type { CommonTokens, Frequencies } from "./common-tokens.ts";
import type { Store, Totals } from "./schema.ts";
import type { Settings } from "./settings.ts";
import { LAST } from "./vocabulary.ts";

export type Scope = "full" | "metadata";

/** The documents that have a token, and its BM25F score in each. */
export interface Postings {
  numbers: number[];
  scores: Float32Array;
  idf: number;
}

const TITLE = "t".charCodeAt(0);
const BODY = "b".charCodeAt(0);
const OCCURRENCES = "select json_group_array(doc) as numbers, group_concat(col, '') as columns from occurrences";

/** Reads one generation of the index, and remembers what it has read. */
export class Snapshot {
  readonly bm25: Bm25;
  readonly #postings = new Cache<Postings>(4_000_000, ({ numbers }) => numbers.length + 20);
  readonly #matches = new Cache<number[]>(2_000_000, ({ length }) => length + 20);
  readonly #counts = new Cache<number>(50_000);
  /** By the character code of the column's name. */
  readonly #fieldWeights = new Float64Array(128);
  /** Differs if those weights do. */
  readonly #weighing: string;
  readonly #frequencies: Float32Array;
  #present: Uint8Array | undefined;

  constructor(
    private readonly store: Store,
    readonly totals: Totals,
    readonly catalogue: Catalogue,
    settings: Settings,
    private readonly carried: { common: CommonTokens; gaps: number },
  ) {
    const weights = settings.weights("field");
    for (const { field, name } of COLUMNS) this.#fieldWeights[name.charCodeAt(0)] = weights.get(field) ?? 1;
    this.#weighing = [...weights.values()].join();
    this.#frequencies = new Float32Array(catalogue.size);
    this.bm25 = new Bm25(totals, weights);
  }

  /** Scored here from FTS5's occurrences: its own bm25() is slower, and has neither a length for each field nor k1. */
  postings(token: string, scope: Scope): Postings {
    return this.#postings.get(`${scope} ${token}`, () => {
      const { numbers, frequencies } = this.carried.common.get(`${this.#weighing} ${scope} ${token}`, {
        size: this.catalogue.size,
        gaps: this.carried.gaps,
        read: () => this.#read(token, scope),
        estimate: (from, usual) => this.#estimate(token, scope, from, usual),
        present: () => (this.#present ??= this.#markAll()),
      });
      const idf = this.bm25.idf(numbers.length);
      const scores = new Float32Array(numbers.length);
      for (let index = 0; index < scores.length; index++) scores[index] = idf * saturated(frequencies[index] as number);
      return { numbers, scores, idf };
    });
  }

  /** The documents in which the tokens follow each other. */
  matching(phrase: string[], scope: Scope, field?: string): number[] {
    if (phrase.length === 0) return [];
    if (phrase.length === 1 && field === undefined) return this.postings(phrase[0] as string, scope).numbers;
    const match = matchOf(phrase, scope, field);
    return this.#numbers("select json_group_array(rowid) from postings where postings match ?", match);
  }

  all(): number[] {
    return this.#numbers("select json_group_array(number) from documents");
  }

  /** The number of documents that have any of the phrases. */
  count(phrases: string[][]): number {
    const match = phrases.map((phrase) => matchOf(phrase, "full")).join(" OR ");
    const sql = "select count(*) from postings where postings match ?";
    return this.#counts.get(match, () => this.store.column<number>(sql, match)[0] ?? 0);
  }

  /** Whether some document has all the phrases. */
  hasAll(phrases: string[][], scope: Scope = "full"): boolean {
    const match = phrases.flatMap((phrase) => (phrase.length > 0 ? matchOf(phrase, scope) : [])).join(" AND ");
    return match !== "" && this.store.get("select 1 from postings where postings match ? limit 1", match) !== undefined;
  }

  numberOf(id: string): number | undefined {
    return this.store.column<number>("select number from documents where id = ?", id)[0];
  }

  idOf(number: number): string {
    return this.store.column<string>("select id from documents where number = ?", number)[0] as string;
  }

  fieldsOf(id: string): Fields | undefined {
    const number = this.numberOf(id);
    return number === undefined ? undefined : this.document(number).fields;
  }

  document(number: number): { id: string; fields: Fields } {
    const sql = "select id, fields from documents join contents using (number) where number = ?";
    const { id, fields } = this.store.get(sql, number) as { id: string; fields: string };
    return { id, fields: JSON.parse(fields) as Fields };
  }

  #numbers(sql: string, ...values: string[]): number[] {
    const read = (): number[] => JSON.parse(this.store.column<string>(sql, ...values)[0] as string) as number[];
    return this.#matches.get(values.join(), read);
  }

  #markAll(): Uint8Array {
    const present = new Uint8Array(this.catalogue.size);
    for (const number of this.all()) present[number] = 1;
    return present;
  }

  #estimate(token: string, scope: Scope, from: number, usual: number): Frequencies {
    const sql = "select rowid from postings where postings match ? and rowid >= ?";
    const having = (field?: string): number[] => this.store.column(sql, matchOf([token], scope, field), BigInt(from));
    const [numbers, inTitle] = [having(), new Set(scope === "full" ? having("title") : [])];
    const titleWeight = this.#fieldWeights[TITLE] as number;
    return {
      numbers,
      frequencies: Float32Array.from(numbers, (number) => usual + (inTitle.has(number) ? titleWeight : 0)),
    };
  }

  #read(token: string, scope: Scope): Frequencies & { occurrences: number } {
    type Found = { numbers: string; columns: string | null };
    const found = isCharacter(token)
      ? this.store.get<Found>(`${OCCURRENCES} where term >= ? and term <= ?`, token, token + LAST)
      : this.store.get<Found>(`${OCCURRENCES} where term = ?`, token);
    const [occurrences, columns] = [JSON.parse(found?.numbers ?? "[]") as number[], found?.columns ?? ""];
    const frequencies = this.#frequencies;
    // Each document's first occurrence moves to the front, which saves growing a second list.
    const numbers = occurrences;
    let count = 0;
    for (let index = 0; index < occurrences.length; index++) {
      const number = occurrences[index] as number;
      const column = columns.charCodeAt(index);
      if (column === BODY && scope === "metadata") continue;
      const before = frequencies[number] as number;
      if (before === 0) numbers[count++] = number;
      const dilution = column === BODY ? this.bm25.dilution(this.catalogue.lengths[number] as number) : 1;
      frequencies[number] = before + (this.#fieldWeights[column] as number) / dilution;
    }
    numbers.length = count;
    const own = new Float32Array(count);
    for (let index = 0; index < count; index++) {
      const number = numbers[index] as number;
      own[index] = frequencies[number] as number;
      frequencies[number] = 0;
    }
    return { numbers, frequencies: own, occurrences: columns.length };
  }
}

/** Tokens hold no quotation marks, so nothing that a user types reaches FTS5 as syntax. */
function matchOf(phrase: string[], scope: Scope, field?: string): string {
  const quote = (tokens: string[]): string => `"${tokens.join(" ")}"${isCharacter(phrase.at(-1) ?? "") ? "*" : ""}`;
  if (field === undefined) return scope === "metadata" ? `- b : ${quote(phrase)}` : quote(phrase);
  const column = COLUMNS[columnOf(field) ?? -1];
  return column ? `${column.name} : ${quote(phrase)}` : quote(phrase.map((token) => tagged(field, token)));
}
