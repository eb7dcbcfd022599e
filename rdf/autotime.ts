import type { Schedule } from "./plan.ts";
import { toMilliseconds } from "./settings.ts";

export const AUTOTIME_HINT =
  'write -1 (never), an hour from 0 to 23, a time such as 07:30, "every 15m" or a cron expression';

/** "15 minutes" as "15m", and "hour" as "1h". */
function inShort(interval: string): string {
  const [, amount = "1", unit] = /^(?:([\d.]+) ?)?(sec|second|min|minute|hour|day)s?$/i.exec(interval) ?? [];
  return unit ? amount + unit.charAt(0) : interval;
}

/** Reads the form of an `autotime`. A cron expression's fields are left to the scheduler to judge. */
export function parseAutotime(text: string): Schedule | undefined {
  if (text === "-1") return { kind: "never" };
  const [, hour, minute = "0"] = /^([01]?\d|2[0-3])(?:[:：]([0-5]\d))?$/.exec(text) ?? [];
  if (hour !== undefined) return { kind: "cron", expression: `${Number(minute)} ${Number(hour)} * * *` };
  const every = /^every\s+(.+)$/i.exec(text)?.[1];
  if (every !== undefined) {
    const intervalMs = toMilliseconds(inShort(every)) ?? 0;
    return intervalMs >= 1000 ? { kind: "every", intervalMs } : undefined;
  }
  const fields = text.split(/\s+/);
  const isCron = fields.length === 5 || fields.length === 6 || /^@(year|month|week|dai|hour)ly$/.test(text);
  return isCron ? { kind: "cron", expression: fields.join(" ") } : undefined;
}
