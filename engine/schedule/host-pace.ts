const WINDOW_MS = 1000;

/**
 * How many jobs each host has finished in the last second or two. A process that shares a run holds no more than that in
 * reserve, or on a slow host the jobs that it takes over from a dead one would wait long behind its own.
 */
export class HostPace {
  #current = new Map<string, number>();
  #previous = new Map<string, number>();
  #since = performance.now();

  finished(host: string): void {
    this.#current.set(host, (this.#current.get(host) ?? 0) + 1);
  }

  /** The jobs in hand, less up to `most` for each host's pace. */
  discount(inHand: ReadonlyMap<string, number>, most: number): Map<string, number> {
    const now = performance.now();
    if (now - this.#since > WINDOW_MS)
      [this.#previous, this.#current, this.#since] = [this.#current, new Map<string, number>(), now];
    const busy = new Map(inHand);
    for (const host of new Set([...this.#previous.keys(), ...this.#current.keys()])) {
      const pace = (this.#previous.get(host) ?? 0) + (this.#current.get(host) ?? 0);
      busy.set(host, (inHand.get(host) ?? 0) - Math.min(most, pace));
    }
    return busy;
  }
}
