import { type DayNumber, isSameDay, resolveDay } from "../../dates/calendar.ts";
import { writeDay } from "../../dates/zones.ts";
import { closest, type Span } from "../outline/boxes.ts";
import { type Clue, headingOf, linkOf } from "./clue.ts";
import { distance, placeOfDetail, teasersAfter } from "./detail-place.ts";
import { MAX_NOTICE_DAYS, scheduleFrom, showingsOf } from "./list-days.ts";
import { isDeliveryDay, isThread } from "./list-evidence.ts";
import { mayBeName, nameAt } from "./names.ts";
import type { FoundEvent } from "./found-event.ts";
import type { EventPage } from "./page.ts";
import { LABELLED, LIKELY } from "./place.ts";
import type { Places } from "./places.ts";
import { statesPlace } from "./place-phrases.ts";
import { statusIn } from "./status.ts";
import { best, keyOf, likeness, weigh } from "./text.ts";
import type { TimeMention } from "./time-reader.ts";
import { dayRank, startDayOf, startTimeIn, type When, whenOf } from "./when.ts";
import { EVENT_WORD, HINTS, MEETING_NAME, POST_WORD, SECTION_NAME, TICKET_WORD, TITLE_SEPARATOR } from "./words.ts";

/** The one event that a page may be about, with the clues that gave it. */
export interface Detail {
  events: FoundEvent[];
  name: Clue;
  day: Clue;
  /** How much speaks for an event rather than an article. From `MIN_EVIDENCE` up, it is one. */
  evidence: number;
}

export const MIN_EVIDENCE = 3;
const MAX_NAME_CANDIDATES = 3000;

/** The fallback of stage 2: reads a page by its headings and labels. `teasers` are the records of other events. */
export function readDetail(page: EventPage, places: Places, teasers: Span[], knownNames: string[]): Detail | undefined {
  const isTeaser = new Uint8Array(page.clues.length);
  for (const { first, end } of teasers) isTeaser.fill(1, first, end);
  const own = page.clues.filter(({ index }) => !isTeaser[index]);
  const name = findName(page, own, knownNames);
  if (!name) return undefined;
  // Teasers that were not found as a list still stand under their heading, below the event's own day.
  const firstDay = own.find(
    (clue) => clue.index > name.index - 8 && !clue.isChrome && !clue.isProse && startDayOf(clue),
  );
  const end = firstDay ? teasersAfter(own, Math.max(name.index, firstDay.index)) : Infinity;
  const content = own.filter(({ isChrome, index, field }) => !isChrome && (index < end || field === "when"));
  // The time in a sentence goes with that sentence's day, and not with the date of posting above it.
  const isTimed = ({ index }: Clue): boolean =>
    page.clues
      .slice(index, index + 4)
      .some(({ times, days, isProse }, at) => times.length > 0 && (at === 0 || !isProse || days.length === 0));
  const day = best(
    content.filter(startDayOf),
    (clue) =>
      dayRank(clue) +
      weigh(
        [1, isTimed(clue)],
        [-3, isStamp(page, clue) || precedesNotice(page, clue)],
        [-1, clue === name],
        [-0.7, distance(clue, name)],
      ),
  );
  if (!day) return undefined;
  const status = statusIn(
    content.filter(({ index }) => index > Math.min(name.index, day.index) - 4 && index < name.index + 12),
  );
  const following = page.clues
    .slice(day.index, day.index + 400)
    .filter(({ index }, at) => at === 0 || (!isTeaser[index] && (index < end || day.index > end)));
  const whens = whensFrom(page, day, following, content);
  const choice = placeOfDetail(places, own, name, day, whens[0]?.time);
  const events = whens.flatMap((when): FoundEvent[] =>
    when
      ? [
          {
            name: name === day ? name.rest : nameAt(page, name),
            ...when,
            ...choice,
            status,
            url: page.url,
            found: "labels",
          },
        ]
      : [],
  );
  const [event] = events;
  if (!event) return undefined;
  // A sentence that gives the day, the time and the place announces something.
  const isAside = day.isProse && !(day.times.length > 0 && places.mentionsIn(day).some(({ score }) => score >= LIKELY));
  const evidence = weigh(
    [isAside && !startDayOf(day)?.year ? 0.5 : 2, (event.endDay ?? event.day) > page.today],
    [1.5, day.field === "when"],
    [1, (choice.place?.score ?? 0) >= LIKELY],
    [1, (choice.place?.score ?? 0) >= LABELLED || statesPlace(day)],
    [1, event.time !== undefined && event.time % 5 === 0],
    [1, event.endDay !== undefined || startDayOf(day)?.weekday !== undefined],
    [
      1.5,
      content.some(({ times, isProse }) => !isProse && times.some(({ role }) => role === "doors" || role === "start")),
    ],
    [1, content.some(({ text }) => text.length < 40 && TICKET_WORD.test(text))],
    [1, EVENT_WORD.test(`${page.subject} ${event.name} ${name.hints} ${day.hints}`)],
    [1, event.time !== undefined && MEETING_NAME.test(event.name)],
    [-2, isAside],
    [-1.5, event.time !== undefined && event.time % 5 !== 0],
    [-3, isDeliveryDay(page, day)],
    [-2, day.field !== "when" && isThread(page)],
    [-2, day.field !== "when" && event.time === undefined && isPublishedOn(page, event.day)],
    [-3, isStamp(page, day)],
    [-1, HINTS.posted.test(day.hints)],
    [-1.5, distance(day, name) > 6],
  );
  return { events, name, day, evidence };
}

