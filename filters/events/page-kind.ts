import { closest, holds, type Span } from "../outline/boxes.ts";
import { type Clue, headingOf } from "./clue.ts";
import type { Detail } from "./detail.ts";
import type { EventList } from "./lists.ts";
import type { EventPage } from "./page.ts";
import { keyOf, likeness, share, weigh, widthOf } from "./text.ts";
import { LISTING_WORD, TEASER_HEADING } from "./words.ts";

const folderOf = (url: string): string =>
  url
    .replace(/[?#].*/, "")
    .replace(/[^/]+\/?$/, "")
    .replace(/\d+/g, "0");

/** Whether a list may be just the sections of one event, each of which mentions a date. */
export function isSlight({ records, quality, events }: EventList): boolean {
  return share(events, ({ url }) => url) < 0.5 && (records.length < 3 || (records.length < 6 && quality < 4));
}

/** The text that a list takes up. A single date above it may be the page's own; several are its headings. */
export function spansOf({ records }: EventList): Span[] {
  const headings = new Set(records.filter(({ isOwn }) => !isOwn).map(({ dayClue }) => dayClue.index));
  return [...records, ...(headings.size > 1 ? Array.from(headings, (first) => ({ first, end: first + 1 })) : [])];
}

const isInTitle = (page: EventPage, name: Clue): boolean =>
  keyOf(page.title).includes(keyOf(name.rest)) || likeness(name.rest, page.title) > 0.4;

/** Whether what looks like one event is only a record of a short list, or the heading above it. */
export function isPartOfList(page: EventPage, { name, day }: Detail, lists: EventList[]): boolean {
  const isHeadline = headingOf(name)?.tag === "h1" || isInTitle(page, name) || name.field === "name";
  return lists.some(({ records, quality }) => {
    const has = ({ index }: Clue): boolean => records.some((record) => holds(record, index));
    return isHeadline ? quality >= 5 && has(day) && !has(name) : has(name) || has(day);
  });
}

/** Whether a page with lists is about one event, to which they are teasers. `isVouchedFor` is outside word that it is. */
export function isAboutOne(page: EventPage, detail: Detail, lists: EventList[], isVouchedFor: boolean): boolean {
  const {
    name,
    day,
    events: [own],
  } = detail;
  const events = lists.flatMap((list) => list.events);
  const heads = lists.flatMap(({ records }) => records.slice(0, 1));
  const inMain = heads.filter(
    ({ box }) =>
      !closest(box, ({ tag, attributes }) => tag === "aside" || /^(?:sidebar|related)\b/i.test(attributes.class ?? "")),
  );
  const first = inMain[0]?.first ?? Infinity;
  const above = heads.flatMap((head) => page.clues.slice(Math.max(0, head.first - 5), head.first));
  const folder = folderOf(page.url);
  const votes = weigh(
    [1, Math.min(detail.evidence, 6) - 4],
    // Lists show when they were last updated.
    [-2, own?.day === page.today && own.time === undefined],
    [-1.5, widthOf(day.rest) > 30],
    [-1.5, LISTING_WORD.test(name.rest)],
    [-2, LISTING_WORD.test(page.title) && !isInTitle(page, name)],
    [4, isVouchedFor],
    [2, inMain.length === 0],
    [2.5, above.some(({ text }) => widthOf(text) < 50 && TEASER_HEADING.test(text))],
    [2, /\/\/[^/]+\/./.test(folder) && share(events, ({ url }) => url && folderOf(url) === folder) > 0.5],
    [1.5, Math.abs(day.index - name.index) <= 15],
    [1, day.field === "when" && own?.time !== undefined],
    [-2, Math.abs(day.index - name.index) > 30],
    [1, headingOf(name) && isInTitle(page, name)],
    [-2, name.index > first],
    [-2, day.index > first],
    [-2, day.isProse],
    // The dates of a season, or of a search.
    [
      -2,
      own &&
        events.every((event) => own.day <= event.day && event.day <= (own.endDay ?? own.day)) &&
        (own.endDay ?? 0) > own.day + 5,
    ],
    [-0.7, Math.log2(events.length || 1)],
  );
  return votes > 0;
}
