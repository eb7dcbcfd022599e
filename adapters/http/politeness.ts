import type { HostLedger } from "../../engine/contracts/sharing.ts";
import type { HttpPlan } from "../../rdf/plan.ts";
import { type Middleware, type Reply, ShareLapsedError } from "./exchange.ts";
import { type Allowance, type Ending, HostGate, RequestLimit, type Waiter } from "./host-gate.ts";
import type { SharedHosts } from "./shared-hosts.ts";

const SWEEP_AT_HOSTS = 1000;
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

function endingOf(reply: Reply | undefined): Ending {
  if (reply?.status === 429 || reply?.status === 503) return { kind: "overloaded", pauseMs: retryAfterMs(reply) ?? 0 };
  return reply && { kind: "answered" };
}

/** One for the process, so that tasks which read the same host do not add up their load on it. */
export class HostGates {
  readonly #gates = new Map<string, HostGate>();
  readonly #limit: RequestLimit;
  /** For each request that waits, what sends it away. */
  readonly #waiting = new Set<(reason: Error) => void>();
  #shared: SharedHosts | undefined;
  #sweepAt = SWEEP_AT_HOSTS;

  constructor(maxRequests = Infinity) {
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
      const gate = this.#gateOf(host);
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
          gate.withdraw(waiter);
          reject(reason);
        };
        const waiter: Waiter = { concurrency, delayMs, isResource, isUrgent: exchange.isUrgent, admit };
        for (const set of [cancels, this.#waiting]) set.add(cancel);
        gate.enter(waiter);
        this.#shared?.engage(host, gate, gate.load <= concurrency && cancels.has(cancel));
      });
      let reply: Reply | undefined;
      try {
        exchange.signal?.throwIfAborted();
        if (gate.allowance) exchange = { ...exchange, sendBy: gate.allowance.validUntil };
        reply = await next(delayMs > 0 ? { ...exchange, onSent: () => gate.noteSent(waiter) } : exchange);
        return reply;
      } finally {
        const ending = endingOf(reply);
        gate.leave(waiter, ending);
        if (ending?.kind === "overloaded") this.#shared?.engage(host, gate, true);
      }
    };
    const passAgain: Middleware = (exchange, next) =>
      pass(exchange, next).catch((error: unknown) => {
        if (error instanceof ShareLapsedError) return passAgain(exchange, next);
        throw error;
      });
    return passAgain;
  }

  #gateOf(host: string): HostGate {
    let gate = this.#gates.get(host);
    if (gate) return gate;
    if (this.#gates.size >= this.#sweepAt) {
      for (const [name, other] of this.#gates) if (other.isIdle) this.#gates.delete(name);
      this.#sweepAt = this.#gates.size + SWEEP_AT_HOSTS;
    }
    this.#gates.set(host, (gate = new HostGate(this.#limit, this.#shared && NO_SHARE_YET)));
    return gate;
  }
}