/** One for each showing. `following` are the clues from the first day on. */
function whensFrom(page: EventPage, day: Clue, following: Clue[], content: Clue[]): (When | undefined)[] {
  const showings = showingsOf({ dayClue: day, clues: following });
  if (showings.length > 2 && showings[0]?.dayClue !== showings[1]?.dayClue)
    return showings.map(({ dayClue, clues }) => whenAt(page, dayClue, clues));
  const first = whenAt(page, day, content);
  const schedule = scheduleFrom(day, following).map((clue) => whenAt(page, clue, [clue]));
  // Days that run backwards are an archive. A schedule gives the time once, for all its days.
  const isAscending = schedule.every((when, at) => at === 0 || (when?.day ?? 0) > (schedule[at - 1]?.day ?? 0));
  if (schedule.length === 0 || !isAscending) return [first];
  return schedule.map((when) => when && { ...when, time: when.time ?? first?.time });
}

/** The start and end, given the clue with the day. Times are sought beside it, and further off if they are named. */
export function whenAt(page: EventPage, dayClue: Clue, clues: Clue[], time?: TimeMention): When | undefined {
  const day = startDayOf(dayClue);
  if (!day) return undefined;
  const offset = ({ index }: Clue): number => index - dayClue.index;
  const isAboutDay = (clue: Clue): boolean =>
    clue === dayClue ||
    (!(clue.isProse && dayClue.isProse && dayClue.times.length > 0) &&
      clue.days.every((other) => isSameDay(other, day) || (clue.label && clue.field === "when")));
  const beside = clues.filter((clue) => offset(clue) >= -3 && offset(clue) <= 8 && isAboutDay(clue));
  const named = clues.filter(
    (clue) =>
      Math.abs(offset(clue)) < 80 && isAboutDay(clue) && (clue.field === "when" || clue.times.some(({ role }) => role)),
  );
  const around = [...new Set([...beside.filter((clue) => offset(clue) >= 0), ...beside, ...named])];
  const start =
    startTimeIn(around) ??
    startTimeIn(clues.filter((clue) => offset(clue) > 0 && offset(clue) < 25 && !clue.rest && isAboutDay(clue)));
  const elsewhere = [
    ...[page.title, page.url].flatMap((text) => page.reader.read(text.slice(0, 300)).days),
    ...clues.flatMap(({ days }) => days),
  ];
  const year = day.year ?? elsewhere.find((other) => other.year && isSameDay(other, day))?.year;
  // An announcement is about the weeks after it was posted, however long ago that was.
  const posted = clues.flatMap(({ days }) => days).find((other) => other.isNoStart && other.year);
  const near = posted ? Math.min(page.today, whenOf(posted, [], page.today).day) : page.today;
  return whenOf({ ...day, year }, around, near, start?.role === "start" ? start : (time ?? start));
}

const isPublishedOn = ({ meta }: EventPage, day: DayNumber): boolean =>
  ["article:published_time", "article:modified_time"].some((name) => meta.get(name)?.startsWith(writeDay(day)));

