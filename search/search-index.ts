import { existsSync, statSync } from "node:fs";
import path from "node:path";
import { related, RELATED_SEARCH } from "./assist/related.ts";
import { suggest, type Suggestion } from "./assist/suggestions.ts";
import type { Fields, SearchDocument } from "./document.ts";
import { noDocument, SearchError } from "./errors.ts";
import { checkCount, type SearchOptions, type SearchResult, type SuggestOptions } from "./options.ts";
import { type Facets, facetsOf } from "./query/facets.ts";
import { checkLength } from "./query/parse.ts";
import { Reader } from "./reader.ts";
import { addAll } from "./store/bulk.ts";
import { INDEX_FILE, Store, USAGE_FILE } from "./store/schema.ts";
import { Settings } from "./store/settings.ts";
import { type LoggedQuery, Usage } from "./store/usage.ts";
import { type AddResult, Writer } from "./store/writer.ts";

export interface IndexStats extends Facets {
  documents: number;
  words: number;
  fields: string[];
  bytes: number;
}

/** A search index in a folder. Several processes may use one at a time, and each sees the others' changes at once. */
export class SearchIndex {
  readonly settings: Settings;
  readonly #store: Store;
  readonly #usageStore: Store;
  readonly #usage: Usage;
  readonly #writer: Writer;
  readonly #reader: Reader;

  constructor(
    readonly folder: string,
    { create = true }: { create?: boolean } = {},
  ) {
    if (!create && !existsSync(path.join(folder, INDEX_FILE)))
      throw new SearchError("no-index", `there is no index in ${folder}; add documents first, or name another folder`);
    this.#store = new Store(folder, INDEX_FILE);
    try {
      this.#usageStore = new Store(folder, USAGE_FILE);
    } catch (error) {
      this.#store.close();
      throw error;
    }
    this.#usage = new Usage(this.#usageStore);
    this.#writer = new Writer(this.#store);
    this.#writer.finishUpgrade();
    this.settings = new Settings(this.#store);
    this.#reader = new Reader(this.#store);
  }

  /** Adds documents, or replaces those with the same ids. If one is refused, those before it are still added. */
  add(documents: Iterable<SearchDocument> | AsyncIterable<SearchDocument>): Promise<AddResult> {
    return addAll(this.#writer, documents);
  }

  /** Gives the number of documents that were there. */
  remove(ids: string[]): number {
    return this.#writer.remove(ids);
  }

  removeSource(source: string): number {
    return this.remove(this.#store.column("select id from documents where source = ?", source));
  }

  /** Analyses the stored documents again, recounts the vocabulary and compacts the index. Searches go on meanwhile. */
  rebuild(): Promise<number> {
    return this.#writer.rebuild();
  }

  /** Merges the index's segments, which keeps queries quick. */
  tidy(): Promise<void> {
    return this.#writer.mergeSegments();
  }

  /** The fields of one document, if it is there. */
  document(id: string): Fields | undefined {
    return this.#reader.read(({ snapshot }) => snapshot.fieldsOf(id));
  }

  search(query: string, options: SearchOptions = {}): SearchResult {
    return this.#reader.read((searcher) => {
      const result = searcher.search(query, options, this.#usage.clicks(query));
      if (searcher.isLogging && options.log !== false && result.page === 1)
        this.#usage.recordQuery(result.searchedFor?.query ?? query, result.total);
      return result;
    });
  }

  /** Completes what is being typed. */
  suggest(typed: string, limit = 8, { log }: SuggestOptions = {}): Suggestion[] {
    checkLength(typed);
    checkCount("limit", limit);
    return this.#reader.read((searcher) =>
      suggest(searcher.interpreter, searcher.isLogging && log !== false ? this.#usage : undefined, typed, limit),
    );
  }

  related(query: string, limit = 8, { log }: SuggestOptions = {}): Suggestion[] {
    checkCount("limit", limit);
    return this.#reader.read((searcher) =>
      related(
        searcher.interpreter,
        searcher.isLogging && log !== false ? this.#usage : undefined,
        searcher.search(query, RELATED_SEARCH, []),
        limit,
      ),
    );
  }

  /** Raises a document for this query. Gives false if the log is off, or may not keep the query. */
  click(query: string, id: string): boolean {
    return this.#reader.read((searcher) => {
      if (searcher.snapshot.numberOf(id) === undefined) throw noDocument(id);
      return searcher.isLogging && !searcher.interpreter.lists.isBlocked(query) && this.#usage.recordClick(query, id);
    });
  }

  /** The commonest queries. */
  queryLog(limit = 100): LoggedQuery[] {
    checkCount("limit", limit);
    return this.#usage.commonest(limit);
  }

  /** Forgets all queries and clicks. */
  clearLog(): void {
    this.#usage.clear();
  }

  stats(): IndexStats {
    return this.#reader.read(({ snapshot }) => ({
      documents: snapshot.totals.documents,
      words: this.#store.column<number>("select count(*) from words")[0] ?? 0,
      fields: this.#store.column<string>("select name from fields"),
      bytes: statSync(path.join(this.folder, INDEX_FILE)).size,
      ...facetsOf(snapshot.all(), snapshot.catalogue),
    }));
  }

  close(): void {
    this.#store.close();
    this.#usageStore.close();
  }
}
