/** The documents that have a token, and its weighted frequency in each. */
export interface Frequencies {
  numbers: number[];
  frequencies: Float32Array;
}

/** One state of the index, as far as a token is concerned. */
export interface TokenSource {
  /** One more than the highest number. */
  size: number;
  /** How many numbers below that have no document. It grows with every removal. */
  gaps: number;
  /** Reads every occurrence. */
  read(): Frequencies & { occurrences: number };
  /** The documents from a number on that have the token, with a frequency for each, given the usual one. */
  estimate(from: number, usual: number): Frequencies;
  /** By number, 1 for each document that is there. */
  present(): Uint8Array;
}

interface Kept extends Frequencies, Pick<TokenSource, "size" | "gaps"> {
  readAt: number;
  /** The documents that it had when it was read, and its mean frequency in them. */
  count: number;
  usual: number;
}

/** Reading this many takes a few milliseconds. */
const LEAST_OCCURRENCES = 20_000;
const MOST_KEPT = 4_000_000;
const KEPT_MS = 60_000;
const MOST_GROWTH = 1.25;

/**
 * Carries the commonest tokens from one generation of the index to the next. FTS5 gives a token's occurrences only all
 * at once, which is too slow to repeat at each of a crawl's commits. It does tell quickly which of the new documents
 * have it. So what is found is always exact, and only the token's frequency in the newest documents is an estimate.
 */
export class CommonTokens {
  readonly #kept = new Map<string, Kept>();
  #estimatesExpireAt = Infinity;

  /** True, once, when scores that rest on estimates are due to be made exact. */
  takeExpiry(): boolean {
    const isDue = Date.now() >= this.#estimatesExpireAt;
    if (isDue) this.#estimatesExpireAt = Infinity;
    return isDue;
  }

  get(key: string, source: TokenSource): Frequencies {
    const kept = this.#kept.get(key);
    if (kept && Date.now() < kept.readAt + KEPT_MS && kept.numbers.length <= kept.count * MOST_GROWTH) {
      if (kept.gaps !== source.gaps) dropRemoved(kept, source.present());
      if (kept.size !== source.size) append(kept, source.estimate(kept.size, kept.usual));
      this.#estimatesExpireAt = Math.min(this.#estimatesExpireAt, kept.readAt + KEPT_MS);
      return Object.assign(kept, { size: source.size, gaps: source.gaps });
    }
    const { numbers, frequencies, occurrences } = source.read();
    this.#kept.delete(key);
    if (occurrences >= LEAST_OCCURRENCES) {
      const [{ size, gaps }, count] = [source, numbers.length];
      const usual = frequencies.reduce((sum, frequency) => sum + frequency, 0) / count;
      this.#kept.set(key, { numbers, frequencies, size, gaps, count, usual, readAt: Date.now() });
      this.#trim();
    }
    return { numbers, frequencies };
  }

  #trim(): void {
    let total = [...this.#kept.values()].reduce((sum, { count }) => sum + count, 0);
    for (const [key, { count, readAt }] of this.#kept) {
      if (total <= MOST_KEPT && Date.now() < readAt + KEPT_MS) return;
      this.#kept.delete(key);
      total -= count;
    }
  }
}

function dropRemoved(kept: Frequencies, present: Uint8Array): void {
  const { numbers, frequencies } = kept;
  kept.frequencies = frequencies.filter((_, index) => present[numbers[index] as number] === 1);
  kept.numbers = numbers.filter((number) => present[number] === 1);
}

function append(kept: Frequencies, added: Frequencies): void {
  const frequencies = new Float32Array(kept.numbers.length + added.numbers.length);
  frequencies.set(kept.frequencies);
  frequencies.set(added.frequencies, kept.numbers.length);
  Object.assign(kept, { numbers: kept.numbers.concat(added.numbers), frequencies });
}
