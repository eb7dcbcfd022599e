import { cached } from "./cache.ts";
import { knownLanguage } from "./languages.ts";
import { anyOf, plainSpelling } from "./spelling.ts";

/** The names of months and weekdays that a page in some language may use, as tables and as regex sources. */
export interface CalendarWords {
  months: Map<string, number>;
  weekdays: Map<string, number>;
  month: string;
  weekday: string;
}

type Name = [word: string, number: number];

/** Their full month names are read on any page, because many pages declare no language, or the wrong one. */
const COMMON_LANGUAGES = ["fr", "es", "it", "nl", "pt"];
const OTHER_MONTHS = { sept: 9, mrz: 3, maerz: 3, jänner: 1, jän: 1, febr: 2, setiembre: 9 };
const OTHER_WEEKDAYS = { tues: 2, weds: 3, thur: 4, thurs: 4, sonnabend: 6 };
const HAN_WEEKDAYS = "日一二三四五六";
const JAPANESE_WEEKDAYS = "日月火水木金土";
const KOREAN_WEEKDAYS = "일월화수목금토";

export const foldWord = (word: string): string => word.replaceAll("İ", "i").toLowerCase().replace(/\.$/, "");

/** By a key such as `de month long`. */
const namesIn = cached((key): Name[] => {
  const [language, part = "", width] = key.split(" ");
  // Beside a day, Slavic and Baltic months take another case.
  return [{}, { day: "numeric" as const }].flatMap((extra) => {
    const format = new Intl.DateTimeFormat(language, { [part]: width, ...extra, timeZone: "UTC", calendar: "gregory" });
    return Array.from({ length: part === "month" ? 12 : 7 }, (_, at): Name => {
      // 2023 began on a Sunday.
      const date = part === "month" ? Date.UTC(2023, at, 1) : Date.UTC(2023, 0, at + 1);
      const name = format.formatToParts(date).find(({ type }) => type === part)?.value ?? "";
      return [foldWord(plainSpelling(name)), part === "month" ? at + 1 : at];
    }).filter(([name]) => name.length > 1 && !/[\d㐀-鿿]/.test(name));
  });
});

const allNames = (language: string, part: "month" | "weekday"): Name[] =>
  ["long", "short"].flatMap((width) => namesIn(`${language} ${part} ${width}`));

/** Capitals and older sites leave accents out: FEVRIER, ΜΑΡΤΙΟΥ, ARALIK. */
const withBareSpellings = (names: Name[]): Name[] => [
  ...names.map(([name, number]): Name => [
    name
      .normalize("NFD")
      .replace(/[\u0300-\u0302]/g, "")
      .normalize()
      .replaceAll("ı", "i"),
    number,
  ]),
  ...names,
];

export const calendarWords = cached((tag): CalendarWords => {
  const languages = ["de", "en", knownLanguage(tag)].filter(Boolean);
  const months = new Map(
    withBareSpellings([
      ...COMMON_LANGUAGES.flatMap((each) => namesIn(`${each} month long`)),
      ...Object.entries(OTHER_MONTHS),
      ...languages.flatMap((each) => allNames(each, "month")),
    ]),
  );
  const weekdays = new Map([
    ...Object.entries(OTHER_WEEKDAYS),
    ...languages.flatMap((each) => allNames(each, "weekday")),
  ]);
  const eastAsian = [
    `(?:星期|周|週|[礼禮]拜)[${HAN_WEEKDAYS}天]`,
    `[${JAPANESE_WEEKDAYS}]曜日?`,
    `[${KOREAN_WEEKDAYS}]요일`,
    `(?<=\\()[${HAN_WEEKDAYS}${JAPANESE_WEEKDAYS}${KOREAN_WEEKDAYS}](?=\\))`,
  ];
  const weekday = `(?:${[anyOf(weekdays.keys()), ...eastAsian].join("|")})`;
  return { months, weekdays, month: anyOf(months.keys()), weekday };
});

/** Finds the names that are a language's own. */
export const ownMonths = cached((language) => {
  const names = withBareSpellings(allNames(language, "month"));
  return new RegExp(anyOf(names.map(([name]) => name)), "i");
});

/** From 0 for Sunday. */
export function weekdayNumber(word: string, { weekdays }: CalendarWords): number {
  const sign = /[曜요]/.test(word) ? word.charAt(0) : word.slice(-1);
  const places = [HAN_WEEKDAYS, JAPANESE_WEEKDAYS, KOREAN_WEEKDAYS].map((signs) => signs.indexOf(sign));
  return weekdays.get(foldWord(word)) ?? Math.max(0, ...places);
}
