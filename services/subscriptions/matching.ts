import type { Knex } from "knex";
import { isPostgres } from "../../adapters/state/service-database.ts";
import { SharedStore } from "../../cluster/search/shared-store.ts";
import type { Fields } from "../../search/document.ts";
import { SearchError } from "../../search/errors.ts";
import { SearchIndex } from "../../search/search-index.ts";
import { IN_MEMORY, INDEX_FILE, Store } from "../../search/store/schema.ts";
import { Settings } from "../../search/store/settings.ts";
import { asSearch, type SavedSearch } from "./subscription.ts";

const NO_DOCUMENT = "fields";

/** This node's index, and the service database, which has the word lists if the state is shared. */
export interface IndexPlace {
  folder: string;
  db: Knex;
}

/**
 * Gives, for each search, the places of the documents that it finds. They are put in an index of their own, with the
 * word lists of the real one: so the cost does not grow with the collection, and a node needs no other's shard.
 */
export async function matchDocuments(
  { folder, db }: IndexPlace,
  documents: Fields[],
  searches: SavedSearch[],
): Promise<Set<number>[]> {
  const scratch = new SearchIndex(IN_MEMORY);
  try {
    await imitate(scratch, { folder, db });
    await scratch.add(documents.map((fields, id) => ({ ...fields, id })));
    return searches.map((search) => find(scratch, search, documents.length + 1));
  } finally {
    scratch.close();
  }
}

async function imitate(scratch: SearchIndex, { folder, db }: IndexPlace): Promise<void> {
  const store = new Store(folder, INDEX_FILE);
  try {
    if (isPostgres(db)) scratch.settings.replaceAll(await (await SharedStore.open(db)).settings());
    else
      for (const list of ["synonyms", "blocked", "dictionary"] as const)
        scratch.settings.addWords(list, new Settings(store).words(list));
    // `brand:acme` is syntax only if the index has met that field.
    const names = store.column<string>("select name from fields");
    await scratch.add([{ ...Object.fromEntries(names.map((name) => [name, "-"])), id: NO_DOCUMENT }]);
  } finally {
    store.close();
  }
}

function find(index: SearchIndex, search: SavedSearch, limit: number): Set<number> {
  const [query, options] = asSearch(search);
  try {
    const { hits } = index.search(query, { ...options, limit });
    return new Set(hits.filter(({ id }) => id !== NO_DOCUMENT).map(({ id }) => Number(id)));
  } catch (error) {
    // A word was blocked after the search was saved.
    if (error instanceof SearchError) return new Set();
    throw error;
  }
}
