import type { Knex } from "knex";
import type { PastQueries, Suggestion } from "../../search/assist/suggestions.ts";
import type { Fields } from "../../search/document.ts";
import { noDocument } from "../../search/errors.ts";
import type { Operations } from "../../search/operations.ts";
import { checkCount, type SearchOptions, type SearchResult, type SuggestOptions } from "../../search/options.ts";
import { checkLength } from "../../search/query/parse.ts";
import type { IndexStats } from "../../search/search-index.ts";
import { type Documents, entryOf, sizeOf } from "../../search/store/bulk.ts";
import {
  keysOf,
  loggingSetting,
  type WeightKind,
  weightSetting,
  weightsFrom,
  type WordList,
  wordSettings,
} from "../../search/store/setting.ts";
import type { LoggedQuery } from "../../search/store/usage.ts";
import type { AddResult, Entry } from "../../search/store/writer.ts";
import type { Remote } from "../../search/threads.ts";
import { ShardedQuery } from "./shards/sharded-query.ts";
import { type Moment, ShardSet, type ShardLink } from "./shards/shard-set.ts";
import type { Preferences } from "./shards/shard.ts";
import type { SharedStore } from "./shared-store.ts";
import { SharedUsage } from "./shared-usage.ts";

const BATCH_CHARACTERS = 1_000_000;
/** A query goes on without a database that takes longer. */
const DATABASE_MS = 2000;

/** The shards of the index, as one process reaches them. */
export interface Shards {
  links(): Promise<ShardLink[]>;
  preferences(): Preferences;
  /** Called after each change, so that whoever made it can search for it. */
  catchUp(): Promise<void>;
  tidy(): Promise<void>;
}

/** The search of a cluster. Changes go to the shared store, and queries to the shards. */
export class SharedSearch implements Operations {
  readonly #usage: SharedUsage;

  constructor(
    db: Knex,
    private readonly store: SharedStore,
    private readonly shards: Shards,
  ) {
    this.#usage = new SharedUsage(db);
  }

  async search(query: string, options: SearchOptions = {}): Promise<SearchResult & { partial: boolean }> {
    checkLength(query);
    const [now, clicks = []] = await Promise.all([ifPrompt(this.store.head()), ifPrompt(this.#usage.clicks(query))]);
    const result = await this.#inquire(now, (sharded) => sharded.search(query, options, clicks));
    if (now && this.shards.preferences().isLogging && options.log !== false && result.page === 1)
      await ifPrompt(this.#usage.recordQuery(result.searchedFor?.query ?? query, result.total));
    return result;
  }

  async suggest(typed: string, limit = 8, { log }: SuggestOptions = {}): Promise<Suggestion[]> {
    checkLength(typed);
    checkCount("limit", limit);
    const now = await ifPrompt(this.store.head());
    return this.#inquire(now, (sharded) =>
      sharded.suggest(typed, limit, now && log !== false ? this.#past() : undefined),
    );
  }

  async related(query: string, limit = 8, { log }: SuggestOptions = {}): Promise<Suggestion[]> {
    checkCount("limit", limit);
    const now = await ifPrompt(this.store.head());
    return this.#inquire(now, (sharded) =>
      sharded.related(query, limit, now && log !== false ? this.#past() : undefined),
    );
  }

  async stats(): Promise<IndexStats> {
    return this.#inquire(await ifPrompt(this.store.head()), (sharded) => sharded.stats());
  }

  async click(query: string, id: string): Promise<boolean> {
    if (!(await this.store.document(id))) throw noDocument(id);
    const { isLogging, lists } = this.shards.preferences();
    return isLogging && !lists.isBlocked(query) && this.#usage.recordClick(query, id);
  }

  document(id: string): Promise<Fields | undefined> {
    return this.store.document(id);
  }

  /** If a document is refused, those before it are still added. */
  async add(documents: Documents): Promise<AddResult> {
    const result: AddResult = { added: 0, replaced: 0, unchanged: 0 };
    const batch: Entry[] = [];
    let characters = 0;
    const flush = async (): Promise<void> => {
      characters = 0;
      const done = await this.store.put(batch.splice(0));
      for (const name of ["added", "replaced", "unchanged"] as const) result[name] += done[name];
    };
    try {
      for await (const document of documents) {
        const entry = entryOf(document);
        batch.push(entry);
        if ((characters += sizeOf(entry)) >= BATCH_CHARACTERS) await flush();
      }
    } finally {
      if (batch.length > 0) await flush();
    }
    return this.#seen(result);
  }

  async remove(ids: string[]): Promise<number> {
    return this.#seen(await this.store.remove(ids));
  }

  async removeSource(source: string): Promise<number> {
    return this.#seen(await this.store.removeSource(source));
  }

  rebuild(): Promise<number> {
    return this.store.rebuild();
  }

  async tidy(): Promise<void> {
    await this.shards.tidy();
    await this.#usage.trim();
  }

  async words(list: WordList): Promise<string[]> {
    return (await this.store.settings(list)).map(({ value }) => value);
  }

  async addWords(list: WordList, entries: string[]): Promise<void> {
    await this.store.putSettings(wordSettings(list, entries));
    await this.shards.catchUp();
  }

  async removeWords(list: WordList, entries: string[]): Promise<number> {
    const keys = keysOf(list, entries);
    return this.#seen(await this.store.removeSettings(list, keys));
  }

  async weights(kind: WeightKind): Promise<Record<string, number>> {
    const stored = (await this.store.settings(kind)).map(({ key, value }) => [key, value] as const);
    return Object.fromEntries(weightsFrom(kind, new Map(stored)));
  }

  async setWeight(kind: WeightKind, name: string, weight: number | string): Promise<void> {
    await this.store.putSettings([weightSetting(kind, name, weight)]);
    await this.shards.catchUp();
  }

  async queryLog(limit = 100): Promise<{ logging: boolean; queries: LoggedQuery[] }> {
    checkCount("limit", limit);
    const off = loggingSetting(false);
    const isOff = (await this.store.settings(off.list)).some(
      ({ key, value }) => key === off.key && value === off.value,
    );
    return { logging: !isOff, queries: await this.#usage.commonest(limit) };
  }

  async setLogging(isOn: boolean): Promise<void> {
    await this.store.putSettings([loggingSetting(isOn)]);
    await this.shards.catchUp();
  }

  clearLog(): Promise<void> {
    return this.#usage.clear();
  }

  async #inquire<Result>(now: Moment | undefined, work: (sharded: ShardedQuery) => Promise<Result>): Promise<Result> {
    return ShardSet.use(await this.shards.links(), now, (shardSet) =>
      work(new ShardedQuery(shardSet, this.shards.preferences())),
    );
  }

  #past(): Remote<PastQueries> | undefined {
    return this.shards.preferences().isLogging ? this.#usage : undefined;
  }

  async #seen<Result>(result: Result): Promise<Result> {
    await this.shards.catchUp();
    return result;
  }
}

/** Gives nothing if the database fails or is slow. */
function ifPrompt<Result>(query: Promise<Result>): Promise<Result | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => setImmediate(resolve, undefined), DATABASE_MS);
    void query.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}
