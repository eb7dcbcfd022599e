import { checkOptionNames } from "../option-names.ts";
import { brave } from "./providers/brave.ts";
import { ownIndex } from "./providers/own-index.ts";
import { searxng } from "./providers/searxng.ts";
import type { ProviderOptions } from "./providers/support.ts";
import { type LocalProvider, type SearchProvider, WebSearch } from "./web-search.ts";

const PROVIDERS: Record<string, (options: ProviderOptions, directory: string) => SearchProvider | LocalProvider> = {
  searxng,
  brave,
  index: ownIndex,
};
const OPTIONS = ["provider", "url", "results", "language"];

/**
 * Takes each line of its input as a keyword, asks a search engine, and gives a row for each result.
 * [Discovery](discovery.md) builds on it, and explains how to add a provider of your own.
 *
 * The provider `searxng` needs `url`, and an instance that has `json` among its `search.formats`; many public instances
 * do not. It is asked for pages until one has nothing new.
 *
 * The provider `brave` needs `<request><header name="X-Subscription-Token" value="${env.BRAVE_API_KEY}"/></request>`.
 * It gives at most 10 pages of 20 results. `<http delay="1100ms"/>` suits a plan of one request a second.
 *
 * The provider `index` finds the documents of a Sluicebox index that have all the words and an address. Its `url` is a
 * state folder (by default `.sluice`), the address of `sluice serve` with an `Authorization` header, or `shared:` for a
 * cluster's index.
 *
 * A keyword is searched for as it is written: Brave does not respell it, and a word such as `<500` or `!x` is quoted so
 * that SearXNG does not take it for a command. A keyword without results gives a warning. A lasting rate limit, a spent
 * quota, a 403, a challenge page or a failed engine behind SearXNG fails that keyword with the code `blocked`. Any
 * other refusal fails it with `bad-key` or `http-…`. `sluice retry` asks again, also with a corrected key.
 * @example <filter id="hit" in="keywords:solar" class="websearch"><option name="provider" value="index"/></filter>
 * @key keyword The keyword that was searched for.
 * @key rank The result's place.
 * @key url The result's address.
 * @key title Its title.
 * @key snippet The engine's extract from it.
 * @option provider `searxng`, `brave` or `index`.
 * @option url Where the provider is. A private address needs an `<allow>`.
 * @option results The most results for each keyword, up to 1,000. Default: 20.
 * @option language For SearXNG and Brave, such as `zh-CN`. For Brave, a Chinese, Japanese or Korean keyword implies it.
 * @limit SearXNG and Brave are tested against local stand-ins, and not against the services themselves.
 *   Debian's searx 1.1, from which SearXNG descends, also works.
 * @limit Google's Custom Search API is not offered, since it closes on 2027-01-01.
 */
export default class BuiltInSearch extends WebSearch {
  protected readonly provider: SearchProvider | LocalProvider;

  constructor(options: Readonly<Record<string, string>> = {}, directory = ".") {
    super(options, directory);
    checkOptionNames(options, OPTIONS);
    const { provider = "" } = options;
    const create = Object.hasOwn(PROVIDERS, provider) ? PROVIDERS[provider] : undefined;
    if (!create) throw new Error(`the option "provider" must be one of: ${Object.keys(PROVIDERS).join(", ")}`);
    this.provider = create({ url: options.url || undefined, language: options.language || undefined }, directory);
  }
}
