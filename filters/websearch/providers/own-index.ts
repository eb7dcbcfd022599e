import path from "node:path";
import { PageError } from "../../../engine/errors.ts";
import type { Hit, SearchResult } from "../../../search/options.ts";
import { textOfMarkup } from "../../html/text.ts";
import type { LocalProvider, SearchHit, SearchProvider } from "../web-search.ts";
import { endpoint, parseObject, type ProviderOptions } from "./support.ts";

const PAGE_SIZE = 50;

/** The `url` for the index of the PostgreSQL state that the task runs with. */
export const SHARED_INDEX = "shared:";
/** The run answers requests to this itself. The name can never exist (RFC 2606). */
export const SHARED_INDEX_ORIGIN = "http://shared-index.invalid";

/** `url` is the address of a `sluice serve`, a state folder, or `shared:`. */
export function ownIndex({ url = ".sluice" }: ProviderOptions, directory: string): SearchProvider | LocalProvider {
  if (url === SHARED_INDEX) return served(SHARED_INDEX_ORIGIN);
  return /^https?:/i.test(url) ? served(url) : inFolder(path.resolve(directory, url));
}

function served(url: string): SearchProvider {
  const addressOf = endpoint(url, "/api/search");
  return {
    address: (keyword, page) =>
      addressOf({ q: keyword, mode: "all", plain: "true", rewrite: "false", page, limit: PAGE_SIZE }),
    read({ status, text }, page) {
      const answer: Partial<SearchResult & { partial: boolean }> | undefined = parseObject(text);
      if (status === 429) return { blocked: "the server answers HTTP 429; try later" };
      if (status === 401 || status === 403)
        throw new PageError("bad-key", 'the server wants a token; send "Bearer …" in an Authorization <header>');
      if (status !== 200 || !answer?.hits)
        throw new PageError(`http-${status}`, `the server gives no results (HTTP ${status}): ${text.slice(0, 200)}`);
      if (answer.partial && answer.hits.length === 0) return { blocked: "a part of the index did not answer" };
      return { hits: answer.hits.map(toHit), hasMore: page * PAGE_SIZE < (answer.total ?? 0) };
    },
  };
}

function inFolder(folder: string): LocalProvider {
  return {
    async find(keyword, count) {
      const { SearchIndex } = await import("../../../search/search-index.ts");
      const index = new SearchIndex(folder, { create: false });
      try {
        return index
          .search(keyword, { mode: "all", plain: true, rewrite: false, limit: count, log: false })
          .hits.map(toHit);
      } finally {
        index.close();
      }
    },
  };
}

function toHit({ fields: { url = "", title }, html }: Hit): SearchHit {
  return { url, title, snippet: textOfMarkup(html?.snippet ?? "") };
}
