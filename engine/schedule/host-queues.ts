interface OfHost {
  host: string;
}

/** Counts the jobs in hand by host, and says when one needs more so soon that it is worth an early commit. */
export class HostQueues {
  readonly #inHand = new Map<string, number>();
  readonly #finishedSinceClaim = new Map<string, number>();
  /** HostQueues of which the store may have ready jobs. */
  readonly #stocked = new Set<string>();

  /** `concurrency` is the requests at once to one host. */
  constructor(private readonly concurrency: number) {}

  get inHand(): ReadonlyMap<string, number> {
    return this.#inHand;
  }

  beginClaim(): void {
    this.#finishedSinceClaim.clear();
  }

  /** A host that got fewer jobs than it had room for has none left, unless the claim may have missed some. */
  endClaim(claimed: OfHost[], perHost: number, mayHaveMissed: boolean): void {
    for (const { host } of claimed) this.#inHand.set(host, this.#count(host) + 1);
    this.#stocked.clear();
    for (const [host, count] of this.#inHand) if (mayHaveMissed || count >= perHost) this.#stocked.add(host);
  }

  /** Takes note of a finished job and the jobs that it added. Gives true if a claim is due. */
  finish(host: string, added: OfHost[]): boolean {
    const left = this.#count(host) - 1;
    const finished = (this.#finishedSinceClaim.get(host) ?? 0) + 1;
    this.#finishedSinceClaim.set(host, finished);
    if (left === 0) this.#inHand.delete(host);
    else this.#inHand.set(host, left);
    for (const job of added) this.#stocked.add(job.host);
    return (
      this.#inHand.size === 0 ||
      (this.#stocked.has(host) && finished * 2 >= left) ||
      added.some((job) => this.#count(job.host) < this.concurrency)
    );
  }

  #count(host: string): number {
    return this.#inHand.get(host) ?? 0;
  }
}
