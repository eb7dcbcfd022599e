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
 * Turns keywords into addresses, through SearXNG, Brave's API or a Sluicebox index.
 * @example <filter id="hit" in="keywords:solar" class="websearch"><option name="provider" value="index"/></filter>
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
