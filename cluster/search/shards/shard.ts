import { statSync } from "node:fs";
import path from "node:path";
import { WordLists } from "../../../search/assist/word-lists.ts";
import { SearchError } from "../../../search/errors.ts";
import type { Size } from "../../../search/query/bm25.ts";
import { Reader } from "../../../search/reader.ts";
import { INDEX_FILE, Store, totalsOf } from "../../../search/store/schema.ts";
import { Settings } from "../../../search/store/settings.ts";
import { Writer } from "../../../search/store/writer.ts";
import { type Answers, answersOf } from "./answers.ts";
import { progressOf, slotsBeingBuilt } from "./progress.ts";
import { slotOf } from "./slots.ts";

/** What a shard can answer for. */
export interface Holdings extends Size {
  store: string;
  slots: number[];
  sequence: number;
  fields: string[];
}

export type Question = { [Name in keyof Answers]: [Name, ...Parameters<Answers[Name]>] }[keyof Answers];

export interface Questions {
  slots: number[];
  /** The size of all shards together. */
  whole: Size;
  questions: Question[];
}

/** The settings that every query needs, made ready. */
export interface Preferences {
  lists: WordLists;
  fieldWeights: Map<string, number>;
  isLogging: boolean;
}

/** Reads one node's shard of an index, which its Follower writes. */
export class Shard {
  readonly #store: Store;
  readonly #reader: Reader;
  /** By a document's number, which is never used twice. */
  readonly #slots: number[] = [];
  #preferences: (Preferences & { version: string }) | undefined;

  constructor(private readonly folder: string) {
    this.#store = new Store(folder, INDEX_FILE);
    new Writer(this.#store).finishUpgrade();
    this.#reader = new Reader(this.#store);
  }

  holdings(): Holdings {
    return this.#store.read(() => {
      const { store, slots, sequence } = progressOf(this.#store);
      const { documents, length } = totalsOf(this.#store);
      return { store, slots, sequence, documents, length, fields: this.#store.column("select name from fields") };
    });
  }

  /** Refuses, with the code `moved`, if it no longer has all the slots. */
  answer({ slots, whole, questions }: Questions): unknown[] {
    return this.#reader.read((searcher) => {
      const progress = progressOf(this.#store);
      const held = new Set(progress.slots);
      if (!slots.every((slot) => held.has(slot))) throw new SearchError("moved", "a slot has moved to another node");
      const hasOthers = held.size + slotsBeingBuilt(progress).length > slots.length;
      const answers = answersOf(searcher, hasOthers ? this.#isIn(new Set(slots)) : undefined);
      return questions.map(([name, ...args]) => (answers[name] as (...args: unknown[]) => unknown)(...args));
    }, whole);
  }

  measure(): { words: number; bytes: number } {
    const [words = 0] = this.#store.column<number>("select count(*) from words");
    return { words, bytes: statSync(path.join(this.folder, INDEX_FILE)).size };
  }

  preferences(): Preferences {
    return this.#store.read(() => {
      const progress = progressOf(this.#store);
      const version = `${progress.store} ${progress.settings}`;
      if (this.#preferences?.version === version) return this.#preferences;
      const settings = new Settings(this.#store);
      const [lists, fieldWeights] = [new WordLists(settings), settings.weights("field")];
      return (this.#preferences = { version, lists, fieldWeights, isLogging: settings.logging });
    });
  }

  close(): void {
    this.#store.close();
  }

  #isIn(slots: Set<number>): (number: number) => boolean {
    const sql = "select number, id from documents where number >= ? order by number";
    for (const { number, id } of this.#store.all<{ number: number; id: string }>(sql, this.#slots.length))
      this.#slots[number] = slotOf(id);
    return (number) => slots.has(this.#slots[number] as number);
  }
}
