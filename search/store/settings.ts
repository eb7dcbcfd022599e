import { markChanged, type Store } from "./schema.ts";
import {
  keyOf,
  loggingSetting,
  type Setting,
  type WeightKind,
  weightSetting,
  weightsFrom,
  type WordList,
  wordSetting,
} from "./setting.ts";
import { Vocabulary } from "./vocabulary.ts";

export type { WeightKind, WordList };

/** Not a setting: under this name a share of a cluster's index notes how far it has come. */
export const SHARE_LIST = "share";

/** What an administrator sets. It is stored with the index, and holds from the next search on. */
export class Settings {
  constructor(private readonly store: Store) {}

  words(list: WordList): string[] {
    return [...this.#read(list).values()];
  }

  addWords(list: WordList, entries: string[]): void {
    this.#put(entries.map((entry) => wordSetting(list, entry)));
  }

  /** Gives the number that were there. */
  removeWords(list: WordList, entries: string[]): number {
    const sql = "delete from settings where list = ? and key = ?";
    return this.#change(() => entries.filter((entry) => this.store.run(sql, list, keyOf(list, entry)).changes).length);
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
      this.store.run("delete from settings where list != ?", SHARE_LIST);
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
        if (list === "dictionary" && vocabulary.countOf(key) === undefined)
          vocabulary.addWords(JSON.stringify({ [key]: 1 }));
      }
    });
  }

  #change<Result>(work: () => Result): Result {
    return this.store.write(() => {
      markChanged(this.store);
      return work();
    });
  }
}
