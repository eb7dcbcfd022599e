import { cached } from "./cache.ts";
import { exists, type WrittenDay } from "./calendar.ts";
import { type CalendarWords, calendarWords, foldWord, weekdayNumber } from "./calendar-words.ts";
import { DASH, dayForms, NO_TIME, ORDINAL, type Setting, START, yearIn } from "./day-forms.ts";
import { agreedDay, fullYear, type Readings, readingsOf } from "./day-order.ts";
import { mask, type Span } from "./spelling.ts";

/** A day or a range of days, and where it stands in a text. */
export interface FoundDay extends WrittenDay, Span {
  until?: WrittenDay;
  /** The order of its numbers was not settled, so its fields are only one of its readings. */
  isAmbiguous?: boolean;
}

/** Picks among the days that some numbers could mean. `mark` stands between them, and `none` says that they are no day. */
export type Chooser = (readings: Readings, mark: string) => WrittenDay | "none" | undefined;

type Groups = Partial<Record<string, string>>;

const finders = cached((key) => {
  const [setting, script, language = ""] = key.split(" ");
  return new DayFinder(calendarWords(language), setting as Setting, script === "han");
});

/** `isChinese` lets numbers without a year be a month and a day, with any mark between them. */
export function dayFinder(language: string, setting: Setting, isChinese: boolean): DayFinder {
  return finders(`${setting} ${isChinese ? "han" : "other"} ${language}`);
}

/** Finds the days in short texts. It keeps what is left unsaid open, and says where it read. */
export class DayFinder {
  readonly #forms: { pattern: RegExp; hasName: boolean }[];
  readonly #patterns: Record<"name" | "before" | "after" | "joins" | "head" | "tail", RegExp>;

  constructor(
    readonly words: CalendarWords,
    setting: Setting,
    isChinese: boolean,
  ) {
    const { weekday } = words;
    this.#forms = dayForms(words, setting, isChinese).map((source) => ({
      pattern: new RegExp(source, "gi"),
      hasName: source.includes("(?<name>"),
    }));
    const pattern = (source: string): RegExp => new RegExp(source, "i");
    this.#patterns = {
      name: pattern(words.month),
      before: pattern(String.raw`(${weekday})[.,\s|/·]*(?:den |the )?$`),
      after: pattern(String.raw`^[\s,(·|]*(${weekday})(?!\d\d(?![:.]))\)?`),
      joins: pattern(String.raw`^(?:[\s,.@|T]|at|\d\d?[:.]\d\d(?::\d\d)?|\d\d?(?= ?[ap]m)|[ap]m|uhr)*${DASH}\s*$`),
      head: pattern(String.raw`(?:(${weekday})[., ]*)?${START}(\d\d?)${ORDINAL} ?(?:${DASH}|[&+/]|and|und) ?$`),
      tail: pattern(
        String.raw`^ ?${DASH} ?(\d\d?)(?![.:/]\d| ?月)${NO_TIME}${ORDINAL}[日号]?(?:,? ${yearIn(setting)})?`,
      ),
    };
  }

  hasMonthName(text: string): boolean {
    return this.#patterns.name.test(text);
  }

  /** Each day in a text, in order, and the text with them masked. */
  find(text: string, choose: Chooser): { days: FoundDay[]; rest: string } {
    let rest = text;
    let hasMonthName: boolean | undefined;
    const days: FoundDay[] = [];
    for (const { pattern, hasName } of this.#forms) {
      if (!/\d/.test(rest)) break;
      if (hasName && !(hasMonthName ??= this.hasMonthName(rest))) continue;
      for (const match of rest.matchAll(pattern)) {
        const day = this.#dayOf(match.groups ?? {}, choose);
        if (!day || !exists(day)) continue;
        const found = { ...day, from: match.index, to: match.index + match[0].length };
        days.push(found);
        rest = mask(rest, found);
      }
    }
    return { days: days.sort((a, b) => a.from - b.from), rest };
  }

  /** Takes each day's weekday in, and makes one range of the days that a dash joins. */
  joinRanges(text: string, found: { days: FoundDay[]; rest: string }): { days: FoundDay[]; rest: string } {
    let { rest } = found;
    const days: FoundDay[] = [];
    for (const day of found.days.map((each) => ({ ...each }))) {
      rest = this.#widen(day, rest);
      const last = days.at(-1);
      if (last && !last.until && this.#patterns.joins.test(text.slice(last.to, day.from))) joinRange(last, day);
      else days.push(day);
    }
    return { days, rest };
  }

  #dayOf(
    { y, y2, roc, m, d, name, a, b = "", c, mark = "" }: Groups,
    choose: Chooser,
  ): Omit<FoundDay, keyof Span> | undefined {
    if (a) {
      const readings = readingsOf(a, b, y ?? c);
      const [any] = Object.values(readings);
      const chosen = any && (choose(readings, mark) ?? agreedDay(readings) ?? { ...any, isAmbiguous: true });
      return chosen === "none" ? undefined : chosen;
    }
    const year = y ? Number(y) : y2 ? fullYear(y2) : roc ? 1911 + Number(roc) : undefined;
    return { year, month: this.words.months.get(foldWord(name ?? "")) ?? Number(m), day: Number(d) };
  }

  /** Takes in the weekday, and the other end of a range that gives only its day: "3–5 May", "May 3–5". */
  #widen(found: FoundDay, text: string): string {
    const { before, after, head, tail } = this.#patterns;
    const lead = (): string => text.slice(Math.max(0, found.from - 30), found.from);
    const named = before.exec(lead());
    const weekday = named ?? after.exec(text.slice(found.to, found.to + 20));
    if (weekday) found.weekday = weekdayNumber(weekday[1] ?? "", this.words);
    if (named) found.from -= named[0].length;
    else found.to += weekday?.[0].length ?? 0;
    const first = head.exec(lead());
    const last = tail.exec(text.slice(found.to, found.to + 30));
    const { year, month, day } = found;
    if (first && Number(first[2]) > 0 && Number(first[2]) < day) {
      found.until = { year, month, day };
      found.day = Number(first[2]);
      found.weekday = first[1] ? weekdayNumber(first[1], this.words) : undefined;
      found.from -= first[0].length;
    } else if (last && Number(last[1]) > day && exists({ month, day: Number(last[1]) })) {
      found.year ??= Number(last.groups?.y) || undefined;
      found.until = { year: found.year, month, day: Number(last[1]) };
      found.to += last[0].length;
    }
    return mask(text, found);
  }
}

function joinRange(first: FoundDay, { year, month, day }: WrittenDay): void {
  first.until = { year, month, day };
  if (year) first.year ??= first.month > month ? year - 1 : year;
}
