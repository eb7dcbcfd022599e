import { type CalendarWords, foldWord, weekdayNumber } from "../../dates/calendar-words.ts";
import { type Chooser, type DayFinder, dayFinder, type FoundDay } from "../../dates/day-finder.ts";
import { ORDINAL, yearIn } from "../../dates/day-forms.ts";

export { READ } from "../../dates/spelling.ts";

export interface DayMention extends FoundDay {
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

const YEAR = yearIn("layout");
const NO_START =
  /(?:\b(?:until|till?|through|thru|ends?|bis(?: zum)?|noch bis)|即日起?\s?[至到-]|展至|截至|截止\S{0,3}|\b(?:posted|published|updated|deadline|on sale)(?: on| from)?|\b(?:veröffentlicht|aktualisiert|erstellt|geschrieben)(?: am)?|发[布表]于)[:\s]*$/i;

/** Reads the days on one page, by that page's habits, and the bare months and days of its calendars. */
export class DayReader {
  readonly words: CalendarWords;
  readonly #finder: DayFinder;
  readonly #patterns: Record<"month" | "bare" | "filler", RegExp>;

  constructor(private readonly habits: DateHabits) {
    this.#finder = dayFinder(habits.language, "layout", habits.isChinese);
    this.words = this.#finder.words;
    const { weekday } = this.words;
    const month = String.raw`(?<name>${this.words.month})\.?`;
    const pattern = (source: string, flags = "i"): RegExp => new RegExp(source, flags);
    this.#patterns = {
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
    const { days, rest } = this.#finder.joinRanges(text, this.#finder.find(text, this.#choose));
    const isNoStart = ({ from }: FoundDay): boolean => NO_START.test(text.slice(Math.max(0, from - 20), from));
    return { days: days.map((day) => ({ ...day, isNoStart: isNoStart(day) })), rest };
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

  readonly #choose: Chooser = ({ DMY, MDY }, mark) => {
    if (mark === ".") return (this.habits.isDottedMonthFirst ? MDY : DMY) ?? "none";
    return (this.habits.isMonthFirst ? (MDY ?? DMY) : (DMY ?? MDY)) ?? "none";
  };
}
