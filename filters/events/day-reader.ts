import { type CalendarWords, calendarWords, foldWord, weekdayNumber } from "./calendar-words.ts";
import { exists, type WrittenDay } from "./days.ts";

/** A day or a range of days, and where it stands in a text. */
export interface DayMention extends WrittenDay {
  from: number;
  to: number;
  until?: WrittenDay;
  /** As in "until 5 May" and "posted on 5 May". */
  isNoStart?: boolean;
}

export interface WrittenMonth {
  year?: number;
  month: number;
}

export interface DateHabits {
  language: string;
  /** Whether 03/04 is in March. */
  isMonthFirst: boolean;
  /** The same for 03.04., which only Americans write month first. */
  isDottedMonthFirst: boolean;
  isChinese: boolean;
}

export const DASH = String.raw`(?:[-–—~〜‒−]{1,2}|至|到|bis(?: zum)?|to|until|till?|through|thru|au|al)`;
/** Stands for text that has been read, so that no other pattern reads it again. */
export const READ = "\0";

const YEAR = String.raw`(?<y>(?:19|20)\d\d)(?!\d|:\d| ?uhr)`;
const START = String.raw`(?<![\d:$€£¥#]|\d[.,/])`;
const ORDINAL = String.raw`(?: ?(?:st|nd|rd|th|er)\b|[.º])?`;
const NO_TIME = String.raw`(?!\d|[:.]\d\d(?![\d.])| ?(?:[ap]\.?m\b|uhr|h\b|[€%点時时]))`;
const NO_START =
  /(?:\b(?:until|till?|through|thru|ends?|bis(?: zum)?|noch bis)|即日起?\s?[至到-]|展至|截至|截止\S{0,3}|\b(?:posted|published|updated|deadline|on sale)(?: on| from)?|发[布表]于)[:\s]*$/i;

const mask = (text: string, { from, to }: { from: number; to: number }): string =>
  text.slice(0, from) + READ.repeat(to - from) + text.slice(to);

/** Finds the days in short texts. Unlike a date parser, it keeps what is left unsaid open, and says where it read. */
export class DayReader {
  readonly words: CalendarWords;
  readonly #forms: RegExp[];
  readonly #patterns: Record<"before" | "after" | "joins" | "head" | "tail" | "month" | "bare" | "filler", RegExp>;

