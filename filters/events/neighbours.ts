// What the neighbours of a name say about its being a place.
import { isSameDay } from "../../dates/calendar.ts";
import { holds, type Span } from "../outline/boxes.ts";
import type { Clue } from "./clue.ts";
import type { EventPage } from "./page.ts";
import { isKind, isTown, OTHER_FACT } from "./place-words.ts";
import { widthOf } from "./text.ts";
import { STOCK_PHRASE } from "./words.ts";

const MAX_FACTS = 8;
const CALENDAR_BUTTON = /calendar|kalender|^i(?:cal|cs)$|日历/i;

export const isTimed = ({ days, times }: Clue): boolean => days.length + times.length > 0;

export const sharesDay = (clue: Clue, other: Clue): boolean =>
  clue.days.some((day) => other.days.some((each) => isSameDay(day, each)));

/**
 * Whether a text is about another occasion, and so about another place: a sentence with the day of the first
 * performance, or "19:00 introduction in the foyer". `start` is the event's own time.
 */
export function isAside(clue: Clue, dayClue: Clue, start: number | undefined): boolean {
  const { field, days, times, isProse, rest } = clue;
  if (field) return false;
  if (days.length > 0) return isProse && !sharesDay(clue, dayClue);
  const isOtherTime =
    start !== undefined && times.length > 0 && times.every(({ minutes, role }) => minutes !== start && !role);
  return isOtherTime && /\p{L} (?:at|in|im) /u.test(rest);
}

const isFact = ({ text, field, value }: Clue): boolean =>
  widthOf(text) < 40 &&
  (!/\p{L}/u.test(value) ||
    field === "other" ||
    isKind(text) ||
    isTown(text) ||
    CALENDAR_BUTTON.test(text) ||
    (OTHER_FACT.test(text) && !STOCK_PHRASE.test(text)));

/** A genre, a price or an age may stand between a place and its date, since such facts are listed together. */
export function touchesDate({ clues }: EventPage, { index }: Clue, within?: Span): boolean {
  const sides = [
    clues.slice(Math.max(0, index - MAX_FACTS), index).reverse(),
    clues.slice(index + 1, index + 1 + MAX_FACTS),
  ];
  return sides.some((side) => {
    const next = side.find((clue) => isTimed(clue) || !isFact(clue));
    return next !== undefined && isTimed(next) && !next.isProse && (!within || holds(within, next.index));
  });
}

/** A name beside a town is that of a venue there. */
export const isBesideTown = ({ clues }: EventPage, { index, text }: Clue): boolean =>
  !isTown(text) && [index - 1, index + 1].some((at) => isTown(clues[at]?.text ?? ""));
