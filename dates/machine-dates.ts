// Dates as programs write them.
import { DAY_MS, dayNumber, exists } from "./calendar.ts";
import { writeDay, writeInstant, writeTime } from "./zones.ts";

const ISO =
  /^([12]\d{3})-(\d\d)-(\d\d)(?:[T ]([01]\d|2[0-3]):([0-5]\d):([0-5]\d)(?:\.(\d+))?(?:(Z)|([+-](?:0\d|1[0-4])):?([0-5]\d))?)?$/;
const EPOCH =
  /^(?:(?<seconds>\d{10}(?:\.\d+)?)|(?<fine>\d{13}|1\d{15}|1\d{18}))$|^\/Date\((?<dotNet>-?\d{1,14})(?:[+-]\d{4})?\)\/$/;
const MIDNIGHT = String.raw`[T ]00:00(?::00(?:\.0+)?)?(?: ?(?:Z|UTC|GMT|[+-]00:?00))*$`;
/** What Go, .NET, MySQL, PHP, SQL Server, spreadsheets and Unix print for a date that was never set. */
const ZERO = new RegExp(
  [
    String.raw`(?<![\d.:+-])(?:000[01][-/年]0?[01][-/月]0?[01](?!\d)|0?[01][-/.]0?[01][-/.]000[01]|Jan(?:uary)?(?: 0?1,)? 0001)`,
    String.raw`^0+$|^\/Date\((?:-621355\d{8}|0)(?:[+-]\d{4})?\)\/$|^1899-12-3[01]$`,
    String.raw`(?:1970-01-01|01 Jan 1970|1900-01-01|1899-12-3[01]|1753-01-01|1601-01-01)${MIDNIGHT}`,
    String.raw`-0001-11-30|30 Nov(?:ember)? -0001|Nov(?:ember)? 30, -0001`,
    String.raw`^1970-01-01[T ]08:00(?::00)?(?: ?\+08:?00)?$`,
  ].join("|"),
);

export const isZeroDate = (text: string): boolean => ZERO.test(text);

/** Reads an epoch, or ISO 8601 in its usual form. Most dates are one of these, and need no search. */
export function readMachineDate(text: string, timezone: string | undefined): string | undefined {
  const [, y, m, d, hour, minute, second, fraction = "", utc, hours, minutes] = ISO.exec(text) ?? [];
  if (y) {
    const [year, month, day] = [Number(y), Number(m), Number(d)];
    if (!exists({ year, month, day }) || year >= 2400 || year < 1500) return undefined;
    if (!hour) return text;
    const milliseconds = Number(fraction.padEnd(3, "0").slice(0, 3));
    const wall = Date.UTC(year, month - 1, day, Number(hour), Number(minute), Number(second), milliseconds);
    const offset = hours ? Number(hours) * 60 + Number(hours.charAt(0) + (minutes ?? "")) : utc ? 0 : undefined;
    return writeTime(wall, offset, timezone);
  }
  const { seconds, fine, dotNet } = EPOCH.exec(text)?.groups ?? {};
  // 2026030110 is more likely an hour of 2026 than a second of 2034.
  if (seconds && /^20[0-3]\d(?:0[1-9]|1[012])[0-3]\d[012]\d$/.test(seconds)) return undefined;
  const instant = seconds ? Math.round(Number(seconds) * 1000) : Number(fine?.slice(0, 13) ?? dotNet);
  return Number.isNaN(instant) ? undefined : writeInstant(instant, timezone);
}

/** Puts the marks into 20260301T1030, so that it is read as any other date. */
export function expandCompact(text: string): string {
  return text
    .replace(
      /^((?:19|20)\d\d)(\d\d)(\d\d)[T _-]?(\d\d):?(\d\d)(?::?(\d\d)(\d{3})?)?(?!\d)/,
      (...[, y, m, d, hour, minute, second = "00", ms]: (string | undefined)[]) =>
        `${y}-${m}-${d}T${hour}:${minute}:${second}${ms ? `.${ms}` : ""}`,
    )
    .replace(
      /(?<=^\d{4}-\d\d-\d\dT\d\d)(\d\d)?(\d\d)?(?![\d:])/,
      (_, minute = "00", second = "00") => `:${minute}:${second}`,
    )
    .replace(/^(\d{4}):(\d\d):(\d\d) /, "$1-$2-$3 ")
    .replace(/(?<=^\d{4}-\d\d-\d\d)(?:Z|\+\d\d:\d\d)$/, "");
}

/** A spreadsheet counts days from the end of 1899, and the time as a fraction of a day. */
export function readSerial(text: string, timezone: string | undefined, hasTime?: () => boolean): string | undefined {
  if (!/^[1-7]\d{4}(?:[.,]\d+)?$/.test(text)) return undefined;
  const days = dayNumber(1899, 12, 30) + Number(text.replace(",", "."));
  return Number.isInteger(days) && !hasTime?.()
    ? writeDay(days)
    : writeTime(Math.round((days * DAY_MS) / 1000) * 1000, undefined, timezone);
}
