// https://docs.searxng.org/dev/search_api.html
import { PageError } from "../../../engine/errors.ts";
import type { SearchProvider } from "../web-search.ts";
import { endpoint, parseObject, type ProviderOptions } from "./support.ts";

interface Answer {
  results?: { url?: string; title?: string; content?: string }[];
  unresponsive_engines?: [engine: string, reason: string][];
  error?: string;
}

export function searxng({ url, language }: ProviderOptions): SearchProvider {
  if (url === undefined) throw new Error('SearXNG needs the option "url", the address of an instance');
  const addressOf = endpoint(url, "/search");
  return {
    address: (keyword, page) => addressOf({ q: keyword, format: "json", pageno: page, language }),
    read({ status, text }, page) {
      if (status === 429)
        return { blocked: "SearXNG's limiter answers HTTP 429; put this machine on its pass_ip list" };
      if (status === 403)
        return { blocked: "SearXNG answers HTTP 403; add json to search.formats in the instance's settings.yml" };
      const answer: Answer | undefined = parseObject(text);
      if (status !== 200) {
        const reason = answer?.error ?? 'check the option "url"';
        throw new PageError(`http-${status}`, `SearXNG answers HTTP ${status}: ${reason}`);
      }
      if (!Array.isArray(answer?.results))
        return {
          blocked: 'the answer is not SearXNG\'s JSON, and may be a challenge for browsers; check the option "url"',
        };
      const failures = answer.unresponsive_engines?.map(([engine, reason]) => `${engine}: ${reason}`) ?? [];
      // The answer does not name the engines that did search, so an empty one counts only if none failed.
      if (answer.results.length === 0 && failures.length > 0 && page === 1)
        return { blocked: `SearXNG has no results, and engines behind it failed (${failures.join("; ")}); try later` };
      const hits = answer.results.map(({ url = "", title, content }) => ({ url, title, snippet: content }));
      // It does not say which page is the last.
      return { hits, hasMore: true };
    },
  };
}
