// Joins a day with the time, the half of the day and the zone that stand beside it.
import { DAY_MS, type DayNumber } from "./calendar.ts";
import { periodBeside } from "./day-periods.ts";
import { languagesOfScript } from "./languages.ts";
import { READ, type Span } from "./spelling.ts";
import { findTimes, type FoundTime } from "./time-finder.ts";
import { findZone, type ZoneHints } from "./zone-finder.ts";
import { writeDay, writeTime } from "./zones.ts";

export type TimeRefusal = "time" | "zone";

/** At most this many letters join a day and its time: "at", "г. в", "a les". */
const LONGEST_JOINT = 14;
/** What would be a time, if it could be read. */
const UNREAD_TIME =
  /\0 0\d[0-5]\d$|\d midnight|\d:\d|\0 ?T\d|\d{4} ?(?:Z|hrs|UTC|GMT)\b|\d ?[ap]\.?m\b|\0 ?\d\d[-_]\d\d[-_]\d\d/i;
/** These move a time by some minutes: "half past 3", "halb 8", 差5分3点. */
const MOVES_TIME = /(?:past|quarter to|halb|viertel \w+|差\d+分) ?$/i;

const BEFORE_DOTTED = /^[\0 ,.|·•–-]*(?:at|um|ab|om|kl|klo|kell|pukul|jam|(?:alle )?ore|alle|à|godz)?[. ]*$/i;

function isJoint(text: string): boolean {
  const words = text.replaceAll(READ, "");
  return !/\d/.test(words) && words.replace(/[^\p{L}]/gu, "").length <= LONGEST_JOINT;
}

function nearestTime(rest: string, day: Span): FoundTime | undefined {
  // 12.50 after any other word is more likely a price.
  const isTime = ({ isDotted, hasSeconds, from, to }: FoundTime): boolean =>
    !isDotted || hasSeconds || BEFORE_DOTTED.test(from >= day.to ? rest.slice(day.to, from) : rest.slice(to, day.from));
  const times = findTimes(rest).filter(isTime);
  return times.find(({ from }) => from >= day.to) ?? times.at(-1);
}

/**
 * `rest` is the part of `text` that concerns this day, with the day masked at `span`. What comes back as `rest` is what
 * was not read as a time.
 */
export function withTimeBeside(
  day: DayNumber,
  span: Span,
  { text, rest }: { text: string; rest: string },
  hints: ZoneHints,
): { value: string; hasTime: boolean; rest: string } | { refusal: TimeRefusal } {
  const time = nearestTime(rest, span);
  if (!time) return UNREAD_TIME.test(rest) ? { refusal: "time" } : { value: writeDay(day), hasTime: false, rest };
  let [before, after] = [rest.slice(0, time.from), rest.slice(time.to)];
  let { minutes } = time;
  if (!time.hasHalf && minutes < 13 * 60) {
    const [lead, tail] = [before.slice(-25).replace(/^[^]*\0/, ""), after.slice(0, 45).replace(/\0[^]*/, "")];
    const languages = [hints.language, ...languagesOfScript(`${lead} ${tail}`)].filter(Boolean);
    const period = /\p{L}/u.test(lead.replace(/^T$/, "") + tail)
      ? periodBeside(Math.floor(minutes / 60), lead, tail, languages)
      : undefined;
    if (period) {
      if (period.hour === undefined) return { refusal: "time" };
      minutes = period.hour * 60 + (minutes % 60);
      [before, after] = [before.slice(0, before.length - period.before), after.slice(period.after)];
    }
  }
  // 2026-03-01-05:00 may be a day with an offset.
  const mayBeOffset =
    before.endsWith(`${READ}-`) && after === "" && !time.hasSeconds && minutes <= 720 && minutes % 30 === 0;
  if (
    mayBeOffset ||
    /^24 ?h$/i.test(rest.slice(time.from, time.to)) ||
    MOVES_TIME.test(before) ||
    /^(?:[:.]| ?[差过過])\d/.test(after)
  )
    return { refusal: "time" };
  const wall = day * DAY_MS + minutes * 60_000 + time.milliseconds;
  const afterFirst = time.firstEnd < time.to ? rest.slice(time.firstEnd) : after;
  const zone = findZone({ time, before, afterFirst, after, text, wall }, hints);
  if (zone === "unknown") return { refusal: "zone" };
  const isAfterDay = time.from >= span.to;
  const joint = isAfterDay ? before.slice(span.to, before.length - (zone.lead ?? 0)) : rest.slice(time.to, span.from);
  if (!isJoint(joint) && (isAfterDay || zone.offset === undefined)) return { refusal: "time" };
  const unread =
    zone.offset === undefined
      ? `${before} ${after}`
      : `${before.slice(0, before.length - (zone.lead ?? 0))} ${after.replace(/^[ ,(]*(?:[A-Z]{1,5} ?)?(?:[+-][\d:]+)?/, "")}`;
  return { value: writeTime(wall, zone.offset, hints.timezone), hasTime: true, rest: unread };
}
