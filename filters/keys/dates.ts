import type * as Chrono from "chrono-node/en";
import type * as Parse from "date-fns/parse";
import { lazyPackage } from "../../engine/lazy.ts";
import {
  ALL_TOKENS,
  type Clock,
  formatDate,
  fromWallClock,
  inZone,
  ISO_DAY,
  ISO_TIME,
  shift,
} from "../../engine/time.ts";
import type { Period } from "../../rdf/plan.ts";

const chrono = lazyPackage<typeof Chrono>("chrono-node/en");
const parsing = lazyPackage<typeof Parse>("date-fns/parse");

export const AMBIGUOUS = Symbol("day and month could be either way round");
type Reading = string | null | typeof AMBIGUOUS;

const MAX_LENGTH = 500;
const TIME =
  /^[\sT,，日号]*(?:[(（]?(?:星期|周|週)[一二三四五六日天][)）]?\s*)?(凌晨|早上|上午|中午|下午|傍晚|晚上)?\s*(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,]\d+)?)?|[时時点點](?:(\d\d?)分?(?:(\d\d?)秒)?|(半))?)\s*(?:([ap])\.?m\b\.?)?\s*(?:(?:GMT|UTC)?([+-]\d\d:?\d\d|(?<=GMT|UTC)[+-]\d\d?|(?<=:\d\d:\d\d[.\d]*)[+-]\d\d)(?![:\d])|(Z|[A-Z]{3,4})\b)?/i;
/** Minutes east of UTC that an abbreviation may mean. The first is assumed unless the task's own zone is another. */
const AMBIGUOUS_ZONES: Record<string, number[]> = {
  CST: [-360, 480, -300],
  IST: [330, 60, 120],
  BST: [60, 360],
  PST: [-480, 480],
  AST: [-240, 180],
  CDT: [-300, -240],
};
const ZONES: Record<string, number> = {
  Z: 0,
  UTC: 0,
  GMT: 0,
  EST: -300,
  EDT: -240,
  MST: -420,
  MDT: -360,
  PDT: -420,
  CET: 60,
  CEST: 120,
  EET: 120,
  EEST: 180,
  JST: 540,
  KST: 540,
  HKT: 480,
  SGT: 480,
  AEST: 600,
  AEDT: 660,
};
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
const DAYS: Record<string, number> = { 大前: -3, 前: -2, 昨: -1, 今: 0, 明: 1, 后: 2, 後: 2 };

/**
 * Reads the first date in a text, as `2026-03-01`, or with the time and the task's offset where a time is given.
 * Relative dates count from the clock's `now`.
 */
export function toDate(written: string, clock: Clock, format?: string): Reading {
  const text = written.slice(0, MAX_LENGTH).normalize("NFKC").trim();
  if (format) return byFormat(text, format.normalize("NFKC"), clock);
  const epoch = /^(?:\/Date\()?(\d{13}|\d{10}(?:\.\d+)?)(?:[+-]\d{4})?(?:\)\/)?$/.exec(text)?.[1];
  if (epoch) return formatDate(inZone(Number(epoch) * (/^\d{13}/.test(epoch) ? 1 : 1000), clock.timezone), ISO_TIME);
  const digits = arabicNumerals(text);
  return (
    numeric(digits, clock) ??
    relativeChinese(digits, clock) ??
    (/[a-z]{3}|\d:\d\d/i.test(text) && !/\d{4}[-/.]\d\d?[-/.]\d/.test(text) ? english(text, clock) : null)
  );
}

function byFormat(text: string, format: string, { now, timezone }: Clock): string | null {
  const hasTime = /[HhKkmstT]/.test(format.replace(/'[^']*'/g, ""));
  // The date may stand among other words.
  const starts = Array.from(text.matchAll(/^|(?<!\d)\d|\b[A-Z]/g), ({ index }) => index).slice(0, 12);
  for (const start of starts) {
    const ends = Array.from(
      text.slice(start, start + 60).matchAll(/(?<=\d)(?!\d)|(?<=[a-zA-Z])\b|(?<=[日号分秒月])|$/g),
      ({ index }) => start + index,
    );
    for (const end of ends.reverse()) {
      const date = parsing().parse(text.slice(start, end), format, inZone(now, timezone), ALL_TOKENS);
      if (date.getFullYear() >= 1000) return formatDate(date, hasTime ? ISO_TIME : ISO_DAY);
    }
  }
  return null;
}

/** 二〇二六年三月十五日 becomes 2026年3月15日. */
function arabicNumerals(text: string): string {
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
  const rest = (match: RegExpExecArray): string => text.slice(match.index + match[0].length);
  const compact = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:T?(\d\d)(\d\d)(\d\d)?(Z)?)?$/.exec(text);
  if (compact)
    return compose(
      compact.slice(1, 4).map(Number),
      compact[4] ? `${compact[4]}:${compact[5]}:${compact[6] ?? "00"}${compact[7] ?? ""}` : "",
      clock,
    );
  const yearFirst =
    /(?<!\d)(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)(?!\d)/.exec(text) ??
    /(?<!\d)(\d\d)年(\d\d?)月(\d\d?)/.exec(text);
  if (yearFirst) {
    const [year = 0, month = 0, day = 0] = yearFirst.slice(1).map(Number);
    return compose([year < 100 ? 2000 + year : year, month, day], rest(yearFirst), clock);
  }
  const yearLast = /(?<![\d:])(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?![\d.]\d|\d)/.exec(text);
  if (yearLast) {
    const [a, b, year] = [Number(yearLast[1]), Number(yearLast[3]), Number(yearLast[4])];
    if (year < 100 || (a <= 12 && b <= 12 && a !== b)) return AMBIGUOUS;
    return compose(a > 12 ? [year, b, a] : [year, a, b], rest(yearLast), clock);
  }
  const monthOnly = /(?<!\d)(\d{4})年(\d\d?)月/.exec(text) ?? /^(\d{4})[-/.](\d\d?)$/.exec(text);
  if (monthOnly) return compose([Number(monthOnly[1]), Number(monthOnly[2]), 1], "", clock);
  const yearless = /(?<!\d)(\d\d?)月\s*(\d\d?)(?!\d)/.exec(text) ?? /^\W*(\d\d)-(\d\d)(?![\d-])/.exec(text);
  if (!yearless) return undefined;
  // A list in January still shows December: take the year that does not put the date far in the future.
  const today = inZone(clock.now, clock.timezone);
  const [month, day] = [Number(yearless[1]), Number(yearless[2])];
  const year = today.getFullYear() - (text.includes("去年") || month - (today.getMonth() + 1) > 6 ? 1 : 0);
  return compose([year, month, day], rest(yearless), clock);
}

