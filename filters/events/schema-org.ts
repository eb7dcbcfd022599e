import { DAY_MS, type DayNumber, dayNumber, fieldsOf, resolveDay } from "../../dates/calendar.ts";
import { inZone } from "../../engine/time.ts";
import { groupBy } from "../outline/runs.ts";
import type { EventStatus, FoundEvent } from "./found-event.ts";
import type { EventPage } from "./page.ts";
import { type Place, STATED } from "./place.ts";
import { type SchemaItem, schemaItems } from "./schema-items.ts";
import { keyOf, likeness } from "./text.ts";
import { readTimes } from "./time-reader.ts";

/** An event of a page's schema.org data. */
export interface MarkedEvent extends FoundEvent {
  partOf?: string;
  /** The days that the page may show for it. An instant in UTC leaves the venue's day open. */
  days: DayNumber[];
}

interface Moment {
  day: DayNumber;
  time?: number;
  offset?: number;
  days: DayNumber[];
}

const MAX_RIVALS = 50;
const OFFSET = /(?<=:\d\d)(?:\.\d+)? ?(?:Z|([+-])(\d\d?):?(\d\d)?)$/;
const STATUSES: [EventStatus, RegExp][] = [
  ["cancelled", /cancell?ed/i],
  ["postponed", /postponed/i],
];

/** The events in a page's JSON-LD and microdata that the page does not contradict. */
export function schemaEvents(page: EventPage): MarkedEvent[] {
  const events = schemaItems(page.data).flatMap((item) => eventOf(page, item));
  if (events.length === 0) return [];
  const shownDays = new Set(page.clues.flatMap(({ days }) => days.map(({ month, day }) => `${month} ${day}`)));
  const shownTexts = new Set(
    [page.title, ...page.clues.map(({ text }) => text)].map((text) => keyOf(text.slice(0, 300))),
  );
  const allText = events.length <= MAX_RIVALS ? [...shownTexts].join("") : "";
  const isBlank = page.clues.length < 10;
  const isNamed = (name: string): boolean =>
    shownTexts.has(keyOf(name)) || allText.includes(keyOf(name).slice(0, 20)) || likeness(name, page.title) > 0.5;
  const isShown = ({ month, day }: { month: number; day: number }): boolean => shownDays.has(`${month} ${day}`);
  // A page that names a festival need not spell out its programme.
  return events.filter(({ name, days, partOf }) =>
    partOf && isNamed(partOf)
      ? true
      : (isNamed(name) || isBlank) && (shownDays.size === 0 || days.map(fieldsOf).some(isShown)),
  );
}

/** Fills the gaps of the events read from the page. Where both give a time, the page's is the venue's. */
export function withSchema(
  events: FoundEvent[],
  marked: MarkedEvent[],
): { merged: FoundEvent[]; unmatched: MarkedEvent[] } {
  const byDay = groupBy(
    marked.flatMap((twin) => twin.days.map((day) => ({ day, twin }))),
    ({ day }) => day,
  );
  const used = new Set<MarkedEvent>();
  const merged = events.map((event) => {
    const rivals = byDay.get(event.day) ?? [];
    const alike = rivals
      .slice(0, MAX_RIVALS)
      .filter(({ twin }) => !used.has(twin))
      .filter(({ twin }) => likeness(twin.name, event.name) >= 0.5 || keyOf(twin.name).includes(keyOf(event.name)));
    const rival = alike.find(({ twin }) => twin.time === event.time) ?? alike[0];
    if (!rival) return event;
    rivals.splice(rivals.indexOf(rival), 1);
    used.add(rival.twin);
    return merge(event, rival.twin);
  });
  return { merged, unmatched: marked.filter((event) => !used.has(event)) };
}

function merge(event: FoundEvent, twin: MarkedEvent): FoundEvent {
  const time = event.time ?? (twin.day === event.day ? twin.time : undefined);
  const agrees = twin.day === event.day && time === twin.time;
  const end = event.endDay === undefined && agrees ? { endDay: twin.endDay, endTime: twin.endTime } : {};
  return {
    ...event,
    ...end,
    time,
    // UTC says nothing of the zone of a time that the page shows.
    ...(twin.offset === 0 && event.time !== undefined ? {} : { offset: twin.offset, endOffset: twin.endOffset }),
    place: surerPlace(event.place, twin.place),
    status: twin.status ?? event.status,
    url: event.url ?? twin.url,
  };
}

/** The page's wording stands if the page marks it as the place, or if the data agrees with it. */
function surerPlace(shown: Place | undefined, marked: Place | undefined): Place | undefined {
  if (!shown || !marked || shown.score >= STATED) return shown ?? marked;
  const [one, other] = [keyOf(shown.text), keyOf(marked.text)];
  return one.includes(other) || other.includes(one) ? { ...shown, score: STATED } : marked;
}

function momentOf(page: EventPage, written: string): Moment | undefined {
  const [zone, sign, hours, minutes] = OFFSET.exec(written) ?? [];
  const { days, rest } = page.reader.read(written.replace(OFFSET, ""));
  if (!days[0]) return undefined;
  const day = resolveDay(days[0], page.today);
  const offset = (sign === "-" ? -1 : 1) * (Number(hours ?? 0) * 60 + Number(minutes ?? 0));
  const time = readTimes(rest, false)[0]?.minutes;
  const isUtc = zone !== undefined && offset === 0;
  // Midnight, and the minute before it, stand for a whole day.
  // In a zone behind UTC, though, midnight there is an evening here.
  const isEvening =
    time === 0 && zone?.endsWith("Z") && page.timezone && inZone(day * DAY_MS, page.timezone).getHours() >= 16;
  if (time === undefined || time === 1439 || (time === 0 && !isEvening))
    return { day, days: isUtc ? [day, day - 1] : [day] };
  if (!isUtc) return { day, time, offset: zone && Math.abs(offset) <= 14 * 60 ? offset : undefined, days: [day] };
  const around = time < 11 * 60 ? [day, day - 1] : [day, day + 1];
  if (!page.timezone) return { day, time, offset: 0, days: around };
  // UTC names the instant and not the venue's clock, for which the task's zone has to stand.
  const local = inZone(day * DAY_MS + time * 60_000, page.timezone);
  return {
    day: dayNumber(local.getFullYear(), local.getMonth() + 1, local.getDate()),
    time: local.getHours() * 60 + local.getMinutes(),
    days: around,
  };
}

function eventOf(page: EventPage, item: SchemaItem): MarkedEvent[] {
  const [start, end] = [momentOf(page, item.start), momentOf(page, item.end)];
  if (!item.name || !start) return [];
  const lasts = end && (end.day > start.day || (end.day === start.day && (end.time ?? 0) > (start.time ?? 0)));
  return [
    {
      name: item.name,
      ...start,
      ...(lasts ? { endDay: end.day, endTime: end.time, endOffset: end.offset } : {}),
      place: item.place ? { text: item.place, score: STATED } : undefined,
      status: STATUSES.find(([, word]) => word.test(item.status))?.[0],
      url: (item.url && page.resolve(item.url)) || undefined,
      partOf: item.partOf,
      found: "schema",
    },
  ];
}
