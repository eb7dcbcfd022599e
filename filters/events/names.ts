import { closest, type Span } from "../outline/boxes.ts";
import { type LeafBox, joinLeaves, sizeOf } from "../outline/leaves.ts";
import { type Clue, headingOf, linkOf } from "./clue.ts";
import type { EventPage } from "./page.ts";
import type { Places } from "./places.ts";
import { keyOf, share, tokensOf, trimMarks, weigh, widthOf } from "./text.ts";
import { EVENT_WORD, HINTS, MEETING_NAME, SECTION_NAME, STOCK_PHRASE } from "./words.ts";

const MAX_NAME_WIDTH = 300;
const AMOUNT_OR_LABEL = /[€$£¥￥] ?\d|\d ?(?:[€元]|eur\b|场$|(?:events?|shows?|termine|veranstaltungen)\W?$)|[:：]$/i;
const CUT_OFF = /\s*(?:…|\.{3})$/;

export function mayBeName({ rest, field, isChrome }: Clue): boolean {
  return (
    !isChrome &&
    (!field || field === "name") &&
    /\p{L}|^\d{3,4}$/u.test(rest) &&
    widthOf(rest) <= MAX_NAME_WIDTH &&
    !STOCK_PHRASE.test(rest)
  );
}

/** The name that a clue is part of: with what shares its line inside a heading or link, short of dates and badges. */
export function nameAt({ clues }: EventPage, clue: Clue): string {
  const { first, end } =
    headingOf(clue) ?? (/^(?:em|i)$/.test(clue.box.tag) ? (clue.box.parent ?? clue.box) : clue.box);
  const belongs = (other: Clue | undefined): boolean =>
    other?.line === clue.line &&
    other.index >= first &&
    other.index < end &&
    other.rest === other.text &&
    !STOCK_PHRASE.test(other.text) &&
    (other.box === clue.box || (other.box.tag !== "small" && !other.box.attributes.class));
  let [from, to] = [clue.index, clue.index + 1];
  while (clue.index - from < 6 && belongs(clues[from - 1])) from--;
  while (to - clue.index < 6 && belongs(clues[to])) to++;
  const text = trimMarks(
    joinLeaves(clues.slice(from, to).map((each) => (each === clue ? { ...clue, text: clue.value } : each))),
  );
  const full = linkOf(clue)?.attributes.title ?? clue.box.attributes.title ?? "";
  return CUT_OFF.test(text) && keyOf(full).startsWith(keyOf(text)) && full.length > text.length - 3
    ? full.trim()
    : text;
}

/** The name in a line that also has a place. */
export function withoutPlace(title: string, place: string | undefined): string {
  const at = place ? title.lastIndexOf(place) : -1;
  const before = title.slice(0, Math.max(0, at));
  const isSetOff = /(?:[|｜，·•/@(–—-]|\p{Script=Han}|[》」]) ?$/u.test(before);
  return isSetOff && /\p{L}/u.test(before)
    ? trimMarks(
        `${trimMarks(before.replace(/\($/, ""))} ${trimMarks(title.slice(at + (place?.length ?? 0)).replace(/^\)/, ""))}`,
      )
    : title;
}

/** What is known beforehand of which texts are names, and which are not. */
export interface NameSeeds {
  hasKeyword: (text: string) => boolean;
  isVenue?: (text: string) => boolean;
}

/** How much the texts in one slot of a run look like the names of events. Above 2 is plausible, above 5 is sure. */
export function nameScore(slot: Clue[], places: Places, seeds: NameSeeds): number {
  // An even sample judges a long table as well as all of it would.
  const step = Math.ceil(slot.length / 60);
  const sample = slot.filter((_, at) => at % step === 0);
  const of = (test: (clue: Clue) => unknown): number => share(sample, test);
  const variety = (new Set(sample.map(({ rest }) => rest)).size - 1) / Math.max(1, sample.length - 1);
  const level = sample.reduce((sum, clue) => sum + (7 - Number(headingOf(clue)?.tag[1] ?? 7)), 0) / sample.length;
  const isSeries = of(namesEvent) === 1 && of(({ box }) => box.tag === "a") === 0;
  const hinted = (words: RegExp): number => of(({ hints }) => words.test(hints));
  return weigh(
    [3, Math.min(1, variety * 1.5)],
    // The same text throughout is a button or a category, unless it names a series: "Board Meeting".
    [isSeries ? 1 : -2, variety === 0],
    [4, of(({ field }) => field === "name")],
    [1.5, of(headingOf)],
    [0.25, level],
    [1, of(linkOf)],
    [0.5, of(({ box }) => closest(box, ({ tag }) => tag === "strong" || tag === "b", 1))],
    [1.5, hinted(HINTS.name)],
    [-2, hinted(HINTS.notName)],
    [2, of(({ rest }) => seeds.hasKeyword(rest))],
    [-5, of(({ rest }) => seeds.isVenue?.(rest))],
    [1, of(({ rest }) => /[《「]/.test(rest))],
    [1, of(echoesLink)],
    [0.7, of(namesEvent)],
    [0.7, of(({ rest }) => MEETING_NAME.test(rest))],
    [-1.5, of((clue) => /\.(?:pdf|docx?|ics)(?:$|[?#])/i.test(linkOf(clue)?.attributes.href ?? ""))],
    [-2.5, of((clue) => places.score(clue) >= 1.2 && !headingOf(clue) && clue.days.length === 0)],
    [-3, of((clue) => places.score(clue) >= 2.5 && clue.rest === clue.value)],
    [-2, of(({ isProse }) => isProse)],
    [-1, of(({ rest }) => /[.。]$/.test(rest))],
    [-1.5, of(({ rest }) => widthOf(rest) < 5)],
    [-3, of(({ rest }) => SECTION_NAME.test(rest) || AMOUNT_OR_LABEL.test(rest))],
    [-1.5, of(({ rest, value }) => rest !== value)],
    [
      -3,
      of(({ rest, value }) => rest !== value && widthOf(rest) < 24 && /door|einlass|begin|start|show|time/i.test(rest)),
    ],
  );
}

const namesEvent = ({ rest }: Clue): boolean =>
  widthOf(rest) > 12 && tokensOf(rest).length > 1 && EVENT_WORD.test(rest);

/** Sites build an event's address from its name. */
function echoesLink(clue: Clue): boolean {
  const key = keyOf(clue.rest).slice(0, 12);
  return key.length > 3 && keyOf(linkOf(clue)?.attributes.href?.slice(0, 300) ?? "").includes(key);
}

/** The address of a record's own page: the name's link, else the first that the record has. */
export function urlOf(page: EventPage, name: Clue, record: Span): string | undefined {
  const links = [linkOf(name)];
  // A link without text at the record's start may be the last thing in the record before.
  const isOwn = (link: LeafBox, at: number): boolean =>
    sizeOf(link) > 0 || at > record.first || link.parent?.first === at;
  for (let at = record.first; at < record.end; at++)
    links.push(...(page.links.get(at) ?? []).filter((link) => isOwn(link, at)).slice(0, 3));
  for (const link of links) {
    const href = link?.attributes.href;
    const url = href && !href.startsWith("#") ? page.resolve(href) : null;
    if (url) return url;
  }
  return undefined;
}
