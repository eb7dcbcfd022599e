/** A day as a page writes it: the year is often left out. */
export interface WrittenDay {
  year?: number;
  month: number;
  day: number;
  /** From 0 for Sunday. */
  weekday?: number;
}

/** A calendar day, counted from 1970-01-01. It has no zone. */
export type DayNumber = number;

export const DAY_MS = 86_400_000;
/** Programmes look ahead, so a day gone by counts as this many times further away than one to come. */
const PAST_WEIGHT = 2;

export const dayNumber = (year: number, month: number, day: number): DayNumber =>
  Date.UTC(year, month - 1, day) / DAY_MS;

export function fieldsOf(day: DayNumber): Required<WrittenDay> {
  const date = new Date(day * DAY_MS);
  return {
    year: date.getUTCFullYear(),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    weekday: date.getUTCDay(),
  };
}

export function exists({ year = 2024, month, day }: WrittenDay): boolean {
  return day >= 1 && day <= 31 && fieldsOf(dayNumber(year, month, day)).month === month;
}

export const isSameDay = (a: WrittenDay, b: WrittenDay): boolean => a.month === b.month && a.day === b.day;

/** Gives a day its year: the written one, else the nearest to `near` that has the day on its written weekday. */
export function resolveDay(written: WrittenDay, near: DayNumber): DayNumber {
  const { month, day, weekday } = written;
  if (written.year) return dayNumber(written.year, month, day);
  const cost = (candidate: DayNumber): number => {
    const fields = fieldsOf(candidate);
    const distance = candidate < near ? (near - candidate) * PAST_WEIGHT : candidate - near;
    return (
      distance + (fields.month === month ? 0 : 1e4) + (weekday === undefined || fields.weekday === weekday ? 0 : 900)
    );
  };
  const { year } = fieldsOf(near);
  const candidates = [-1, 0, 1, 2].map((offset) => dayNumber(year + offset, month, day));
  return candidates.reduce((best, candidate) => (cost(candidate) < cost(best) ? candidate : best));
}

/** The last day of a range, which may lie in the year after its first. */
export function resolveEnd(written: WrittenDay, start: DayNumber): DayNumber {
  const { year } = fieldsOf(start);
  const end = dayNumber(written.year ?? year, written.month, written.day);
  return end < start && !written.year ? dayNumber(year + 1, written.month, written.day) : end;
}
