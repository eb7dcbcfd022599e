// The time and the zone that may follow a day in a text.
import { type Clock, formatDate, fromWallClock, inZone, ISO_TIME } from "../../engine/time.ts";

const TIME = new RegExp(
  [
    String.raw`^(?<lead>(?:[\sT,日号|·@]|at\b|- )*)`,
    String.raw`(?:\(?(?:(?:星期|周|週)[一二三四五六日天]|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)\)?\s*)?`,
    String.raw`(?<period>凌晨|[早晚]上?|上午|中午|下午|傍晚|[ap]m)?\s*(?<hour>\d\d?)`,
    // 15点击 counts clicks.
    String.raw`(?:(?<colon>:)|[时時点點](?![击擊赞评])|(?=\s*[ap]\.?m\b))`,
    String.raw`(?:(?<minute>\d\d?|半)分?(?:(?::|(?<=分)(?=\d\d?秒))(?<second>\d\d?)(?:[.,]\d+|秒)?)?)?`,
    String.raw`(?<gap>\s*)(?:(?<meridiem>[ap])\.?m\b\.?\s*)?`,
    String.raw`\(?(?:(?<base>GMT|UTC)?(?<sign>[+-])(?<hours>\d\d?)(?<offsetColon>:)?(?<minutes>\d\d)?(?![:\d])`,
    String.raw`|(?<zone>Z\b|[A-Z]{3,4}\b|北京时间))?`,
  ].join(""),
  "i",
);
type TimeParts = Partial<Record<string, string>>;

/** Minutes east of UTC. */
const ZONES: Partial<Record<string, number>> = {
  Z: 0,
  UTC: 0,
  GMT: 0,
  AST: -240,
  EST: -300,
  EDT: -240,
  CST: -360,
  CDT: -300,
  MST: -420,
  MDT: -360,
  PST: -480,
  PDT: -420,
  BST: 60,
  CET: 60,
  CEST: 120,
  EET: 120,
  EEST: 180,
  MSK: 180,
  IST: 330,
  HKT: 480,
  SGT: 480,
  北京时间: 480,
  JST: 540,
  KST: 540,
  AEST: 600,
  AEDT: 660,
  NZST: 720,
  NZDT: 780,
};
/** The places where an ambiguous abbreviation means the local time. */
const LOCAL_IN: Partial<Record<string, RegExp>> = {
  CST: /Shanghai|Chongqing|Harbin|Hong_?Kong|Macau|Taipei|Singapore|PRC|ROC|Havana|Chicago|Winnipeg/i,
  CDT: /Havana/,
  IST: /Dublin|Jerusalem/,
  BST: /Dhaka/,
  PST: /Manila/,
  AST: /Riyadh|Kuwait|Baghdad|Qatar|Bahrain|Aden/,
};

/** Joins a day with the time that may follow it in the text. Gives null for a day that does not exist. */
export function withTime([year = 0, month = 0, day = 0]: number[], following: string, clock: Clock): string | null {
  const midnight = new Date(Date.UTC(year, month - 1, day));
  if (midnight.getUTCMonth() !== month - 1 || year < 1000) return null;
  const parts: TimeParts = TIME.exec(following)?.groups ?? {};
  const minute = parts.minute === "半" ? 30 : Number(parts.minute ?? 0);
  const isTime = Number(parts.hour) <= 24 && minute < 60 && !(parts.colon && !parts.minute);
  if (!isTime) return midnight.toISOString().slice(0, 10);
  const fields = [year, month, day, hourOf(parts), minute, Number(parts.second ?? 0)];
  return atTime(fields, offsetOf(parts), parts.zone, clock);
}

function hourOf({ hour: written, period = "", meridiem = "" }: TimeParts): number {
  const hour = Number(written);
  if (hour === 12 && period.startsWith("晚")) return 24;
  if (hour === 12) return /凌晨|a/i.test(period + meridiem) ? 0 : 12;
  const isAfternoon = /[下晚p]/i.test(period + meridiem) || (period === "中午" && hour < 3);
  return hour < 12 && isAfternoon ? hour + 12 : hour;
}

function offsetOf({
  lead,
  gap,
  meridiem,
  base,
  sign,
  hours,
  offsetColon,
  minutes,
  second,
}: TimeParts): number | undefined {
  if (!sign || Number(hours) > 14) return undefined;
  // 09:00-11:00 and 9点-11点 are spans of time. An offset like that comes with seconds, a space, a T or a GMT.
  const mayBeSpan = minutes === undefined || (sign === "-" && offsetColon !== undefined && (!gap || meridiem));
  if (mayBeSpan && !base && !second && lead !== "T") return undefined;
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes ?? 0));
}

/** An instant in the task's zone, or else in UTC. */
export function atInstant(instant: number, { timezone = "UTC" }: Clock): string {
  return formatDate(inZone(instant, timezone), ISO_TIME);
}

/** A wall-clock time at an offset or in an abbreviated zone, in the task's zone or else as it is written. */
export function atTime(fields: number[], offset: number | undefined, zone: string | undefined, clock: Clock): string {
  const abbreviation = zone?.toUpperCase() ?? "";
  const minutesEast = LOCAL_IN[abbreviation]?.test(clock.timezone ?? "") ? undefined : (offset ?? ZONES[abbreviation]);
  const [year = 0, month = 1, ...rest] = fields;
  const wall = Date.UTC(year, month - 1, ...rest);
  if (clock.timezone)
    return minutesEast === undefined
      ? formatDate(fromWallClock(fields, clock.timezone), ISO_TIME)
      : atInstant(wall - minutesEast * 60_000, clock);
  const written = new Date(wall).toISOString().slice(0, 19);
  if (minutesEast === undefined) return written;
  return written + (minutesEast < 0 ? "-" : "+") + new Date(Math.abs(minutesEast) * 60_000).toISOString().slice(11, 16);
}
