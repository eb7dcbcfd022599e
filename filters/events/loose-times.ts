// Times that only their surroundings show to be times, or to be after noon.
import { isElement } from "../html/nodes.ts";
import type { Clue } from "./clue.ts";
import { readTimes } from "./time-reader.ts";

const NOON = 12 * 60;
/** Nothing starts before this in the morning, and no doors open before noon. */
const FIRST_MORNING_HOUR = 7;
const DOTTED_TIME = /^(?:[01]\d|2[0-3])\.(?:00|15|30|45)$/;
const DOTTED_RANGE = /^(?:[01]\d|2[0-3])\.[0-5][05] ?[–—-] ?(?:[01]\d|2[0-3])\.[0-5][05]$/;
const MONEY = /price|preis|cost|[€$£¥]|\b(?:eur|chf|usd)\b/i;

/** `19<sup>30</sup>` is read from the page as 1930. */
export function withRaisedMinutes({ text, box }: Pick<Clue, "text" | "box">): string {
  const isRaised =
    /^\d{3,4}(?: ?\p{L}{0,3})$/u.test(text) &&
    box.element?.children.some((node) => isElement(node) && node.name === "sup");
  return isRaised ? text.replace(/^(\d\d?)(\d\d)/, "$1:$2") : text;
}

/** A lone 19.30 near a day is a time, as is 19.30–21.45, unless something near it speaks of money. */
export function addDottedTimes(clues: Clue[]): void {
  for (const clue of clues) {
    const isRange = DOTTED_RANGE.test(clue.text);
    if (!(isRange || DOTTED_TIME.test(clue.text)) || clue.field || clue.times.length + clue.days.length > 0) continue;
    const around = (reach: number): Clue[] => clues.slice(Math.max(0, clue.index - reach), clue.index + reach + 1);
    const isPrice = MONEY.test(clue.hints) || around(1).some(({ text }) => text.length < 8 && MONEY.test(text));
    const isOpen =
      around(3).some(({ days }) => days.length > 0) && around(2).every(({ times, rest }) => rest || times.length === 0);
    if ((isOpen || isRange) && !isPrice) clue.times.push(...readTimes(clue.text, true));
  }
}

/** An English page that counts no hour past 12 may leave out "pm": "Doors 7:30, show 8:30". */
export function addAfternoons(clues: Clue[], language: string): void {
  const hasLateHours = clues.some(
    ({ text, times }) => times.length > 0 && /(?<![\d:])(?:0\d|1[3-9]|2[0-3])[:.]\d\d|uhr|[点點时時午]/i.test(text),
  );
  if (hasLateHours || !/^(?:en|$)/i.test(language)) return;
  for (const { index, times } of clues) {
    const near = times.length > 0 ? clues.slice(Math.max(0, index - 2), index + 3) : [];
    if (near.some(({ text }) => /(?:\d ?|^)a\.? ?m?\b/i.test(text))) continue;
    const hasDoors = near.some((clue) => clue.times.some(({ role }) => role === "doors"));
    for (const time of times) {
      if (time.minutes < 60 || time.minutes >= (hasDoors ? NOON : FIRST_MORNING_HOUR * 60)) continue;
      time.minutes += NOON;
      if (time.until !== undefined && time.until < NOON && time.until + NOON > time.minutes) time.until += NOON;
    }
  }
}
