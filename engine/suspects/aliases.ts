const MOST_PAGES = 500;

/** How many addresses a site gives its ordinary pages. Where each has several, a page that repeats is nothing odd. */
export class Aliases {
  /** By fingerprint, for the first pages of a run. */
  readonly #addresses = new Map<number, number>();

  note(fingerprint: number): void {
    const count = this.#addresses.get(fingerprint) ?? 0;
    if (count > 0 || this.#addresses.size < MOST_PAGES) this.#addresses.set(fingerprint, count + 1);
  }

  /** The median, which one page at many addresses does not move. */
  get usual(): number {
    const counts = [...this.#addresses.values()].sort((a, b) => a - b);
    return counts[(counts.length - 1) >> 1] ?? 1;
  }
}
