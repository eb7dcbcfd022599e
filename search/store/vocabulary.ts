import { syllablesOf } from "../text/packages.ts";
import { isUnspaced } from "../text/tokens.ts";
import { type Store, totalsOf } from "./schema.ts";

/** Sorts after every character, and so ends the range of a prefix. */
export const LAST = "\u{10ffff}";

/** People type 略 both as lue and as lve. */
export const pinyinKey = (letters: string): string => letters.replace(/([ln])ve/g, "$1ue");

/**
 * The words of the documents, and in roughly how many each was seen. A removal leaves them until the next rebuild, so
 * whoever offers a word asks the postings for its hits first.
 */
export class Vocabulary {
  constructor(private readonly store: Store) {}

  add(counts: Map<string, number>): void {
    const { epoch } = totalsOf(this.store);
    const update = "update words set count = iif(epoch = ?, count, 0) + ?, epoch = ? where word = ?";
    for (const [word, count] of counts) {
      if (this.store.run(update, epoch, count, epoch, word).changes > 0) continue;
      const syllables = isUnspaced(word) ? syllablesOf(word) : undefined;
      const [pinyin, initials] = syllables ? [pinyinKey(syllables.join("")), syllables.map(([a]) => a).join("")] : [];
      this.store.run("insert into words values (?, ?, ?, ?, ?)", word, pinyin ?? null, initials ?? null, count, epoch);
    }
  }

  countOf(word: string): number | undefined {
    return this.store.column<number>("select count from words where word = ?", word)[0];
  }

  /** The commonest first, as in all that follow. */
  withKey(key: "pinyin" | "initials", letters: string): string[] {
    return this.store.column(`select word from words where ${key} = ? order by count desc limit 20`, letters);
  }

  startingWith(key: "word" | "pinyin" | "initials", prefix: string, limit: number): string[] {
    const sql = `select word from words where ${key} >= ? and ${key} < ? order by count desc limit ?`;
    return this.store.column(sql, prefix, prefix + LAST, limit);
  }

  /** The words in alphabets, which sort before those of the unspaced scripts. */
  ofLength(least: number, most: number): string[] {
    const sql = "select word from words where word < char(0x2e80) and length(word) between ? and ? order by count desc";
    return this.store.column(sql, least, most);
  }
}
