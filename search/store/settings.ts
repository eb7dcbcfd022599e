import { markChanged, type Store } from "./schema.ts";
import {
  entriesIn,
  isSearchable,
  keysOf,
  loggingSetting,
  type Setting,
  type WeightKind,
  weightSetting,
  weightsFrom,
  type WordList,
  wordSettings,
} from "./setting.ts";
import { Vocabulary } from "./vocabulary.ts";

export type { WeightKind, WordList };

/** Not a setting: under this name a shard of a cluster's index notes how far it has come. */
export const SHARD_LIST = "share";

/** What an administrator sets. It is stored with the index, and holds from the next search on. */
export class Settings {
  constructor(private readonly store: Store) {}

  words(list: WordList): string[] {
    return [...this.#read(list).values()];
  }

  addWords(list: WordList, entries: string[]): void {
    this.#put(wordSettings(list, entries));
  }

  /** Gives the number that were there. */
  removeWords(list: WordList, entries: string[]): number {
    return this.#change(() => keysOf(list, entries).filter((key) => this.#remove(list, key)).length);
  }

  /** For an index in the first format, which took words between commas as one. */
  splitJoinedWords(): void {
    for (const list of ["blocked", "dictionary"] as const)
      for (const [key, value] of this.#read(list)) {
        const words = entriesIn(list, [value]);
        if (words.length > 1 && this.#remove(list, key)) this.addWords(list, words.filter(isSearchable));
      }
  }

  weights(kind: WeightKind): Map<string, number> {
    return weightsFrom(kind, this.#read(kind));
  }

  setWeight(kind: WeightKind, name: string, weight: number | string): void {
    this.#put([weightSetting(kind, name, weight)]);
  }

  /** Whether queries and clicks are recorded. */
  get logging(): boolean {
    return this.#read("switch").get("log") !== "off";
  }

  set logging(isOn: boolean) {
    this.#put([loggingSetting(isOn)]);
  }

  /** Makes these the only settings. */
  replaceAll(settings: Setting[]): void {
    this.#change(() => {
      for (const key of this.#read("dictionary").keys()) this.#remove("dictionary", key);
      this.store.run("delete from settings where list != ?", SHARD_LIST);
      this.#put(settings);
    });
  }

  #read(list: string): Map<string, string> {
    const rows = this.store.all<{ key: string; value: string }>("select key, value from settings where list = ?", list);
    return new Map(rows.map(({ key, value }) => [key, value]));
  }

  #put(settings: Setting[]): void {
    const vocabulary = new Vocabulary(this.store);
    this.#change(() => {
      for (const { list, key, value } of settings) {
        this.store.run("insert or replace into settings values (?, ?, ?)", list, key, value);
        if (list === "dictionary") vocabulary.addOwnWord(key);
      }
    });
  }

  #remove(list: WordList, key: string): boolean {
    if (list === "dictionary") new Vocabulary(this.store).removeOwnWord(key);
    return this.store.run("delete from settings where list = ? and key = ?", list, key).changes > 0;
  }

  #change<Result>(work: () => Result): Result {
    return this.store.write(() => {
      markChanged(this.store);
      return work();
    });
  }
}
