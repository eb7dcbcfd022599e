// What the scheduler decides, as pure functions of the time.
import { nextDue } from "../../engine/due-times.ts";
import type { Schedule } from "../../rdf/plan.ts";

/** A clock that goes back by more than this was wrong, and what was planned by it is dropped. */
const LARGEST_CLOCK_STEP_MS = 3 * 3_600_000;

export interface Timing {
  schedule: Schedule;
  /** None means the machine's. */
  timezone?: string;
}

/** What is remembered of a schedule from one look to the next. */
export interface Appointment {
  /** The timing that it was made for. */
  timing: string;
  due: number | null;
  madeAt: number;
}

export interface Situation {
  now: number;
  isPaused: boolean;
  /** The work of the last due time is still going on. */
  isBusy: boolean;
}

export interface Decision {
  /** The due time to serve now. */
  fire?: number;
  /** What to remember instead, if anything changes. */
  next?: Appointment;
}

/**
 * A due time that cannot be served stays owed, and those that pass meanwhile merge with it. So downtime, a suspended
 * machine and a long run are each followed by one run.
 */
export function decide(timing: Timing, kept: Appointment | undefined, { now, isPaused, isBusy }: Situation): Decision {
  const appoint = (anchor?: number): Appointment => ({
    timing: isPaused ? "" : signatureOf(timing),
    due: isPaused ? null : (nextDue(timing.schedule, timing.timezone, now, anchor) ?? null),
    madeAt: now,
  });
  if (kept?.timing !== (isPaused ? "" : signatureOf(timing)) || kept.madeAt - now > LARGEST_CLOCK_STEP_MS)
    return { next: appoint() };
  if (kept.due === null || kept.due > now || isBusy) return {};
  return { fire: kept.due, next: appoint(kept.due) };
}

function signatureOf({ schedule, timezone }: Timing): string {
  if (schedule.kind === "cron") return `${schedule.expression} ${timezone ?? "local"}`;
  return schedule.kind === "every" ? `every ${schedule.intervalMs}ms` : "never";
}
