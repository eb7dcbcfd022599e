interface InLane {
  lane: string;
}

/** Counts the jobs in hand by lane, and says when one needs more so soon that it is worth an early commit. */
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

  /** A lane that got fewer jobs than it had room for has none left, unless the claim may have missed some. */
  endClaim(claimed: InLane[], perLane: number, mayHaveMissed: boolean): void {
    for (const { lane } of claimed) this.#inHand.set(lane, this.#count(lane) + 1);
    this.#stocked.clear();
    for (const [lane, count] of this.#inHand) if (mayHaveMissed || count >= perLane) this.#stocked.add(lane);
  }

  /** Takes note of a finished job and the jobs that it added. Gives true if a claim is due. */
  finish(lane: string, added: InLane[]): boolean {
    const left = this.#count(lane) - 1;
    const finished = (this.#finishedSinceClaim.get(lane) ?? 0) + 1;
    this.#finishedSinceClaim.set(lane, finished);
    if (left === 0) this.#inHand.delete(lane);
    else this.#inHand.set(lane, left);
    for (const job of added) this.#stocked.add(job.lane);
    return (
      this.#inHand.size === 0 ||
      (this.#stocked.has(lane) && finished * 2 >= left) ||
      added.some((job) => this.#count(job.lane) < this.concurrency)
    );
  }

  #count(lane: string): number {
    return this.#inHand.get(lane) ?? 0;
  }
}
