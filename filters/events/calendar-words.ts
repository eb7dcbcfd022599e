import { memoize } from "../../engine/lazy.ts";

/** The names of months and weekdays that a page in some language may use, as tables and as regex sources. */
export interface CalendarWords {
  months: Map<string, number>;
  weekdays: Map<string, number>;
  month: string;
  weekday: string;
}

/** Their full month names are read on any page, because many pages declare no language, or the wrong one. */
const COMMON_LANGUAGES = ["fr", "es", "it", "nl", "pt"];
const OTHER_MONTHS = { sept: 9, mrz: 3, maerz: 3, jänner: 1, jän: 1, febr: 2 };
const OTHER_WEEKDAYS = { tues: 2, weds: 3, thur: 4, thurs: 4, sonnabend: 6 };
const HAN_WEEKDAYS = "日一二三四五六";

export const foldWord = (word: string): string => word.toLowerCase().replace(/\.$/, "");

function namesIn(language: string, part: "month" | "weekday", width: "long" | "short"): [string, number][] {
  // Beside a day, Slavic and Baltic months take another case.
  return [{}, { day: "numeric" as const }].flatMap((extra) => {
    const format = new Intl.DateTimeFormat(language, { [part]: width, ...extra, timeZone: "UTC", calendar: "gregory" });
    return Array.from({ length: part === "month" ? 12 : 7 }, (_, at): [string, number] => {
      // 2023 began on a Sunday.
      const date = part === "month" ? Date.UTC(2023, at, 1) : Date.UTC(2023, 0, at + 1);
      const name = format.formatToParts(date).find(({ type }) => type === part)?.value ?? "";
      return [foldWord(name), part === "month" ? at + 1 : at];
    }).filter(([name]) => /^[\p{L}\p{M}-]{2,}$/u.test(name) && !/\p{Script=Han}/u.test(name));
  });
}

const anyOf = (names: Map<string, number>): string =>
  `(?<![a-zà-ž])(?:${[...names.keys()].sort((a, b) => b.length - a.length).join("|")})(?![a-zà-ž])`;

/** `language` is a two- or three-letter code, or empty. */
export const calendarWords = memoize((language): CalendarWords => {
  const languages = ["de", "en", ...(language ? Intl.DateTimeFormat.supportedLocalesOf(language) : [])];
  const all = (part: "month" | "weekday"): [string, number][] =>
    languages.flatMap((each) => [...namesIn(each, part, "long"), ...namesIn(each, part, "short")]);
  const months = new Map([
    ...COMMON_LANGUAGES.flatMap((each) => namesIn(each, "month", "long")),
    ...Object.entries(OTHER_MONTHS),
    ...all("month"),
  ]);
  const weekdays = new Map([...Object.entries(OTHER_WEEKDAYS), ...all("weekday")]);
  const weekday = `(?:${anyOf(weekdays)}|(?:星期|周|週|礼拜)[${HAN_WEEKDAYS}天]|(?<=\\()[${HAN_WEEKDAYS}](?=\\)))`;
  return { months, weekdays, month: anyOf(months), weekday };
});

/** From 0 for Sunday. */
export function weekdayNumber(word: string, { weekdays }: CalendarWords): number {
  return weekdays.get(foldWord(word)) ?? Math.max(0, HAN_WEEKDAYS.indexOf(word.slice(-1)));
}
