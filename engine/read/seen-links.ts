import type { RunState } from "../contracts/run-store.ts";
import { visitMark, type Place } from "../schedule/work.ts";

const MOST_REMEMBERED = 100_000;

export interface Link {
  url: string;
  /** Its place among the page's links. */
  index: number;
  mark: string;
}

/** Remembers the links that the store is known to have had. Most links of a site's page are on its other pages too. */
export class SeenLinks {
  /** By parent row and filter. */
  readonly #seen = new Map<string, Set<string>>();
  #count = 0;

  constructor(private readonly state: Pick<RunState, "marked">) {}

  async unseen(place: Place, filter: string, urls: string[]): Promise<Link[]> {
    if (this.#count > MOST_REMEMBERED) {
      this.#seen.clear();
      this.#count = 0;
    }
    const name = `${place.lineage.at(-1)?.id ?? ""} ${filter}`;
    const seen = this.#seen.get(name) ?? new Set();
    const links: Link[] = [];
    for (const [index, url] of urls.entries())
      if (!seen.has(url)) links.push({ url, index, mark: visitMark(place, filter, url) });
    if (links.length === 0) return links;
    const marked = await this.state.marked(links.map(({ mark }) => mark));
    for (const { url, mark } of links) if (marked.has(mark)) this.#seen.set(name, seen.add(url));
    this.#count += marked.size;
    return links.filter(({ mark }) => !marked.has(mark));
  }
}
