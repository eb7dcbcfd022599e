// Dates that are counted from the clock: "3 hours ago", 昨天, "vor 2 Tagen".
import { cached } from "./cache.ts";
import { addMonths, type DayNumber, fieldsOf } from "./calendar.ts";
import { calendarWords, weekdayNumber } from "./calendar-words.ts";
import { anyOf, escapeRegex, LETTER, plainSpelling, type Span } from "./spelling.ts";

type Unit = "second" | "minute" | "hour" | "day" | "week" | "month" | "year";
/** Negative amounts lie in the past. */
export type Amounts = [amount: number, unit: Unit][];
/** `isNamed` is a day such as "yesterday", which is exact. */
export type FoundRelative = Span & { amounts: Amounts; isNamed?: boolean };

const SECONDS: Partial<Record<Unit, number>> = { second: 1, minute: 60, hour: 3600 };
const UNIT_WORDS: [Unit, string][] = [
  ["second", "秒[钟鐘]?|s(?:ec(?:ond)?s?)?"],
  ["month", "[个個ヶかカケ箇]?月|mo(?:nth)?s?|mths?"],
  ["minute", "分[钟鐘]?|m(?:in(?:ute)?s?)?"],
  ["hour", "小[时時]|[钟鐘][头頭]|時間|h(?:(?:ou)?rs?)?"],
  ["day", "[天日]|d(?:ays?)?"],
  ["week", "週間|[周週]|星期|[礼禮]拜|w(?:(?:ee)?ks?)?"],
  ["year", "年|y(?:(?:ea)?rs?)?"],
];
const NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve".split(" ");
const AMOUNT =
  String.raw`(\d{1,4}(?:\.\d+)?|半|half an?|an?(?= )|${NUMBER_WORDS.join("|")}) ?[个個]?(半| ?and a half )?` +
  `(?:${UNIT_WORDS.map(([, words]) => `(${words})`).join("|")})(?![a-z])\\.?(半| and a half)?`;
const SPAN = `(?<![a-z\\d.])(?:${AMOUNT}(?:,? (?:and )?|[零又])?){1,4}`;
const NAMED_DAYS = { 大前: -3, 前: -2, 昨: -1, 今: 0, 明: 1, 后: 2, 後: 2, 大后: 3, 大後: 3, 一昨: -2, 明後: 2 };
const NAMED = {
  "just now": 0,
  "the day before yesterday": -2,
  "day before yesterday": -2,
  "day after tomorrow": 2,
  tonight: 0,
  "last night": -1,
};

const patterns = cached(() => ({
  amount: new RegExp(AMOUNT, "gi"),
  past: new RegExp(`${SPAN} ?(?:ago\\b|[以之]?前)`, "i"),
  future: new RegExp(`\\bin ${SPAN}|${SPAN} ?(?:from now|[以之]?[后後])`, "i"),
  namedDay: new RegExp(`(${anyOf(Object.keys(NAMED_DAYS))})(?:[天日]|(?=[早晚夜]))`),
  named: new RegExp(anyOf(Object.keys(NAMED)), "i"),
  weekday: new RegExp(`(?:\\b(last) |(上上|下下|[上下本这這])[个個]?)(${calendarWords("").weekday})`, "i"),
}));

const spanOf = ({ index, 0: text }: RegExpExecArray): Span => ({ from: index, to: index + text.length });

function amountsIn(text: string, sign: number): Amounts {
  return Array.from(text.matchAll(patterns("").amount), ([, count = "", ...groups]): Amounts[number] => {
    const [unit = "day"] = UNIT_WORDS[groups.slice(1).findIndex(Boolean)] ?? [];
    const whole = /半|half/i.test(count)
      ? 0.5
      : /\d/.test(count)
        ? Number(count)
        : NUMBER_WORDS.indexOf(count.toLowerCase()) + 1 || 1;
    return [sign * (whole + (groups[0] || groups.at(-1) ? 0.5 : 0)), unit];
  });
}

