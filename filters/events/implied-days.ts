import { type DayNumber, dayNumber, exists, fieldsOf, isSameDay, resolveDay } from "../../dates/calendar.ts";
import { weekdayNumber } from "../../dates/calendar-words.ts";
import { closest } from "../outline/boxes.ts";
import { type LeafBox, sizeOf } from "../outline/leaves.ts";
import { groupBy, slotOf } from "../outline/runs.ts";
import type { Clue } from "./clue.ts";
import type { DayReader, WrittenMonth } from "./day-reader.ts";
import { share, widthOf } from "./text.ts";
import { readTimes } from "./time-reader.ts";
import { HINTS } from "./words.ts";

const DATE_ATTRIBUTE = /^(?:datetime|data-(?:event-?|start-?)?(?:date|day|start|month)(?:time)?)$/;
const RELATIVE_DAYS = [/^(?:today|tonight|heute|今[天日晚])$/i, /^(?:tomorrow|morgen|明[天日晚])$/i];
const MAX_DATED_LEAVES = 100;

/** Reads `<time datetime>`, `data-date` and the like. They add to the visible text, and never overrule it. */
export function addAttributeDays(clues: Clue[], boxes: LeafBox[], reader: DayReader): void {
  for (const box of boxes) {
    const head = clues[box.first];
    for (const name in box.attributes) {
      const isLabel = name === "aria-label" && box.tag !== "a" && box.tag !== "button";
      if (!head || !(isLabel || DATE_ATTRIBUTE.test(name))) continue;
      const value = box.attributes[name]?.slice(0, 40) ?? "";
      if (isLabel && !reader.isTemporal(value)) continue;
      head.month ??= reader.monthOf(value);
      const { days, rest } = reader.read(value);
      const [day] = days;
      if (!day?.year || sizeOf(box) === 0 || sizeOf(box) > MAX_DATED_LEAVES) continue;
      const inside = clues.slice(box.first, box.end);
      const shown = inside.flatMap((clue) => clue.days);
      for (const each of shown) if (isSameDay(each, day)) each.year ??= day.year;
      // A <time> around a clock time or the second half of a range does not add a day to its record.
      const isEcho = clues
        .slice(Math.max(0, box.first - 3), box.first)
        .some((clue) => clue.days.some((each) => isSameDay(each.until ?? each, day)));
      if (isEcho || inside.some(({ days, rest }) => days.length > 0 && widthOf(rest) < 30)) continue;
      head.days.push({ ...day, isNoStart: head.field === "posted" });
      for (const clue of inside) clue.bareDay = undefined;
      if (box.tag === "time" && !/Z$|00:00:00|\+00:?00$/.test(value) && inside.every(({ times }) => times.length === 0))
        head.times.push(...readTimes(rest, false).slice(0, 1));
    }
  }
}

/** Completes days from the month heading above them: their year, or for a bare number, their month too. */
export function addHeadingMonths(clues: Clue[], pageMonth: WrittenMonth | undefined, today: DayNumber): void {
  const headings = new Map<Clue, WrittenMonth | undefined>();
  let [heading, lastAt] = [pageMonth, -Infinity];
  let switcher: WrittenMonth[] = [];
  for (const clue of clues) {
    if (clue.month) {
      // Of several months in a row, such as the links to the last and the next, the one that is no link is shown.
      switcher = clue.index - lastAt <= 2 ? switcher : [];
      if (!closest(clue.box, ({ tag }) => tag === "a" || tag === "button", 2)) switcher.push(clue.month);
      heading = switcher.at(-1) ?? (clue.index - lastAt <= 2 ? pageMonth : clue.month);
      lastAt = clue.index;
    }
    for (const day of clue.days) if (day.month === heading?.month) day.year ??= heading.year;
    if (clue.bareDay) headings.set(clue, heading);
  }
  for (const numbers of groupBy(headings.keys(), ({ box }) => box.path).values()) {
    const isGrid = numbers.length >= 28 && isCounting(numbers);
    const days = isGrid
      ? numbers
      : numbers.filter(
          (clue) =>
            clue.bareDay?.weekday !== undefined ||
            HINTS.day.test(clue.hints) ||
            /[日号]$/.test(clue.text) ||
            isInGrid(clue),
        );
    let previous: DayNumber | undefined;
    for (const [month, group] of groupBy(days, (clue) => headings.get(clue)))
      previous = placeDays(group, month, previous ?? today);
  }
}

