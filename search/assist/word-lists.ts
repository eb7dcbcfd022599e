import { AhoCorasick } from "@monyone/aho-corasick";
import type { Lexicon } from "../query/plan.ts";
import { entriesIn, isSearchable, membersOf } from "../store/setting.ts";
import type { Settings } from "../store/settings.ts";
import { fold, foldName } from "../text/fold.ts";
import { jieba } from "../text/packages.ts";
import { eachRun, mergeVariants, partsOf, phraseOf, stem } from "../text/tokens.ts";

/** A text without spaces and punctuation. */
interface Squeezed {
  letters: string;
  /** The places where a word may start or end. */
  edges: Set<number>;
  /** Its stretches of an unspaced script, each with its place. */
  runs: [number, string][];
}

function squeeze(text: string, form: (word: string) => string): Squeezed {
  const runs: Squeezed["runs"] = [];
  let letters = "";
  const edges = new Set([0]);
  eachRun(mergeVariants(fold(text)), (run, _start, isUnspaced) => {
    if (isUnspaced) runs.push([letters.length, run]);
    for (const piece of isUnspaced ? run : partsOf(run.replace(/[+#]/g, "")).map(form))
      edges.add((letters += piece).length);
  });
  return { letters, edges, runs };
}

/** For each place inside a Chinese word, where that word begins. */
function insidesOfWords({ runs }: Squeezed): Map<number, number> {
  const insides = new Map<number, number>();
  for (const [offset, run] of runs) {
    let start = offset;
    for (const word of jieba().cut(run, false)) {
      for (let at = 1; at < word.length; at++) insides.set(start + at, start);
      start += word.length;
    }
  }
  return insides;
}

const FORMS = [(word: string): string => word, stem];

/** The administrator's three lists, made ready for queries. */
export class WordLists implements Lexicon {
  readonly #blocked: AhoCorasick | undefined;
  readonly #own: AhoCorasick;
  readonly #synonyms = new Map<string, string[][]>();

  constructor(settings: Settings) {
    const wordsOn = (list: "blocked" | "dictionary"): string[] =>
      entriesIn(list, settings.words(list)).filter(isSearchable);
    const blocked = wordsOn("blocked").flatMap((word) => FORMS.map((form) => squeeze(word, form).letters));
    this.#blocked = blocked.length > 0 ? new AhoCorasick([...new Set(blocked)]) : undefined;
    this.#own = new AhoCorasick(wordsOn("dictionary").map(foldName));
    for (const group of settings.words("synonyms")) {
      const phrases = membersOf(group).map(phraseOf);
      for (const phrase of phrases)
        this.#synonyms.set(phrase.join(" "), [...this.synonymsOf(phrase), ...phrases.filter((one) => one !== phrase)]);
    }
  }

  /**
   * A blocked word may be spaced out. It does not count as the mere inside of another word, as "ass" is in "class", or as
   * the end of one Chinese word and the start of the next, as 发票 is in 开发票据.
   */
  isBlocked(text: string): boolean {
    const blocked = this.#blocked;
    if (!blocked) return false;
    return FORMS.some((form) => {
      const squeezed = squeeze(text, form);
      const { letters, edges } = squeezed;
      const found = blocked.matchInText(letters).filter(({ begin, end }) => edges.has(begin) && edges.has(end));
      if (found.length === 0) return false;
      const insides = insidesOfWords(squeezed);
      return found.some(
        ({ begin, end }) => !insides.has(begin) || !insides.has(end) || insides.get(begin) === insides.get(end),
      );
    });
  }

  synonymsOf(phrase: string[]): string[][] {
    return this.#synonyms.get(phrase.join(" ")) ?? [];
  }

  ownWordsIn(folded: string): string[] {
    const splitsWord = (at: number): boolean => at > 0 && /^[a-z\d]{2}/.test(folded.slice(at - 1, at + 1));
    const found = this.#own.matchInText(folded).filter(({ begin, end }) => !splitsWord(begin) && !splitsWord(end));
    return found.map(({ keyword }) => keyword).sort((a, b) => b.length - a.length);
  }
}
