import type { RunState } from "../contracts/run-store.ts";
import { visitKey, type Place } from "../schedule/work.ts";

const MOST_REMEMBERED = 100_000;

export interface Link {
  url: string;
  /** Its place among the page's links. */
  index: number;
  seenKey: string;
}

/** Remembers the links that the store is known to have had. Most links of a site's page are on its other pages too. */
export class SeenLinks {
  /** By parent row and filter. */
  readonly #seen = new Map<string, Set<string>>();
  #count = 0;

  constructor(private readonly state: Pick<RunState, "seenAmong">) {}

  async unseen(place: Place, filter: string, urls: string[]): Promise<Link[]> {
    if (this.#count > MOST_REMEMBERED) {
      this.#seen.clear();
      this.#count = 0;
    }
    const name = `${place.lineage.at(-1)?.id ?? ""} ${filter}`;
    const seen = this.#seen.get(name) ?? new Set();
    const links: Link[] = [];
    for (const [index, url] of urls.entries())
      if (!seen.has(url)) links.push({ url, index, seenKey: visitKey(place, filter, url) });
    if (links.length === 0) return links;
    const known = await this.state.seenAmong(links.map(({ seenKey }) => seenKey));
    for (const { url, seenKey } of links) if (known.has(seenKey)) this.#seen.set(name, seen.add(url));
    this.#count += known.size;
    return links.filter(({ seenKey }) => !known.has(seenKey));
  }
}
