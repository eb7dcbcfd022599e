/**
 * Lets synchronous code depend on answers that come over a network. The code is run with a guess in place of each
 * answer that is missing; all those are then fetched at once, and it is run again, until it has needed no guess.
 */
export class Replay {
  readonly #known = new Map<string, unknown>();
  readonly #missing = new Map<string, () => Promise<unknown>>();

  /** The guess never reaches a result. A good one saves rounds. */
  fact<Answer>(question: unknown[], guess: Answer, fetch: () => Promise<Answer>): Answer {
    const key = JSON.stringify(question);
    if (this.#known.has(key)) return this.#known.get(key) as Answer;
    this.#missing.set(key, fetch);
    return guess;
  }

  /** `work` must have no effects. */
  async settle<Result>(work: () => Result): Promise<Result> {
    for (;;) {
      try {
        const result = work();
        if (this.#missing.size === 0) return result;
      } catch (error) {
        if (this.#missing.size === 0) throw error;
      }
      const missing = [...this.#missing];
      this.#missing.clear();
      await Promise.all(missing.map(async ([key, fetch]) => this.#known.set(key, await fetch())));
    }
  }
}
