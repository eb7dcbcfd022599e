import type { SearchOptions } from "../../search/options.ts";
import type { SearchService } from "../../search/service.ts";

/** The log says how much a query finds, and offers it to others by that. So a narrowed one is logged without its filters. */
export async function searchAndLog(
  service: SearchService,
  query: string,
  options: SearchOptions,
): ReturnType<SearchService["search"]> {
  const { within, kind, source, date, scope, page = 1, log, plain, rewrite } = options;
  const isNarrowed = [within, kind, source, date].flat().some(Boolean) || scope === "metadata";
  if (!isNarrowed || log === false || page > 1) return service.search(query, options);
  const result = await service.search(query, { ...options, log: false });
  await service.search(query, { plain, rewrite, limit: 1, snippets: false });
  return result;
}
