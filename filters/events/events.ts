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
 * Reads concerts, lectures, exhibitions and meetings, and gives a row for each showing. It tells lists from detail
 * pages itself. A page without events gives no rows, and neither do teasers for other events on a detail page.
 * [examples/events](../../examples/events/README.md) is a complete task.
 *
 * Times are those on the venue's clock. They have the offset that the page's schema.org data gives, or else that of the
 * task's `timezone`, or else none. Set `timezone` to the venue's zone, so that a list and a detail page write one start
 * in the same way. An event that is on both gives two rows, and with `hashcode="event.name, event.start"` the run
 * stores one and counts the other as a duplicate.
 *
 * The class fetches nothing itself. If the rule reaches the detail pages, with `<follow>` or with a second `events`
 * filter on the first one's `url`, the class learns the site's venues and the layout of its detail pages. What it
 * learns may come too late for some pages of the first run, and is there for the next.
 *
 * The options tell the class what you already know, which helps where the markup says little. A list of venues may be
 * incomplete, and may hold venues of other sites. It fills in places that were missing or in doubt, and never replaces
 * one that the page labels. For pages that were saved some time ago, give `sluice extract events --batch` their
 * `today`, from which missing years are counted.
 * @example <filter id="event" in="https://theatre.example/programme" class="events"/>
 * @key name The title, without its subtitle.
 * @key start `2026-03-06`, or `2026-03-06T19:30:00+08:00` if there is a time. The time at which the doors open counts
 *   only if no other is given.
 * @key end The last day of a range, or the end time.
 * @key place The venue as the page writes it, with its street if that follows.
 * @key url The record's link on a list, or the address of the detail page.
 * @key found How it was read: `list`, `pattern` (learned from the site), `labels` (headings and labels) or `schema`
 *   (schema.org data alone).
 * @key status `cancelled` or `postponed`, if a badge, the title or the page's data says so.
 * @option venues A file, relative to the rule, with one venue a line, or a CSV or `.xlsx` table with a `place` or
 *   `venue` column. Lines that start with `#` are skipped.
 * @option keywords Words that the names of events contain, separated by commas.
 * @option known A CSV, JSON or JSON Lines file of known events, with `name` and `place`. Their places become venues,
 *   and the words that recur in their names become keywords.
 * @limit A list that scripts fill in needs `render="true"`.
 * @limit A list that shows only the day on which each notice was posted gives that day, or no rows. Follow its links
 *   instead.
 * @limit A list of past events with no place, time or word for events is taken for news. A timeline, a dated sidebar or
 *   a dated table is sometimes taken for events.
 * @limit On a detail page, an unknown venue directly above or under the title cannot be told from a subtitle, and is
 *   left out unless its name, its link or the rest of the page shows it to be one. Name it in `venues`.
 * @limit A list whose records each leave an element unclosed, so that each stands inside the last, gives no rows.
 * @limit A series or a person beside the date, or one that recurs in a list, may be taken for the place. An event that
 *   a venue holds elsewhere gets the venue's name if the page does not say where.
 * @limit Where no heading, link or class name sets the name apart, a category or a speaker may be taken for it. Give
 *   `keywords`.
 * @limit An event with only an end ("until 5 May", 即日起至…) or a rule ("every Friday") gives no row. Neither does one
 *   whose name is only a picture, or whose day is only in its link.
 * @limit A band's list of days and venues gives only its first, and a detail page with many teasers and no labels may
 *   be read as a list.
 * @limit Without schema.org's `subEvent`, a festival's page gives the festival or its programme, but not both.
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
