// Reads a text that was picked out as a date. Whatever in it could be a day, a time or a zone is accounted for, or the
// text is refused.
import { cached } from "./cache.ts";
import { DAY_MS, dayNumber, fieldsOf, resolveDay, type WrittenDay } from "./calendar.ts";
import { calendarWords, foldWord, ownMonths } from "./calendar-words.ts";
import { type Chooser, dayFinder, type FoundDay } from "./day-finder.ts";
import { DASH } from "./day-forms.ts";
import { agreedDay, type DayOrder, ordersIn, ordersOfColumn, ordersOfLanguage, type Readings } from "./day-order.ts";
import { inCommonEra, isOtherCalendar } from "./eras.ts";
import { knownLanguage, languagesOfScript } from "./languages.ts";
import { expandCompact, isZeroDate, readMachineDate, readSerial } from "./machine-dates.ts";
import { applyAmounts, findRelative, type FoundRelative } from "./relative.ts";
import { arabicNumerals, mask, plainSpelling, unglued } from "./spelling.ts";
import { type TimeRefusal, withTimeBeside } from "./time-beside.ts";
import { type Clock, today, writeDay, writeInstant } from "./zones.ts";

export interface DateContext extends Clock {
  /** The page's language tag. */
  language?: string;
  /** The orders of day, month and year that the column allows. It is asked only about a date that needs it. */
  columnOrders?: () => DayOrder[];
  /** The text is a spreadsheet's cell, in which a plain number counts days. */
  isCell?: boolean;
  /** Other cells of its column count fractions of days. */
  hasSerialTimes?: () => boolean;
}

export interface ReadDate {
  /** `2026-03-01`, or `2026-03-01T10:00:00` with any milliseconds and offset. */
  value: string;
  /** What the text leaves out: the `day` is then the 1st, the `year` the nearest, and a `date` counts from the clock. */
  lacks?: "day" | "year" | "date";
  /** It is a rounded span before or after the clock, as `3 hours ago` is, so each reading gives another value. */
  isElapsed?: boolean;
}

/** `blank` is a date that was never set, and `unread` is anything that has no better name. */
export type Refusal = "blank" | "order" | "calendar" | "language" | "unread" | TimeRefusal;
export type DateReading = ReadDate | { value?: undefined; refusal: Refusal };

/** `size` is how much of the text was read as the day. `isOpen` says that another language may read more of it. */
type Attempt = DateReading & { size?: number; isOpen?: boolean };
type Context = DateContext & { language: string; written: string };

const MAX_LENGTH = 500;
const RANGE_JOINT = new RegExp(`${DASH}|:`, "i");
const YEARS_AWAY: Partial<Record<string, number>> = { 前: -2, 去: -1, 昨: -1, 今: 0, 本: 0, 明: 1, 来: 1, 來: 1 };

/** The first date in a text. */
export function readDate(written: string, given: DateContext): DateReading {
  const plain = plainSpelling(written.slice(0, MAX_LENGTH));
  if (isZeroDate(plain)) return { refusal: "blank" };
  const value =
    readMachineDate(plain, given.timezone) ??
    (given.isCell ? readSerial(plain, given.timezone, given.hasSerialTimes) : undefined);
  if (value) return { value };
  const declared = knownLanguage(given.language ?? "");
  const context = { ...given, written, language: declared };
  const text = inCommonEra(arabicNumerals(unglued(expandCompact(plain))), written, declared);
  const absolute = inAnyLanguage(text, context);
  // The "tra 13" of "tra 13 giorni" would be a day in Croatian.
  const relative = !absolute || (absolute.isOpen && absolute.value) ? readRelative(text, context) : undefined;
  const reading = (relative?.value && relative.isElapsed ? relative : absolute) ?? relative ?? { refusal: "unread" };
  return reading.value === undefined
    ? { refusal: reading.refusal }
    : { value: reading.value, lacks: reading.lacks, isElapsed: reading.isElapsed };
}

/** The orders of day, month and year that fit all the texts of a column. */
export function ordersOfTexts(texts: Iterable<string>): DayOrder[] {
  const column: Readings[] = [];
  const note: Chooser = (readings) => void column.push(readings);
  for (const text of texts) {
    const before = column.length;
    dayFinder("", "value", false).find(plainSpelling(text.slice(0, MAX_LENGTH)), note);
    // What follows the first may be a time: 15.07.09.
    column.length = Math.min(column.length, before + 1);
  }
  return ordersOfColumn(column);
}

