import { preferences } from "./preferences.ts";

/**
 * A text of the console's own, in the user's language. Both stand where they are used, so neither can be missing or
 * left behind. A message from the server goes through `translate`.
 */
export function t(english: string, chinese: string): string {
  return preferences.language === "zh" ? chinese : english;
}

const locale = (): string => t(navigator.language.startsWith("en") ? navigator.language : "en", "zh-CN");

export function formatNumber(number: number): string {
  return number.toLocaleString(locale());
}

/** `counted(3, "record", "条记录")`. The plural is the noun with an s, unless it is given. */
export function counted(count: number, noun: string, chinese: string, plural = `${noun}s`): string {
  return `${formatNumber(count)} ${t(count === 1 ? noun : plural, chinese)}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toLocaleString(locale(), { maximumFractionDigits: 1 })} ${["B", "kB", "MB", "GB"][power]}`;
}

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;

const unitFor = (ms: number): (typeof UNITS)[number] => UNITS.find(([, size]) => Math.abs(ms) >= size) ?? UNITS[3];

export function formatDuration(ms: number): string {
  const [unit, size] = unitFor(ms);
  return (ms / size).toLocaleString(locale(), { style: "unit", unit, maximumFractionDigits: 1 });
}

export function formatRelative(time: string, now: number): string {
  const ms = Date.parse(time) - now;
  const [unit, size] = unitFor(ms);
  return new Intl.RelativeTimeFormat(locale(), { numeric: "auto" }).format(Math.round(ms / size), unit);
}

export function formatTime(time: string, style?: Intl.DateTimeFormatOptions): string {
  return new Date(time).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "medium", ...style });
}

/** A record's value on one line. */
export function formatValue(value: unknown): string {
  return typeof value === "string" ? value : value === null || value === undefined ? "" : JSON.stringify(value);
}
