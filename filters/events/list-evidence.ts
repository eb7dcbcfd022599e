import { commonBox, sizeOf } from "../structure/outline.ts";
import type { Clue } from "./clue.ts";
import type { DatedRecord } from "./list-days.ts";
import type { FoundEvent } from "./found-event.ts";
import type { NameSeeds } from "./names.ts";
import type { EventPage } from "./page.ts";
import { LIKELY } from "./place.ts";
import { share, weigh } from "./text.ts";
import { isAtVenue } from "./venues.ts";
import { EVENT_WORD, HINTS, TICKET_WORD } from "./words.ts";

/** Tells events from news, posts and files, which also come as dated lists. */
export function areEvents(
  page: EventPage,
  records: DatedRecord[],
  events: FoundEvent[],
  { hasKeyword, isVenue }: NameSeeds,
): boolean {
  const [first] = records as [DatedRecord];
  const parent = commonBox(first.anchor, records.at(-1)?.anchor.index ?? 0);
  const above = page.clues.slice(Math.max(0, first.first - 4), first.first).map(({ text }) => text.slice(0, 60));

  const classes = [first.box, first.box.parent, parent].map((box) => box?.attributes.class ?? "");
  const steps = events.slice(1).map(({ day }, at) => Math.sign(day - (events[at]?.day ?? 0)));
  const isAscending = share(steps, (step) => step > 0) > 3 * share(steps, (step) => step < 0);
  // Last spring's news, dated without a year, would otherwise pass for next spring's events.
  const isYearSure =
    share(records, ({ dayClue }) => dayClue.days.some(({ year, weekday }) => year ?? weekday !== undefined)) > 0.5;
  const has = (test: (clue: Clue) => boolean): number => share(records, ({ clues }) => clues.some(test));
  const evidence = weigh(
    [
      isYearSure || isAscending ? 3 : 1,
      Math.min(1, 3 * share(events, ({ day, endDay }) => (endDay ?? day) > page.today)),
    ],
    [2, share(events, (event) => (event.place?.score ?? 0) >= LIKELY || isAtVenue(event, isVenue))],
    [1, share(events, ({ time }) => time !== undefined && time % 5 === 0)],
    [1, share(events, ({ endDay }) => endDay !== undefined)],
    [1, has(({ times }) => times.some(({ role }) => role))],
    [1, has(({ text }) => text.length < 40 && TICKET_WORD.test(text))],
    [1, share(events, ({ name }) => hasKeyword(name))],
    [0.5, share(events, ({ name }) => EVENT_WORD.test(name))],
    [-1, share(records, ({ dayClue }) => HINTS.posted.test(dayClue.hints))],
    [1, EVENT_WORD.test([page.subject, ...above].join(" "))],
    [0.5, EVENT_WORD.test(classes.join(" "))],
    [1, isAscending],
    [-1, /news|blog|post|artic|comment|新闻|动态/i.test([...classes, ...above].join(" "))],
    [-1, records.length < 3 && sizeOf(first) < 3],
  );
  return evidence >= 2;
}