/** Pages often declare no language, or the wrong one. Undefined if no language finds a day or a month. */
function inAnyLanguage(text: string, context: Context): Attempt | undefined {
  const first = /\d/.test(text) ? readAbsolute(text, context.language, context) : undefined;
  // Loading every language takes time, which "3 days ago" does not need.
  if (!/\d/.test(text) || (first ? !first.isOpen : /^\d+ ?[a-z]+ ago$/.test(text))) return first;
  const others = languagesOfScript(text).filter((language) => ownMonths(language).test(text));
  const attempts = [first, ...others.map((language) => readAbsolute(text, language, context))].flatMap(
    (each) => each ?? [],
  );
  const longest = Math.max(...attempts.map(({ size = 0 }) => size));
  const [best, ...rivals] = attempts.filter(({ size = 0 }) => size === longest);
  // "Listopad" is November in Poland and October in Croatia.
  return best !== first && rivals.some(({ value }) => value !== best?.value) ? { refusal: "language" } : best;
}

/** The column speaks first, then the marks between the numbers, then the language. */
function chooserFor({ columnOrders, language }: Context): Chooser {
  return (readings, mark) => {
    const only = agreedDay(readings);
    if (only) return only;
    const allowed = columnOrders?.();
    const orders = ordersIn(readings).filter((order) => allowed?.includes(order) ?? true);
    const among = (likely: DayOrder[]): WrittenDay | undefined =>
      agreedDay(
        readings,
        orders.filter((order) => likely.includes(order)),
      );
    const usual = ordersOfLanguage(language);
    const hasYear = Object.values(readings)[0]?.year !== undefined;
    // Where the year comes first, a day without one begins with its month.
    const own = !hasYear && usual.join() === "YMD" ? (["MDY"] as DayOrder[]) : usual;
    if (mark === ".")
      return (
        among(orders) ??
        among(own.join() === "YMD" && readings.YMD ? own : language || !readings.YMD ? ["DMY"] : ["DMY", "YMD"])
      );
    return among(orders) ?? among(own) ?? (mark === "-" && !hasYear ? among(["MDY"]) : undefined);
  };
}

/** After a day with its year, 15.07.09 is a time. */
function isDottedTime(text: string, first: FoundDay, next: FoundDay): boolean {
  const isShort = ({ from, to }: FoundDay): boolean => /^\d\d?\.\d\d\.\d\d$/.test(text.slice(from, to));
  const joint = text.slice(first.to, next.from);
  return isShort(next) && !isShort(first) && joint.length < 12 && !RANGE_JOINT.test(joint);
}

