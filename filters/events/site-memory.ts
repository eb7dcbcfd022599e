import { createHash } from "node:crypto";
import type { Json } from "../../engine/values.ts";
import type { FoundEvent } from "./found-event.ts";
import { type Patterns, supported } from "./patterns.ts";
import { LIKELY } from "./place.ts";
import { venueKeys } from "./venues.ts";

type Listed = [address: string, name: string, day: number, time: number | null, place: string | null];

/** Part of every key, so that state in another format is never read. */
const VERSION = "v1";
const LIST_SLOTS = 4;
const SAMPLE_SLOTS = 12;
const MAX_LISTED = 60;
const MAX_VENUES = 200;
const MAX_TEXT = 120;

const digest = (url: string): string =>
  createHash("sha1")
    .update(url.replace(/^\w+:\/\/|\/?(?:#.*)?$/g, ""))
    .digest("hex")
    .slice(0, 10);

/**
 * What is known of one site. Pages are read side by side and the last write to a key wins, so lists and samples each
 * go to one of a few keys, chosen by their address. That also bounds the state.
 */
export class SiteMemory {
  /** The values to store once the page is read. */
  readonly changes = new Map<string, Json>();
  readonly #venues: Set<string>;

  constructor(private readonly state: Readonly<Record<string, Json>>) {
    this.#venues = new Set(state[`${VERSION}.venues`] as string[] | undefined);
  }

  get patterns(): Patterns {
    return supported(this.#all("sample") as Patterns[]);
  }

  knowsVenue(key: string): boolean {
    return this.#venues.has(key);
  }

  /** The event that a list gave for this address. */
  listedAt(url: string): FoundEvent | undefined {
    const address = digest(url);
    const entry = (this.#all("list") as Listed[][]).flat().find(([listed]) => listed === address);
    return (
      entry && {
        name: entry[1],
        day: entry[2],
        time: entry[3] ?? undefined,
        place: entry[4] ? { text: entry[4], score: LIKELY } : undefined,
        found: "list",
      }
    );
  }

  addList(url: string, events: FoundEvent[]): void {
    const linked = events.filter((event) => event.url && event.url !== url).slice(0, MAX_LISTED);
    const entries = linked.map(({ url = "", name, day, time, place }): Listed => [
      digest(url),
      name.slice(0, MAX_TEXT),
      day,
      time ?? null,
      place?.text.slice(0, MAX_TEXT) ?? null,
    ]);
    if (entries.length > 0) this.#set(this.#slot("list", url, LIST_SLOTS), entries);
  }

  /** A page that is read again replaces its own sample, and so never supports itself. */
  addSample(url: string, sample: Patterns): void {
    const page = digest(url);
    const keys = Array.from(
      { length: SAMPLE_SLOTS },
      (_, at) => `${VERSION}.sample.${(parseInt(page, 16) + at) % SAMPLE_SLOTS}`,
    );
    const pageAt = (key: string): string | undefined => (this.state[key] as { page: string } | undefined)?.page;
    const key = keys.find((each) => pageAt(each) === page) ?? keys.find((each) => !pageAt(each));
    this.#set(key ?? this.#slot("sample", url, SAMPLE_SLOTS), { page, ...sample });
  }

  /** Stage 3: the places of one page are seeds on the site's others. */
  addVenues(places: string[]): void {
    const fresh = places.flatMap(venueKeys).filter((key) => key.length <= MAX_TEXT / 2 && !this.#venues.has(key));
    for (const key of fresh) this.#venues.add(key);
    if (fresh.length > 0) this.#set(`${VERSION}.venues`, [...this.#venues].slice(-MAX_VENUES));
  }

  #slot(kind: string, url: string, slots: number): string {
    return `${VERSION}.${kind}.${parseInt(digest(url), 16) % slots}`;
  }

  #all(kind: string): unknown[] {
    return Object.entries(this.state).flatMap(([key, value]) => (key.startsWith(`${VERSION}.${kind}.`) ? [value] : []));
  }

  #set(key: string, value: Json): void {
    if (JSON.stringify(value) !== JSON.stringify(this.state[key])) this.changes.set(key, value);
  }
}
