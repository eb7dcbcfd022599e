import { findDate } from "../../dates/find-date.ts";
import { readDate } from "../../dates/read-date.ts";
import type { Clock } from "../../engine/time.ts";

/** What a date is read by: the task's clock, and the page's `lang` in lower case. */
export interface Calendar extends Clock {
  language: string;
}

/** The first complete date in a text, with the time that follows it. */
export const dateIn = (text: string, calendar: Calendar): string | undefined => findDate(text, calendar);

/** The same for a value that is meant for programs, which may be a count of seconds. */
export function machineDate(text: string, calendar: Calendar): string | undefined {
  // Many sites leave their system's `en-US` as it came, so it does not settle 02/03/2026.
  const reading = readDate(text, { ...calendar, language: calendar.language.replace(/^en[-_]us$/, "en") });
  return reading.value !== undefined && !reading.lacks && reading.value > "1971"
    ? reading.value
    : dateIn(text, calendar);
}

/** The day in an address such as `/2026/02/03/`, `/2026/feb/3/` or `t20260203_1.html`, as text for `dateIn`. */
export function dayInAddress(url: string): string {
  const compact = /[/_t-](20\d\d)[/-]?([01]\d)[/-]?([0-3]\d)(?!\d)/.exec(url)?.slice(1).join("-");
  return compact ?? /\/(20\d\d\/(?:\d\d?|[a-z]{3})\/\d\d?)\//.exec(url)?.[1] ?? "";
}
