import { holds } from "../outline/boxes.ts";
import { type Detail, MIN_EVIDENCE, readDetail } from "./detail.ts";
import { type EventList, findLists, SURE_QUALITY } from "./lists.ts";
import { isAboutOne, isPartOfList, isSlight, spansOf } from "./page-kind.ts";
import type { FoundEvent } from "./found-event.ts";
import type { NameSeeds } from "./names.ts";
import type { EventPage } from "./page.ts";
import { withPagePlace } from "./page-place.ts";
import { PatternReader } from "./patterns.ts";
import { LIKELY, STATED } from "./place.ts";
import { Places } from "./places.ts";
import { type MarkedEvent, schemaEvents, withSchema } from "./schema-org.ts";
import type { Seeds } from "./seeds.ts";
import type { SiteMemory } from "./site-memory.ts";
import { keyOf, likeness, share } from "./text.ts";
import { isAtVenue, venueKeys, withVenues } from "./venues.ts";

const MAX_VENUE_LENGTH = 160;

/** One reading of a page. It has no lists if it is about one event. */
interface Reading {
  events: FoundEvent[];
  lists?: EventList[];
}

/** Finds the events on a page of either kind, and notes in `memory` what it teaches about its site. */
export function findEvents(page: EventPage, seeds: Seeds, memory: SiteMemory): FoundEvent[] {
  const places = new Places(page);
  const marked = schemaEvents(page);
  const knows = (key: string): boolean => seeds.venues.has(key) || memory.knowsVenue(key);
  const isVenue = (text: string): boolean => text.length < MAX_VENUE_LENGTH && venueKeys(text).some(knows);
  let reading = read(places, marked, memory, seeds);
  // Known venues have a say in what the events are only where none were found, or venues were taken for their names.
  const isMisread = ({ events, quality }: EventList): boolean =>
    quality < SURE_QUALITY && share(events, ({ name }) => isVenue(name)) > 0.5;
  const count = reading.events.length;
  if (count === 0 ? page.clues.some(({ rest }) => isVenue(rest)) : reading.lists?.some(isMisread)) {
    const informed = read(places, marked, memory, { ...seeds, isVenue });
    if (count === 0 || informed.events.length === count) reading = informed;
  }
  const { lists } = reading;
  const events = withVenues(reading.events, knows);
  if (lists) memory.addList(page.url, events);
  // A guess on one page would mislead others. In a list, the other records have borne it out.
  memory.addVenues(events.flatMap(({ place }) => (place && (lists || place.score >= STATED) ? [place.text] : [])));
  return withPagePlace(events, places, lists?.flatMap(({ records }) => records) ?? [], knows);
}

function read(places: Places, marked: MarkedEvent[], memory: SiteMemory, seeds: NameSeeds): Reading {
  const lists = findLists(places.page, places, seeds);
  const own = ownEvents(places, lists, marked, memory, seeds);
  const { merged, unmatched } = withSchema(own ?? lists.flatMap(({ events }) => events), marked);
  if (!own) return { events: distinct([...merged, ...unmatched]), lists };
  // Beside a page's own event, other marked-up events are teasers, unless they are its parts.
  const parts = unmatched.filter(({ partOf = "" }) => likeness(partOf, own[0]?.name ?? "") >= 0.6);
  return { events: distinct([...merged, ...parts]) };
}

/** Stage 2. The event that a detail page is about, once for each showing. Undefined for any other page. */
function ownEvents(
  places: Places,
  lists: EventList[],
  marked: MarkedEvent[],
  memory: SiteMemory,
  { isVenue }: NameSeeds,
): FoundEvent[] | undefined {
  const { page } = places;
  const listed = memory.listedAt(page.url);
  const names = [...new Set(marked.map(({ name, partOf }) => partOf ?? name))];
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
  const isVouchedFor = event !== undefined && isKnown(event.name);
  // A page that nothing else can read still shows the name and the day that its list gave.
  if (listed && sample && !isVouchedFor && !isMatch && lists.length === 0 && (detail?.evidence ?? 0) < MIN_EVIDENCE)
    return [{ ...listed, url: page.url }];
  if (!detail || !event) return undefined;
  if (detail.evidence + Number(isAtVenue(event, isVenue)) < MIN_EVIDENCE && !isVouchedFor) return undefined;
  if (others.length > 0 && !isAboutOne(page, detail, others, isVouchedFor)) return undefined;
  if (!isVouchedFor && !isMatch && isPartOfList(page, detail, lists)) return undefined;
  if (names.length > 2 && !names.some((name) => likeness(name, event.name) >= 0.6)) return undefined;
  // The page's own marked-up event is on another day that the page shows, so the labels were misread.
  if (names.length === 1 && event.found === "labels" && !marked.some(({ days }) => days.includes(event.day)))
    return marked.map((each) => ({ ...each, url: each.url ?? page.url }));
  // The list has compared its records, so its place is surer than a guess from this page alone.
  const isListed = ({ day, place }: FoundEvent): boolean => listed?.day === day && (place?.score ?? 0) < LIKELY;
  return detail.events.map((each) => ({ ...each, place: (isListed(each) && listed?.place) || each.place }));
}

/** Where the labels agree with the site's patterns, they add what no list showed. */
function patternEvents(event: FoundEvent, fallback: Detail | undefined): FoundEvent[] {
  const [first, ...more] = fallback?.events ?? [];
  if (first?.day !== event.day) return [event];
  const { name, place, found } = event;
  const isOverruled = !place || (first.place && first.place.score >= STATED && !first.place.text.includes(place.text));
  const own = {
    name,
    found,
    place: isOverruled ? first.place : place,
    candidates: first.candidates,
    status: first.status,
  };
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
    const isElsewhere =
      likeness(kept.get(key)?.place?.text ?? "", event.place?.text ?? "") < 0.6 && (event.place?.score ?? 0) >= LIKELY;
    const fullKey = kept.has(key) && isElsewhere ? `${key} ${event.place?.text}` : key;
    if (!kept.has(fullKey)) kept.set(fullKey, event);
  }
  return [...kept.values()];
}
