import { DASH } from "./day-forms.ts";
import type { Span } from "./spelling.ts";

/** A time of day or a range of them, in minutes from midnight, and where it stands in a text. */
export interface FoundTime extends Span {
  /** Up to 1440, for 24:00. */
  minutes: number;
  /** The seconds and their fraction. */
  milliseconds: number;
  until?: number;
  /** Where the first time of a range ends. */
  firstEnd: number;
  /** It says which half of the day it is in. */
  hasHalf: boolean;
  hasSeconds: boolean;
  /** Only a point marks it as a time, so it may be a price: 19.30. */
  isDotted: boolean;
}

type Groups = Partial<Record<string, string>>;

const HALVES = "凌晨|清晨|早[上晨]?|[上中下]午|傍晚|晚[上间間]?|[深半午]夜|夜[里裡间間]?|午前|午後|오전|오후";

const clock = (n: number): string =>
  String.raw`(?:(?<half${n}>${HALVES}) ?)?(?<hour${n}>\d\d?)(?:` +
  // 15点击 counts clicks, and 3時間 is three hours.
  String.raw` ?(?<word${n}>[点點时時시](?![击擊赞讚评評間间간])|นาฬิกา|giờ|h(?= \d\d(?![\d:])))(?: ?(?<count${n}>\d\d?(?![\d刻月日]| ?[:点點时時시])|半|반|[13]刻)(?: ?(?:[分분]|min\b|นาที|phút))?` +
  String.raw`(?: ?(?<rest${n}>\d\d?) ?(?:[秒초]|s\b|วินาที|giây))?)?|` +
  String.raw`(?:(?<mark${n}> ?: ?|[.h])(?<minute${n}>\d\d|(?<=:)\d(?=:\d|$))(?:\k<mark${n}>(?<second${n}>\d\d?)(?:[.,](?<fraction${n}>\d+)|:(?<milli${n}>\d{3}))?)?)?(?!\d))` +
  String.raw`(?: ?(?<unit${n}>[ap]\.? ?m\b\.?|(?<=\d)[ap]\b|u[hu]r\b|(?<=[:.]\d\d ?)(?:hrs?\b|[чน]\.)|h\b|noon\b|o['’]clock))?`;
const TIME = new RegExp(
  String.raw`(?<![\d$€£¥+]|\d[.,:]|[$€£] )(?<first>${clock(1)})(?: ?${DASH} ?${clock(2)})?(?! ?(?:[€$£%元]|eur\b))`,
  "gi",
);

function hourOf(hour: number, half: string, isSpoken: boolean): number {
  if (/^p|[下傍後후]/i.test(half)) return hour < 12 ? hour + 12 : hour;
  if (half === "中午") return hour < 3 ? hour + 12 : hour;
  // People who say 晚上12点 mean the midnight that ends the day, and by 上午12点 they mean noon. Programs do not.
  if (/[晚夜]/.test(half)) return hour === 12 ? (isSpoken ? 24 : 0) : hour > 4 && hour < 12 ? hour + 12 : hour;
  return hour === 12 && /^a|[晨前전]|上午/i.test(half) && !(isSpoken && half === "上午") ? 0 : hour;
}

function minutesOf(groups: Groups, n: number): number {
  const half = groups[`half${n}`] ?? groups[`unit${n}`] ?? "";
  const hour = hourOf(Number(groups[`hour${n}`]), half, /[点點]/.test(groups[`word${n}`] ?? ""));
  const count = groups[`minute${n}`] ?? groups[`count${n}`] ?? "0";
  const minute = /[半반]/.test(count) ? 30 : parseInt(count) * (count.endsWith("刻") ? 15 : 1);
  return hour <= 24 && minute < 60 ? hour * 60 + minute : NaN;
}

function rangeOf(groups: Groups): Pick<FoundTime, "minutes" | "until"> {
  let [minutes, until] = [minutesOf(groups, 1), minutesOf(groups, 2)];
  // One "pm" or 下午 serves both ends of "7–9pm", though not of "11–1pm".
  if (!groups.unit1 && /^p/i.test(groups.unit2 ?? "") && minutes + 720 <= until) minutes += 720;
  if (groups.half1 && !groups.half2 && until < minutes && until + 720 > minutes) until += 720;
  return { minutes, until: Number.isNaN(until) ? undefined : until };
}

/** Finds the times in a text whose days are masked. */
export function findTimes(text: string): FoundTime[] {
  const times: FoundTime[] = [];
  for (const match of text.replace(/(?<!\d ?)\bnoon\b/gi, "12pm").matchAll(TIME)) {
    const groups: Groups = match.groups ?? {};
    const isMarked = (n: number): boolean =>
      Boolean(groups[`unit${n}`] ?? groups[`word${n}`]) || /[:h]/i.test(groups[`mark${n}`] ?? "");
    const isDotted = !isMarked(1) && !isMarked(2);
    const second = groups.second1 ?? groups.rest1;
    const range = rangeOf(groups);
    if ((isDotted && groups.mark1 !== ".") || Number.isNaN(range.minutes) || Number(second) > 60) continue;
    const fraction = (groups.fraction1 ?? groups.milli1 ?? "").padEnd(3, "0").slice(0, 3);
    times.push({
      ...range,
      milliseconds: Number(second ?? 0) * 1000 + Number(fraction),
      from: match.index,
      to: match.index + match[0].length,
      firstEnd: match.index + (groups.first?.length ?? 0),
      hasHalf: groups.half1 !== undefined || /^[ap]/i.test(groups.unit1 ?? groups.unit2 ?? ""),
      hasSeconds: second !== undefined,
      isDotted,
    });
  }
  return times;
}