/** The line under an article's headline that says when it was posted. */
function isStamp({ clues, today }: EventPage, clue: Clue): boolean {
  const written = startDayOf(clue);
  // Plays and talks are by someone too, and nothing was posted tomorrow.
  const isPast = !written || resolveDay(written, today) <= today;
  const around = clues.slice(Math.max(0, clue.index - 2), clue.index + 3);
  const isByline = ({ text }: Clue): boolean =>
    text.length < 120 &&
    (/来源|來源|作者|浏览|点击|阅读|编辑|发布|min read|comments?$/i.test(text) ||
      (isPast && /^by /i.test(text)) ||
      POST_WORD.test(text));
  return (
    (!statesPlace(clue) &&
      around.some(isByline) &&
      !/[演讲告动览议]/.test(clue.label) &&
      !around.some(({ field }) => field === "place")) ||
    POST_WORD.test(clues[clue.index - 1]?.text ?? "") ||
    POST_WORD.test(clue.text) ||
    /\d:\d\d:(?!00)\d\d/.test(clue.text)
  );
}

/** A bare date above a text that gives a time on a later day is that of the notice. */
function precedesNotice({ clues, today }: EventPage, clue: Clue): boolean {
  const written = startDayOf(clue);
  if (!written?.year || written.until || written.weekday !== undefined || clue.field || clue.rest) return false;
  const [text, ...between] = clues.slice(clue.index, clue.index + 6).filter(({ times }) => times.length > 0);
  const announced = text?.isProse && between.every(({ isProse }) => isProse) ? startDayOf(text) : undefined;
  const posted = resolveDay(written, today);
  const wait = announced ? resolveDay(announced, posted) - posted : 0;
  return wait > 0 && wait < MAX_NOTICE_DAYS;
}

function findName(page: EventPage, clues: Clue[], knownNames: string[]): Clue | undefined {
  const titles = [page.meta.get("og:title") ?? "", page.title].filter(Boolean);
  const segments = titles.map((title) => title.split(TITLE_SEPARATOR));
  const siteNames = page.siteNames.map(keyOf);
  const host = keyOf(URL.canParse(page.url) ? new URL(page.url).hostname : "");
  const titleKey = keyOf(titles.join(""));
  let nextDay = Infinity;
  const gaps = new Map(
    clues.toReversed().map((clue) => [clue, (nextDay = startDayOf(clue) ? clue.index : nextDay) - clue.index]),
  );
  const rank = (clue: Clue): number => {
    const level = Number(headingOf(clue)?.tag[1] ?? 0);
    const key = keyOf(clue.rest);
    const isInTitle = key.length > 2 && titleKey.includes(key);
    const isHinted = HINTS.name.test(clue.hints);
    if (!level && !isInTitle && !isHinted && clue.field !== "name") return 0;
    const name = nameAt(page, clue);
    const link = linkOf(clue)?.attributes.href;
    return weigh(
      [[0, 3, 2, 1.2][level] ?? 0.8, 1],
      // A lecture notice is headed with its series, and names its topic in the text.
      [/[题題]|^(?:title|titel)/i.test(clue.label) ? 7 : 2, clue.field === "name"],
      [1, isHinted],
      [-1, HINTS.notName.test(clue.hints)],
      [1, isInTitle],
      [
        2,
        Math.max(0, ...segments.flatMap(([lead = ""], at) => [likeness(name, lead), likeness(name, titles[at] ?? "")])),
      ],
      [3, knownNames.some((known) => likeness(name, known) > 0.8)],
      [1, (gaps.get(clue) ?? Infinity) < 15],
      [
        -4,
        siteNames.includes(key) ||
          (key.length > 3 && host.includes(key)) ||
          /logo|brand|site-?(?:title|name)/i.test(clue.hints),
      ],
      [-1.5, link !== undefined && page.resolve(link) !== page.url],
      [-2, closest(clue.box, ({ attributes }) => /crumb|cookie|modal/i.test(attributes.class ?? ""), 4)],
      [-6, SECTION_NAME.test(clue.rest)],
      [-2, clue.rest !== clue.value && clue.rest.length < 15],
    );
  };
  return best(clues.filter(mayBeName).slice(0, MAX_NAME_CANDIDATES), rank, 1.9);
}
