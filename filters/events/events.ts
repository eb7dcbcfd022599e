import { DAY_MS, type DayNumber, fieldsOf } from "../../dates/calendar.ts";
import { type Effect, type FilterInput, FilterThread, type Row } from "../../engine/contracts/filter-thread.ts";
import { formatDate, fromWallClock, ISO_TIME } from "../../engine/time.ts";
import { checkOptionNames } from "../option-names.ts";
import { readPage } from "./page.ts";
import { readSeeds, type Seeds } from "./seeds.ts";
import { SiteMemory } from "./site-memory.ts";
import { findEvents } from "./stages.ts";

const OPTIONS = ["venues", "keywords", "known"];

/**
 * Yields a row for each event on a list or a detail page, without a rule for the site. See docs/events.md.
 * @example <filter id="event" in="https://theatre.example/programme" class="events"/>
 */
export default class Events extends FilterThread {
  static override keys = ["name", "start", "end", "place", "url", "found", "status"];
  static override types = { start: "date", end: "date", url: "url" } as const;

  readonly #seeds: Seeds;

  constructor(options: Record<string, string> = {}, directory = ".") {
    super(options, directory);
    checkOptionNames(options, OPTIONS);
    this.#seeds = readSeeds(options, directory);
  }

  *run(input: FilterInput): Iterable<Row | Effect> {
    const memory = new SiteMemory(input.state);
    const events = findEvents(readPage(input), this.#seeds, memory);
    for (const event of events) {
      const { name, place, url = null, found, status = null, offset, endOffset = offset } = event;
      const start = toDate(event.day, event.time, offset, input.timezone);
      const end = event.endDay === undefined ? null : toDate(event.endDay, event.endTime, endOffset, input.timezone);
      const row = { name, start, end, place: place?.text ?? null, url, found, status };
      yield event.isRelative ? { ...row, _relative: ["start", "end"] } : row;
    }
    for (const [key, value] of memory.changes) yield this.remember(key, value);
  }
}

/** As keys of type `date` are written. A time has the offset that the page gives, else that of the task's zone, else none. */
function toDate(
  number: DayNumber,
  minutes: number | undefined,
  offset: number | undefined,
  timezone: string | undefined,
): string {
  if (minutes === undefined) return new Date(number * DAY_MS).toISOString().slice(0, 10);
  const { year, month, day } = fieldsOf(number);
  const zone =
    offset === undefined
      ? timezone
      : `${offset < 0 ? "-" : "+"}${new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16)}`;
  if (!zone) return new Date(number * DAY_MS + minutes * 60_000).toISOString().slice(0, 19);
  return formatDate(fromWallClock([year, month, day, Math.floor(minutes / 60), minutes % 60], zone), ISO_TIME);
}
