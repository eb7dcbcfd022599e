import type { Detail } from "./detail.ts";
import type { EventList } from "./lists.ts";
import { headingOf } from "./names.ts";
import type { EventPage } from "./page.ts";
import { likeness, share, weigh } from "./text.ts";
import { TEASER_HEADING } from "./words.ts";

const folderOf = (url: string): string =>
  url
    .replace(/[?#].*/, "")
    .replace(/[^/]+\/?$/, "")
    .replace(/\d+/g, "0");

/** Whether a list is too slight to be the page's subject, like the sections of one event that each mention a date. */
export function isSlight({ records, quality, events }: EventList): boolean {
  return share(events, ({ url }) => url) < 0.5 && (records.length < 3 || (records.length < 6 && quality < 4));
}

/** Whether a page with lists is about one event, to which they are teasers. `isVouchedFor` is outside word that it is. */
export function isAboutOne(page: EventPage, detail: Detail, lists: EventList[], isVouchedFor: boolean): boolean {
  const events = lists.flatMap((list) => list.events);
  const first = lists[0]?.records[0]?.first ?? 0;
  const { name, day } = detail;
  const above = lists.flatMap(({ records: [record] }) =>
    page.clues.slice(Math.max(0, (record?.first ?? 0) - 5), record?.first),
  );
  const isSibling = (url: string | undefined): boolean =>
    !!url && folderOf(url) === folderOf(page.url) && /\/\/[^/]+\/./.test(folderOf(url));
  const votes = weigh(
    [1, Math.min(detail.evidence, 7) - 4],
    [4, isVouchedFor],
    [2.5, above.some(({ text }) => text.length < 60 && TEASER_HEADING.test(text))],
    [2, share(events, ({ url }) => isSibling(url)) > 0.5],
    [1.5, Math.abs(day.index - name.index) <= 8],
    [-2, Math.abs(day.index - name.index) > 30],
    [1, headingOf(name)?.tag === "h1" && likeness(name.text, page.title) > 0.4],
    [-2, name.index > first],
    [-2, day.index > first],
    [-2, day.isProse],
    [-0.7, Math.log2(events.length)],
  );
  return votes > 0;
}
