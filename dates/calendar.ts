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
    const isOnWeekday = weekday === undefined || fields.weekday === weekday;
    return Math.abs(candidate - near) + (fields.month === month ? 0 : 1e4) + (isOnWeekday ? 0 : 600);
  };
  const { year } = fieldsOf(near);
  const candidates = [-2, -1, 0, 1, 2].map((offset) => dayNumber(year + offset, month, day));
  return candidates.reduce((best, candidate) => (cost(candidate) < cost(best) ? candidate : best));
}

/** The last day of a range, which may lie in the year after its first. */
export function resolveEnd(written: WrittenDay, start: DayNumber): DayNumber {
  const { year } = fieldsOf(start);
  const end = dayNumber(written.year ?? year, written.month, written.day);
  return end < start && !written.year ? dayNumber(year + 1, written.month, written.day) : end;
}

/** A month after 31 January is the last day of February. */
export function addMonths(start: DayNumber, months: number): DayNumber {
  const { year, month, day } = fieldsOf(start);
  return Math.min(dayNumber(year, month + months, day), dayNumber(year, month + months + 1, 0));
}
