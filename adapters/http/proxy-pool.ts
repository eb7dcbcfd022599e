const FIRST_REST_MS = 30_000;
const LONGEST_REST_MS = 10 * 60_000;
/** A timeout or a broken connection may be the site's fault. So many in a row are taken for the proxy's. */
const DOUBTS_TO_REST = 3;

interface Health {
  doubts: number;
  rests: number;
  restsUntil: number;
}

/** Proxies that take requests in rotation. One that fails is rested, for twice as long each time. */
export class ProxyPool {
  /** The one that was used longest ago comes first. */
  readonly #health = new Map<URL, Health>();

  constructor(proxies: URL[]) {
    for (const proxy of proxies) this.#health.set(proxy, { doubts: 0, rests: 0, restsUntil: 0 });
  }

  /** If all are resting it gives the one that is due first: a request never goes without a proxy. */
  next(tried: readonly URL[] = []): URL | undefined {
    const now = performance.now();
    let best: [URL, Health] | undefined;
    for (const entry of this.#health) {
      if (tried.includes(entry[0])) continue;
      if (!best || entry[1].restsUntil < best[1].restsUntil) best = entry;
      if (best[1].restsUntil <= now) break;
    }
    if (!best) return undefined;
    this.#health.delete(best[0]);
    this.#health.set(...best);
    return best[0];
  }

  note(proxy: URL, result: "worked" | "doubtful" | "failed"): void {
    const health = this.#health.get(proxy);
    const now = performance.now();
    if (!health) return;
    if (result === "worked") health.doubts = health.rests = health.restsUntil = 0;
    // The requests that were under way together count once.
    else if (health.restsUntil <= now && (result === "failed" || ++health.doubts >= DOUBTS_TO_REST))
      health.restsUntil = now + Math.min(LONGEST_REST_MS, FIRST_REST_MS * 2 ** health.rests++);
  }
}
