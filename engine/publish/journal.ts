import type { CacheEntry, Changes, Collision, RunState } from "../contracts/run-store.ts";
import { StaleWorkError } from "../contracts/sharing.ts";
import { addChanges, noChanges } from "./changes.ts";

/** Collects the changes of many jobs, to commit them together. */
export class Journal {
  #pending: Partial<Changes>[] = [];
  /** Cache entries that the store does not have yet. */
  readonly #unwritten = new Map<string, CacheEntry>();
  #lastCommit = Promise.resolve();

  constructor(
    private readonly state: Pick<RunState, "cached" | "shared">,
    private readonly writer: Pick<RunState, "commit">,
    private readonly onCommit: (changes: Changes, collisions: Collision[]) => unknown,
  ) {}

  get isEmpty(): boolean {
    return this.#pending.length === 0;
  }

  /** Whatever is added in one call commits atomically. */
  add(changes: Partial<Changes>): void {
    this.#pending.push(changes);
    for (const entry of changes.cache ?? []) this.#unwritten.set(entry.key, entry);
  }

  cached(key: string): Promise<CacheEntry | undefined> {
    const entry = this.#unwritten.get(key);
    return entry ? Promise.resolve(entry) : this.state.cached(key);
  }

  /**
   * Runs an action that asks a server and caches the answer, while no other process does so for the same key. The
   * action must look in the cache first, since another process may just have had its turn.
   */
  async exclusively<Result>(key: string, action: () => Promise<Result>): Promise<Result> {
    const { shared } = this.state;
    if (!shared) return action();
    await shared.reserve(key);
    return action().finally(() => this.add({ released: [key] }));
  }

  /** Resolves when all that was added before the call is in the store. After a failure nothing more is committed. */
  commit(): Promise<void> {
    return (this.#lastCommit = this.#lastCommit.then(() => this.#commit()));
  }

  async #commit(): Promise<void> {
    if (this.isEmpty) return;
    const { changes, collisions } = await this.#write(this.#pending.splice(0));
    for (const entry of changes.cache) if (this.#unwritten.get(entry.key) === entry) this.#unwritten.delete(entry.key);
    await this.onCommit(changes, collisions);
  }

  /** What came of a job that has passed to another process is dropped. */
  async #write(parts: Partial<Changes>[]): Promise<{ changes: Changes; collisions: Collision[] }> {
    const changes = noChanges();
    for (const part of parts) addChanges(changes, part);
    try {
      return { changes, collisions: await this.writer.commit(changes) };
    } catch (error) {
      if (!(error instanceof StaleWorkError)) throw error;
      return this.#write(
        parts.filter(({ finished = [], parked = [] }) => ![...finished, ...parked].some((id) => error.jobs.has(id))),
      );
    }
  }
}
