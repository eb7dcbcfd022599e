// https://api.search.brave.com/app/documentation/web-search
import { PageError } from "../../../engine/errors.ts";
import { textOfMarkup } from "../../html/text.ts";
import type { SearchProvider } from "../web-search.ts";
import { endpoint, parseObject, type ProviderOptions } from "./support.ts";

interface Answer {
  type?: string;
  query?: { more_results_available?: boolean };
  /** Absent when nothing was found. */
  web?: { results?: { url?: string; title?: string; description?: string }[] } | null;
  error?: { code?: string; detail?: string };
}

const PAGE_SIZE = 20;
/** `offset` counts pages, from 0 to 9. */
const LAST_PAGE = 10;
const KEY_HINT =
  'the filter needs <request><header name="X-Subscription-Token" value="${env.BRAVE_API_KEY}"/></request>';
/** Without a language Brave prefers English, whatever the keyword is written in. */
const SCRIPTS: [RegExp, string][] = [
  [/[\p{sc=Hiragana}\p{sc=Katakana}]/u, "jp"],
  [/\p{sc=Hangul}/u, "ko"],
  [/\p{sc=Han}/u, "zh-hans"],
];

/** Brave has codes of its own, and refuses a request with any other, such as `zh-CN` or `en-US`. */
function codeOf(tag: string): string {
  const [language = "", ...rest] = tag.toLowerCase().split(/[-_]/);
  if (language === "zh") return /^(hant|tw|hk|mo)$/.test(rest[0] ?? "") ? "zh-hant" : "zh-hans";
  if (language === "pt") return rest.includes("pt") ? "pt-pt" : "pt-br";
  if (language === "en" && rest.includes("gb")) return "en-gb";
  return { ja: "jp", no: "nb" }[language] ?? language;
}

export function brave({ url = "https://api.search.brave.com", language }: ProviderOptions): SearchProvider {
  const addressOf = endpoint(url, "/res/v1/web/search");
  return {
    address: (keyword, page) =>
      addressOf({
        q: keyword,
        count: PAGE_SIZE,
        offset: page - 1,
        search_lang: language ? codeOf(language) : SCRIPTS.find(([script]) => script.test(keyword))?.[1],
        // By default Brave searches for its own spelling in place of the keyword.
        spellcheck: "false",
      }),
    read({ status, text }, page) {
      const answer: Answer | undefined = parseObject(text);
      const { code = "", detail = "" } = answer?.error ?? {};
      if (code === "QUOTA_LIMITED" || code === "USAGE_LIMIT_EXCEEDED" || status === 402)
        return { blocked: "the quota of the Brave plan is used up; retry when it is renewed" };
      if (status === 429) return { blocked: 'Brave limits the rate of requests; add <http delay="1100ms"/>' };
      if (
        status === 401 ||
        code === "SUBSCRIPTION_TOKEN_INVALID" ||
        (status === 422 && /subscription.token/i.test(text))
      )
        throw new PageError("bad-key", `Brave refuses the API key, or was sent none; ${KEY_HINT}`);
      if (status === 403) return { blocked: `Brave answers HTTP 403 ${detail}`.trim() };
      if (status !== 200) throw new PageError(`http-${status}`, `Brave answers HTTP ${status} ${detail}`.trim());
      if (answer?.type !== "search") return { blocked: 'the answer is not Brave\'s JSON; check the option "url"' };
      const hits = (answer.web?.results ?? []).map(({ url = "", title, description }) => ({
        url,
        title: textOfMarkup(title ?? ""),
        snippet: textOfMarkup(description ?? ""),
      }));
      return { hits, hasMore: answer.query?.more_results_available === true && page < LAST_PAGE };
    },
  };
}
