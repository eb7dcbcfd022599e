import type * as Zones from "@date-fns/tz";
import type * as Add from "date-fns/add";
import type * as Format from "date-fns/format";
import type { Clock } from "../dates/zones.ts";
import type { Period } from "../rdf/plan.ts";
import { lazyPackage, memoize, once } from "./lazy.ts";

const zones = lazyPackage<typeof Zones>("@date-fns/tz");
const adding = lazyPackage<typeof Add>("date-fns/add");
const formatting = lazyPackage<typeof Format>("date-fns/format");
export const machineZone = once(() => new Intl.DateTimeFormat().resolvedOptions().timeZone);

export type { Clock };

export const ISO_TIME = "yyyy-MM-dd'T'HH:mm:ssxxx";
/** Without these, date-fns refuses the Unicode tokens `Y` and `D` as likely mistakes. */
export const ALL_TOKENS = { useAdditionalWeekYearTokens: true, useAdditionalDayOfYearTokens: true };
const UNITS = { s: "seconds", m: "minutes", h: "hours", d: "days", w: "weeks", M: "months", y: "years" };

/** An instant whose getters give the wall clock of a zone. */
export function inZone(instant: number, timezone: string | undefined): Date {
  return new (zones().TZDate)(instant, timezone ?? machineZone());
}

/** The instant at which a zone's clocks show these fields: year, month from 1, day, hour, minute, second. */
export function fromWallClock(
  [year = 1970, month = 1, day = 1, hour = 0, minute = 0, second = 0]: number[],
  timezone: string | undefined,
): Date {
  return new (zones().TZDate)(year, month - 1, day, hour, minute, second, timezone ?? machineZone());
}

export function shift(date: Date, { amount, unit }: Period, times = 1): Date {
  return adding().add(date, { [UNITS[unit]]: amount * times });
}

export function formatDate(date: Date, pattern: string): string {
  return formatting().format(date, toDateFnsPattern(pattern), ALL_TOKENS);
}

/** date-fns lacks Unicode's `Z`, and would take the unquoted `T` of an ISO pattern for a timestamp. */
export const toDateFnsPattern = memoize((pattern) =>
  pattern.replace(/'[^']*'|Z+|(?<=d)T(?=H)/g, (token) => {
    if (token === "T") return "'T'";
    return token.startsWith("Z") ? ({ ZZZZ: "OOOO", ZZZZZ: "XXX" }[token] ?? "xx") : token;
  }),
);

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 120_000) return `${Number((ms / 1000).toFixed(1))}s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)}m` : `${Number((ms / 3_600_000).toFixed(1))}h`;
}
