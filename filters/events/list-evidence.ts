import { commonBox, sizeOf } from "../outline/leaves.ts";
import type { Clue } from "./clue.ts";
import type { DatedRecord } from "./list-days.ts";
import type { FoundEvent } from "./found-event.ts";
import type { NameSeeds } from "./names.ts";
import type { EventPage } from "./page.ts";
import { LIKELY } from "./place.ts";
import { share, weigh } from "./text.ts";
import { isAtVenue } from "./venues.ts";
import { DELIVERY_WORD, EVENT_WORD, HINTS, MEETING_NAME, POST_WORD, TICKET_WORD } from "./words.ts";

/** 5.1 and 4/6 number sections and give ratings as often as they are days. */
const mayBeNumbered = ({ dayClue, clues }: DatedRecord): boolean =>
  /(?<![\d./])[1-9]\d?[./][1-9]\d?(?![./]?\d)/.test(dayClue.text) &&
  dayClue.days.every(({ year, weekday }) => year === undefined && weekday === undefined) &&
  clues.every(({ times }) => times.length === 0);

export const isDeliveryDay = ({ clues }: EventPage, { index, line }: Clue): boolean =>
  clues
    .slice(Math.max(0, index - 3), index + 1)
    .some((clue) => (clue.line === line || clue.index === index - 1) && DELIVERY_WORD.test(clue.text.slice(0, 60)));

export const isThread = ({ url, subject }: EventPage): boolean =>
  /\/(?:threads?|topic|questions)[/-](?:\d|[^/]*\.\d)|viewtopic|showthread|viewthread/.test(url) &&
  !EVENT_WORD.test(subject);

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
  const isAnnounced = EVENT_WORD.test([page.subject, ...above].join(" "));
  const placed = share(events, (event) => (event.place?.score ?? 0) >= LIKELY || isAtVenue(event, isVenue));
  const evidence = weigh(
    [
      isYearSure || isAscending ? 3 : 1,
      Math.min(1, 3 * share(events, ({ day, endDay }) => (endDay ?? day) > page.today)),
    ],
    [2, placed],
    [1, share(events, ({ time }) => time !== undefined && time % 5 === 0)],
    [1, share(events, ({ endDay }) => endDay !== undefined)],
    [1, has(({ times }) => times.some(({ role }) => role))],
    [1, has(({ text }) => text.length < 40 && TICKET_WORD.test(text))],
    [1, share(events, ({ name }) => hasKeyword(name))],
    [0.5, share(events, ({ name }) => EVENT_WORD.test(name))],
    [1.5, share(events, ({ name }) => MEETING_NAME.test(name))],
    [-1, share(records, ({ dayClue }) => HINTS.posted.test(dayClue.hints))],
    [1, isAnnounced],
    [0.5, EVENT_WORD.test(classes.join(" "))],
    [1, isAscending],
    [-1, /news|blog|post|artic|comment|新闻|动态/i.test([...classes, ...above].join(" "))],
    [-1, records.length < 3 && sizeOf(first) < 3],
    // Nothing begins at 19:28.
    [-2.5, share(events, ({ time }) => time !== undefined && time % 5 !== 0 && time % 60 !== 59)],
    [-3, has(({ text }) => text.length < 60 && POST_WORD.test(text))],
    [-2, isThread(page)],
    [-4, share(records, ({ dayClue }) => isDeliveryDay(page, dayClue))],
    [-3, isAnnounced ? 0 : (1 - placed) * share(records, mayBeNumbered)],
  );
  return evidence >= 2;
}
