import type { Scope } from "../store/snapshot.ts";
import type { DayRange } from "../text/dates.ts";
import { fold } from "../text/fold.ts";
import { isStopWord, lookAlikesIn } from "../text/stop-words.ts";
import { isUnspaced, phraseOf, withoutRunEnds } from "../text/tokens.ts";
import { isOneWord } from "../text/words.ts";
import { type Expression, isBare, type Term, wantedTerms } from "./parse.ts";

export type Mode = "broad" | "all" | "exact";

/** An expression with its words analysed and its mode applied. */
export type Condition =
  | { kind: "phrase"; tokens: string[]; field?: string }
  | ({ kind: "dates" } & DayRange)
  | { kind: "not"; operand: Condition }
  | { kind: "and" | "or"; operands: Condition[] };

export interface QueryPlan {
  condition: Condition;
  /** The tokens that rank the matches, in the order typed, each with its share. */
  shares: Map<string, number>;
  /** What to highlight. */
  phrases: string[][];
  isSentence: boolean;
}

export interface Lexicon {
  /** The phrases that mean the same as this one. */
  synonymsOf(phrase: string[]): string[][];
  /** The administrator's words that occur in a folded text. */
  ownWordsIn(folded: string): string[];
  isBlocked(text: string): boolean;
}

/** What planning asks of the documents. */
interface Known {
  hasAll(phrases: string[][], scope: Scope): boolean;
  vocabulary: { countOf(word: string): number | undefined };
}

const SYNONYM_SHARE = 0.8;
/** More tokens than this are a sentence, of which no document is expected to have every word. */
const MAX_KEYWORD_TOKENS = 6;
const MAX_SYNONYM_WORDS = 4;
/** The fields that hold prose. The others hold names and codes, which match only as a whole. */
const PROSE = ["title", "keywords", "describe", "body"];
/** Letters and digits that are written as one word. */
const JOINED = /((?<![a-z\d])(?=[a-z]+\d|\d+[a-z])[a-z\d]+)/;

const meaningful = (text: string): string[] => withoutRunEnds(phraseOf(text));

/** A synonym must not outweigh the word typed merely by being longer. */
const shareOf = (synonym: string[], typedLength: number): number =>
  SYNONYM_SHARE * Math.min(1, typedLength / synonym.length);

export function isSentence(terms: Term[]): boolean {
  return terms.flatMap(({ text }) => meaningful(text)).length > MAX_KEYWORD_TOKENS;
}

/** Whether a token of these terms is no stop word. */
function tellingIn(terms: Term[]): (token: string) => boolean {
  const lookAlikes = terms.flatMap(({ text }) => lookAlikesIn(fold(text)));
  return (token) => !isStopWord(token) || lookAlikes.includes(token);
}

export class Planner {
  readonly #shares = new Map<string, number>();
  readonly #phrases: string[][] = [];

  constructor(
    private readonly corpus: Known,
    private readonly lexicon: Lexicon,
    private readonly mode: Mode,
    private readonly scope: Scope,
  ) {}

