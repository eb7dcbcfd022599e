import type { DeliveryRow } from "../tables.ts";
import type { CallResult } from "./call.ts";

const [MINUTE, HOUR] = [60, 3600];
/** The schedule that Standard Webhooks suggests: ten attempts in a little over three days. */
const WAITS_S = [5, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR];
const OVERLOADED = [429, 502, 503, 504];
const REST_MS = 5000;
const LONGEST_REST_MS = HOUR * 1000;

export interface NextStep {
  status: DeliveryRow["status"];
  dueAt: number;
  /** How long all the webhook's other deliveries wait too. */
  restMs: number;
  /** The receiver wants no more. */
  isGone: boolean;
}

/** What follows from an attempt, which is counted in `attempts`. `random` is between 0 and 1. */
export function afterAttempt(
  { status, retryAfter }: CallResult,
  attempts: number,
  now: number,
  random: number,
): NextStep {
  const step = { dueAt: now, restMs: 0, isGone: false };
  if (status !== undefined && status >= 200 && status < 300) return { ...step, status: "delivered" };
  if (status === 410) return { ...step, status: "pending", isGone: true };
  const askedMs = /^\d+$/.test(retryAfter ?? "") ? Number(retryAfter) * 1000 : Date.parse(retryAfter ?? "") - now;
  if (askedMs >= 0) step.restMs = Math.min(askedMs, LONGEST_REST_MS);
  else if (status === undefined || OVERLOADED.includes(status)) step.restMs = REST_MS;
  const waitS = WAITS_S[attempts - 1];
  if (waitS === undefined) return { ...step, status: "failed" };
  return { ...step, status: "pending", dueAt: now + Math.round(waitS * 1000 * (1 + random / 10)) };
}
