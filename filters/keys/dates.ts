import type * as Chrono from "chrono-node/en";
import type * as Parse from "date-fns/parse";
import { lazyPackage } from "../../engine/lazy.ts";
import { ALL_TOKENS, type Clock, formatDate, inZone, ISO_DAY, shift, toDateFnsPattern } from "../../engine/time.ts";
import type { Period } from "../../rdf/plan.ts";
import { atInstant, atTime, withTime } from "./time-of-day.ts";

const chrono = lazyPackage<typeof Chrono>("chrono-node/en");
const parsing = lazyPackage<typeof Parse>("date-fns/parse");

export const AMBIGUOUS = Symbol("day and month could be either way round");
type Reading = string | null | typeof AMBIGUOUS;

const MAX_LENGTH = 500;
const UNITS: Record<string, Period["unit"]> = {
  秒: "s",
  分: "m",
  小: "h",
  钟: "h",
  天: "d",
  日: "d",
  周: "w",
  週: "w",
  星: "w",
  月: "M",
  年: "y",
};
const AMOUNT = /(\d{1,4}|半)\s*[个個]?([秒分小钟天日周週星月年])[钟鐘时時头期]?/g;
const AGO = /(?:(?:\d{1,4}|半)\s*[个個]?[秒分小钟天日周週星月年][钟鐘时時头期]?){1,3}[以之]?([前后後])/;
const HALVES: Partial<Record<Period["unit"], Period>> = {
  m: { amount: 30, unit: "s" },
  h: { amount: 30, unit: "m" },
  M: { amount: 15, unit: "d" },
  y: { amount: 6, unit: "M" },
};
const DAYS: Record<string, number> = { 大前: -3, 前: -2, 昨: -1, 今: 0, 明: 1, 后: 2, 後: 2 };

/**
 * Reads the first date in a text, as `2026-03-01`, or with the time and the task's offset where a time is given.
 * Relative dates count from the clock's `now`.
 */
export function toDate(written: string, clock: Clock, format?: string): Reading {
  const text = written.slice(0, MAX_LENGTH).normalize("NFKC").trim();
  if (format) return byFormat(text, toDateFnsPattern(format.normalize("NFKC")), clock);
  const epoch = /^(?:\/Date\()?(\d{13}|\d{10}(?:\.\d+)?)(?:[+-]\d{4})?(?:\)\/)?$/.exec(text)?.[1];
  if (epoch) return atInstant(Number(epoch) * (/^\d{13}/.test(epoch) ? 1 : 1000), clock);
  const digits = arabicNumerals(text);
  const inDigits = numeric(digits, clock);
  if (inDigits !== undefined) return inDigits;
  return relativeChinese(digits, clock) ?? (/[a-z]{3}|\d:\d\d/i.test(text) ? english(text, clock) : null);
}

/** Whether the date in a text is counted from the clock. */
export function isRelative(written: string, clock: Clock): boolean {
  const monthAndDay = (now: number): string => String(toDate(written, { ...clock, now })).slice(5);
  return !/^\d{4}/.test(written) && monthAndDay(clock.now) !== monthAndDay(clock.now + 40 * 86_400_000);
}

function byFormat(text: string, format: string, clock: Clock): string | null {
  const tokens = format.replace(/'[^']*'/g, "");
  if (!/[zO]/.test(tokens)) {
    const date = findByPattern(text, format, clock);
    if (!date || !/[HhKkmstT]/.test(tokens)) return date && formatDate(date, ISO_DAY);
    if (/[XxtT]/.test(tokens)) return atInstant(date.getTime(), clock);
    return withTime(dayOf(date), formatDate(date, "HH:mm:ss"), clock);
  }
  // date-fns reads no names of zones, so the name is matched as it stands and then applied.
  const zone = text.match(/\b[A-Z]{3,4}\b(?:[+-][\d:]+)?/g)?.at(-1) ?? "Z";
  const pattern = format.replace(/'[^']*'|[zO]+/g, (token) => (token.startsWith("'") ? token : `'${zone}'`));
  const date = findByPattern(text, pattern, clock);
  return date && withTime(dayOf(date), `${formatDate(date, "HH:mm:ss")} ${zone}`, clock);
}

function dayOf(date: Date): number[] {
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()];
}

function findByPattern(text: string, pattern: string, { now, timezone }: Clock): Date | null {
  // The date may stand among other words.
  const starts = Array.from(text.matchAll(/^|(?<!\d)\d|\b[A-Z]/g), ({ index }) => index).slice(0, 12);
  for (const start of starts) {
    const ends = Array.from(
      text.slice(start, start + 60).matchAll(/(?<=\d)(?!\d)|(?<=[a-zA-Z])\b|(?<=[日号分秒月])|$/g),
      ({ index }) => start + index,
    );
    for (const end of ends.reverse()) {
      const date = parsing().parse(text.slice(start, end), pattern, inZone(now, timezone), ALL_TOKENS);
      if (date.getFullYear() >= 1000) return date;
    }
  }
  return null;
}

/** 二〇二六年三月十五日 becomes 2026年3月15日. */
export function arabicNumerals(text: string): string {
  const digit = (han: string): number => Math.max("〇一二三四五六七八九".indexOf(han), "两兩".includes(han) ? 2 : 0);
  return text.replace(
    /(?<![期周週])[〇○零O一二两兩三四五六七八九十]+(?=[年月日号时時点點分秒天周个個小])/g,
    (number) => {
      const [tens, ones] = number.split("十");
      return ones === undefined
        ? Array.from(number, digit).join("")
        : String((tens ? digit(tens) : 1) * 10 + (ones ? digit(ones) : 0));
    },
  );
}

