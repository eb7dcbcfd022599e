import { explainAddon } from "../adapters/state/sqlite-addon.ts";
import { SearchError } from "../search/errors.ts";
import type { SearchIndex as WholeIndex } from "../search/search-index.ts";

export type { Suggestion } from "../search/assist/suggestions.ts";
export type { SearchDocument } from "../search/document.ts";
export { QueryError, SearchError } from "../search/errors.ts";
export type { Hit, SearchOptions, SearchResult } from "../search/options.ts";

/** Less what only the nodes of a cluster use. */
export interface SearchIndex extends Omit<WholeIndex, "settings"> {
  readonly settings: Omit<WholeIndex["settings"], "replaceAll">;
}

/** Opens the search index of a state folder. With `create: false`, a folder that has none is an error. */
export async function openIndex(state = ".sluice", options: { create?: boolean } = {}): Promise<SearchIndex> {
  const [search, { StateFolder }] = await Promise.all([
    import("../search/search-index.ts"),
    import("../adapters/state/state-folder.ts"),
  ]);
  const { path, url } = new StateFolder(state);
  if (url !== undefined)
    throw new SearchError(
      "shared-index",
      'the index of a PostgreSQL state is shared; use "sluice search", "sluice index" or the HTTP API',
    );
  try {
    return new search.SearchIndex(path, options);
  } catch (error) {
    throw explainAddon(error);
  }
}
