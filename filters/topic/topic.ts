import { fold } from "../../search/text/fold.ts";
import { isStopWord } from "../../search/text/stop-words.ts";
import { isCharacter, tokensOfFolded, withoutRunEnds } from "../../search/text/tokens.ts";

/** How often a text has each token. */
export type Counts = Map<string, number>;

/** Some keywords, matched as the search would: by stems, and in Chinese by pairs of characters in either script. */
export class Topic {
  readonly #keywords: string[][];
  readonly #tokens: Set<string>;
  /** A keyword of one character occurs inside pairs. */
  readonly #hasCharacters: boolean;

  constructor(keywords: string[]) {
    this.#keywords = keywords
      .map((keyword) => [...new Set(withoutRunEnds(tokensOfFolded(fold(keyword))))])
      .map((tokens) => (tokens.every(isStopWord) ? tokens : tokens.filter((token) => !isStopWord(token))))
      .filter((tokens) => tokens.length > 0);
    this.#tokens = new Set(this.#keywords.flat());
    this.#hasCharacters = [...this.#tokens].some(isCharacter);
  }

  /** Counts the topic's tokens in a text, and all its tokens. */
  count(text: string): { counts: Counts; length: number } {
    const counts: Counts = new Map();
    const tokens = tokensOfFolded(fold(text));
    for (const token of tokens) {
      const [first = ""] = this.#hasCharacters ? token : "";
      for (const found of first !== token && isCharacter(first) ? [token, first] : [token])
        if (this.#tokens.has(found)) counts.set(found, (counts.get(found) ?? 0) + 1);
    }
    return { counts, length: tokens.length };
  }

  /** From 0 to 1: how well a short text, such as a link's, names a keyword. */
  named(text: string): number {
    const { counts } = this.count(text);
    return this.#best((token) => (counts.has(token) ? 1 : 0));
  }

  /** From 0 to 1: how much a long text dwells on a keyword. */
  discussed(text: string): number {
    const { counts, length } = this.count(text);
    // A token counts half at one occurrence in 150, and a short text needs more than one.
    const half = 2 + length / 150;
    return this.#best((token) => (counts.get(token) ?? 0) / ((counts.get(token) ?? 0) + half));
  }

  /** Part of a keyword is worth much less than its share: "text" says little of "full text search". */
  #best(strengthOf: (token: string) => number): number {
    const strengths = this.#keywords.map((tokens) => {
      const each = tokens.map(strengthOf);
      const share = each.filter((strength) => strength > 0).length / tokens.length;
      return (share * each.reduce((sum, strength) => sum + strength, 0)) / tokens.length;
    });
    return Math.max(0, ...strengths);
  }
}
