import type { Corpus } from "../corpus.ts";
import type { Term } from "../query/parse.ts";
import { fold } from "../text/fold.ts";
import { phraseOf } from "../text/tokens.ts";
import { CHINESE_WORD } from "../text/words.ts";
import type { Corrections } from "./corrections.ts";
import type { WordLists } from "./word-lists.ts";

export interface Rewrite {
  query: string;
  reason: "pinyin" | "spelling";
}

type Edit = { start: number; end: number; text: string; reason: Rewrite["reason"] };

const LETTERS = /^[a-z]+(?:'[a-z]+)*$/;
const MAX_TERMS = 16;
const MAX_CORRECTED_WORDS = 4;

const lettersOf = (text: string): string => fold(text.replace(/[üǖǘǚǜ]/gi, "v").replaceAll("’", "'"));

/** Proposes a query in which the words that no document has are replaced. Phrases in quotation marks are left alone. */
export class Rewriter {
  constructor(
    private readonly corpus: Corpus,
    private readonly lists: WordLists,
    private readonly corrections: Corrections,
  ) {}

  rewrite(query: string, wanted: Term[]): Rewrite | undefined {
    const terms = wanted.filter(({ isQuoted, field }) => !isQuoted && field !== "source" && field !== "url");
    if (terms.length > MAX_TERMS) return undefined;
    const edits: Edit[] = [];
    for (let at = 0, tries = 0; at < terms.length; at++) {
      const spelled = this.#syllablesFrom(query, terms.slice(at));
      const term = terms[at] as Term;
      if (spelled) {
        edits.push(spelled);
        at = terms.findIndex(({ end }) => end === spelled.end);
      } else if (!this.#isKnown(term.text) && tries++ < MAX_CORRECTED_WORDS) {
        const correction = this.#correct(lettersOf(term.text));
        if (correction) edits.push({ start: term.start, end: term.end, ...correction });
      }
    }
    const [first] = edits;
    const apply = (text: string, edit: Edit): string => text.slice(0, edit.start) + edit.text + text.slice(edit.end);
    return first && { query: edits.reduceRight(apply, query), reason: first.reason };
  }

  #isKnown(text: string): boolean {
    const [phrase, folded] = [phraseOf(text), fold(text)];
    return (
      [phrase, ...this.lists.synonymsOf(phrase)].some((tokens) => this.corpus.hasAll([tokens])) ||
      this.lists.ownWordsIn(folded).includes(folded)
    );
  }

  /** `fen bu shi`: the most words in a row that are pinyin together, unless the index knows each as it is. */
  #syllablesFrom(query: string, terms: Term[]): Edit | undefined {
    const stop = terms.findIndex(
      ({ text, start }, at) =>
        !LETTERS.test(lettersOf(text)) || (at > 0 && query.slice(terms[at - 1]?.end, start).trim() !== ""),
    );
    for (let row = stop < 0 ? terms : terms.slice(0, stop); row.length > 1; row = row.slice(0, -1)) {
      if (row.every(({ text }) => this.#isKnown(text))) return undefined;
      const text = this.corrections.fromPinyin(row.map((term) => lettersOf(term.text).replaceAll("'", "")).join(""));
      // Words that were typed apart stay apart, unless they were only syllables.
      if (text && (row.length * 2 > [...text].length || text.includes(" ")))
        return { start: (row[0] as Term).start, end: (row.at(-1) as Term).end, text, reason: "pinyin" };
    }
    return undefined;
  }

  #correct(word: string): Pick<Edit, "text" | "reason"> | undefined {
    const { corrections } = this;
    const letters = word.replaceAll("'", "");
    const attempts: [boolean, Edit["reason"], () => string | undefined][] = [
      [CHINESE_WORD.test(word), "spelling", () => corrections.fromHomophone(word)],
      [LETTERS.test(word), "pinyin", () => corrections.fromPinyin(letters, 1)],
      [/^[b-df-hj-np-tv-z]+$/.test(word), "pinyin", () => corrections.fromInitials(letters)],
      [/^[a-z]{4,30}$/.test(word), "spelling", () => corrections.fromTypo(word, 1)],
      [LETTERS.test(word), "pinyin", () => corrections.fromPinyin(letters) ?? corrections.fromInitials(letters)],
      [/^[a-z]{8,30}$/.test(word), "spelling", () => corrections.fromTypo(word, 2)],
    ];
    for (const [applies, reason, attempt] of attempts) {
      const text = applies ? attempt() : undefined;
      if (text) return { text, reason };
    }
    return undefined;
  }
}
