// Years that are counted from another beginning, rewritten as years of the common era.
import { cached } from "./cache.ts";
import { DAY_MS, dayNumber } from "./calendar.ts";
import { anyOf, plainSpelling } from "./spelling.ts";
import { writeDay } from "./zones.ts";

/** The year before each era's first. */
const ERAS: Partial<Record<string, number>> = {
  民國: 1911,
  民国: 1911,
  令和: 2018,
  平成: 1988,
  昭和: 1925,
  大正: 1911,
  明治: 1867,
  R: 2018,
  H: 1988,
  S: 1925,
};
const ERA_YEAR =
  /(民[國国]|令和|平成|昭和|大正|明治|\b[RHS](?=\d\d?(?:年|[./]\d\d?[./]\d))) ?(\d{1,3}|元)(?= ?[年./(-])/g;
const BUDDHIST_LEAD = 543;
const OTHER_CALENDAR =
  /[农農阴陰旧舊][历曆暦]|음력|公元前|[紀纪西]元前|民[國国]前|هـ|\d ?(?:BCE?|AH)\b|\d B\.C\.|v\. Chr|av\. J/;

const persian = cached(() => {
  const numbers = new Intl.DateTimeFormat("en-u-ca-persian", { timeZone: "UTC" });
  const names = new Intl.DateTimeFormat("fa-u-ca-persian", { month: "long", timeZone: "UTC" });
  const months = Array.from({ length: 12 }, (_, at) => plainSpelling(names.format(Date.UTC(2024, 3 + at, 5))));
  const name = `(?<name>${anyOf(months)})`;
  const year = String.raw`(?<!\d)(?<y>1[34]\d\d)(?!\d)`;
  const forms = [
    String.raw`${year}[/-](?<m>\d\d?)[/-](?<d>\d\d?)`,
    String.raw`(?<d>\d\d?) ${name},? ${year}`,
    String.raw`${year} ${name} (?<d>\d\d?)`,
  ];
  return { numbers, months, forms: forms.map((form) => new RegExp(form)) };
});

function fromPersian(text: string): string {
  const { numbers, months, forms } = persian("");
  const match = forms.map((form) => form.exec(text)).find(Boolean);
  if (!match) return text;
  const { y, m, d, name = "" } = match.groups ?? {};
  const [year, month, day] = [Number(y), Number(m ?? months.indexOf(name) + 1), Number(d)];
  // The year begins about 21 March, with six months of 31 days and five of 30.
  const estimate = dayNumber(year + 621, 3, 20) + (month - 1) * 30 + Math.min(month - 1, 6) + day;
  const found = [-2, -1, 0, 1, 2]
    .map((error) => estimate + error)
    .find((candidate) => numbers.format(candidate * DAY_MS).startsWith(`${month}/${day}/${year}`));
  return found === undefined ? text : text.replace(match[0], writeDay(found));
}

/** `written` is the text before its digits were made plain. */
export function inCommonEra(text: string, written: string, language: string): string {
  if (language.startsWith("fa") || /[۰-۹پچژگکی]/.test(written)) return fromPersian(text);
  if (language.startsWith("th") || /[ก-๛]|\bB\.?E\b/.test(written))
    return text
      .replace(/(?<=\d\/\d\d?\/|[ก-๛]\. ?)[4-9]\d(?![\d:.])/, "25$&")
      .replace(/(?<![\d:.])2[4-6]\d\d(?!\d)/g, (year) => String(Number(year) - BUDDHIST_LEAD));
  const common = text
    .replace(ERA_YEAR, (_, era: string, year: string) => ` ${(ERAS[era] ?? 0) + (Number(year) || 1)}`)
    // The year may be given in both calendars: 2024年(令和6年).
    .replace(/(\d{4})年? ?\( ?\1年?\) ?年?/, "$1年");
  // In Taiwan 99年 is 2010.
  return /^zh-(?:Hant-)?TW/.test(language)
    ? common.replace(/(?<!\d|西元 ?)[4-9]\d(?= ?年 ?\d\d? ?月)/, (year) => String(Number(year) + 1911))
    : common;
}

/** Whether a day that was read from a text may belong to a calendar that is not converted. */
export function isOtherCalendar(year: number | undefined, beside: string, written: string): boolean {
  if (OTHER_CALENDAR.test(beside)) return true;
  if (year === undefined) return false;
  return (year >= 2400 && year < 2700) || (year >= 1300 && year < 1500 && /[؀-ۿ/]/.test(written));
}
