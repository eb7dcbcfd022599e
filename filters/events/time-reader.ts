import { READ } from "../../dates/spelling.ts";
import { findTimes } from "../../dates/time-finder.ts";

export type TimeRole = "start" | "doors" | "end";

/** A time of day or a range of them, in minutes from midnight, and where it stands in a text. */
export interface TimeMention {
  minutes: number;
  until?: number;
  role?: TimeRole;
  from: number;
  to: number;
}

const DAY_MINUTES = 24 * 60;
const ROLES: [TimeRole, RegExp][] = [
  ["doors", /doors?(?: open| time)?|einlass|gates|check-in|入[场場]|进场|進場|签到|檢票|检票|ouverture/gi],
  ["start", /start(?:s| time)?|beginn?s?\b|show(?: ?time)?|anfang|kick-?off|curtain|開演|开演|开始|開始|开场/gi],
  [
    "end",
    /\bend(?:e|s| time)?\b|curfew|until|\btill?\b|\b(?:by|before) $|\bbis\b|结束|結束|截止|box office|abendkasse/gi,
  ],
];

/** The role that the last telling word of a text gives to a time. */
export function roleIn(text: string): TimeRole | undefined {
  const hits = ROLES.flatMap(([role, words]) => Array.from(text.matchAll(words), ({ index }) => ({ role, index })));
  // In "doors start at" and "Einlassbeginn", the doors are meant.
  const last = hits.sort((a, b) => b.index - a.index)[0];
  return last && hits.some(({ role, index }) => role === "doors" && last.index - index < 8) ? "doors" : last?.role;
}

/**
 * Finds the times in a text whose days are masked. `isExpected` lets "19.30" be a time, which elsewhere is a price.
 * `labelled` is the role that the text's label gives.
 */
export function readTimes(text: string, isExpected: boolean, labelled?: TimeRole): TimeMention[] {
  const times: TimeMention[] = [];
  for (const { minutes, until, from, to, isDotted } of findTimes(text)) {
    const lead = text.slice(Math.max(times.at(-1)?.to ?? 0, from - 24), from);
    const isLikely = (): boolean => isExpected || lead.includes(READ) || roleIn(lead) !== undefined;
    const isOffset = from === times.at(-1)?.to;
    if (isOffset || (isDotted && !(minutes % 5 === 0 && isLikely()))) continue;
    const range = { minutes: minutes % DAY_MINUTES, until: until && until % DAY_MINUTES };
    const closes = /^ (?:and|und) $/.test(lead) && /between|zwischen/i.test(text.slice(0, from));
    const role = closes ? "end" : (roleIn(lead) ?? (times.length === 0 ? labelled : undefined));
    times.push({ ...range, role, from, to });
  }
  // "7pm doors, 8pm show" names its times afterwards; "8pm, doors 7pm" does not.
  const following = times.map(({ to }) => roleIn(/^[^\d,/|;]*/.exec(text.slice(to, to + 12))?.[0] ?? ""));
  const isNamedAfter = !times[0]?.role && following.every((role) => role && role !== "end");
  return isNamedAfter ? times.map((time, at) => ({ ...time, role: following[at] })) : times;
}
