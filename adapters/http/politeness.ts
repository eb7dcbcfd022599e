import type { HostLedger } from "../../engine/contracts/sharing.ts";
import { PageError } from "../../engine/errors.ts";
import { formatDuration } from "../../engine/time.ts";
import type { HttpPlan } from "../../rdf/plan.ts";
import { type Middleware, type Reply, ShareLapsedError } from "./exchange.ts";
import type { HostMemory } from "./host-memory.ts";
import {
  type Allowance,
  type HostSignal,
  HostThrottle,
  MAX_PAUSE_MS,
  RequestLimit,
  type Waiter,
} from "./host-throttle.ts";
import type { SharedHosts } from "./shared-hosts.ts";

const SWEEP_AT_HOSTS = 1000;
/** A shorter pause is about over before another run can begin. */
const PAUSE_WORTH_KEEPING_MS = 2000;
const NO_SHARE_YET: Allowance = {
  slots: 0,
  mayStart: false,
  othersStartedAt: -Infinity,
  pausedUntil: 0,
  validUntil: 0,
};

/** RFC 9110 §10.2.3: seconds or a date. A date counts from the server's own clock, where it sends that. */
export function retryAfterMs({ headers }: Reply): number | undefined {
  const value = headers["retry-after"]?.trim();
  if (!value) return undefined;
  const ms = /^\d+(\.\d+)?$/.test(value)
    ? Number(value) * 1000
    : Date.parse(value) - (Date.parse(headers.date ?? "") || Date.now());
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

/** Some APIs say 403 for a rate limit, which their Retry-After tells from a refusal. */
export function isOverloaded(reply: Reply): boolean {
  const { status } = reply;
  return status === 429 || status === 503 || (status === 403 && retryAfterMs(reply) !== undefined);
}

export function tooLongToWait(code: string, cause: string, waitMs: number): PageError {
  const wait = formatDuration(Math.ceil(waitMs / 60_000) * 60_000);
  return new PageError(code, `${cause} with a Retry-After of ${wait}, too long to wait; try then with "sluice retry"`);
}

function signalOf(reply: Reply | undefined): HostSignal {
  if (reply && isOverloaded(reply))
    return { kind: "overloaded", pauseMs: Math.min(retryAfterMs(reply) ?? 0, MAX_PAUSE_MS) };
  return reply && { kind: "answered" };
}

/** One for the process, so that tasks which read the same host do not add up their load on it. */
export class Politeness {
  readonly #throttles = new Map<string, HostThrottle>();
  readonly #limit: RequestLimit;
  /** For each request that waits, what sends it away. */
  readonly #waiting = new Set<(reason: Error) => void>();
  #shared: SharedHosts | undefined;
  #sweepAt = SWEEP_AT_HOSTS;

  constructor(
    maxRequests = Infinity,
    readonly memory?: HostMemory,
  ) {
    this.#limit = new RequestLimit(maxRequests);
  }

  /** Makes the limits hold for all the processes that use the ledger. Comes before the first request. */
  async share(ledger: HostLedger): Promise<void> {
    const { SharedHosts } = await import("./shared-hosts.ts");
    this.#shared ??= new SharedHosts(ledger, (error) => this.#waiting.forEach((cancel) => cancel(error as Error)));
  }

  async close(): Promise<void> {
    await this.#shared?.close();
  }

  middleware(settings: HttpPlan, signal: AbortSignal): Middleware {
    const { concurrency } = settings;
    const cancels = new Set<(reason: Error) => void>();
    signal.addEventListener("abort", () => cancels.forEach((cancel) => cancel(signal.reason as Error)), { once: true });
    const pass: Middleware = async (exchange, next) => {
      signal.throwIfAborted();
      const { host } = exchange.url;
      const throttle = this.#throttleOf(host);
      const isResource = exchange.purpose === "resource";
      const delayMs = isResource ? 0 : Math.max(settings.delayMs, exchange.crawlDelayMs ?? 0);
      const waiter = await new Promise<Waiter>((resolve, reject) => {
        const stopWaiting = (): void => [cancels, this.#waiting].forEach((set) => set.delete(cancel));
        const admit = (): void => {
          stopWaiting();
          resolve(waiter);
        };
        const cancel = (reason: Error): void => {
          stopWaiting();
          throttle.withdraw(waiter);
          reject(reason);
        };
        const refuse = (pauseMs: number): void => {
          stopWaiting();
          reject(tooLongToWait("retry-after", `not asked for, since ${host} has paused all requests`, pauseMs));
        };
        const waiter: Waiter = { concurrency, delayMs, isResource, isUrgent: exchange.isUrgent, admit, refuse };
        for (const set of [cancels, this.#waiting]) set.add(cancel);
        throttle.enter(waiter);
        this.#shared?.engage(host, throttle, throttle.load <= concurrency && cancels.has(cancel));
      });
      let reply: Reply | undefined;
      try {
        exchange.signal?.throwIfAborted();
        if (throttle.allowance) exchange = { ...exchange, sendBy: throttle.allowance.validUntil };
        reply = await next(delayMs > 0 ? { ...exchange, onSent: () => throttle.noteSent(waiter) } : exchange);
        return reply;
      } finally {
        const hostSignal = signalOf(reply);
        throttle.leave(waiter, hostSignal);
        if (hostSignal?.kind === "overloaded") {
          this.#shared?.engage(host, throttle, true);
          this.#keepPause(host, hostSignal.pauseMs);
        }
      }
    };
    const passAgain: Middleware = (exchange, next) =>
      pass(exchange, next).catch((error: unknown) => {
        if (error instanceof ShareLapsedError) return passAgain(exchange, next);
        throw error;
      });
    return passAgain;
  }

  #keepPause(host: string, pauseMs: number): void {
    if (pauseMs >= Math.max(PAUSE_WORTH_KEEPING_MS, this.#keptPauseMs(host))) this.memory?.set("pause", host, pauseMs);
  }

  #keptPauseMs(host: string): number {
    return (this.memory?.get("pause", host)?.expiresAt ?? 0) - Date.now();
  }

  #throttleOf(host: string): HostThrottle {
    let throttle = this.#throttles.get(host);
    if (throttle) return throttle;
    if (this.#throttles.size >= this.#sweepAt) {
      for (const [name, other] of this.#throttles) if (other.isIdle) this.#throttles.delete(name);
      this.#sweepAt = this.#throttles.size + SWEEP_AT_HOSTS;
    }
    this.#throttles.set(host, (throttle = new HostThrottle(this.#limit, this.#shared && NO_SHARE_YET)));
    throttle.pause(this.#keptPauseMs(host));
    return throttle;
  }
}