function relativeChinese(text: string, clock: Clock): string | undefined {
  const now = inZone(clock.now, clock.timezone);
  if (/刚刚|剛剛|刚才|剛才/.test(text)) return formatDate(now, ISO_TIME);
  const ago = /(\d{1,4}|半)\s*[个個]?(秒|分|小|钟|天|日|周|週|星|月|年)[钟鐘时時头期]?[以之]?([前后後])/.exec(text);
  const unit = UNITS[ago?.[2] ?? ""];
  if (ago && unit) {
    const half: Period =
      unit === "h"
        ? { amount: 30, unit: "m" }
        : unit === "y"
          ? { amount: 6, unit: "M" }
          : unit === "M"
            ? { amount: 15, unit: "d" }
            : { amount: 0, unit };
    const then = shift(now, ago[1] === "半" ? half : { amount: Number(ago[1]), unit }, ago[3] === "前" ? -1 : 1);
    return formatDate(then, "smh".includes(unit) ? ISO_TIME : ISO_DAY);
  }
  const named = /(大前|[前昨今明后後])[天日]/.exec(text);
  if (!named) return undefined;
  const day = shift(now, { amount: DAYS[named[1] ?? ""] ?? 0, unit: "d" });
  return (
    compose([day.getFullYear(), day.getMonth() + 1, day.getDate()], text.slice(named.index + named[0].length), clock) ??
    undefined
  );
}

/** Joins a day with the time that may follow it in the text. Gives null for a day that does not exist. */
function compose([year = 0, month = 0, day = 0]: number[], following: string, clock: Clock): string | null {
  const midnight = new Date(Date.UTC(year, month - 1, day));
  if (midnight.getUTCMonth() !== month - 1 || year < 1000) return null;
  const [, period = "", hourText, minute, second, hanMinute, hanSecond, half, meridiem = "", offset, zone] =
    TIME.exec(following) ?? [];
  const time = [Number(hourText), Number(minute ?? hanMinute ?? (half ? 30 : 0)), Number(second ?? hanSecond ?? 0)];
  const [hour = NaN, minutes = 0] = time;
  if (!(hour <= 24 && minutes < 60)) return midnight.toISOString().slice(0, 10);
  if (hour < 12 && (/[下傍晚]/.test(period) || /p/i.test(meridiem) || (period === "中午" && hour < 3)))
    time[0] = hour + 12;
  if (hour === 12 && (period === "凌晨" || /a/i.test(meridiem))) time[0] = 0;
  const [, sign, hours, offsetMinutes = "0"] = /^([+-])(\d\d?):?(\d\d)?$/.exec(offset ?? "") ?? [];
  return atTime(
    [year, month, day, ...time],
    sign ? Number(`${sign}1`) * (Number(hours) * 60 + Number(offsetMinutes)) : undefined,
    zone,
    clock,
  );
}

function atTime(fields: number[], offset: number | undefined, zone: string | undefined, { timezone }: Clock): string {
  const local = fromWallClock(fields, timezone);
  const meanings = AMBIGUOUS_ZONES[zone ?? ""];
  const minutesEast = meanings?.includes(-local.getTimezoneOffset())
    ? undefined
    : (offset ?? meanings?.[0] ?? ZONES[zone?.toUpperCase() ?? ""]);
  if (minutesEast === undefined) return formatDate(local, ISO_TIME);
  const [year = 0, month = 1, ...rest] = fields;
  return formatDate(inZone(Date.UTC(year, month - 1, ...rest) - minutesEast * 60_000, timezone), ISO_TIME);
}

function english(written: string, clock: Clock): string | null {
  // Java's Date.toString() puts the year last, where chrono does not look for it.
  const text = written.replace(/(\w{3} \d\d?) (\d\d:\d\d:\d\d \S+) (\d{4})/, "$1 $3 $2");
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
    return compose(fields.slice(0, 3), "", clock);
  const zone = /\b[A-Z]{3}\b(?!\s*[+-]\d)/.exec(found.text.replace(/^.*\d:\d\d/, ""))?.[0];
  const offset = start.isCertain("timezoneOffset") ? (start.get("timezoneOffset") ?? undefined) : undefined;
  return atTime(fields, /ago|now/i.test(found.text) ? reference.timezone : offset, zone, clock);
}
