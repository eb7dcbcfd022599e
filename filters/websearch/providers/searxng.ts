// https://docs.searxng.org/dev/search_api.html
import { PageError } from "../../../engine/errors.ts";
import type { SearchProvider } from "../web-search.ts";
import { endpoint, parseObject, type ProviderOptions } from "./support.ts";

interface Answer {
  results?: { url?: string; title?: string; content?: string; engines?: string[] }[];
  unresponsive_engines?: [engine: string, reason: string][];
  error?: string;
}

/**
 * SearXNG takes a word that begins with one of `! : < ?` for an engine, a language or a timeout, and has no escape. So
 * such a word is quoted, or within quotes is parted from its sign. https://docs.searxng.org/user/search-syntax.html
 */
function withoutCommands(keyword: string): string {
  return keyword.replace(/(?<=^|\s)([!:<?]+)(\S*)/g, (word, signs: string, rest: string, at: number) => {
    const isInPhrase = keyword.slice(0, at).split('"').length % 2 === 0;
    return isInPhrase || rest.includes('"') ? [...signs.split(""), rest].join(" ") : `"${word}"`;
  });
}

export function searxng({ url, language }: ProviderOptions): SearchProvider {
  if (url === undefined) throw new Error('SearXNG needs the option "url", the address of an instance');
  const addressOf = endpoint(url, "/search");
  return {
    address: (keyword, page) => addressOf({ q: withoutCommands(keyword), format: "json", pageno: page, language }),
    read({ status, text }) {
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
      const hits = answer.results.map(({ url = "", title, content }) => ({ url, title, snippet: content }));
      const answered = answer.results.flatMap(({ engines = [] }) => engines);
      const failed = Object.fromEntries(answer.unresponsive_engines ?? []);
      // It does not say which page is the last.
      return { hits, hasMore: true, engines: { answered, failed } };
    },
  };
}
