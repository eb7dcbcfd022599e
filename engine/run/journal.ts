import type { CacheEntry, Changes, RunState } from "../contracts/run-store.ts";
import { addChanges, noChanges } from "./changes.ts";

/** Collects the changes of many jobs, to commit them together. */
export class Journal {
  #pending: Changes | undefined;
  /** Cache entries that the store does not have yet. */
  readonly #unwritten = new Map<string, CacheEntry>();

  constructor(
    private readonly state: RunState,
    private readonly onCommit: (changes: Changes) => void,
  ) {}

  get isEmpty(): boolean {
    return this.#pending === undefined;
  }

  /** Whatever is added in one call commits atomically. */
  add(changes: Partial<Changes>): void {
    addChanges((this.#pending ??= noChanges()), changes);
    for (const entry of changes.cache ?? []) this.#unwritten.set(entry.key, entry);
  }

  async cached(key: string): Promise<CacheEntry | undefined> {
    return this.#unwritten.get(key) ?? (await this.state.cached(key));
  }

  async commit(): Promise<void> {
    const changes = this.#pending;
    if (!changes) return;
    this.#pending = undefined;
    await this.state.commit(changes);
    for (const entry of changes.cache) if (this.#unwritten.get(entry.key) === entry) this.#unwritten.delete(entry.key);
    this.onCommit(changes);
  }
}
