// Settings of a process rather than of a task. They come from the environment, which the runs of a server inherit.
import { UsageError } from "../engine/errors.ts";
import { toMilliseconds } from "../rdf/settings.ts";

/** The most requests that this process has in flight, to all hosts together. */
export function maxRequests(text = process.env.SLUICE_MAX_REQUESTS?.trim()): number {
  if (!text) return Infinity;
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new UsageError("setting", `SLUICE_MAX_REQUESTS is "${text}"; write a whole number, 1 or more`);
}

/** How long a process that shares a run may be silent before its work is taken over. */
export function takeoverMs(text = process.env.SLUICE_TAKEOVER?.trim()): number {
  if (!text) return 15_000;
  const ms = toMilliseconds(text) ?? 0;
  if (ms >= 1000 && ms <= 3_600_000) return ms;
  throw new UsageError("setting", `SLUICE_TAKEOVER is "${text}"; write a duration from 1s to 1h, such as 15s`);
}