function numeric(text: string, clock: Clock): Reading | undefined {
  /** What follows a day, or the time that stands just before it. */
  const rest = ({ index, 0: day }: RegExpExecArray): string =>
    /^\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?[\s,]+$/i.exec(text.slice(0, index))?.[0] ?? text.slice(index + day.length);
  const compact = /^((?:19|20)\d\d)(\d\d)(\d\d)([T ]?\d\d:?\d\d.*)?$/.exec(text);
  if (compact) {
    const time = compact[4]?.replace(/^[T ]?(\d\d)(\d\d)/, "T$1:$2").replace(/(?<=:\d\d)(?=\d\d)/, ":");
    return withTime(compact.slice(1, 4).map(Number), time ?? "", clock);
  }
  const yearFirst =
    /(?<!\d)(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)(?:(?!\d)|(?<=\d\d)(?=\d\d:\d\d))/.exec(text) ??
    /(?<!\d)(\d\d)年(\d\d?)月(\d\d?)/.exec(text);
  if (yearFirst) {
    const [year = 0, month = 0, day = 0] = yearFirst.slice(1).map(Number);
    return withTime([year < 100 ? 2000 + year : year, month, day], rest(yearFirst), clock);
  }
  const yearLast = /(?<![\d:])(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?![\d.]\d|\d)/.exec(text);
  if (yearLast) {
    const [a, b, year] = [Number(yearLast[1]), Number(yearLast[3]), Number(yearLast[4])];
    if (year < 100 || (a <= 12 && b <= 12 && a !== b)) return AMBIGUOUS;
    return withTime(a > 12 ? [year, b, a] : [year, a, b], rest(yearLast), clock);
  }
  const monthOnly = /(?<!\d)(\d{4})年(\d\d?)月/.exec(text) ?? /^(\d{4})[-/.](\d\d?)$/.exec(text);
  if (monthOnly) return withTime([Number(monthOnly[1]), Number(monthOnly[2]), 1], "", clock);
  const yearless = /(?<!\d)(\d\d?)月\s*(\d\d?)(?!\d)/.exec(text) ?? /^\W*(\d\d)-(\d\d)(?![\d-])/.exec(text);
  if (!yearless) return undefined;
  // A list in January still shows December: take the year that does not put the date far in the future.
  const today = inZone(clock.now, clock.timezone);
  const [month, day] = [Number(yearless[1]), Number(yearless[2])];
  const year = today.getFullYear() - (text.includes("去年") || month - (today.getMonth() + 1) > 6 ? 1 : 0);
  return withTime([year, month, day], rest(yearless), clock);
}

function relativeChinese(text: string, clock: Clock): string | null {
  const now = inZone(clock.now, clock.timezone);
  if (/刚刚|剛剛|刚才|剛才/.test(text)) return atInstant(clock.now, clock);
  const [span, direction] = AGO.exec(text.replace(/^上[个個]?(周|週|星期|月)$/, "1$1前")) ?? [];
  if (span) {
    const periods = Array.from(span.matchAll(AMOUNT), ([, amount = "", han = ""]): Period => {
      const unit = UNITS[han] ?? "d";
      return amount === "半" ? (HALVES[unit] ?? { amount: 0, unit }) : { amount: Number(amount), unit };
    });
    const then = periods.reduce((date, period) => shift(date, period, direction === "前" ? -1 : 1), now);
    return periods.some(({ unit }) => "smh".includes(unit))
      ? atInstant(then.getTime(), clock)
      : formatDate(then, ISO_DAY);
  }
  const named = /(大前|[前昨今明后後])(?:[天日]|(?=[早晚]))|^(?=(?:凌晨|[早晚]上|[上中下]午)\s*\d)/.exec(text);
  if (!named) return null;
  const day = shift(now, { amount: DAYS[named[1] ?? "今"] ?? 0, unit: "d" });
  return withTime(dayOf(day), text.slice(named.index + named[0].length), clock);
}

function english(written: string, clock: Clock): string | null {
  // Java's Date.toString() puts the year last, where chrono does not look for it.
  const text = written
    .replace(/(\w{3} +\d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})/, "$1 $3 $2")
    .replace(/\b(\d\d?)[-/]([a-z]{3})[-/](\d{4}):?/i, "$1 $2 $3 ")
    .replace(/ [|·•@] (?=\d\d?:\d\d)/, " ");
  // chrono ignores IANA names, so it is given the offset, and only the fields that it read are used.
  const reference = { instant: new Date(clock.now), timezone: -inZone(clock.now, clock.timezone).getTimezoneOffset() };
  const results = chrono().casual.parse(text, reference);
  const found =
    results.find(({ start }) => start.isCertain("day")) ??
    results.find(({ start, text: words }) => start.isCertain("year") || /\d:\d|ago|last|next/i.test(words));
  if (!found) return null;
  const { start } = found;
  const fields = (["year", "month", "day", "hour", "minute", "second"] as const).map((name) => start.get(name) ?? 0);
  if (!start.isCertain("hour") || /\b(day|week|month|year)s? ago/i.test(found.text))
    return withTime(fields.slice(0, 3), "", clock);
  const zone = /\b[A-Z]{3}\b(?!\s*[+-]\d)/.exec(found.text.replace(/^.*\d:\d\d/, ""))?.[0];
  const offset = start.isCertain("timezoneOffset") ? (start.get("timezoneOffset") ?? undefined) : undefined;
  return /ago|now/i.test(found.text) ? atInstant(start.date().getTime(), clock) : atTime(fields, offset, zone, clock);
}
