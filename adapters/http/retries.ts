import { requestBackoffMs } from "../../engine/backoff.ts";
import { PageError, TransientError } from "../../engine/errors.ts";
import { pause } from "../../engine/waiting.ts";
import { type Middleware, type Reply } from "./exchange.ts";
import { MAX_WAIT_MS } from "./host-throttle.ts";
import { isOverloaded, retryAfterMs, tooLongToWait } from "./politeness.ts";

export const isRetriable = (reply: Reply): boolean =>
  reply.status === 408 || reply.status >= 500 || isOverloaded(reply);

/** Tries again after a transient failure. A status that persists is returned, for the caller to judge. */
export function withRetries(retries: number, signal: AbortSignal): Middleware {
  return async (exchange, next) => {
    for (let attempt = 0; ; attempt++) {
      let waitMs = requestBackoffMs(attempt);
      try {
        const reply = await next(exchange);
        if (!isRetriable(reply) || attempt >= retries) return reply;
        waitMs = Math.max(waitMs, retryAfterMs(reply) ?? 0);
        if (waitMs > MAX_WAIT_MS) throw tooLongToWait(`http-${reply.status}`, `HTTP ${reply.status}`, waitMs);
      } catch (error) {
        if (!(error instanceof TransientError)) throw error;
        if (attempt >= retries) throw new PageError(error.code, error.message + afterTries(retries), { cause: error });
      }
      await pause(waitMs, exchange.signal ?? signal);
    }
  };
}

export function afterTries(retries: number): string {
  return retries > 0 ? ` (tried ${retries + 1} times; see <http retries>)` : "";
}
