// The ways to write a day. The groups are `y`, `m` or `name`, and `d`; or `a`, `b` and `c` where the order is open.
import type { CalendarWords } from "./calendar-words.ts";

/**
 * What is known of a text. A `value` was picked out as a date. `prose` only may hold one, among other numbers. A
 * `layout` is prose that may also be the parts of a calendar badge, joined by spaces.
 */
export type Setting = "value" | "prose" | "layout";

export const DASH = String.raw`(?:[-–—~〜‒−]{1,2}|至|到|bis(?: zum)?|to|until|till?|through|thru|au|al)`;
export const START = String.raw`(?<![\d:$€£¥#]|\d[.,/])`;
export const ORDINAL = String.raw`(?: ?(?:st|nd|rd|th|er)\b|[.º°]|(?<=1)o\b|-г?[ео](?= ))?`;
export const NO_TIME = String.raw`(?!\d|[:.]\d\d(?![\d.])| ?(?:[ap]\.?m\b|uhr|h\b|[€%点時时]))`;

export const yearIn = (setting: Setting): string =>
  String.raw`(?<y>${setting === "value" ? String.raw`[1-9]\d` : "(?:19|20)"}\d\d)(?!\d| ?uhr|:\d(?!\d:\d\d:))`;

/** The likeliest first. What one has read, the others do not see. */
export function dayForms({ month: names, weekday }: CalendarWords, setting: Setting, isChinese: boolean): string[] {
  const isValue = setting === "value";
  const YEAR = yearIn(setting);
  const month = String.raw`(?<name>${names})\.?`;
  const only = (condition: boolean, ...forms: string[]): string[] => (condition ? forms : []);
  // A year that opens the text, with the word that Latvian and Lithuanian put after it.
  const leadingYear = String.raw`${YEAR}(?<=^\D*\d{4})[., /-]{1,2}(?:(?:gada|[gm]\.) )?`;
  const shortYear = String.raw`(?:,? ['’]|(?<=-[^\d ]+)-|(?<=/[^\d ]+)/${isValue ? String.raw`|,? (?=\d\d(?:$|,? \d\d?:))` : ""})(?<y2>\d\d)(?![\d:])`;
  const short = isChinese
    ? String.raw`(?<m>\d\d?)[-./](?<d>\d\d?)`
    : String.raw`(?<a>\d\d?)(?<mark>/${isValue ? String.raw`|(?<=\d\d)-(?=\d\d)` : ""})(?<b>\d\d?)`;
  return [
    String.raw`(?<!\d)${YEAR}(?: ?(?<mark>[-/.]) ?(?=\d\d? ?\k<mark>)|[-/.年])(?<m>\d\d?) ?[-/.] ?(?<d>\d\d(?=\d\d:\d\d)|\d\d?(?!\d|:\d))日?`,
    // Taiwan counts years from 1912.
    ...only(
      isChinese || isValue,
      String.raw`${isValue ? String.raw`(?<![\d.])` : String.raw`(?<![\d$€£¥#]|\d[.,/:])`}(?<roc>1[0-4]\d) ?[-/.年] ?(?<m>\d\d?) ?[-/.月] ?(?<d>\d\d?)(?![\d:]|\.\d) ?日?`,
    ),
    ...only(isChinese && !isValue, String.raw`${START}(?<y2>[12]\d)[-/.](?<m>\d\d)[-/.](?<d>\d\d)(?![\d:])日?`),
    String.raw`(?:^|(?<=(?:日期|时间|時間)[: ]*))(?<y>(?:19|20)\d\d)(?<m>\d\d)(?<d>\d\d)(?![\d:])`,
    String.raw`(?<!\d)(?:${YEAR} ?[年년]? ?|(?<y2>\d\d) ?[年년] ?)?(?<m>\d\d?) ?[月월] ?(?<d>\d\d?)(?![\d:]) ?[日号號일]?`,
    String.raw`${START}(?<d>\d\d?) (?:tháng|thg) (?<m>\d\d?)(?!\d)(?:(?:,| năm)? ${YEAR})?`,
    String.raw`(?<![\d$€£¥#]|\d[.,/:])(?<a>\d\d?)(?<mark>\.) ?(?<b>\d\d?)\.(?: ?${YEAR}|(?: (?=\d\d$|\d\d?\.(?!\d)))?(?<c>\d\d|(?<= )\d)(?![\d:]|\.\d)|(?!\d))`,
    String.raw`(?<![\d$€£¥#]|\d[.,/:])(?<a>\d\d?) ?(?<mark>[/-]) ?(?<b>\d\d?) ?\k<mark> ?(?:${YEAR}|(?<=\d/|\d-\d\d?-)(?<c>\d\d)(?![\d:/-]))`,
    // Calendar badges: the day in one element, the year and month in another.
    String.raw`^(?<d>\d\d?)日? ${YEAR} ?[-./年] ?(?<m>\d\d?)月?(?![\d:])`,
    String.raw`^${YEAR}[-./](?<m>\d\d?) (?<d>\d\d?)(?![\d:])`,
    String.raw`^${YEAR} (?<m>\d\d) ?[-./ ] ?(?<d>\d\d)(?![\d:])`,
    String.raw`^(?<d>\d\d?)日? (?<m>\d\d?)月(?: ${YEAR})?`,
    ...only(
      setting === "layout",
      String.raw`(?:(?<=^${weekday}[.,]? )|^)(?<d>\d\d) ?[ .|] ?(?<m>\d\d) ?[ .|] ?(?:${YEAR}|(?<y2>[23]\d)$)`,
      String.raw`(?<=^${weekday}[.,]? )(?<d>\d\d) (?:[.|/] )?(?<m>\d\d)(?![\d:.])`,
      String.raw`^(?<a>\d\d) \| (?<b>\d\d)$`,
    ),
    String.raw`${leadingYear}${month}[ /-](?<d>\d\d?)${NO_TIME}(?![,. ]+\d{4})`,
    String.raw`${leadingYear}(?<d>\d\d?)\.? ${month}(?![,. ]+\d{4})`,
    // In French and Spanish, "mar" before a day is Tuesday.
    String.raw`${START}(?:(?<!${names}\.? )|(?<=${weekday}\.? ))(?<d>\d\d?)${ORDINAL}[ /•·-]{0,3}(?:(?:of|de|${weekday}) |d['’]|ב)?${month}(?:[, /-]{0,3}(?:del? |พ\.ศ\. ?|ค\.ศ\. ?)?${YEAR}|${shortYear})?`,
    String.raw`${month}(?: ?| ?[/•·] ?|-(?=\d\d?-)|(?<=${weekday}, \w+), | ${weekday} )(?<d>\d\d?)${NO_TIME}${ORDINAL}(?:(?: ?,? ?| ?[/•·-] ?)${YEAR}|${shortYear})?`,
    String.raw`(?<![\d$€£¥#]|\d[.,/:])(?<d>\d\d?)${ORDINAL} ?${month}(?:,? ${YEAR})?`,
    String.raw`(?:^|(?<=${weekday}[.,]{0,2} |[[(【]|${DASH} ?${isValue ? String.raw`|\D[: ]|[㐀-鿿]` : ""}))(?<![\d$€£¥#]|\d[.,/:])${short}(?: ${YEAR})?(?=$|[ ,\])】(\0~至-])(?! ?[元万€])`,
    String.raw`(?:(?<=${weekday}[.,]{0,2} )|^(?=\d\d\.\d\d(?:${isValue ? "" : "$|"} ${weekday}| \d\d:)))(?<a>\d\d?)${isValue ? String.raw`\.` : String.raw`(?<mark>\.)`}(?<b>\d\d?)(?!\d| ?(?:uhr|[ap]m|€))`,
  ];
}