  constructor(private readonly habits: DateHabits) {
    this.words = calendarWords(habits.language);
    const { weekday } = this.words;
    const month = String.raw`(?<name>${this.words.month})\.?`;
    const short = habits.isChinese ? String.raw`(?<m>\d\d?)[-./](?<d>\d\d?)` : String.raw`(?<a>\d\d?)/(?<b>\d\d?)`;
    const dotted = habits.isDottedMonthFirst
      ? { full: String.raw`(?<m>\d\d?)\. ?(?<d>\d\d?)`, short: String.raw`(?<m>0?[1-9]|1[012])\.(?<d>\d\d?)` }
      : { full: String.raw`(?<d>\d\d?)\. ?(?<m>\d\d?)`, short: String.raw`(?<d>\d\d?)\.(?<m>0[1-9]|1[012]|[1-9])` };
    // Chinese puts a short year first too, and Taiwan counts years from 1912.
    const shortYearFirst = String.raw`${START}(?:(?<y2>2\d)(?=[-/.]\d\d[-/.]\d\d)|(?<roc>1[012]\d))[-/.年](?<m>\d\d?)[-/.月](?<d>\d\d?)(?![\d:])日?`;
    this.#forms = [
      String.raw`(?<!\d)(?<y>(?:19|20)\d\d) ?([-/.]) ?(?<m>\d\d?) ?\2 ?(?<d>\d\d(?=\d\d:\d\d)|\d\d?(?!\d|:\d))`,
      ...(habits.isChinese ? [shortYearFirst, String.raw`^(?<y>20\d\d)(?<m>\d\d)(?<d>\d\d)(?![\d:])`] : []),
      String.raw`(?<!\d)(?:${YEAR} ?年? ?)?(?<m>\d\d?) ?[月월] ?(?<d>\d\d?)(?![\d:]) ?[日号號일]?`,
      String.raw`${START}${dotted.full}\.(?: ?${YEAR}|(?: (?=\d\d$))?(?<y2>\d\d)(?![\d:]|\.\d)|(?!\d))`,
      String.raw`${START}(?<a>\d\d?) ?([/-]) ?(?<b>\d\d?) ?\2 ?(?:${YEAR}|(?<=\d/|\d\d-\d\d-)(?<y2>\d\d)(?![\d:/-]))`,
      // Calendar badges: the day in one element, the year and month in another.
      String.raw`^(?<d>\d\d?)日? ${YEAR} ?[-./年] ?(?<m>\d\d?)月?(?![\d:])`,
      String.raw`^${YEAR}[-./](?<m>\d\d?) (?<d>\d\d?)(?![\d:])`,
      String.raw`^(?<d>\d\d?)日? (?<m>\d\d?)月(?: ${YEAR})?`,
      String.raw`(?:(?<=^${weekday}[.,]? )|^)(?<d>\d\d) ?[ .|] ?(?<m>\d\d) ?[ .|] ?(?:${YEAR}|(?<y2>[23]\d)$)`,
      String.raw`(?<=^${weekday}[.,]? )(?<d>\d\d) (?:[.|/] )?(?<m>\d\d)(?![\d:.])`,
      String.raw`^(?<a>\d\d) \| (?<b>\d\d)$`,
      String.raw`^${YEAR} (?<m>\d\d)[-./](?<d>\d\d)(?![\d:])`,
      // In French and Spanish, "mar" before a day is Tuesday.
      String.raw`${START}(?:(?<!${this.words.month}\.? )|(?<=${weekday}\.? ))(?<d>\d\d?)${ORDINAL}[ /•·-]{0,3}(?:(?:of|de|${weekday}) )?${month}(?:[, /-]{1,3}(?:de )?${YEAR}| ['’](?<y2>\d\d)\b)?`,
      String.raw`${month}(?: ?| ?[/•·] ?|(?<=${weekday}, \w+), | ${weekday} )(?<d>\d\d?)${NO_TIME}${ORDINAL}(?:(?:,? ?| ?[/•·] ?)${YEAR})?`,
      String.raw`${START}(?<d>\d\d?)${ORDINAL} ?${month}(?:,? ${YEAR})?`,
      String.raw`(?:^|(?<=${weekday}[.,]{0,2} |[[(【]|${DASH} ?))${START}${short}(?: ${YEAR})?(?=$|[ ,\])】(\0~至-])(?! ?[元万€])`,
      String.raw`(?:(?<=${weekday}[.,]{0,2} )|^(?=\d\d\.\d\d(?:$| ${weekday}| \d\d:)))${dotted.short}(?!\d| ?(?:uhr|[ap]m|€))`,
    ].map((source) => new RegExp(source, "gi"));
    const pattern = (source: string, flags = "i"): RegExp => new RegExp(source, flags);
    this.#patterns = {
      before: pattern(String.raw`(${weekday})[.,\s|/·]*(?:den |the )?$`),
      after: pattern(String.raw`^[\s,(·|]*(${weekday})(?!\d\d(?![:.]))\)?`),
      joins: pattern(String.raw`^(?:[\s,.@|T]|at|\d\d?[:.]\d\d(?::\d\d)?|\d\d?(?= ?[ap]m)|[ap]m|uhr)*${DASH}\s*$`),
      head: pattern(String.raw`(?:(${weekday})[., ]*)?${START}(\d\d?)${ORDINAL} ?(?:${DASH}|[&+/]|and|und) ?$`),
      tail: pattern(String.raw`^ ?${DASH} ?(\d\d?)(?![.:/]\d| ?月)${NO_TIME}${ORDINAL}[日号]?(?:,? ${YEAR})?`),
      month: pattern(
        String.raw`^[ <«‹]*(?:${month}[\s,/-]*(?:${YEAR})?|(?:(?<y2>20\d\d) ?年 ?)?(?<m>\d\d?) ?月份?|(?<y3>20\d\d)[-/.](?<m2>\d\d))[ >»›]*$`,
      ),
      bare: pattern(String.raw`^(?:(${weekday})[., ]*)?(\d\d?)${ORDINAL}[日号]?(?:[, (]*(${weekday})[.)]?)?$`),
      filler: pattern(
        String.raw`${this.words.month}|${weekday}|(?<![a-z])(?:st|nd|rd|th|[ap]\.?m|uhr|h|at|um|ab|from|vo[nm]|to|bis|until|of|noon|[ecmp][sd]?t|ces?t|gmt|utc|bst)(?![a-z])|[年月日号號时時点點分至到]|[上中下]午|晚上?|[\d\s!-/:-@[-\x60|~–—·•、，]`,
        "gi",
      ),
    };
  }

  /** Whether a text has nothing but what dates and times are made of. */
  isTemporal(text: string): boolean {
    return text.length < 100 && !/[$%]/.test(text) && text.replace(this.#patterns.filler, "") === "";
  }

  /** The days in a text, in order, and the text with them masked. */
  read(text: string): { days: DayMention[]; rest: string } {
    let rest = text;
    const found: DayMention[] = [];
    for (const form of this.#forms) {
      if (!/\d/.test(rest)) break;
      for (const match of rest.matchAll(form)) {
        const mention = { ...this.#dayOf(match.groups ?? {}), from: match.index, to: match.index + match[0].length };
        if (!exists(mention)) continue;
        found.push(mention);
        rest = mask(rest, mention);
      }
    }
    const days: DayMention[] = [];
    for (const mention of found.sort((a, b) => a.from - b.from)) {
      rest = this.#widen(mention, rest);
      const last = days.at(-1);
      if (last && !last.until && this.#patterns.joins.test(text.slice(last.to, mention.from))) joinRange(last, mention);
      else
        days.push({ ...mention, isNoStart: NO_START.test(text.slice(Math.max(0, mention.from - 20), mention.from)) });
    }
    return { days, rest };
  }

  /** Reads a text that is only a month, such as a heading. */
  monthOf(text: string): WrittenMonth | undefined {
    const groups = text.length < 30 ? this.#patterns.month.exec(text)?.groups : undefined;
    const month = this.words.months.get(foldWord(groups?.name ?? "")) ?? Number(groups?.m ?? groups?.m2);
    return month >= 1 && month <= 12
      ? { month, year: Number(groups?.y ?? groups?.y2 ?? groups?.y3) || undefined }
      : undefined;
  }

  /** Reads a text that is only the day of a month, and perhaps its weekday. */
  bareDayOf(text: string): { day: number; weekday?: number } | undefined {
    const [, before, day, after] = this.#patterns.bare.exec(text) ?? [];
    const weekday = before ?? after;
    if (!(Number(day) >= 1 && Number(day) <= 31)) return undefined;
    return { day: Number(day), weekday: weekday ? weekdayNumber(weekday, this.words) : undefined };
  }

  #dayOf({ y, y2, roc, m, d, name, a, b }: Record<string, string | undefined>): WrittenDay {
    const year = y ? Number(y) : y2 ? 2000 + Number(y2) : roc ? 1911 + Number(roc) : undefined;
    if (!a) return { year, month: this.words.months.get(foldWord(name ?? "")) ?? Number(m), day: Number(d) };
    const isMonthFirst = Number(b) > 12 || (Number(a) <= 12 && this.habits.isMonthFirst);
    return { year, month: Number(isMonthFirst ? a : b), day: Number(isMonthFirst ? b : a) };
  }

  /** Takes in the weekday, and the other end of a range that gives only its day: "3–5 May", "May 3–5". */
  #widen(mention: DayMention, text: string): string {
    const { before, after, head, tail } = this.#patterns;
    const lead = (): string => text.slice(Math.max(0, mention.from - 30), mention.from);
    const named = before.exec(lead());
    const weekday = named ?? after.exec(text.slice(mention.to, mention.to + 20));
    if (weekday) mention.weekday = weekdayNumber(weekday[1] ?? "", this.words);
    if (named) mention.from -= named[0].length;
    else mention.to += weekday?.[0].length ?? 0;
    const first = head.exec(lead());
    const last = tail.exec(text.slice(mention.to, mention.to + 30));
    const { year, month, day } = mention;
    if (first && Number(first[2]) > 0 && Number(first[2]) < day) {
      mention.until = { year, month, day };
      mention.day = Number(first[2]);
      mention.weekday = first[1] ? weekdayNumber(first[1], this.words) : undefined;
      mention.from -= first[0].length;
    } else if (last && Number(last[1]) > day && exists({ month, day: Number(last[1]) })) {
      mention.year ??= Number(last.groups?.y) || undefined;
      mention.until = { year: mention.year, month, day: Number(last[1]) };
      mention.to += last[0].length;
    }
    return mask(text, mention);
  }
}

function joinRange(first: DayMention, { year, month, day }: WrittenDay): void {
  first.until = { year, month, day };
  if (year) first.year ??= first.month > month ? year - 1 : year;
}
