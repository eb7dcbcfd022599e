import { COLUMNS, toWeight } from "../document.ts";
import { SearchError } from "../errors.ts";
import { foldName } from "../text/fold.ts";
import { phraseOf } from "../text/tokens.ts";
import { markChanged, type Store } from "./schema.ts";
import { Vocabulary } from "./vocabulary.ts";

/** An entry of `synonyms` is a group of words between commas. */
export type WordList = "blocked" | "dictionary" | "synonyms";
export type WeightKind = "field" | "source" | "document";

export const membersOf = (group: string): string[] =>
  group
    .split(/[,，;；、=\t]/)
    .map((word) => word.trim())
    .filter(Boolean);

/** What an administrator sets. It is stored with the index, and holds from the next search on. */
export class Settings {
  constructor(private readonly store: Store) {}

  words(list: WordList): string[] {
    return [...this.#read(list).values()];
  }

  addWords(list: WordList, entries: string[]): void {
    this.#change(() => {
      for (const entry of entries) {
        const words = list === "synonyms" ? membersOf(entry) : [entry.trim()];
        if (list === "synonyms" && words.length < 2)
          throw new SearchError("bad-word", `"${entry}" is no group of synonyms; write two or more, between commas`);
        if (words.some((word) => phraseOf(word).length === 0))
          throw new SearchError("bad-word", `"${entry}" has a word without a letter or digit, which no query can have`);
        this.#set(list, keyOf(list, entry), words.join(", "));
        if (list === "dictionary")
          new Vocabulary(this.store).add({ words: JSON.stringify({ [keyOf(list, entry)]: 1 }), characters: "{}" });
      }
    });
  }

  /** Gives the number that were there. */
  removeWords(list: WordList, entries: string[]): number {
    const sql = "delete from settings where list = ? and key = ?";
    return this.#change(() => entries.filter((entry) => this.store.run(sql, list, keyOf(list, entry)).changes).length);
  }

  weights(kind: WeightKind): Map<string, number> {
    const defaults = kind === "field" ? COLUMNS.map(({ field, weight }) => [field, weight] as const) : [];
    return new Map([...defaults, ...[...this.#read(kind)].map(([name, value]) => [name, Number(value)] as const)]);
  }

  setWeight(kind: WeightKind, name: string, weight: number | string): void {
    if (kind === "field" && !COLUMNS.some(({ field }) => field === name)) {
      const known = COLUMNS.map(({ field }) => field).join(", ");
      throw new SearchError("bad-weight", `the field "${name}" has no weight of its own; choose from ${known}`);
    }
    this.#change(() => this.#set(kind, kind === "source" ? foldName(name) : name, String(toWeight(weight))));
  }

  /** Whether queries and clicks are recorded. */
  get logging(): boolean {
    return this.#read("switch").get("log") !== "off";
  }

  set logging(isOn: boolean) {
    this.#change(() => this.#set("switch", "log", isOn ? "on" : "off"));
  }

  #read(list: string): Map<string, string> {
    const rows = this.store.all<{ key: string; value: string }>("select key, value from settings where list = ?", list);
    return new Map(rows.map(({ key, value }) => [key, value]));
  }

  #set(list: string, key: string, value: string): void {
    this.store.run("insert or replace into settings values (?, ?, ?)", list, key, value);
  }

  #change<Result>(work: () => Result): Result {
    return this.store.write(() => {
      markChanged(this.store);
      return work();
    });
  }
}

function keyOf(list: WordList, entry: string): string {
  return list === "synonyms" ? membersOf(entry).map(foldName).sort().join(",") : foldName(entry);
}
