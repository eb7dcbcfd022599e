import { holds } from "../structure/outline.ts";
import { type Detail, MIN_EVIDENCE, readDetail } from "./detail.ts";
import { type EventList, findLists } from "./lists.ts";
import { isAboutOne, isPartOfList, isSlight, spansOf } from "./page-kind.ts";
import type { FoundEvent } from "./found-event.ts";
import type { EventPage } from "./page.ts";
import { PatternReader } from "./patterns.ts";
import { Places } from "./places.ts";
import { schemaEvents, withSchema } from "./schema-org.ts";
import type { Seeds } from "./seeds.ts";
import type { SiteMemory } from "./site-memory.ts";
import { keyOf, likeness } from "./text.ts";

/** Finds the events on a page of either kind, and notes in `memory` what it teaches about its site. */
export function findEvents(page: EventPage, seeds: Seeds, memory: SiteMemory): FoundEvent[] {
  const places = new Places(page, (key) => seeds.venues.has(key) || memory.knowsVenue(key));
  const marked = schemaEvents(page);
  const lists = findLists(page, places, seeds.hasKeyword);
  const own = ownEvents(page, places, lists, marked, memory);
  const { merged, unmatched } = withSchema(own ?? lists.flatMap(({ events }) => events), marked);
  // Beside a page's own event, other marked-up events are teasers.
  const events = distinct(own ? merged : [...merged, ...unmatched]);
  if (!own) memory.addList(page.url, events);
  memory.addVenues(events.flatMap(({ place }) => place ?? []));
  return events;
}

/** Stage 2. The event that a detail page is about, once for each showing. Undefined for any other page. */
function ownEvents(
  page: EventPage,
  places: Places,
  lists: EventList[],
  marked: FoundEvent[],
  memory: SiteMemory,
): FoundEvent[] | undefined {
  const listed = memory.listedAt(page.url);
  const names = [...new Set(marked.map(({ name }) => name))];
  const knownNames = [...(listed ? [listed.name] : []), ...(names.length === 1 ? names : [])];
  const isKnown = (name: string): boolean => knownNames.some((known) => likeness(known, name) >= 0.6);
  // A list that has the page's own name among its records is made of the page's sections.
  const others = lists.filter(
    (list) => !isSlight(list) && !(list.records.length < 6 && list.events.some(({ name }) => isKnown(name))),
  );
  const teasers = others.flatMap(spansOf);
  const fallback = readDetail(page, places, teasers, knownNames);

  const { patterns } = memory;
  const reader = listed || patterns.name.length > 0 ? new PatternReader(page) : undefined;
  const sample = listed && reader?.induce(listed);
  if (sample) memory.addSample(page.url, sample);
  const match = reader?.apply(patterns);
  const isMatch = match && !teasers.some((record) => holds(record, match.name.index) || holds(record, match.day.index));
  const detail: Detail | undefined = isMatch
    ? {
        ...match,
        events: patternEvents(match.event, fallback),
        evidence: Math.max(MIN_EVIDENCE, fallback?.evidence ?? 0),
      }
    : fallback;

  const [event] = detail?.events ?? [];
  if (!detail || !event) return undefined;
  const isVouchedFor = isKnown(event.name);
  if (detail.evidence < MIN_EVIDENCE && !isVouchedFor) return undefined;
  if (others.length > 0 && !isAboutOne(page, detail, others, isVouchedFor)) return undefined;
  if (!isVouchedFor && !isMatch && isPartOfList(page, detail, lists)) return undefined;
  if (names.length > 2 && !names.some((name) => likeness(name, event.name) >= 0.6)) return undefined;
  // The page's own marked-up event is on another day that the page shows, so the labels were misread.
  if (names.length === 1 && event.found === "labels" && !marked.some(({ day }) => day === event.day))
    return marked.map((each) => ({ ...each, url: each.url ?? page.url }));
  return detail.events.map((each) => ({
    ...each,
    place: each.place ?? (listed?.day === each.day ? listed.place : undefined),
  }));
}

/** Where the labels agree with the site's patterns, they add what no list showed. */
function patternEvents(event: FoundEvent, fallback: Detail | undefined): FoundEvent[] {
  const [first, ...more] = fallback?.events ?? [];
  if (first?.day !== event.day) return [event];
  const own = { name: event.name, place: event.place ?? first.place, found: event.found };
  return [{ ...(event.time === undefined ? first : event), ...own }, ...more.map((each) => ({ ...each, ...own }))];
}

/** Pages repeat events: in a carousel, or once for each screen size. The copy with a time stands for one without. */
function distinct(events: FoundEvent[]): FoundEvent[] {
  const kept = new Map<string, FoundEvent>();
  const dayKey = ({ name, day }: FoundEvent): string => `${keyOf(name)} ${day}`;
  const timed = new Set(events.filter(({ time }) => time !== undefined).map(dayKey));
  const placed = new Set(events.filter(({ place }) => place).map((event) => `${dayKey(event)} ${event.time}`));
  for (const event of events) {
    const key = `${dayKey(event)} ${event.time}`;
    if ((event.time === undefined && timed.has(dayKey(event))) || (!event.place && placed.has(key))) continue;
    const isElsewhere = likeness(kept.get(key)?.place ?? "", event.place ?? "") < 0.6 && event.place !== undefined;
    const fullKey = kept.has(key) && isElsewhere ? `${key} ${event.place}` : key;
    if (!kept.has(fullKey)) kept.set(fullKey, event);
  }
  return [...kept.values()];
}
