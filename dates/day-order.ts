// Which of the numbers in 03/04/26 is the day, the month and the year.
import { cached } from "./cache.ts";
import { dayNumber, exists, type WrittenDay } from "./calendar.ts";
import { knownLanguage } from "./languages.ts";

export type DayOrder = "DMY" | "MDY" | "YMD";
/** The days that a text could mean. */
export type Readings = Partial<Record<DayOrder, WrittenDay>>;

const ORDERS: DayOrder[] = ["DMY", "MDY", "YMD"];

/** Years written with two digits are those from 1981 to 2040. The century of any other would be a guess. */
export function fullYear(digits: string): number {
  const year = Number(digits);
  return digits.length > 2 ? year : year <= 40 ? 2000 + year : year > 80 ? 1900 + year : NaN;
}

/** Every order in which two or three numbers are a real day. */
export function readingsOf(first: string, second: string, third?: string): Readings {
  const [a, b, year] = [Number(first), Number(second), third === undefined ? undefined : fullYear(third)];
  const days: Readings = { DMY: { year, month: b, day: a }, MDY: { year, month: a, day: b } };
  if (first.length === 2 && third && third.length <= 2)
    days.YMD = { year: fullYear(first), month: b, day: Number(third) };
  if (third?.length === 1) days.DMY = days.MDY = undefined;
  return Object.fromEntries(
    ORDERS.flatMap((order) => (days[order] && exists(days[order]) ? [[order, days[order]]] : [])),
  );
}

export const ordersIn = (readings: Readings): DayOrder[] => ORDERS.filter((order) => readings[order]);

/** The day that all of some orders give, if they agree. */
export function agreedDay(readings: Readings, orders = ORDERS): WrittenDay | undefined {
  const [first, ...others] = orders.flatMap((order) => readings[order] ?? []);
  const agree = ({ year, month, day }: WrittenDay): boolean =>
    year === first?.year && month === first?.month && day === first.day;
  return others.every(agree) ? first : undefined;
}

/** The orders that a language may use. English without a region has two. */
export const ordersOfLanguage = cached((tag): DayOrder[] => {
  const language = knownLanguage(tag);
  if (!language) return ORDERS;
  if (language === "en") return ["DMY", "MDY"];
  const order = new Intl.DateTimeFormat(language, { calendar: "gregory" })
    .formatToParts(0)
    .map(({ type }) => ({ day: "D", month: "M", year: "Y" })[type as string] ?? "")
    .join("");
  return ORDERS.filter((known) => known === order);
});

/** The orders that fit every date of a column. None means that its dates contradict each other. */
export function ordersOfColumn(column: Readings[]): DayOrder[] {
  const fits = (order: DayOrder, readings: Readings): boolean =>
    order in readings || (order === "YMD" && readings.MDY !== undefined && readings.MDY.year === undefined);
  const orders = ORDERS.filter((order) => column.every((readings) => fits(order, readings)));
  const daysIn = (order: DayOrder): number[] =>
    column.flatMap(({ [order]: day }) => (day?.year ? dayNumber(day.year, day.month, day.day) : []));
  const spanOf = (order: DayOrder): number => {
    const days = daysIn(order).sort((a, b) => a - b);
    return (days.at(-1) ?? 0) - (days[0] ?? 0);
  };
  // Read year first, the days of one month would lie in as many years.
  const isScattered =
    new Set(daysIn("YMD")).size > 2 && orders.some((order) => order !== "YMD" && spanOf(order) * 3 < spanOf("YMD"));
  return isScattered ? orders.filter((order) => order !== "YMD") : orders;
}
