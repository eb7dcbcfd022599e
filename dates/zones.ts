// Between instants, wall clocks and their ISO text.
import { tzOffset } from "@date-fns/tz/tzOffset";
import { DAY_MS, type DayNumber } from "./calendar.ts";

/** The moment that relative dates count from, and the zone in which dates are written. */
export interface Clock {
  now: number;
  /** Without one, a time keeps the offset that it is written with. */
  timezone?: string;
  /** Stands in for the machine's zone, by whose calendar "today" is counted where there is no `timezone`. */
  localZone?: string;
}

const MINUTE_MS = 60_000;

/** Minutes east of UTC. */
export const offsetAt = (zone: string, instant: number): number => Math.round(tzOffset(zone, new Date(instant)));

/** The offset when a zone's clocks show `wall`. An hour that is skipped or repeated has the offset from before. */
export function offsetOfWall(zone: string, wall: number): number {
  const [before, after] = [offsetAt(zone, wall - DAY_MS), offsetAt(zone, wall + DAY_MS)];
  const fits = (offset: number): boolean => offsetAt(zone, wall - offset * MINUTE_MS) === offset;
  return before === after || fits(before) || !fits(after) ? before : after;
}

export function today({ now, timezone, localZone }: Clock): DayNumber {
  const zone = timezone ?? localZone;
  const offset = zone ? offsetAt(zone, now) : -new Date(now).getTimezoneOffset();
  return Math.floor((now + offset * MINUTE_MS) / DAY_MS);
}

export const writeDay = (day: DayNumber): string => new Date(day * DAY_MS).toISOString().slice(0, 10);

function write(wall: number, offset?: number): string {
  const time = new Date(wall).toISOString().replace(/(?:\.000)?Z$/, "");
  if (offset === undefined) return time;
  return time + (offset < 0 ? "-" : "+") + new Date(Math.abs(offset) * MINUTE_MS).toISOString().slice(11, 16);
}

/** In the zone, or else in UTC. */
export function writeInstant(instant: number, timezone: string | undefined): string {
  const offset = timezone ? offsetAt(timezone, instant) : 0;
  return write(instant + offset * MINUTE_MS, offset);
}

/** `wall` is what a clock shows, counted as if it were UTC. It is moved to `timezone`, or else left as it is. */
export function writeTime(wall: number, offset: number | undefined, timezone: string | undefined): string {
  if (!timezone) return write(wall, offset);
  return writeInstant(wall - (offset ?? offsetOfWall(timezone, wall)) * MINUTE_MS, timezone);
}
