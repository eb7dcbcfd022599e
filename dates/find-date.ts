// Finds a complete date in running text, where other numbers are to be expected and are passed over.
import { dayNumber } from "./calendar.ts";
import { type Chooser, dayFinder } from "./day-finder.ts";
import { ordersOfLanguage } from "./day-order.ts";
import { inCommonEra } from "./eras.ts";
import { knownLanguage } from "./languages.ts";
import { arabicNumerals, plainSpelling } from "./spelling.ts";
import { withTimeBeside } from "./time-beside.ts";
import { writeDay } from "./zones.ts";

/** A time belongs to the day only if it follows at once. */
const TIME_FOLLOWS =
  /^(?:[ ,|·@T:-]|at|um|à|a las|às|alle|om|kl\.|г\.|в|\(?(?:星期|周|週).\)?|[上中下]午|晚上|凌晨|午[前後]|오[전후])*\d/i;

/** The first day with a year in a text, with the time that follows it. `language` is the page's tag. */
export function findDate(
  written: string,
  { timezone, language: tag = "" }: { timezone?: string; language?: string },
): string | undefined {
  if (!/\p{Nd}|年/u.test(written)) return undefined;
  const language = knownLanguage(tag);
  const text = inCommonEra(arabicNumerals(plainSpelling(written)), written, language);
  const isChinese = language.startsWith("zh") || /[㐀-鿿]/.test(text);
  // Many sites outside America leave their system's `en-US` as it came, so only a language with the day first counts.
  const isDayFirst = ordersOfLanguage(language).join() === "DMY";
  const choose: Chooser = ({ DMY, MDY, YMD }, mark) => {
    if (YMD && (mark === "-" ? !isDayFirst : isChinese)) return YMD;
    return DMY && (isDayFirst || mark === "." || !MDY) ? DMY : DMY ? undefined : MDY;
  };
  const { days, rest } = dayFinder(language, "prose", isChinese).find(text, choose);
  const found = days.find(({ year = 0, isAmbiguous }) => year > 1970 && !isAmbiguous);
  if (!found) return undefined;
  const day = dayNumber(found.year ?? 0, found.month, found.day);
  const following = rest.slice(found.to, found.to + 60).replace(/\0[^]*/, "");
  if (!TIME_FOLLOWS.test(following)) return writeDay(day);
  const hints = { timezone, language: language || (isChinese ? "zh" : "") };
  const timed = withTimeBeside(day, { from: 0, to: 1 }, { text, rest: `\0${following}` }, hints);
  return "refusal" in timed ? writeDay(day) : timed.value;
}
