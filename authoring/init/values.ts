// What a field's values are, judged by the very conversions that a run will apply.
import { calendarWords } from "../../dates/calendar-words.ts";
import { readDate } from "../../dates/read-date.ts";
import { once } from "../../engine/lazy.ts";
import { readByFormat } from "../../filters/keys/date-format.ts";
import { markOfTexts } from "../../filters/keys/numbers.ts";
import { shareOf, spread } from "../samples.ts";
import type { Field, Replacement, Settings } from "./draft.ts";

export interface Typing {
  settings: Settings;
  replace?: Replacement[];
  comment?: string;
}

const NUMERIC_DATE =
  /(?<!\d)(?:(?:19|20)\d\d\s?[-/.年]\s?\d\d?(?!\d)|(?<!\.)\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}(?!\.?\d)|\d\d?月\d\d?|(?<!\.)[0-3]\d\.[01]\d\.(?!\d))|^\W*[01]\d[-/][0-3]\d(?![\d-])|\d ?(?:[分小天周][钟时]?前|(?:minute|hour|day|week|month|year)s? ago)|^(?:yesterday|today|[昨今前]天)/i;
const namedDate = once(() => {
  const { month } = calendarWords("");
  return new RegExp(String.raw`(?<!\d)\d\d?(?:\.|st|nd|rd|th)?[\s-]*(?:de |of )?${month}|${month}\.?\s*\d`, "i");
});
const CLOCK_TIME = /^\D{0,12}\d\d?(?:[:.]\d\d(?!\d)|\s?(?:[ap]m|uhr)\b)/i;
const PRICE =
  /(?:\p{Sc}|\b(?:USD|EUR|GBP|CHF|RMB|CNY))\s?\d|\d\s?(?:\p{Sc}|万?元|円|(?:USD|EUR|GBP|CHF|kr|zł)(?!\p{L}))/u;
const NUMBER = /^[-+−]?(?:0|[1-9][\d,. ]{0,14}|0[.,]\d+)\s?[%万亿kK]?$/;
/** Calendar leaves set the day above the month, or the year below the day. */
const DATE_ORDERS: Replacement[] = [
  { regex: String.raw`^(\d\d?)\s*(\d{4}[-/.]\d\d?)$`, with: "$2-$1" },
  { regex: String.raw`^(\d\d?[-/.]\d\d)\s*(\d{4})$`, with: "$2-$1" },
  { regex: String.raw`^(\d{4})\s*(\d\d[-/.]\d\d?)$`, with: "$1-$2" },
  { regex: String.raw`^(\d{4}[-/.]\d\d)\s*(\d\d)$`, with: "$1-$2" },
];

/** What a key's `<replace>` steps leave of a text. */
export function withoutMatches(text: string, steps: Replacement[]): string {
  return steps.reduce((rest, step) => rest.replace(new RegExp(step.regex, "s"), step.with), text).trim();
}

export const present = (values: Field["values"]): string[] => values.filter((value): value is string => Boolean(value));
export const fillOf = ({ values }: Pick<Field, "values">): number => present(values).length / (values.length || 1);
export const varietyOf = ({ values }: Pick<Field, "values">): number =>
  new Set(present(values)).size / (present(values).length || 1);
/** A Han character says about as much as two or three letters. */
export const weightOf = (text: string): number => text.length + 1.5 * (text.match(/[\u3040-\u9fff]/g)?.length ?? 0);

export function usualWeight({ values }: Pick<Field, "values">): number {
  const weights = spread(present(values), 30).map(weightOf);
  return weights.sort((a, b) => a - b)[weights.length >> 1] ?? 0;
}

export const hasDate = (text: string): boolean =>
  /\d|天|day/.test(text) && (NUMERIC_DATE.test(text) || namedDate().test(text));
export const hasPrice = (text: string): boolean => PRICE.test(text);

/** A date with little else, not a title that mentions one. */
export function isDate(text: string): boolean {
  if (text.length > 70) return false;
  if (DATE_ORDERS.some(({ regex }) => new RegExp(regex).test(text))) return true;
  const { month, weekday } = calendarWords("");
  const rest =
    hasDate(text) &&
    text
      .replace(new RegExp(`${month}|${weekday}|[年月日时分]|[上下]午|^[^:：]{2,12}[:：]`, "gi"), "")
      .replace(/\P{L}/gu, "");
  return rest !== false && weightOf(rest) <= 14;
}

export function shapeOfValues({ values }: Pick<Field, "values">): "date" | "time" | "price" | "number" | undefined {
  const sample = spread(present(values), 20);
  if (shareOf(sample, isDate) >= 0.7) return "date";
  if (shareOf(sample, (text) => text.length < 40 && hasPrice(text)) >= 0.6) return "price";
  if (sample.length > 0 && sample.every((text) => NUMBER.test(text))) return "number";
  return shareOf(sample, (text) => text.length < 30 && CLOCK_TIME.test(text)) >= 0.7 ? "time" : undefined;
}

/** The order of day and month, where some value gives it away. With points between them the day is always first. */
function formatOf(texts: string[]): string | undefined {
  const found = texts.map((text) =>
    /(?<!\d)(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)(,? \d\d?:\d\d(?::\d\d)?(?: [ap]\.?m\b)?)?/i.exec(text),
  );
  const [, , mark, , year = "", time] = found[0] ?? [];
  const exceeds = (group: number): boolean => found.some((parts) => Number(parts?.[group]) > 12);
  const order = exceeds(3) ? ["MM", "dd"] : exceeds(1) || mark === "." ? ["dd", "MM"] : undefined;
  if (!order || !mark || (year.length === 2 && mark === "-")) return undefined;
  const clockOf = (written = ""): string =>
    written
      .replace(/\d+:\d\d/, /m$/i.test(written) ? "h:mm" : "HH:mm")
      .replace(/:\d\d/, ":ss")
      .replace(/ [ap]\.?m$/i, " a");
  const clock = found.every((parts) => clockOf(parts?.[5]) === clockOf(time)) ? clockOf(time) : "";
  return [...order, "y".repeat(year.length)].join(mark) + clock;
}

/** Dates that cannot all be read stay text: a column of nulls would lose them. */
export function dateTyping(values: Field["values"]): Typing {
  const written = spread(present(values), 60);
  const order = DATE_ORDERS.find(({ regex }) => written.every((text) => new RegExp(regex).test(text)));
  const texts = order ? written.map((text) => text.replace(new RegExp(order.regex), order.with)) : written;
  const clock = { now: Date.now(), timezone: undefined };
  const isRead = (text: string, format?: string): boolean =>
    (format ? readByFormat(text, format, clock) : readDate(text, clock)).value !== undefined;
  const isAmbiguous = texts
    .map((text) => readDate(text, clock))
    .some((date) => "refusal" in date && date.refusal === "order");
  const format = texts.some((text) => /(?<!\d)\d\d?[-/.]\d\d?[-/.]\d\d/.test(text)) ? formatOf(texts) : undefined;
  if ((format || !isAmbiguous) && shareOf(texts, (text) => isRead(text, format)) >= 0.9)
    return { settings: { type: "date", format }, replace: order && [order] };
  const comment = 'Day and month could be either way round. Add type="date" and format="dd/MM/yyyy" or "MM/dd/yyyy".';
  return { settings: {}, comment: isAmbiguous && !format ? comment : undefined };
}

export function numberTyping(values: Field["values"]): Typing {
  const usesComma = markOfTexts(present(values)) === ",";
  return { settings: { type: "number", decimal: usesComma ? "," : undefined } };
}
