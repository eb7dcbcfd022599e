import { tzOffset } from "@date-fns/tz/tzOffset";
import cronParser from "cron-parser";
import type { Schedule } from "../rdf/plan.ts";
import { machineZone } from "./time.ts";

const DAY_MS = 86_400_000;

/** The moment at which a zone's clocks are changed, with their offsets from UTC on either side. */
interface ClockChange {
  at: number;
  oldOffsetMs: number;
  newOffsetMs: number;
}

/** The first due time after `after`. An interval is counted from `anchor`, which is an earlier due time. */
export function nextDue(
  schedule: Schedule,
  timezone: string | undefined,
  after: number,
  anchor = after,
): number | undefined {
  if (schedule.kind === "never") return undefined;
  if (schedule.kind === "cron") return nextCronTime(schedule.expression, timezone, after).getTime();
  return anchor + (Math.floor((after - anchor) / schedule.intervalMs) + 1) * schedule.intervalMs;
}

/**
 * When a cron expression next fires. Throws if it is not valid.
 *
 * node-schedule's parser is only asked about a clock that is never changed: given a zone, it fires twice if it starts
 * inside a repeated hour, and not at all if it starts just after a skipped one.
 */
export function nextCronTime(expression: string, timezone: string | undefined, after = Date.now()): Date {
  const zone = timezone ?? machineZone();
  for (let from = after; ;) {
    const change = changeNear(from, zone);
    const due = change ? nextAcross(change, expression, from) : nextAtOffset(expression, offsetAt(from, zone), from);
    if (due <= from + DAY_MS) return new Date(due);
    // The clocks may be changed before then, so look again from close by.
    from = Math.max(from + DAY_MS, due - 2 * DAY_MS);
  }
}

/**
 * An expression that names its hours keeps to the old clock through a skipped or repeated stretch, so each of its times
 * comes once. One that fires in every hour simply goes on.
 */
function nextAcross({ at, oldOffsetMs, newOffsetMs }: ClockChange, expression: string, from: number): number {
  const jumpMs = parse(expression, from).fields.hour.length === 24 ? 0 : newOffsetMs - oldOffsetMs;
  const byOldClock = nextAtOffset(expression, oldOffsetMs, from);
  const byNewClock = nextAtOffset(expression, newOffsetMs, Math.max(from, at + Math.max(0, -jumpMs) - 1));
  return byOldClock < at + Math.max(0, jumpMs) ? Math.min(byOldClock, byNewClock) : byNewClock;
}

function nextAtOffset(expression: string, offsetMs: number, from: number): number {
  try {
    const wallClock = parse(expression, from + offsetMs).next();
    return wallClock.getTime() - offsetMs;
  } catch (error) {
    throw new Error("it is no cron expression, or it never fires", { cause: error });
  }
}

function parse(expression: string, from: number): cronParser.CronExpression {
  return cronParser.parseExpression(expression, { currentDate: new Date(Math.floor(from / 1000) * 1000), tz: "UTC" });
}

function changeNear(instant: number, zone: string): ClockChange | undefined {
  let [before, after] = [instant - DAY_MS, instant + 2 * DAY_MS];
  const [oldOffsetMs, newOffsetMs] = [offsetAt(before, zone), offsetAt(after, zone)];
  if (oldOffsetMs === newOffsetMs) return undefined;
  while (after - before > 1) {
    const middle = Math.floor((before + after) / 2);
    if (offsetAt(middle, zone) === oldOffsetMs) before = middle;
    else after = middle;
  }
  return { at: after, oldOffsetMs, newOffsetMs };
}

function offsetAt(instant: number, zone: string): number {
  return tzOffset(zone, new Date(instant)) * 60_000;
}
