// Finds a complete date in a line of text. Running text is too loose for `toDate`.
import type { Clock } from "../../engine/time.ts";
import { calendarWords } from "../events/calendar-words.ts";
import { arabicNumerals, toDate } from "../keys/dates.ts";

/** What a date is read by: the task's clock, and the page's `lang` in lower case. */
export interface Calendar extends Clock {
  language: string;
}

type Day = [year: number, month: number, day: number];
type Parts = Partial<Record<string, string>>;

const MONTHS = "jan|jän feb mar|mär apr ma[yi] jun jul aug sep o[ck]t nov de[cz]".split(" ");
const MONTH_STARTS = MONTHS.map((month) => new RegExp(`^(?:${month})`, "i"));
const MONTH = `(?<name>(?:${MONTHS.join("|")})[a-z]{0,6})\\.?`;
const YEAR = String.raw`(?<y>\d{4}|['’]\d\d\b)`;
/** The likeliest first. `a` and `b` are a day and a month in either order. */
const FORMS = [
  String.raw`(?<!\d)(?<y>(?:19|20)\d\d)\s?[-/.年]\s?(?<m>\d\d?)\s?[-/.月]\s?(?<d>\d\d?)(?:(?!\d)|(?=\d\d:))`,
  String.raw`(?<!\d)(?<d>\d\d?)(?:\. ?|(?:st|nd|rd|th)?[ \-])(?:of )?${MONTH},?[ \-]${YEAR}`,
  String.raw`\b${MONTH} (?<d>\d\d?)(?: ?(?:st|nd|rd|th))?(?:, ?| )${YEAR}`,
  String.raw`(?<![\d.])(?<a>\d\d?)(?<mark>[./\-]) ?(?<b>\d\d?)\k<mark> ?(?<y>\d{4})(?!\d)`,
  String.raw`(?<!\d)(?<y>20\d\d)[ /]${MONTH}[ /](?<d>\d\d?)(?![\d:])`,
  String.raw`(?<!\d)(?<d>\d\d?)(?:\.|er|º)? (?:de )?(?<foreign>\p{L}{3,12})\.?,? (?:de )?(?<y>(?:19|20)\d\d)`,
  String.raw`(?:日期|时间|時間)[:\s]*(?<y>20\d\d)(?<m>\d\d)(?<d>\d\d)(?!\d)`,
  // Taiwan counts years from 1912.
  String.raw`(?:日期|時間|民國)[:\s]*(?<roc>1[012]\d)[-/.年](?<m>\d\d?)[-/.月](?<d>\d\d?)(?!\d)`,
  // Calendar badges.
  String.raw`^(?<y>20\d\d) (?<m>\d\d) ?[-/] ?(?<d>\d\d)(?![\d:])`,
  String.raw`^(?<d>\d\d?) (?<y>20\d\d)[-/.](?<m>\d\d)(?![\d\-/.])`,
  String.raw`(?<![\d.\-])(?<y>[12]\d)-(?<m>\d\d)-(?<d>\d\d)(?= \d\d:\d\d)`,
  String.raw`(?<![\d./])(?=\d\d\.\d\d\.|\d\d?/)(?<a>\d\d?)(?<mark>[./])(?<b>\d\d?)\k<mark>(?<y>[012]\d)(?![\d/]|\.\d)`,
].map((source) => new RegExp(source, "iu"));
const CLOCK_TIME =
  /^(?:日|,| at| um| -)?\s?T?(\d\d?:\d\d(?::\d\d)?(?:\.\d+)?(?:Z|\s?[+-]\d\d:?\d\d|\s?[ap]\.?m\.?)?(?: [A-Z]{3,4}\b)?)/i;
/** Where 02/03 is surely in March. Many sites outside America leave their system's `en-US` as it came. */
const DAY_FIRST_LANGUAGE = /^(?:en[-_](?:gb|au|nz|ie|in)|(?:de|fr|es|it|pt|nl|pl|ru|tr|id|vi|el|da|ro)\b)/;

function dayOf({ y = "", roc, m, d, name, foreign, a, b, mark }: Parts, language: string): Day | undefined {
  const year = roc ? 1911 + Number(roc) : y.length === 4 ? Number(y) : 2000 + Number(y.slice(-2));
  if (a) {
    if (Number(b) > 12) return [year, Number(a), Number(b)];
    const isDayFirst = mark === "." || Number(a) > 12 || a === b || DAY_FIRST_LANGUAGE.test(language);
    return isDayFirst ? [year, Number(b), Number(a)] : undefined;
  }
  const month = foreign
    ? calendarWords(/^[a-z]{2,3}\b/.exec(language)?.[0] ?? "").months.get(foreign.toLowerCase())
    : name
      ? MONTH_STARTS.findIndex((start) => start.test(name)) + 1
      : Number(m);
  return month === undefined ? undefined : [year, month, Number(d)];
}

/** The first complete date in a text, with the time that follows it. */
export function dateIn(written: string, calendar: Calendar): string | undefined {
  const text = /[^\0-\xff]/.test(written) ? arabicNumerals(written.normalize("NFKC")) : written;
  for (const form of /\d/.test(text) ? FORMS : []) {
    const match = form.exec(text);
    const fields = match && dayOf(match.groups ?? {}, calendar.language);
    if (!fields || fields[0] < 1971) continue;
    const day = fields.map((field) => String(field).padStart(2, "0")).join("-");
    const time = CLOCK_TIME.exec(text.slice(match.index + match[0].length))?.[1] ?? "";
    const date = toDate(`${day} ${time}`, calendar);
    // Unless the task names a zone, the machine's must not move an article to another day than its publisher's.
    if (typeof date === "string") return calendar.timezone || date.startsWith(day) ? date : day;
  }
  return undefined;
}

/** The same for a value that is meant for programs, which may be a count of seconds. */
export function machineDate(text: string, calendar: Calendar): string | undefined {
  const date = /^(?:\d{8}|\d{10}|\d{13}|\w{3} \w{3} \d\d \d\d:.*\d{4})$/.test(text)
    ? toDate(text, calendar)
    : dateIn(text, calendar);
  return typeof date === "string" ? date : undefined;
}

/** The day in an address such as `/2026/02/03/`, `/2026/feb/3/` or `t20260203_1.html`, as text for `dateIn`. */
export function dayInAddress(url: string): string {
  const compact = /[/_t-](20\d\d)[/-]?([01]\d)[/-]?([0-3]\d)(?!\d)/.exec(url)?.slice(1).join("-");
  return compact ?? /\/(20\d\d\/(?:\d\d?|[a-z]{3})\/\d\d?)\//.exec(url)?.[1] ?? "";
}
