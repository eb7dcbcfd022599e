import { distance } from "fastest-levenshtein";
import { syllablesOf } from "../text/packages.ts";
import type { Store } from "./schema.ts";
import type { Tally } from "./tally.ts";

/** Sorts after every character, and so ends the range of a prefix. */
export const LAST = "\u{10ffff}";

/** People type 略 both as lue and as lve. */
export const pinyinKey = (letters: string): string => letters.replace(/([ln])ve/g, "$1ue");

/**
 * The words of the documents, and in roughly how many each was seen. A removal leaves them until the next rebuild, so
 * whoever offers a word asks the postings for its hits first. The counts of characters are exact, since ranking uses them.
 */
export class Vocabulary {
  constructor(private readonly store: Store) {}

  addWords(words: Tally["words"]): void {
    const { store } = this;
    store.run(
      `insert into words select key, iif(key >= char(0x2e80), '', null), null, value, epoch from json_each(?), totals
       where true on conflict do update set count = iif(epoch = excluded.epoch, count, 0) + excluded.count, epoch = excluded.epoch`,
      words,
    );
    for (const word of store.column<string>("select word from words where pinyin = ''")) {
      const syllables = syllablesOf(word);
      const initials = syllables.map(([first]) => first).join("");
      const pinyin = pinyinKey(syllables.join("")) || null;
      store.run("update words set pinyin = ?, initials = ? where word = ?", pinyin, initials, word);
    }
  }

  /** A word of the administrator's dictionary has the count 0 unless the documents have given it too. */
  addOwnWord(word: string): void {
    if (this.countOf(word) === undefined) this.addWords(JSON.stringify({ [word]: 0 }));
  }

  removeOwnWord(word: string): void {
    this.store.run("delete from words where word = ? and count = 0", word);
  }

  dropOlderThan(epoch: number): void {
    const own = "select key from settings where list = 'dictionary'";
    this.store.run(`delete from words where epoch < ? and word not in (${own})`, epoch);
    this.store.run("update words set count = 0 where epoch < ?", epoch);
  }

  countCharacters(characters: Tally["characters"], sign: 1 | -1): void {
    this.store.run(
      `insert into characters select key, value * ? from json_each(?)
       where true on conflict do update set count = count + excluded.count`,
      sign,
      characters,
    );
  }

  /** How many documents have a character, and how many there are. */
  spreadOf(character: string): [having: number, all: number] {
    const countOf = (code: number): number =>
      this.store.column<number>("select count from characters where code = ?", code)[0] ?? 0;
    return [countOf(character.charCodeAt(0)), countOf(0)];
  }

  countOf(word: string): number | undefined {
    return this.store.column<number>("select count from words where word = ?", word)[0];
  }

  /** The commonest first, as in all that follow. */
  withKey(key: "pinyin" | "initials", letters: string): string[] {
    return this.store.column(`select word from words where ${key} = ? order by count desc limit 20`, letters);
  }

  startingWith(key: "word" | "pinyin" | "initials", prefix: string, limit: number): string[] {
    const sql = `select word from words where ${key} >= ? and ${key} < ? order by count desc, length(word) desc limit ?`;
    return this.store.column(sql, prefix, prefix + LAST, limit);
  }

  /** The words within so many edits. Two letters that changed places are one edit. */
  near(word: string, edits: number): string[] {
    const swaps = Array.from(
      { length: word.length - 1 },
      (_, at) => word.slice(0, at) + word.charAt(at + 1) + word.charAt(at) + word.slice(at + 2),
    );
    const isNear = (other: string): boolean => {
      const apart = distance(word, other);
      return apart <= edits || (apart === edits + 1 && swaps.some((swapped) => distance(swapped, other) < edits));
    };
    // The words in alphabets sort before those of the unspaced scripts.
    const sql = "select word from words where word < char(0x2e80) and length(word) between ? and ? order by count desc";
    return this.store.column<string>(sql, word.length - edits, word.length + edits).filter(isNear);
  }
}
