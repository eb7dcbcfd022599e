import { DASH, READ } from "./day-reader.ts";

export type TimeRole = "start" | "doors" | "end";

/** A time of day or a range of them, in minutes from midnight, and where it stands in a text. */
export interface TimeMention {
  minutes: number;
  until?: number;
  role?: TimeRole;
  from: number;
  to: number;
}

const clock = (n: number): string =>
  String.raw`(?<period${n}>凌晨|早上|上午|中午|下午|傍晚|晚上|晚间|晚)? ?(?<hour${n}>\d\d?)` +
  String.raw`(?:(?<mark${n}> ?: ?|[.h])(?<minute${n}>\d\d)(?::\d\d(?:\.\d+)?)?)?(?!\d)` +
  String.raw`(?: ?(?<unit${n}>[ap]\.? ?m\b\.?|(?<=\d)[ap]\b|uhr\b|h\b|noon\b|[点點时時](?:(?<han${n}>\d\d?)分?|半)?))?`;
const TIME = new RegExp(
  String.raw`(?<![\d:$€£¥+]|\d[.,]|[$€£] )${clock(1)}(?: ?${DASH} ?${clock(2)})?(?! ?(?:[€$£%元]|eur))`,
  "gi",
);
const ROLES: [TimeRole, RegExp][] = [
  ["doors", /doors?(?: open| time)?|einlass|gates|check-in|入[场場]|进场|進場|签到|檢票|检票|ouverture/gi],
  ["start", /start(?:s| time)?|beginn?s?\b|show(?: ?time)?|anfang|kick-?off|curtain|開演|开演|开始|開始|开场/gi],
  ["end", /\bend(?:e|s| time)?\b|curfew|until|\btill?\b|\bbis\b|结束|結束|截止|box office|abendkasse/gi],
];

type Groups = Record<string, string | undefined>;

/** The role that the last telling word of a text gives to a time. */
export function roleIn(text: string): TimeRole | undefined {
  const hits = ROLES.flatMap(([role, words]) => Array.from(text.matchAll(words), ({ index }) => ({ role, index })));
  // In "doors start at" and "Einlassbeginn", the doors are meant.
  const last = hits.sort((a, b) => b.index - a.index)[0];
  return last && hits.some(({ role, index }) => role === "doors" && last.index - index < 8) ? "doors" : last?.role;
}

function minutesOf(groups: Groups, n: number, half = groups[`period${n}`] ?? groups[`unit${n}`] ?? ""): number {
  let hour = Number(groups[`hour${n}`]);
  const minute = Number(groups[`minute${n}`] ?? groups[`han${n}`] ?? (groups[`unit${n}`]?.endsWith("半") ? 30 : 0));
  if (hour < 12 && (/^p|[下傍晚]/i.test(half) || (half === "中午" && hour < 3))) hour += 12;
  else if (hour === 12 && /^a|凌晨/i.test(half)) hour = 0;
  return hour <= 24 && minute < 60 ? (hour % 24) * 60 + minute : NaN;
}

function rangeOf(groups: Groups): Pick<TimeMention, "minutes" | "until"> {
  let [minutes, until] = [minutesOf(groups, 1), minutesOf(groups, 2)];
  // One "pm" or 下午 serves both ends of "7–9pm", though not of "11–1pm".
  if (!groups.unit1 && /^p/i.test(groups.unit2 ?? "") && minutes + 720 <= until) minutes += 720;
  if (groups.period1 && !groups.period2 && until < minutes && until + 720 > minutes) until += 720;
  return { minutes, until: Number.isNaN(until) ? undefined : until };
}

/**
 * Finds the times in a text whose days are masked. `isExpected` lets "19.30" be a time, which elsewhere is a price.
 * `labelled` is the role that the text's label gives.
 */
export function readTimes(text: string, isExpected: boolean, labelled?: TimeRole): TimeMention[] {
  const times: TimeMention[] = [];
  for (const match of text.replace(/(?<!\d ?)\bnoon\b/gi, "12pm").matchAll(TIME)) {
    const groups: Groups = match.groups ?? {};
    const [from, to] = [match.index, match.index + match[0].length];
    const lead = text.slice(Math.max(times.at(-1)?.to ?? 0, from - 24), from);
    const isMarked = (n: number): boolean => !!groups[`unit${n}`] || /[:h]/.test(groups[`mark${n}`] ?? "");
    const isDotted = groups.mark1 === "." && Number(groups.minute1) % 5 === 0;
    const isLikely = (): boolean => isExpected || lead.includes(READ) || roleIn(lead) !== undefined;
    if (!isMarked(1) && !isMarked(2) && !(isDotted && isLikely())) continue;
    const range = rangeOf(groups);
    const isOffset = from === times.at(-1)?.to;
    if (Number.isNaN(range.minutes) || isOffset) continue;
    times.push({ ...range, role: roleIn(lead) ?? (times.length === 0 ? labelled : undefined), from, to });
  }
  // "7pm doors, 8pm show" names its times afterwards; "8pm, doors 7pm" does not.
  const following = times.map(({ to }) => roleIn(/^[^\d,/|;]*/.exec(text.slice(to, to + 12))?.[0] ?? ""));
  const isNamedAfter = !times[0]?.role && following.every((role) => role && role !== "end");
  return isNamedAfter ? times.map((time, at) => ({ ...time, role: following[at] })) : times;
}
