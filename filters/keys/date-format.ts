// Reads a date by the pattern that a key's `format` gives.
import type * as Parse from "date-fns/parse";
import { type DateContext, type DateReading, readDate } from "../../dates/read-date.ts";
import { plainSpelling } from "../../dates/spelling.ts";
import { writeInstant } from "../../dates/zones.ts";
import { lazyPackage, memoize } from "../../engine/lazy.ts";
import { ALL_TOKENS, formatDate, inZone, toDateFnsPattern } from "../../engine/time.ts";

const parsing = lazyPackage<typeof Parse>("date-fns/parse");

const ZONE_TOKEN = /'[^']*'|[zOXx]+/g;
const WRITTEN_ZONE = /(?:\b[A-Z]{2,5})?[+-]\d\d?(?::?\d\d)?(?!\d)|(?<=\d)Z\b|\b(?![AP]M\b)[A-Z]{1,5}\b/g;
/** A leap year, so that a pattern without a year can read 29 February. */
const SOME_DAY = Date.UTC(2024, 0, 1);

const tokensOf = (pattern: string): string => pattern.replace(/'[^']*'/g, "");

const patternOf = memoize((format) => {
  const pattern = toDateFnsPattern(plainSpelling(format));
  // Without AM or PM, the hours of `hh` are as they stand.
  return /[abB]/.test(tokensOf(pattern))
    ? pattern
    : pattern.replace(/'[^']*'|h/g, (token) => (token === "h" ? "H" : token));
});

/** Throws if a pattern cannot read what it would write. */
export function checkReadingFormat(format: string): void {
  const pattern = patternOf(format).replace(ZONE_TOKEN, (token) => (token.startsWith("'") ? token : ""));
  const tokens = tokensOf(pattern);
  if (tokens.includes("m") && !/[HhKk]/.test(tokens)) throw new Error("mm is the minute; write MM for the month");
  if (/[Hh]\W?M/.test(tokens) && !tokens.includes("m")) throw new Error("MM is the month; write mm for the minute");
  if (/m\W?SS(?!S)/.test(tokens) && !tokens.includes("s"))
    throw new Error("SS is a fraction of a second; write ss for the second");
  if (/[Hk]/.test(tokens) && /[abB]/.test(tokens)) throw new Error("HH counts 24 hours; write hh beside AM or PM");
  if (tokens.includes("d") && !/[ML]/.test(tokens))
    throw new Error("it has a day and no month; write MM for the month");
  try {
    parsing().parse(formatDate(inZone(SOME_DAY, "UTC"), pattern), pattern, inZone(SOME_DAY, "UTC"), ALL_TOKENS);
  } catch (error) {
    const [first, second] = (error as Error).message.match(/(?<=`)\w+(?=`)/g) ?? [];
    throw second ? new Error(`it has both ${first} and ${second}, which contradict each other`) : error;
  }
}

/** The date may stand among other words. */
function findByPattern(text: string, pattern: string): { date: Date; rest: string } | undefined {
  const starts = Array.from(text.matchAll(/^|(?<!\d)\d|\b[A-Z]/g), ({ index }) => index).slice(0, 12);
  for (const start of starts) {
    const ends = Array.from(
      text.slice(start, start + 60).matchAll(/(?<=\d)(?!\d)|(?<=[a-zA-Z])\b|(?<=[日号分秒月.])|$/g),
      ({ index }) => start + index,
    );
    for (const end of ends.reverse()) {
      const date = parsing().parse(text.slice(start, end), pattern, inZone(SOME_DAY, "UTC"), ALL_TOKENS);
      if (date.getFullYear() >= 1000) return { date, rest: text.slice(end) };
    }
  }
  return undefined;
}

/** The pattern only says which number is which. The zone and a missing year are then settled as in any date. */
export function readByFormat(written: string, format: string, context: DateContext): DateReading {
  const text = plainSpelling(written.slice(0, 500));
  const tokens = tokensOf(patternOf(format));
  const zone = /[zOXx]/.test(tokens) ? (text.match(WRITTEN_ZONE)?.at(-1) ?? "Z") : undefined;
  const found = findByPattern(
    text,
    patternOf(format).replace(ZONE_TOKEN, (token) => (token.startsWith("'") ? token : `'${zone}'`)),
  );
  if (!found) {
    // date-fns knows only English names, and a workbook's dates have no spelling.
    const mayDiffer = /MMM|LLL|E/.test(tokens) || (context.isCell && /^\d{4}-\d\d-\d\d|^\d{5}(?:\.\d+)?$/.test(text));
    const reading = readDate(text, context);
    return mayDiffer || (reading.value === undefined && reading.refusal === "blank") ? reading : { refusal: "unread" };
  }
  if (/[tT]/.test(tokens)) return { value: writeInstant(found.date.getTime(), context.timezone) };
  const day = /[yYuR]/.test(tokens) ? "yyyy-MM-dd" : /[MLD]/.test(tokens) ? "M月d日" : "";
  if (!/[HhKk]/.test(tokens)) return readDate(formatDate(found.date, day), context);
  // Where the pattern leaves them out, the seconds, AM or PM and the zone still count.
  const time = /s/.test(tokens) ? (/S/.test(tokens) ? "HH:mm:ss.SSS" : "HH:mm:ss") : "HH:mm";
  return readDate(formatDate(found.date, `${day} ${time}`) + (zone ? ` ${zone}` : found.rest), context);
}