  plan(expression: Expression): QueryPlan {
    const condition = this.#condition(expression, true);
    const isTelling = tellingIn(wantedTerms(expression));
    const telling = [...this.#shares].filter(([token]) => isTelling(token));
    const shares = telling.length > 0 ? new Map(telling) : this.#shares;
    return { condition, shares, phrases: this.#phrases, isSentence: isSentence(wantedTerms(expression)) };
  }

  #condition(expression: Expression, isWanted: boolean): Condition {
    switch (expression.kind) {
      case "dates":
        return expression;
      case "term":
        return this.#isLoose(expression)
          ? this.#anyOf([expression], isWanted)
          : this.#phrase(phraseOf(expression.text), isWanted, expression);
      case "must":
        return this.#condition(expression.operand, isWanted);
      case "not":
        return { kind: "not", operand: this.#condition(expression.operand, !isWanted) };
      case "list":
        return this.#list(expression.operands, isWanted);
      default:
        return { kind: expression.kind, operands: expression.operands.map((one) => this.#condition(one, isWanted)) };
    }
  }

  #list(members: Expression[], isWanted: boolean): Condition {
    if (members.length === 0) return { kind: "or", operands: [] };
    const words = members.filter(isBare);
    const operands = members.filter((member) => !isBare(member)).map((member) => this.#condition(member, isWanted));
    if (words.length === 0) return { kind: "and", operands };
    if (this.mode === "exact") {
      const text = words.map((word) => word.text).join(" ");
      return { kind: "and", operands: [...operands, this.#phrase(phraseOf(text), isWanted)] };
    }
    if (this.mode === "all")
      return { kind: "and", operands: [...operands, ...words.map((word) => this.#condition(word, isWanted))] };
    const any = this.#anyOf(words, isWanted);
    // Beside a word with +, the others only rank.
    return { kind: "and", operands: members.some(({ kind }) => kind === "must") ? operands : [...operands, any] };
  }

  #isLoose({ isQuoted, field }: Term): boolean {
    return this.mode === "broad" && !isQuoted && (field === undefined || PROSE.includes(field));
  }

  /** What words side by side match in a broad query. It depends on them alone, so no operator around them changes it. */
  #anyOf(words: Term[], isWanted: boolean): Condition {
    const [first] = words;
    const inSentence = isSentence(words);
    const phrases = words.flatMap(({ text }) => this.#pieces(text, inSentence));
    const isTelling = tellingIn(words);
    const telling = phrases.filter((tokens) => tokens.some(isTelling));
    const operands = (telling.length > 0 ? telling : phrases).map((tokens) => this.#phrase(tokens, isWanted, first));
    for (const synonym of this.#synonymsAcross(words))
      operands.push(this.#leaf(synonym, isWanted ? shareOf(synonym, 2) : 0, first?.field));
    return { kind: "or", operands };
  }

  /** What counts as a word in a broad query. Chinese has no spaces to say so. */
  #pieces(text: string, inSentence: boolean): string[][] {
    const [whole, tokens, folded] = [phraseOf(text), meaningful(text), fold(text)];
    if (tokens.length <= 1) return [whole];
    const own = this.lexicon.ownWordsIn(folded);
    if (own.includes(folded) || this.lexicon.synonymsOf(whole).length > 0) return [whole];
    const isName = !tokens.some(isUnspaced) && (!inSentence || text.includes("://"));
    const isShort = !inSentence && (tokens.length <= 2 || this.corpus.vocabulary.countOf(folded) !== undefined);
    if ((isName || isShort) && this.corpus.hasAll([whole], this.scope)) return [whole];
    // A word that no document has finds nothing, however few documents there are.
    if (isShort && isOneWord(folded)) return [whole];
    const rest = own.reduce((left, word) => left.replaceAll(word, " "), folded);
    const pieces = rest
      .split(JOINED)
      .flatMap((part, index) => (index % 2 === 1 ? [phraseOf(part)] : meaningful(part).map((token) => [token])));
    // A pair of characters that straddles two words may be a blocked word, which must find nothing.
    return [...own.map(phraseOf), ...pieces.filter((piece) => !this.lexicon.isBlocked(piece.join("")))];
  }

  /** The synonyms of several words in a row, and of words inside a run of Chinese. */
  #synonymsAcross(words: Term[]): string[][] {
    const tokens = words.flatMap(({ text }) => meaningful(text));
    return tokens.flatMap((_, start) =>
      Array.from({ length: Math.min(MAX_SYNONYM_WORDS, tokens.length - start) - 1 }, (_, extra) =>
        words.length === 1 && extra + 2 === tokens.length
          ? []
          : this.lexicon.synonymsOf(tokens.slice(start, start + extra + 2)),
      ).flat(),
    );
  }

  #phrase(tokens: string[], isWanted: boolean, term?: Term): Condition {
    const own = this.#leaf(tokens, isWanted ? 1 : 0, term?.field);
    const synonyms = term?.isQuoted || this.mode === "exact" ? [] : this.lexicon.synonymsOf(tokens);
    const others = synonyms.map((synonym) =>
      this.#leaf(synonym, isWanted ? shareOf(synonym, tokens.length) : 0, term?.field),
    );
    return others.length > 0 ? { kind: "or", operands: [own, ...others] } : own;
  }

  #leaf(tokens: string[], share: number, field?: string): Condition {
    if (share > 0) {
      for (const token of withoutRunEnds(tokens))
        this.#shares.set(token, Math.max(share, this.#shares.get(token) ?? 0));
      this.#phrases.push(tokens);
    }
    return { kind: "phrase", tokens, field };
  }
}
