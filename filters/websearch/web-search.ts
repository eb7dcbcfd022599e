import { type Effect, type FilterInput, FilterThread, type Row } from "../../engine/contracts/filter-thread.ts";
import { PageError } from "../../engine/errors.ts";
import { isWebAddress, withoutFragment } from "../../engine/web/address.ts";

export interface SearchHit {
  url: string;
  /** Plain text. */
  title?: string;
  snippet?: string;
}

/** A page of results, which may have none; or the reason why the engine would not search. */
export type SearchAnswer = SearchPage | { blocked: string };

interface SearchPage {
  hits: SearchHit[];
  hasMore: boolean;
  /** For a metasearch engine: the engines behind it that gave hits, and why each of some others failed. */
  engines?: { answered: string[]; failed: Record<string, string> };
}

/** A search engine that is asked over HTTP. Pages count from 1. */
export interface SearchProvider {
  address(keyword: string, page: number): string;
  /** Throws for an answer that is neither results nor a block, such as one to a wrong key. */
  read(answer: { status: number; text: string }, page: number): SearchAnswer;
}

/** One that needs no request. */
export interface LocalProvider {
  find(keyword: string, count: number): Promise<SearchHit[]>;
}

/** What goes with the request for a page of results. It is kept in the queue, so a change of shape needs a new version. */
type Progress = { version: 1; keyword: string; page: number; seen: string[]; engines?: string[] };

export const DEFAULT_RESULTS = 20;
const MAX_RESULTS = 1000;

/**
 * Turns each keyword that it is given into the addresses that a search engine finds. A subclass names the engine.
 * @example export default class Mine extends WebSearch { provider = { address, read }; }
 */
export abstract class WebSearch extends FilterThread {
  static override keys = ["keyword", "rank", "url", "title", "snippet"];
  static override types = { keyword: "text", rank: "number", url: "url", title: "text", snippet: "text" } as const;

  protected abstract readonly provider: SearchProvider | LocalProvider;
  readonly #results: number;

  constructor(options: Readonly<Record<string, string>> = {}, directory?: string) {
    super(options, directory);
    this.#results = Number(options.results ?? DEFAULT_RESULTS);
    if (!Number.isInteger(this.#results) || this.#results < 1 || this.#results > MAX_RESULTS)
      throw new Error(`the option "results" must be a whole number from 1 to ${MAX_RESULTS}`);
  }

  async run(input: FilterInput): Promise<(Row | Effect)[]> {
    const { provider } = this;
    const progress = input.data as Progress | undefined;
    if (progress && "read" in provider) return this.#take(provider, input, progress);
    const first = keywordsIn(input).map((keyword): Progress => ({ version: 1, keyword, page: 1, seen: [] }));
    if ("read" in provider) return first.map((each) => this.#ask(provider, each));
    const outputs: (Row | Effect)[][] = [];
    for (const each of first) outputs.push(this.#rows(await provider.find(each.keyword, this.#results), each).outputs);
    return outputs.flat();
  }

  #ask(provider: SearchProvider, progress: Progress): Effect {
    const url = provider.address(progress.keyword, progress.page);
    return this.request(url, { data: progress, api: true, headers: { accept: "application/json" } });
  }

  #take(provider: SearchProvider, input: FilterInput, progress: Progress): (Row | Effect)[] {
    const answer = provider.read(input, progress.page);
    const blocked = (reason: string): PageError =>
      new PageError("blocked", `the search for "${progress.keyword}" was blocked: ${reason}`);
    if ("blocked" in answer) throw blocked(answer.blocked);
    const { outputs, seen } = this.#rows(answer.hits, progress);
    const { answered = [], failed = {} } = answer.engines ?? {};
    // A page without news is the end only if the engines that gave the pages before it still answer.
    const lost = Object.entries(failed).filter(([engine]) => progress.engines?.includes(engine) ?? true);
    if (seen.length === progress.seen.length && lost.length > 0)
      throw blocked(
        `page ${progress.page} has no new results, and engines behind it failed (${lost.map((pair) => pair.join(": ")).join("; ")}); try later`,
      );
    const engines = answered.length > 0 ? [...new Set([...(progress.engines ?? []), ...answered])] : progress.engines;
    // Some engines answer every page number with the same results.
    const goesOn = answer.hasMore && seen.length > progress.seen.length && seen.length < this.#results;
    return goesOn
      ? [...outputs, this.#ask(provider, { ...progress, page: progress.page + 1, seen, engines })]
      : outputs;
  }

  #rows(hits: SearchHit[], progress: Progress): { outputs: (Row | Effect)[]; seen: string[] } {
    const { keyword } = progress;
    const seen = new Set(progress.seen);
    const rows: Row[] = [];
    for (const { url, title, snippet } of hits) {
      const address = withoutFragment(url).replaceAll(" ", "%20");
      if (seen.size >= this.#results || seen.has(address) || !isWebAddress(address)) continue;
      rows.push({ keyword, rank: seen.add(address).size, url: address, title, snippet });
    }
    return { outputs: seen.size > 0 ? rows : [this.nothing(`no results for "${keyword}"`)], seen: [...seen] };
  }
}

/** One a line, so that a file of keywords serves too. A key's value arrives as its source. */
function keywordsIn(input: FilterInput): string[] {
  const isMarkup = /html|xml/.test(input.contentType) && /<\/|\/>|&\w+;|&#/.test(input.text);
  const lines = (isMarkup ? input.$.root().text().replace(/\s+/g, " ") : input.text).split(/[\r\n]+/);
  return [...new Set(lines.map((line) => line.replace(/\s+/g, " ").trim()))].filter(Boolean);
}
