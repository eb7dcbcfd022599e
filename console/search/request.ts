import { href } from "../lib/location.ts";

/** A search, with the names that both the console's address and the API give its parts. */
export type SearchRequest = Partial<Record<(typeof SINGLE)[number], string>> & { within: string[] };

const SINGLE = ["q", "mode", "scope", "kind", "source", "date", "sort", "rewrite", "page"] as const;

export function requestIn(query: URLSearchParams): SearchRequest {
  const given = SINGLE.flatMap((name) => (query.get(name) ? [[name, query.get(name)]] : []));
  return { ...(Object.fromEntries(given) as Record<string, string>), within: query.getAll("within") };
}

/** Any change but of the page leads to the first page. */
export function searchHref(request: Partial<SearchRequest>, change: Partial<SearchRequest> = {}): string {
  return href(["search"], { ...request, page: undefined, ...change });
}