/** Chinese and English as people write them, which goes beyond what programs print. */
function findSpoken(text: string, today: DayNumber): FoundRelative | undefined {
  const { past, future, namedDay, named, weekday } = patterns("");
  const now =
    /刚刚|剛剛|刚才|剛才|(?<![\d十])[几幾数數]秒[钟鐘]?前|たった今|방금|\b(?:just now|(?:a few |a )?(?:seconds|moments?) ago)\b/i.exec(
      text,
    );
  const [before, after] = [past.exec(text), future.exec(text)];
  const span = before ?? after;
  if (span) return { ...spanOf(span), amounts: amountsIn(span[0], before ? -1 : 1) };
  if (now) return { ...spanOf(now), amounts: [[0, "second"]] };
  const inWeek = weekday.exec(text);
  if (inWeek) {
    const [, last, week = "", name = ""] = inWeek;
    const fromMonday = (day: number): number => (day + 6) % 7;
    const ahead = fromMonday(weekdayNumber(name, calendarWords(""))) - fromMonday(fieldsOf(today).weekday);
    const weeks = last
      ? ahead < 0
        ? 0
        : -1
      : week.length * (week.startsWith("上") ? -1 : Number(week.startsWith("下")));
    return { ...spanOf(inWeek), amounts: [[ahead + weeks * 7, "day"]], isNamed: true };
  }
  const day = namedDay.exec(text) ?? named.exec(text);
  const days: Partial<Record<string, number>> = { ...NAMED_DAYS, ...NAMED };
  return day
    ? { ...spanOf(day), amounts: [[days[day[1] ?? day[0].toLowerCase()] ?? 0, "day"]], isNamed: true }
    : undefined;
}

/** The article that stands for "one": "vor einer Stunde". */
const ONE = "eine[mr]|un[ae]?|uma?|een|en|ett|bir";

/** A language's phrases from its locale data, in which `#` stands for the number. */
const phrasesOf = cached((language) => {
  const meanings = new Map<string, Amounts[number]>();
  for (const style of ["long", "short"] as const)
    for (const numeric of ["always", "auto"] as const) {
      const format = new Intl.RelativeTimeFormat(language, { style, numeric });
      // Enough numbers to meet each plural form.
      const counts = numeric === "auto" ? [0, 1, 2] : [1, 2, 3, 5, 11, 21];
      for (const [unit] of UNIT_WORDS)
        for (const amount of counts.flatMap((count) => [-count, count])) {
          const written = fold(plainSpelling(format.format(amount, unit)));
          const phrase = written.replace(/ ?\d+ ?/, "#");
          // "This month" is no day, and "-3 d" could be anything.
          if (/^[-+]/.test(phrase) || (amount === 0 && unit !== "second" && unit !== "day") || meanings.has(phrase))
            continue;
          meanings.set(phrase, [phrase === written ? amount : Math.sign(amount), unit]);
        }
    }
  return [...meanings].map(([phrase, meaning]) => ({ phrase, parts: phrase.split("#"), meaning }));
});

const patternOf = cached((phrase) => {
  const source = escapeRegex(phrase).replace("#", ` ?(?:\\d{1,4}|${ONE}) ?`).replace(/^ \?/, "");
  return new RegExp(`(?<![\\d${LETTER}])${source}(?![${LETTER}])`);
});

/** Of the same length as the text, so that places in one are places in the other. */
const fold = (text: string): string => text.replaceAll("İ", "i").toLowerCase().replaceAll("’", "'");

function findPrinted(folded: string, language: string): FoundRelative[] {
  return phrasesOf(language).flatMap(({ phrase, parts, meaning: [amount, unit] }) => {
    const match = parts.every((part) => folded.includes(part)) && patternOf(phrase).exec(folded);
    if (!match) return [];
    const amounts: Amounts = [[amount * Number(/\d+/.exec(match[0]) ?? 1), unit]];
    return { ...spanOf(match), amounts, isNamed: unit === "day" && parts.length === 1 };
  });
}

/** The longest phrases that any of some languages finds in a text. They may disagree. */
export function findRelative(text: string, today: DayNumber, languages: string[]): FoundRelative[] {
  const spoken = findSpoken(text, today);
  if (spoken) return [spoken];
  const folded = fold(text);
  const found = languages.flatMap((language) => findPrinted(folded, language));
  const longest = Math.max(...found.map(({ from, to }) => to - from));
  return found.filter(({ from, to }) => to - from === longest);
}

/** The day that the whole days, weeks, months and years lead to, and the seconds beyond, if any are named. */
export function applyAmounts(amounts: Amounts, today: DayNumber): { day: DayNumber; seconds?: number } {
  let [months, days] = [0, 0];
  let seconds: number | undefined;
  for (const [amount, unit] of amounts) {
    if (SECONDS[unit]) seconds = (seconds ?? 0) + amount * SECONDS[unit];
    else if (unit === "day" && !Number.isInteger(amount)) seconds = (seconds ?? 0) + amount * 86_400;
    else if (unit === "day" || unit === "week") days += amount * (unit === "week" ? 7 : 1);
    else months += amount * (unit === "year" ? 12 : 1);
  }
  return { day: addMonths(today, Math.trunc(months)) + Math.trunc(days + (months % 1) * 30), seconds };
}
