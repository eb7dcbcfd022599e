import { findDate } from "../../dates/find-date.ts";
import { readDate } from "../../dates/read-date.ts";

/** The first and last day, as yyyymmdd, of a year, a month or a day, as it is written and in no zone. */
export function periodOf(text: string): { first: number; last: number } | undefined {
  const year = Number(/^(\d{4})年?$/.exec(text.normalize("NFKC").trim())?.[1]);
  if (year) return { first: year * 10_000 + 101, last: year * 10_000 + 1231 };
  const reading = readDate(text, { now: 0 });
  // Only the day matters here, so a time that cannot be read does no harm.
  const isDayKnown = reading.value === undefined && (reading.refusal === "time" || reading.refusal === "zone");
  const [date, lacks] =
    reading.value === undefined ? [isDayKnown && findDate(text, {})] : [reading.value, reading.lacks];
  if (!date || (lacks && lacks !== "day")) return undefined;
  const first = Number(date.slice(0, 10).replaceAll("-", ""));
  return { first, last: lacks ? first + 30 : first };
}

export interface DayRange {
  from: number;
  to: number;
}

/** Reads `2026-01..2026-03`, either end of it, or one period. A range that runs backwards is none. */
export function rangeOf(text: string): DayRange | undefined {
  const [start = "", end = start, ...more] = text.normalize("NFKC").split(/\.\.|。。/);
  const from = start ? periodOf(start)?.first : 1;
  const to = end ? periodOf(end)?.last : 99_991_231;
  return from && to && from <= to && (start || end) && more.length === 0 ? { from, to } : undefined;
}

export const RANGE_HINT = "write 2026, 2026-03, 2026-03-01 or a range such as 2026-01..2026-03, the earlier date first";
