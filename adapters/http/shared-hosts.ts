import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { HostEntry, HostLedger } from "../../engine/contracts/sharing.ts";
import { UnavailableError } from "../../engine/errors.ts";
import { Notifier } from "../../engine/waiting.ts";
import type { Allowance, Demand, HostThrottle } from "./host-throttle.ts";
import { divide, type HostState } from "./host-shares.ts";

/** How soon a process learns that another wants a share, or was told to wait. */
const LOOK_INTERVAL_MS = 50;
const NOTHING_YET = { starts: 0, overloads: 0, successes: 0, pacedAt: -Infinity };

/** When the ledger was read: by its own clock, and between two moments of this process's. */
interface Reading {
  now: number;
  from: number;
  to: number;
}

interface Proposal extends HostEntry<HostState> {
  hasChanged: boolean;
  /** Called once the ledger has the state. */
  confirm(): void;
}

/** Keeps this process's share of each host that it is using. Without the ledger the shares lapse, and requests wait. */
export class SharedHosts {
  readonly #process = randomUUID();
  readonly #throttles = new Map<string, HostThrottle>();
  readonly #reported = new WeakMap<HostThrottle, Demand>();
  readonly #notifier = new Notifier();
  #loop: Promise<void> | undefined;
  #isClosing = false;

  constructor(
    private readonly ledger: HostLedger,
    /** Told of trouble that waiting will not cure. */
    private readonly onFailure: (error: unknown) => void,
  ) {}

  engage(host: string, throttle: HostThrottle, isUrgent: boolean): void {
    this.#throttles.set(host, throttle);
    if (isUrgent) this.#notifier.notify();
    this.#loop ??= this.#keepUp();
  }

  /** Gives the shares back, so that the others need not wait for them to lapse. */
  async close(): Promise<void> {
    this.#isClosing = true;
    this.#notifier.notify();
    await this.#loop;
  }

  async #keepUp(): Promise<void> {
    for (let triesLeft = 3; this.#throttles.size > 0 && triesLeft > 0; triesLeft -= Number(this.#isClosing)) {
      await this.#notifier.wait(LOOK_INTERVAL_MS);
      await nextTurn();
      await this.#negotiate().catch((error: unknown) => error instanceof UnavailableError || this.onFailure(error));
    }
    this.#loop = undefined;
  }

  async #negotiate(): Promise<void> {
    const from = performance.now();
    const { now, entries } = await this.ledger.read<HostState>([...this.#throttles.keys()]);
    const reading = { now, from, to: performance.now() };
    const proposals = entries.flatMap((entry) => this.#propose(entry, reading) ?? []);
    for (const proposal of proposals) if (!proposal.hasChanged) proposal.confirm();
    const changed = proposals.filter(({ hasChanged }) => hasChanged);
    if (changed.length === 0) return;
    const written = await this.ledger.write(changed);
    for (const proposal of changed) if (written.has(proposal.host)) proposal.confirm();
    if (written.size < changed.length) this.#notifier.notify();
  }

  /** A share shrinks at once, and grows only when the ledger has it. Times are converted so as to err on the polite side. */
  #propose(entry: HostEntry<HostState>, { now, from, to }: Reading): Proposal | undefined {
    const { host, state: before = { shares: {} } } = entry;
    const throttle = this.#throttles.get(host);
    if (!throttle?.allowance) return undefined;
    const [total, reported] = [throttle.demand, this.#reported.get(throttle) ?? NOTHING_YET];
    const demand: Demand = {
      ...total,
      starts: total.starts - reported.starts,
      overloads: total.overloads - reported.overloads,
      successes: total.successes - reported.successes,
      pacedAt: total.pacedAt > reported.pacedAt ? total.pacedAt + now - from : -Infinity,
      pausedUntil: total.pausedUntil + now - from,
    };
    const { state, allowance: given } = divide(before, demand, {
      process: this.#process,
      now,
      termMs: this.ledger.termMs,
    });
    const allowance: Allowance = {
      ...given,
      othersStartedAt: given.othersStartedAt - now + to,
      pausedUntil: given.pausedUntil - now + to,
      validUntil: given.validUntil - now + from,
    };
    const old = throttle.allowance;
    throttle.allowance = {
      ...allowance,
      slots: Math.min(old.slots, allowance.slots),
      mayStart: old.mayStart && allowance.mayStart,
      validUntil: Math.min(old.validUntil, allowance.validUntil),
    };
    return {
      ...entry,
      state,
      hasChanged: !isDeepStrictEqual(JSON.parse(JSON.stringify(state)), before),
      confirm: () => {
        this.#reported.set(throttle, total);
        throttle.allow(allowance);
        const isDone = !state.shares[this.#process] && throttle.load === 0;
        if (isDone && this.#throttles.get(host) === throttle) this.#throttles.delete(host);
      },
    };
  }
}
