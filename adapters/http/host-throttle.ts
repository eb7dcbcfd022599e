/** A site that asks for a longer wait than this fails its pages instead. */
export const MAX_WAIT_MS = 15 * 60_000;
/** A host that asks for a longer pause is asked again after this one. */
export const MAX_PAUSE_MS = 24 * 3_600_000;
/** Rounds of good answers that earn a host one more request at once. Each step up may cost some page a retry. */
const ROUNDS_TO_RECOVER = 8;

export const afterOverload = (ceiling: number, concurrency: number): number =>
  Math.max(1, Math.min(ceiling, concurrency) / 2);
export const afterSuccess = (ceiling: number): number => ceiling + 1 / (ceiling * ROUNDS_TO_RECOVER);

export interface Waiter {
  concurrency: number;
  delayMs: number;
  /** A part of a page that is being rendered. The delay is kept between pages, so it neither waits for one nor starts one. */
  isResource: boolean;
  /** Goes ahead of other pages. */
  isUrgent?: boolean;
  admit(): void;
  /** The host has asked for a pause that is too long to wait for. */
  refuse(pauseMs: number): void;
}

/** How a request ended: well, with the host asking for less, or without an answer. */
export type HostSignal = { kind: "answered" } | { kind: "overloaded"; pauseMs: number } | undefined;

/** What the other processes leave to this one. Times are by `performance.now()`. */
export interface Allowance {
  slots: number;
  /** Only one process at a time starts the requests that keep a delay. */
  mayStart: boolean;
  othersStartedAt: number;
  pausedUntil: number;
  validUntil: number;
}

/** What a throttle needs, and has seen. Counts run from the throttle's beginning. */
export interface Demand {
  concurrency: number;
  active: number;
  waiting: number;
  /** Of the waiting ones, those that keep a delay. */
  paced: number;
  /** A request that keeps a delay has been let through, and has not left yet. */
  isStarting: boolean;
  /** When the last such request left. */
  pacedAt: number;
  pausedUntil: number;
  starts: number;
  overloads: number;
  successes: number;
}

/** The requests in flight in the whole process. Throttles that find it full take turns as room comes. */
export class RequestLimit {
  readonly #blocked = new Set<() => void>();
  #active = 0;

  constructor(private readonly most: number) {}

  take(retry: () => void): boolean {
    const hasRoom = this.#active < this.most;
    if (hasRoom) this.#active++;
    else this.#blocked.add(retry);
    return hasRoom;
  }

  release(): void {
    this.#active--;
    for (const retry of this.#blocked) {
      if (this.#active >= this.most) return;
      this.#blocked.delete(retry);
      retry();
    }
  }
}

/** Lets requests through to one host. While the host is overloaded it halves their number, then slowly raises it again. */
export class HostThrottle {
  readonly #waiting: Waiter[] = [];
  readonly #starting = new Set<Waiter>();
  readonly #seen = { concurrency: 1, pacedAt: -Infinity, pausedUntil: 0, starts: 0, overloads: 0, successes: 0 };
  #active = 0;
  #ceiling = Infinity;
  #lastStartAt = -Infinity;
  #quietUntil = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly limit: RequestLimit,
    /** None if this process has the host to itself. */
    public allowance?: Allowance,
  ) {}

  get isIdle(): boolean {
    return this.#active === 0 && this.#waiting.length === 0 && performance.now() > this.#quietUntil;
  }

  get load(): number {
    return this.#active + this.#waiting.length;
  }

  get demand(): Demand {
    const waiting = this.#waiting;
    const paced = waiting.filter(({ delayMs }) => delayMs > 0).length;
    return { ...this.#seen, active: this.#active, waiting: waiting.length, paced, isStarting: this.#starting.size > 0 };
  }

  allow(allowance: Allowance): void {
    this.allowance = allowance;
    this.#admit();
  }

  enter(waiter: Waiter): void {
    const rankOf = ({ isResource, isUrgent }: Waiter): number => (isResource ? 2 : isUrgent ? 1 : 0);
    const place = this.#waiting.findLastIndex((other) => rankOf(other) >= rankOf(waiter)) + 1;
    this.#waiting.splice(place, 0, waiter);
    this.#admit();
  }

  withdraw(waiter: Waiter): void {
    this.#waiting.splice(this.#waiting.indexOf(waiter), 1);
    this.#admit();
  }

  /** The delay counts again from the moment that a request has left. */
  noteSent(waiter: Waiter): void {
    this.#startDelay(waiter.delayMs);
    if (this.#starting.delete(waiter)) this.#admit();
  }

  pause(pauseMs: number): void {
    const seen = this.#seen;
    seen.pausedUntil = Math.max(seen.pausedUntil, performance.now() + pauseMs);
    this.#quietUntil = Math.max(this.#quietUntil, seen.pausedUntil);
  }

  leave(waiter: Waiter, hostSignal: HostSignal): void {
    const seen = this.#seen;
    this.#active--;
    this.#starting.delete(waiter);
    if (hostSignal?.kind === "overloaded") {
      seen.overloads++;
      this.#ceiling = afterOverload(this.#ceiling, waiter.concurrency);
      this.pause(hostSignal.pauseMs);
    } else if (hostSignal) {
      seen.successes++;
      this.#ceiling = afterSuccess(this.#ceiling);
    }
    this.limit.release();
    this.#admit();
  }

  #startDelay(delayMs: number): void {
    this.#lastStartAt = performance.now();
    if (delayMs > 0) this.#seen.pacedAt = this.#lastStartAt;
    this.#quietUntil = Math.max(this.#quietUntil, this.#lastStartAt + delayMs);
  }

  #isAllowed({ delayMs }: Waiter): boolean {
    const { allowance } = this;
    if (!allowance) return true;
    if (this.#active >= allowance.slots || performance.now() > allowance.validUntil) return false;
    return delayMs === 0 || (allowance.mayStart && this.#starting.size === 0);
  }

  readonly #admit = (): void => {
    clearTimeout(this.#timer);
    const { othersStartedAt = -Infinity, pausedUntil = 0 } = this.allowance ?? {};
    const pauseMs = Math.max(this.#seen.pausedUntil, pausedUntil) - performance.now();
    if (pauseMs > MAX_WAIT_MS) for (const waiter of this.#waiting.splice(0)) waiter.refuse(pauseMs);
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      this.#seen.concurrency = next.concurrency;
      if (this.#active >= Math.min(next.concurrency, Math.floor(this.#ceiling)) || !this.#isAllowed(next)) return;
      const startAt = Math.max(this.#lastStartAt, othersStartedAt) + next.delayMs;
      const waitMs = Math.max(this.#seen.pausedUntil, pausedUntil, startAt) - performance.now();
      if (waitMs > 0) {
        this.#timer = setTimeout(this.#admit, Math.min(Math.ceil(waitMs), MAX_WAIT_MS));
        return;
      }
      if (!this.limit.take(this.#admit)) return;
      if (!next.isResource) this.#startDelay(next.delayMs);
      if (next.delayMs > 0) this.#starting.add(next);
      this.#seen.starts++;
      this.#active++;
      this.#waiting.shift();
      next.admit();
    }
  };
}
