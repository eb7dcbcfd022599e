// Tells a better reading of the same text, after an edit of a key or an upgrade, from another text on the site.
import { decodeHTMLStrict } from "entities/decode";
import { asList, type Scalar, type Value } from "../values.ts";

const DAY_MS = 86_400_000;
const DATE = /^\d{4}-\d\d-\d\d(T\d\d:\d\d[\d:.]*(Z|[+-]\d\d:\d\d)?)?$/;
const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/;
/** Below this length, two texts that share most of their letters may well be two things. */
const LONG_TEXT = 200;
const SHARED_SHINGLES = 0.8;
/** What a PDF gave in place of a Chinese character. */
const RADICAL = /[\u2e80-\u2ef3戶靑黃]/;
const TABLE_CODE_OR_PICTURE = /\| --- \||```|!\[|<img /;
/** The end of an address, if that tells it from others. */
const LAST_SEGMENT = /^https?:\/\/\S+\/(?!index\.|default\.)([^/\s]{4,})$/;

const isDate = (value: Scalar): value is string => typeof value === "string" && DATE.test(value);
const hasOffset = (value: Scalar): value is string => isDate(value) && /T.*[Z+-]/.test(value);

/** A time as it stands on the clock, to the second. Any other value stays as it is. */
export function wallClockOf(value: Scalar): Scalar {
  return isDate(value) ? value.slice(0, 19) : value;
}

/** A time with an offset as seconds since 1970. Any other value stays as it is. */
export function instantOf(value: Scalar): Scalar {
  return hasOffset(value) ? Math.floor(Date.parse(value) / 1000) : value;
}

export function mapValue(value: Value, map: (item: Scalar) => Scalar): Value {
  return Array.isArray(value) ? value.flat().map(map) : map(value);
}

function eachPair(before: Value, now: Value, test: (before: Scalar, now: Scalar) => boolean): boolean {
  const [these = [], those = []] = [before, now].map((value) => [value].flat(2));
  return these.length === those.length && these.every((item, index) => test(item, those[index] ?? null));
}

/** The same time or number, written with another offset, without one, or as another type. */
export function isRespelled(before: Value, now: Value): boolean {
  return eachPair(before, now, (a, b) => {
    const spell = hasOffset(a) && hasOffset(b) ? instantOf : wallClockOf;
    return a === null || b === null ? a === b : String(spell(a)) === String(spell(b));
  });
}

/** Whether a date that was counted from the clock at `readAt` can be the one that the site now writes out. */
export function isNear(counted: Value, written: Value, readAt: number): boolean {
  return eachPair(counted, written, (a, b) => {
    if (!isDate(a) || !isDate(b)) return a === b;
    // "2 months ago" is right only to a month, and the two may be in different zones.
    return Math.abs(Date.parse(a) - Date.parse(b)) <= Math.abs(readAt - Date.parse(a)) + 2 * DAY_MS;
  });
}

/** Whether `before`, read at `readAt`, can be a misreading of the text that now gives `now`. */
export function mayCorrect(before: Value, now: Value, readAt: number): boolean {
  if (asList(before).length === 0 || asList(now).length === 0) return true;
  return eachPair(before, now, (a, b) => {
    if (a === null || b === null || isRespelled(a, b)) return true;
    if (isDate(a) && isDate(b)) return mayCorrectDate(a, b, readAt);
    const [was, is] = [String(a), String(b)];
    return NUMBER.test(was) && NUMBER.test(is) ? mayCorrectNumber(was, is) : mayCorrectText(was, is);
  });
}

function mayCorrectDate(before: string, now: string, readAt: number): boolean {
  const [[, month, day] = [], [, otherMonth, otherDay] = []] = [before, now].map((date) => date.split(/[-T]/));
  if (wallClockOf(before) === wallClockOf(now)) return true;
  // Two times on one day are two readings of a clock, unless one of them has lost its time.
  if (before.slice(0, 10) === now.slice(0, 10)) return before.length === 10 || now.length === 10;
  const isOtherYear = month === otherMonth && day === otherDay;
  const isSwapped = month === otherDay && day === otherMonth;
  const wasTakenForToday = Math.abs(Date.parse(before) - readAt) < DAY_MS && now < before;
  return isOtherYear || isSwapped || wasTakenForToday;
}

/** A sign, a decimal mark or a multiplier leaves the digits alone. Hidden text and rounding add or change some. */
function mayCorrectNumber(before: string, now: string): boolean {
  const [was = "", is = ""] = [before, now].map((text) => text.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, ""));
  return was === is || Number(before) === Number(now) || (was.length >= is.length + 3 && was.includes(is));
}

function mayCorrectText(before: string, now: string): boolean {
  const [was = "", is = ""] = [before, now].map((text) =>
    decodeHTMLStrict(text)
      .normalize("NFKC")
      .replace(/[\s\p{Cf}]/gu, ""),
  );
  if (isSubsequence(is, was)) return true;
  // A feed's text has got back the tags that it names.
  if (is.includes("<") && is.replace(/<[^<>]*>/g, "") === was) return true;
  // Markup has gained a picture or the cells of a span.
  const lettersOf = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "");
  if (TABLE_CODE_OR_PICTURE.test(now) && isSubsequence(lettersOf(was), lettersOf(is))) return true;
  // A link has found its xml:base.
  const segment = LAST_SEGMENT.exec(before)?.[1];
  if (segment !== undefined && segment === LAST_SEGMENT.exec(now)?.[1]) return true;
  if (Math.min(was.length, is.length) < LONG_TEXT) return false;
  const [these, those] = [shinglesOf(was), shinglesOf(is)];
  const shared = [...these].filter((shingle) => those.has(shingle)).length;
  return shared >= SHARED_SHINGLES * Math.min(these.size, those.size);
}

function isSubsequence(part: string, whole: string): boolean {
  let found = 0;
  for (let at = 0; at < whole.length && found < part.length; at++)
    if (whole[at] === part[found] || RADICAL.test(whole.charAt(at))) found++;
  return found === part.length;
}

/** Runs of four, since any two long texts in one alphabet share their shorter ones. */
function shinglesOf(text: string): Set<string> {
  return new Set(Array.from({ length: text.length - 3 }, (_, at) => text.slice(at, at + 4)));
}
