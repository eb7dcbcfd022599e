const DATE = /^(\d{4})(?:(\d\d)(\d\d)|(?:[-/.年]\s*(\d\d?)(?:[-/.月]\s*(\d\d?))?)?)(?:[年月日]?$|[日T\s])/;

/** The first and last day, as yyyymmdd, of a year, a month or a day that is written year first. */
export function periodOf(text: string): { first: number; last: number } | undefined {
  const match = DATE.exec(text.normalize("NFKC").trim());
  if (!match) return undefined;
  const [year, month, day] = [Number(match[1]), match[2] ?? match[4], match[3] ?? match[5]];
  const real = new Date(Date.UTC(year, Number(month ?? 1) - 1, Number(day ?? 1)));
  if (real.getUTCMonth() !== Number(month ?? 1) - 1 || real.getUTCDate() !== Number(day ?? 1)) return undefined;
  const dayOf = (spare: [number, number]): number =>
    year * 10_000 + Number(month ?? spare[0]) * 100 + Number(day ?? spare[1]);
  return { first: dayOf([1, 1]), last: dayOf([12, 31]) };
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
