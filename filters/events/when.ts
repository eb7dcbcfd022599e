import { type DayNumber, dayNumber, fieldsOf, isSameDay, resolveDay, resolveEnd } from "../../dates/calendar.ts";
import type { Clue } from "./clue.ts";
import type { DayMention } from "./day-reader.ts";
import type { FoundEvent } from "./found-event.ts";
import { best, weigh } from "./text.ts";
import { roleIn, type TimeMention } from "./time-reader.ts";
import { HINTS } from "./words.ts";

export type When = Pick<FoundEvent, "day" | "time" | "endDay" | "endTime">;

const ROLE_RANKS = { start: 3, plain: 2, doors: 1, end: -9 };

export const startDayOf = (clue: Clue): DayMention | undefined => clue.days.find(({ isNoStart }) => !isNoStart);

/** How surely a clue's day is that of the event beside it. */
export function dayRank(clue: Clue): number {
  return weigh(
    [2, clue.field === "when"],
    [-3, roleIn(clue.label) === "end"],
    [1, clue.rest.length < 12],
    [-2, clue.isProse],
    [-3, /^(?:del|s|strike)$/.test(clue.box.tag)],
    [-1, HINTS.posted.test(clue.hints)],
  );
}

/** "19:00 introduction in the foyer" is less surely the start than a time by itself. */
const isOfOtherThing = ({ rest, days, times }: Clue): boolean =>
  rest.length > 12 && days.length === 0 && times.length === 1 && !times[0]?.role;

/** The start time: one that is called so, else one without a name, else that of the doors. */
export function startTimeIn(clues: Clue[]): TimeMention | undefined {
  const times = clues.flatMap((clue) => clue.times.map((time) => ({ time, clue })));
  const rank = ({ time, clue }: (typeof times)[number]): number =>
    ROLE_RANKS[time.role ?? "plain"] - (clue.isProse ? 1.5 : 0) - (isOfOtherThing(clue) ? 0.25 : 0);
  return best(times, rank, 0)?.time;
}

/** Puts together an event's start and end from its day and the clues around. `near` is a day that it is likely close to. */
export function whenOf(written: DayMention, clues: Clue[], near: DayNumber, time = startTimeIn(clues)): When {
  const year =
    written.year ?? clues.flatMap(({ days }) => days).find((other) => other.year && isSameDay(other, written))?.year;
  let day = resolveDay({ ...written, year }, near);
  if (written.until && !year && written.weekday === undefined) {
    // A range that is still running began in the past, so its end tells the year better.
    const end = fieldsOf(resolveDay(written.until, near));
    day = dayNumber(end.year - (written.month > end.month ? 1 : 0), written.month, written.day);
  }
  const ending = clues.find((clue) => clue.days.length > 0 && roleIn(clue.label) === "end")?.days[0];
  const until = written.until ?? ending;
  const times = clues.flatMap((clue) => (clue.isProse ? [] : clue.times));
  const lastTime =
    written.until && time ? times.find((other) => other !== time && !other.role && other.from > time.to) : undefined;
  const endTime = time && (time.until ?? times.find(({ role }) => role === "end")?.minutes ?? lastTime?.minutes);
  const endsAfterMidnight = time && endTime !== undefined && endTime < time.minutes;
  const endDay = until ? resolveEnd(until, day) : endTime === undefined ? undefined : day + (endsAfterMidnight ? 1 : 0);
  return { day, time: time?.minutes, ...(endDay !== undefined && endDay >= day ? { endDay, endTime } : {}) };
}