function isCounting(numbers: Clue[]): boolean {
  const steps = numbers.slice(1).map((clue, at) => (clue.bareDay?.day ?? 0) - (numbers[at]?.bareDay?.day ?? 0));
  return share(steps, (step) => step === 1) > 0.8;
}

/** A number that opens a cell in a row of seven. */
function isInGrid({ box, index }: Clue): boolean {
  const cell = [box, box.parent, box.parent?.parent].find((each) => each?.tag === "td");
  return cell?.first === index && sizeOf(cell) > 1 && cell.column < 7;
}

/** Walks a month's numbers, moving on a month wherever they fall back. Gives the last day. */
function placeDays(clues: Clue[], heading: WrittenMonth | undefined, near: DayNumber): DayNumber {
  const numbers = clues.map(({ bareDay }) => bareDay?.day ?? 0);
  const [first = 0] = numbers;
  // A grid's first week starts in the month before.
  const startsEarly = first > 20 && numbers.length >= 28 && numbers.slice(0, 7).includes(1);
  const start = fieldsOf(heading ? resolveDay({ ...heading, day: 15 }, near) : near);
  let [month, last] = [start.month - (startsEarly ? 1 : 0), near];
  for (const [at, clue] of clues.entries()) {
    const { day = 0, weekday } = clue.bareDay ?? {};
    if (day < (numbers[at - 1] ?? 0) - (heading ? 14 : 0)) month++;
    const fits = (offset: number): boolean => fieldsOf(dayNumber(start.year, month + offset, day)).weekday === weekday;
    // A weekday tells the month where no heading does, and corrects a heading that was the link to another month.
    const offset = heading ? ((heading.year && at === 0 ? [0, -1, 1].find(fits) : 0) ?? 0) : [0, 1, 2, -1].find(fits);
    if (offset === undefined) continue;
    month += offset;
    const written = { ...fieldsOf(dayNumber(start.year, month, 1)), day, weekday };
    if (!exists(written)) continue;
    last = dayNumber(written.year, written.month, day);
    clue.days.push({ ...written, year: heading && !heading.year ? undefined : written.year, from: 0, to: 0 });
  }
  return last;
}

/** Reads "Today", "Tomorrow" and "Friday at 8pm" where other records have their date. Elsewhere they are buttons. */
export function addRelativeDays(clues: Clue[], today: DayNumber, reader: DayReader): void {
  const datedSlots = new Set(clues.filter(({ days }) => days.length > 0).map(slotOf));
  const weekday = new RegExp(String.raw`^${reader.words.weekday}(?=,? (?:at|um) \d)`, "i");
  for (const clue of clues) {
    const word = clue.times.length > 0 ? /^\p{L}+/u.exec(clue.rest)?.[0] : undefined;
    const named = clue.rest ? undefined : weekday.exec(clue.value)?.[0];
    const offset = named
      ? (((weekdayNumber(named, reader.words) ?? 0) - (fieldsOf(today).weekday ?? 0) + 6) % 7) + 1
      : RELATIVE_DAYS.findIndex((words) => words.test(word && clue.rest.length < word.length + 24 ? word : clue.rest));
    if (offset < 0 || !datedSlots.has(slotOf(clue))) continue;
    if (clues.slice(Math.max(0, clue.index - 1), clue.index + 2).some(({ days }) => days.length > 0)) continue;
    clue.days.push({ ...fieldsOf(today + offset), from: 0, to: 0 });
    clue.rest = "";
    clue.isRelative = true;
  }
}
