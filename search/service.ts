import type { Suggestion } from "./assist/suggestions.ts";
import type { Fields, SearchDocument } from "./document.ts";
import type { SearchOptions, SearchResult, SuggestOptions } from "./options.ts";
import type { IndexStats } from "./search-index.ts";
import type { WeightKind, WordList } from "./store/settings.ts";
import type { LoggedQuery } from "./store/usage.ts";
import type { AddResult } from "./store/writer.ts";

/** The search as a server offers it, whether one index answers or the shards of a cluster. */
export interface SearchService {
  /** `partial` is true if a shard of the index did not answer in time. */
  search(query: string, options?: SearchOptions): Promise<SearchResult & { partial: boolean }>;
  suggest(typed: string, limit?: number, options?: SuggestOptions): Promise<Suggestion[]>;
  related(query: string, limit?: number, options?: SuggestOptions): Promise<Suggestion[]>;
  click(query: string, id: string): Promise<boolean>;
  /** The fields of one document, if it is there. */
  document(id: string): Promise<Fields | undefined>;
  add(documents: SearchDocument[]): Promise<AddResult>;
  remove(ids: string[]): Promise<number>;
  removeSource(source: string): Promise<number>;
  rebuild(): Promise<number>;
  /** Merges the index's segments, which keeps queries quick. */
  tidy(): Promise<void>;
  stats(): Promise<IndexStats>;
  words(list: WordList): Promise<string[]>;
  addWords(list: WordList, entries: string[]): Promise<void>;
  removeWords(list: WordList, entries: string[]): Promise<number>;
  weights(kind: WeightKind): Promise<Record<string, number>>;
  setWeight(kind: WeightKind, name: string, weight: number): Promise<void>;
  queryLog(limit?: number): Promise<{ logging: boolean; queries: LoggedQuery[] }>;
  setLogging(isOn: boolean): Promise<void>;
  clearLog(): Promise<void>;
  close(): Promise<void>;
}
