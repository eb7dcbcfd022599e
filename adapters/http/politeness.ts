import type { HttpPlan } from "../../rdf/plan.ts";
import type { Middleware, Reply } from "./exchange.ts";

/** A site that asks for a longer wait than this fails its pages instead. */
export const MAX_WAIT_MS = 15 * 60_000;
const SWEEP_AT_HOSTS = 1000;
/** Rounds of good answers that earn a host one more request at once. Each step up may cost some page a retry. */
const ROUNDS_TO_RECOVER = 8;

/** RFC 9110 §10.2.3: seconds or a date. A date counts from the server's own clock, where it sends that. */
export function retryAfterMs({ headers }: Reply): number | undefined {
  const value = headers["retry-after"]?.trim();
  if (!value) return undefined;
  const ms = /^\d+(\.\d+)?$/.test(value)
    ? Number(value) * 1000
    : Date.parse(value) - (Date.parse(headers.date ?? "") || Date.now());
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

interface Waiter {
  concurrency: number;
  delayMs: number;
  /** A part of a page that is being rendered. The delay is kept between pages, so it neither waits for one nor starts one. */
  isResource: boolean;
  admit(): void;
}

/** Lets requests through to one host. While the host is overloaded it halves their number, then slowly raises it again. */
class HostGate {
  readonly #waiting: Waiter[] = [];
  #active = 0;
  #ceiling = Infinity;
  #lastStartAt = -Infinity;
  #pausedUntil = 0;
  #quietUntil = 0;
  #timer: NodeJS.Timeout | undefined;

  get isIdle(): boolean {
    return this.#active === 0 && this.#waiting.length === 0 && performance.now() > this.#quietUntil;
  }

  enter(waiter: Waiter): void {
    const firstPage = waiter.isResource ? this.#waiting.findIndex(({ isResource }) => !isResource) : -1;
    if (firstPage < 0) this.#waiting.push(waiter);
    else this.#waiting.splice(firstPage, 0, waiter);
    this.#admit();
  }

  withdraw(waiter: Waiter): void {
    this.#waiting.splice(this.#waiting.indexOf(waiter), 1);
    this.#admit();
  }

  startDelay(delayMs: number): void {
    this.#lastStartAt = performance.now();
    this.#quietUntil = Math.max(this.#quietUntil, this.#lastStartAt + delayMs);
  }

  leave(reply: Reply | undefined, concurrency: number): void {
    this.#active--;
    if (reply?.status === 429 || reply?.status === 503) {
      this.#ceiling = Math.max(1, Math.min(this.#ceiling, concurrency) / 2);
      const pauseMs = retryAfterMs(reply) ?? 0;
      if (pauseMs <= MAX_WAIT_MS) this.#pausedUntil = Math.max(this.#pausedUntil, performance.now() + pauseMs);
      this.#quietUntil = Math.max(this.#quietUntil, this.#pausedUntil);
    } else if (reply) this.#ceiling += 1 / (this.#ceiling * ROUNDS_TO_RECOVER);
    this.#admit();
  }

  #admit(): void {
    clearTimeout(this.#timer);
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      if (this.#active >= Math.min(next.concurrency, Math.floor(this.#ceiling))) return;
      const waitMs = Math.max(this.#pausedUntil, this.#lastStartAt + next.delayMs) - performance.now();
      if (waitMs > 0) {
        this.#timer = setTimeout(() => this.#admit(), Math.min(Math.ceil(waitMs), MAX_WAIT_MS));
        return;
      }
      if (!next.isResource) this.startDelay(next.delayMs);
      this.#active++;
      this.#waiting.shift();
      next.admit();
    }
  }
}

/** One for the process, so that tasks which read the same host do not add up their load on it. */
export class HostGates {
  readonly #gates = new Map<string, HostGate>();
  #sweepAt = SWEEP_AT_HOSTS;

  middleware(settings: HttpPlan, signal: AbortSignal): Middleware {
    const { concurrency } = settings;
    const cancels = new Set<() => void>();
    signal.addEventListener("abort", () => cancels.forEach((cancel) => cancel()), { once: true });
    return async (exchange, next) => {
      signal.throwIfAborted();
      const gate = this.#gateOf(exchange.url.host);
      const isResource = exchange.purpose === "resource";
      const delayMs = isResource ? 0 : Math.max(settings.delayMs, exchange.crawlDelayMs ?? 0);
      await new Promise<void>((resolve, reject) => {
        const waiter = {
          concurrency,
          delayMs,
          isResource,
          admit() {
            cancels.delete(cancel);
            resolve();
          },
        };
        const cancel = (): void => {
          gate.withdraw(waiter);
          reject(signal.reason as Error);
        };
        cancels.add(cancel);
        gate.enter(waiter);
      });
      let reply: Reply | undefined;
      try {
        exchange.signal?.throwIfAborted();
        reply = await next(delayMs > 0 ? { ...exchange, onSent: () => gate.startDelay(delayMs) } : exchange);
        return reply;
      } finally {
        gate.leave(reply, concurrency);
      }
    };
  }

  #gateOf(host: string): HostGate {
    let gate = this.#gates.get(host);
    if (gate) return gate;
    if (this.#gates.size >= this.#sweepAt) {
      for (const [name, other] of this.#gates) if (other.isIdle) this.#gates.delete(name);
      this.#sweepAt = this.#gates.size + SWEEP_AT_HOSTS;
    }
    this.#gates.set(host, (gate = new HostGate()));
    return gate;
  }
}
