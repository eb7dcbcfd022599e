import { UnavailableError } from "./errors.ts";
import { pause } from "./waiting.ts";

const MAX_WAIT_MS = 2000;
const FIRST_REQUEST_WAIT_MS = 400;
const MAX_REQUEST_WAIT_MS = 30_000;

/** The wait before a site is asked again. Jitter keeps the requests that failed together from returning together. */
export function requestBackoffMs(attempt: number): number {
  return Math.min(MAX_REQUEST_WAIT_MS, FIRST_REQUEST_WAIT_MS * 2 ** attempt) * (0.75 + Math.random() / 2);
}

/** Tries an action until its database is back, or the run is stopped. */
export async function withBackoff<Result>(
  context: { signal: AbortSignal; notice: (message: string) => void },
  action: () => Promise<Result>,
): Promise<Result> {
  for (let attempt = 0; ; attempt++) {
    try {
      const result = await action();
      if (attempt > 1) context.notice("the database is back");
      return result;
    } catch (error) {
      if (!(error instanceof UnavailableError)) throw error;
      // One failure may be no more than a deadlock or a stale connection.
      if (attempt === 1) context.notice(`${error.message}. Waiting for it; nothing is lost`);
      await pause(Math.min(MAX_WAIT_MS, 50 * 2 ** attempt), context.signal);
    }
  }
}