function readAbsolute(text: string, names: string, context: Context): Attempt | undefined {
  const finder = dayFinder(names, "value", false);
  const found = finder.find(text, chooserFor(context));
  const [first, second] = found.days;
  if (!first) return readMonth(text, names);
  if (second && isDottedTime(text, first, second)) {
    found.days.splice(1, 1);
    found.rest = found.rest.slice(0, second.from) + text.slice(second.from, second.to) + found.rest.slice(second.to);
  }
  const joined = finder.joinRanges(text, found);
  const day = joined.days[0] ?? first;
  const size = day.to - day.from;
  const refuse = (refusal: Refusal): Attempt => ({ refusal, size, isOpen: refusal === "unread" });
  // The 3 of "Issue 3 - 5 March" begins no range.
  if (day.day !== first.day && !/(?:^|[:(]|\b(?:from|vom|du|del?|dal))\s*$/i.test(text.slice(0, day.from)))
    return refuse("unread");
  let rest = joined.rest.slice(0, found.days[1]?.from);
  if (isOtherCalendar(day.year, rest.slice(Math.max(0, day.from - 4), day.to + 8), context.written))
    return refuse("calendar");
  if (day.isAmbiguous) return { ...refuse("order"), isOpen: day.from > 4 };
  const near = today(context);
  let { year } = day;
  if (year === undefined) {
    // Java and C put the year after the time.
    const late = /(?<=\d:\d\d(?: [A-Za-z]{2,5})?(?: ?[+-][\d:]{4,5})?,? )(?:19|20)\d\d$/.exec(rest);
    const away = YEARS_AWAY[/(.)年 ?$/.exec(rest.slice(0, day.from))?.[1] ?? ""];
    if (late) [year, rest] = [Number(late[0]), rest.slice(0, late.index).trimEnd()];
    else if (away !== undefined) year = fieldsOf(near).year + away;
  }
  const number = resolveDay({ ...day, year }, near);
  if (fieldsOf(number).day !== day.day) return refuse("unread");
  const language = context.language || (/[㐀-鿿]/.test(text) ? "zh" : "");
  const timed = withTimeBeside(number, day, { text, rest }, { timezone: context.timezone, language });
  if ("refusal" in timed) return refuse(timed.refusal);
  // The 8.27.36 of "10. kesäkuuta 2017 klo 8.27.36" is no day.
  if (/\b(?:19|20)\d\d\b[^\d\0]{0,12}\0/.test(timed.rest) && !/\d{4}/.test(text.slice(day.from, day.to)))
    return refuse("unread");
  if (year !== undefined) return { value: timed.value, size };
  // A number beside a day that lacks its year may be that year.
  const mayHaveYear =
    /(?<![\d+-])(?:1[3-9]|2[0-6])\d\d(?!\d)|[年년]|\0[ ,./'’-]*\d+(?![\d ]*\p{L})|\d[ ,./-]*\0|\byear\b/u;
  if (mayHaveYear.test(timed.rest) || joined.days.some((other) => other.year)) return refuse("unread");
  return { value: timed.value, lacks: "year", size, isOpen: /\p{L}{2}/u.test(timed.rest) };
}

const monthForms = cached((language) => {
  const name = `(?<name>${calendarWords(language).month})`;
  const year = String.raw`(?<y>(?:1[5-9]|2[0-3])\d\d)`;
  return [
    String.raw`^\D*${year} ?[年년] ?(?<m>\d\d?) ?[月월][^\d初底末中上下]*$`,
    String.raw`^\W*${year}[-/.](?<m>\d\d?)\W*$`,
    String.raw`^\W*(?<m>\d\d?)[-/.]${year}\W*$`,
    String.raw`^(?:\D*: ?|\W*|(?:since|in|seit|im) )${name}[., /-]*(?:del? )?${year}\D*$`,
    String.raw`^${year}[., /-]+${name}\W*$`,
  ].map((source) => new RegExp(source, "i"));
});

function readMonth(text: string, language: string): Attempt | undefined {
  const {
    y,
    m,
    name = "",
  } = monthForms(language)
    .map((form) => form.exec(text))
    .find(Boolean)?.groups ?? {};
  const month = calendarWords(language).months.get(foldWord(name)) ?? Number(m);
  return month >= 1 && month <= 12 ? { value: writeDay(dayNumber(Number(y), month, 1)), lacks: "day" } : undefined;
}

function readRelative(text: string, context: Context): DateReading {
  const start = today(context);
  const own = findRelative(text, start, [context.language, "en"].filter(Boolean));
  const found = own.length > 0 ? own : findRelative(text, start, languagesOfScript(text));
  if (found.length === 0) return readTimeAlone(text, context);
  const [first, ...others] = found.map((phrase) => applyRelative(text, phrase, own.length > 0, context));
  return !first || others.some(({ value }) => value !== first.value) ? { refusal: "language" } : first;
}

/** The words that are left of a text, apart from a label at its start. */
const wordsIn = (rest: string): string[] => rest.replace(/^[^\d:]*:/, "").match(/\p{L}+/gu) ?? [];

function applyRelative(text: string, phrase: FoundRelative, isSure: boolean, context: Context): DateReading {
  const start = today(context);
  const { day, seconds } = applyAmounts(phrase.amounts, start);
  const rest = mask(text, phrase);
  const timed = withTimeBeside(day, phrase, { text, rest }, context);
  if ("refusal" in timed) return timed;
  // In a long text, "now" and "hier" are just words.
  const isCounted = /\d/.test(text.slice(phrase.from, phrase.to)) || phrase.to - phrase.from > 7;
  const isAmongWords =
    !isCounted &&
    wordsIn(timed.rest).length >
      (timed.hasTime ? 2 : isSure && seconds === undefined ? 1 : /[㐀-鿿]/.test(text) ? 2 : 0);
  const { month, weekday } = calendarWords(context.language);
  const isPartial = new RegExp(
    String.raw`\d[ ,.]*\0|\0 ?\d{1,2}[日号]|\d{4}[-/.年]\d|\d[-/.月]\d+[-/.日]|\d ${month}|${month} \d|\0 ?的?${weekday}|\d ?\p{L}+ (?:\p{L}+ )?\0(?<![·|•].*)`.replaceAll(
      "\\p{L}",
      "[a-zà-žа-я]",
    ),
    "i",
  );
  if (isAmongWords || (!/views?|comments?|replies|reads?|likes?|points?/i.test(rest) && isPartial.test(timed.rest)))
    return { refusal: "unread" };
  if (seconds === undefined) return { value: timed.value, lacks: "date", isElapsed: !phrase.isNamed };
  if (timed.hasTime) return { refusal: "time" };
  const instant = Math.floor(context.now / 1000 + seconds) * 1000 + (day - start) * DAY_MS;
  return { value: writeInstant(instant, context.timezone), lacks: "date", isElapsed: true };
}

/** A time with no day is today's, unless some word beside it may name another day. */
function readTimeAlone(text: string, context: Context): DateReading {
  const timed = withTimeBeside(today(context), { from: 0, to: 0 }, { text, rest: text }, context);
  if ("refusal" in timed || !timed.hasTime || /^[\d.]+$/.test(text)) return { refusal: "unread" };
  const isAlone =
    !/\d/.test(timed.rest) &&
    wordsIn(timed.rest).every((word) => /^(?:at|posted|updated|published|(?:发[布表]|更新)于?)$/i.test(word));
  return isAlone && !/^\W*\d+ ?h\b\W*$/i.test(text) ? { value: timed.value, lacks: "date" } : { refusal: "unread" };
}
