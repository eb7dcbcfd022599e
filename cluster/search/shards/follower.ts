import { isDeepStrictEqual } from "node:util";
import { INDEX_FILE, Store, totalsOf } from "../../../search/store/schema.ts";
import type { Setting } from "../../../search/store/setting.ts";
import { Settings } from "../../../search/store/settings.ts";
import { type Entry, Writer } from "../../../search/store/writer.ts";
import { NO_PROGRESS, noteProgress, type Progress, progressOf, slotsBeingBuilt } from "./progress.ts";
import { slotOf } from "./slots.ts";

export interface Head {
  store: string;
  /** Rises with every change. No change commits before one with a lower number. */
  sequence: number;
  settings: number;
  rebuilds: number;
}

export interface Changes {
  put: Entry[];
  removed: string[];
  /** These are all the changes up to this number. */
  sequence: number;
  /** No more had been made. */
  isLast: boolean;
}

/** The store of all documents, which the shards follow. */
export interface ChangeSource {
  head(): Promise<Head>;
  settings(): Promise<Setting[]>;
  /** The next documents that have changed in each slot since its number, as they are now. */
  changes(after: Record<number, number>): Promise<Changes>;
}

/** Copies some slots of the shared store into the index in a folder, and keeps them up to date. */
export class Follower {
  readonly #store: Store;
  readonly #writer: Writer;
  #rebuilding: Promise<void> | undefined;
  #failure: Error | undefined;

  constructor(
    folder: string,
    private readonly source: ChangeSource,
  ) {
    this.#store = new Store(folder, INDEX_FILE);
    this.#writer = new Writer(this.#store);
    this.#writer.finishUpgrade();
  }

  get progress(): Progress {
    return progressOf(this.#store);
  }

  get documents(): number {
    return totalsOf(this.#store).documents;
  }

  /** Takes one batch for the slots that it has, and one for those that it wants. Gives true if that was all. */
  async step(wanted: number[]): Promise<boolean> {
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure;
    const head = await this.followSettings();
    if (this.progress.rebuilds !== head.rebuilds) this.#rebuilding ??= this.#rebuild(head);
    const isCurrent = await this.#followSlots(head);
    return (await this.#buildSlots(wanted)) && isCurrent;
  }

  /** The word lists and weights, of which every shard has all. Gives the head that they belong to. */
  async followSettings(): Promise<Head> {
    // Read first: another process could otherwise take the shard beyond this head.
    const start = this.progress;
    const head = await this.source.head();
    // The database has been replaced, or restored from a backup.
    if (start.store !== head.store || start.sequence > head.sequence)
      this.#advance(start, { ...NO_PROGRESS, store: head.store, rebuilds: head.rebuilds }, () =>
        this.#writer.remove(this.#store.column("select id from documents")),
      );
    for (let before; (before = this.progress).settings < head.settings;) {
      const settings = await this.source.settings();
      this.#advance(before, { settings: head.settings }, () => new Settings(this.#store).replaceAll(settings));
    }
    return head;
  }

  drop(dropped: number[]): void {
    if (dropped.length === 0) return;
    const before = this.progress;
    const gone = new Set(dropped);
    const slots = before.slots.filter((slot) => !gone.has(slot));
    const building = Object.fromEntries(Object.entries(before.building).filter(([slot]) => !gone.has(Number(slot))));
    this.#advance(before, { slots, building }, () =>
      this.#writer.remove(this.#store.column<string>("select id from documents").filter((id) => gone.has(slotOf(id)))),
    );
  }

  tidy(): Promise<void> {
    return this.#writer.mergeSegments();
  }

  async close(): Promise<void> {
    await this.#rebuilding;
    this.#store.close();
  }

  async #followSlots(head: Head): Promise<boolean> {
    const before = this.progress;
    if (before.sequence >= head.sequence) return true;
    if (before.slots.length === 0) return this.#advance(before, { sequence: head.sequence });
    const changes = await this.source.changes(Object.fromEntries(before.slots.map((slot) => [slot, before.sequence])));
    // The settings have been read only as far as the head.
    const sequence = Math.min(changes.sequence, head.sequence);
    return this.#advance(before, { sequence }, () => this.#apply(changes)) && changes.isLast;
  }

  async #buildSlots(wanted: number[]): Promise<boolean> {
    const before = this.progress;
    const missing = wanted.filter((slot) => !before.slots.includes(slot));
    const after: Progress["building"] = { ...Object.fromEntries(missing.map((slot) => [slot, 0])), ...before.building };
    const slots = slotsBeingBuilt({ ...before, building: after });
    if (slots.length === 0) return true;
    const changes = await this.source.changes(after);
    const reached = slots.map((slot) => [slot, Math.max(after[slot] ?? 0, changes.sequence)] as const);
    const next = changes.isLast
      ? { slots: [...before.slots, ...slots], building: {} }
      : { building: Object.fromEntries(reached) };
    return this.#advance(before, next, () => this.#apply(changes)) && changes.isLast;
  }

  /** Changes go on being taken meanwhile. */
  async #rebuild({ rebuilds }: Head): Promise<void> {
    try {
      await this.#writer.rebuild();
      this.#advance(this.progress, { rebuilds });
    } catch (error) {
      this.#failure = error as Error;
    }
    this.#rebuilding = undefined;
  }

  #apply({ put, removed }: Changes): void {
    this.#writer.remove(removed);
    this.#writer.put(put);
  }

  /** Does nothing, and gives false, if another process that uses the folder has moved on since `before`. */
  #advance(before: Progress, next: Partial<Progress>, work?: () => unknown): boolean {
    return this.#store.write(() => {
      if (!isDeepStrictEqual(this.progress, before)) return false;
      work?.();
      noteProgress(this.#store, { ...before, ...next });
      return true;
    });
  }
}
