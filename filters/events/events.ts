import { type Effect, type FilterInput, FilterThread, type Row } from "../../engine/contracts/filter-thread.ts";
import { formatDate, fromWallClock, ISO_TIME } from "../../engine/time.ts";
import { checkOptionNames } from "../option-names.ts";
import { DAY_MS, type DayNumber, fieldsOf } from "./days.ts";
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
  static override keys = ["name", "start", "end", "place", "url", "found"];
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
    for (const { name, day, time, endDay, endTime, place, url, found } of events) {
      const end = endDay === undefined ? null : toDate(endDay, endTime, input.timezone);
      yield { name, start: toDate(day, time, input.timezone), end, place: place ?? null, url: url ?? null, found };
    }
    for (const [key, value] of memory.changes) yield this.remember(key, value);
  }
}

/** As keys of type `date` are written: a time is read in the task's zone. */
function toDate(number: DayNumber, minutes: number | undefined, timezone: string | undefined): string {
  if (minutes === undefined) return new Date(number * DAY_MS).toISOString().slice(0, 10);
  const { year, month, day } = fieldsOf(number);
  return formatDate(fromWallClock([year, month, day, Math.floor(minutes / 60), minutes % 60], timezone), ISO_TIME);
}
