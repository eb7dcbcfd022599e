import type { Corpus } from "../corpus.ts";
import { pinyinKey } from "../store/vocabulary.ts";
import { syllablesOf } from "../text/packages.ts";
import { phraseOf } from "../text/tokens.ts";

const MAX_PINYIN_LETTERS = 60;
const MAX_WORD_CHARACTERS = 6;

/** Finds what a word that is in no document may have meant. Whatever it gives is in some document. */
export class Corrections {
  constructor(private readonly corpus: Corpus) {}

  /** One word, or the fewest and commonest words that spell the letters. */
  fromPinyin(typed: string, mostWords = Infinity): string | undefined {
    const letters = pinyinKey(typed);
    if (letters.length > MAX_PINYIN_LETTERS) return undefined;
    const readings = new Map([[0, { words: [] as string[], cost: 0 }]]);
    for (let start = 0; start < letters.length; start++) {
      const before = readings.get(start);
      if (!before || before.words.length >= mostWords) continue;
      for (let end = start + 2; end <= letters.length; end++) {
        const word = this.#firstFound(this.corpus.vocabulary.withKey("pinyin", letters.slice(start, end)));
        if (word === undefined) continue;
        const cost = before.cost + 100 - Math.log(this.corpus.vocabulary.countOf(word) || 1);
        if (cost < (readings.get(end)?.cost ?? Infinity)) readings.set(end, { words: [...before.words, word], cost });
      }
    }
    const words = readings.get(letters.length)?.words;
    return words && (this.#firstFound([words.join("")]) ?? words.join(" "));
  }

  fromInitials(letters: string): string | undefined {
    return this.#firstFound(this.corpus.vocabulary.withKey("initials", letters));
  }

  fromTypo(word: string, edits: number): string | undefined {
    return this.#firstFound(this.corpus.vocabulary.near(word, edits));
  }

  /** Replaces one word of a run by another that sounds alike, if the whole run is then in some document. */
  fromHomophone(run: string): string | undefined {
    const [characters, syllables] = [[...run], syllablesOf(run)];
    for (let length = Math.min(characters.length, MAX_WORD_CHARACTERS); length >= 2; length--)
      for (let start = 0; start + length <= characters.length; start++) {
        const typed = characters.slice(start, start + length);
        const shared = (word: string): number => [...word].filter((character, at) => character === typed[at]).length;
        const candidates = this.corpus.vocabulary
          .withKey("pinyin", pinyinKey(syllables.slice(start, start + length).join("")))
          .filter((word) => [...word].length === length)
          .sort((a, b) => shared(b) - shared(a))
          .map((word) => characters.toSpliced(start, length, word).join(""));
        const found = this.#firstFound(candidates);
        if (found) return found;
      }
    return undefined;
  }

  #firstFound(candidates: string[]): string | undefined {
    return candidates.find((candidate) => this.corpus.hasAll([phraseOf(candidate)]));
  }
}
