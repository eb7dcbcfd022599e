import { AhoCorasick } from "@monyone/aho-corasick";
import type { Lexicon } from "../query/plan.ts";
import { membersOf } from "../store/setting.ts";
import type { Settings } from "../store/settings.ts";
import { fold, foldName } from "../text/fold.ts";
import { eachRun, mergeVariants, phraseOf, stem } from "../text/tokens.ts";

/** A text without spaces and punctuation, and the places in it where a word may start or end. */
function squeeze(text: string, form: (word: string) => string): { letters: string; edges: Set<number> } {
  let letters = "";
  const edges = new Set([0]);
  eachRun(mergeVariants(fold(text)), (run, _start, isUnspaced) => {
    for (const piece of isUnspaced ? run : [form(run.replace(/[+#]/g, ""))]) edges.add((letters += piece).length);
  });
  return { letters, edges };
}

const FORMS = [(word: string): string => word, stem];

/** The administrator's three lists, made ready for queries. */
export class WordLists implements Lexicon {
  readonly #blocked: AhoCorasick | undefined;
  readonly #own: AhoCorasick;
  readonly #synonyms = new Map<string, string[][]>();

  constructor(settings: Settings) {
    const blocked = settings.words("blocked").flatMap((word) => FORMS.map((form) => squeeze(word, form).letters));
    this.#blocked = blocked.length > 0 ? new AhoCorasick([...new Set(blocked)]) : undefined;
    this.#own = new AhoCorasick(settings.words("dictionary").map(foldName));
    for (const group of settings.words("synonyms")) {
      const phrases = membersOf(group).map(phraseOf);
      for (const phrase of phrases)
        this.#synonyms.set(phrase.join(" "), [...this.synonymsOf(phrase), ...phrases.filter((one) => one !== phrase)]);
    }
  }

  /** A blocked word may be spaced out, but must not be the mere inside of another word, as "ass" is in "class". */
  isBlocked(text: string): boolean {
    const blocked = this.#blocked;
    if (!blocked) return false;
    return FORMS.some((form) => {
      const { letters, edges } = squeeze(text, form);
      return blocked.matchInText(letters).some(({ begin, end }) => edges.has(begin) && edges.has(end));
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
