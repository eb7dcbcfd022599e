import { jieba } from "../../search/text/packages.ts";
import { mainAdvice } from "./advice.ts";
import { BLANK, type Clause } from "./clauses.ts";
import { parseComment } from "./comment.ts";
import { fold } from "./fold.ts";
import type { LexiconName } from "./lexicon-file.ts";
import type { Lexicons, Term } from "./lexicons.ts";
import type { Resources } from "./resources.ts";
import { longestWins, overlap } from "./spans.ts";
import { trendOf } from "./trend.ts";

export interface Proposal {
  lexicon: LexiconName;
  /** For a combination, `first + second`. */
  term: string;
  /** The label that most comments with this term have: a guess, for a person to correct. */
  label: string;
  /** The number of comments that have it. */
  count: number;
  /** From 0 to 1: how well it goes with the known terms. */
  affinity: number;
  example: string;
}

interface Token {
  text: string;
  known?: Term;
}

interface Candidate {
  comments: Set<string>;
  labels: string[];
  /** The words beside each occurrence. */
  contexts: string[][];
}

/** Added to the count of a neighbour, so that a rare one proves little. */
const SMOOTHING = 5;

/** Known terms stay whole, and jieba cuts what lies between them. */
function tokensOf({ text, start, hits }: Clause): Token[] {
  const tokens: Token[] = [];
  let reached = 0;
  const cutUpTo = (end: number): void => {
    for (const word of jieba().cut(text.slice(reached, end).replaceAll(BLANK, ""), true)) tokens.push({ text: word });
  };
  for (const hit of longestWins(hits.filter(({ entry }) => entry.text.length > 1))) {
    cutUpTo(hit.start - start);
    tokens.push({ text: hit.entry.text, known: hit.entry });
    reached = hit.end - start;
  }
  cutUpTo(text.length);
  return tokens;
}

/** Counts, for one lexicon, how often each neighbour stands beside a known term, and collects the unknown terms. */
class Survey {
  readonly #neighbours = new Map<string, { all: number; known: number }>();
  readonly #candidates = new Map<string, Candidate>();

  constructor(private readonly lexicon: LexiconName) {}

  observe(context: string[], isKnown: boolean): void {
    for (const word of context) {
      const counts = this.#neighbours.get(word) ?? { all: 0, known: 0 };
      this.#neighbours.set(word, { all: counts.all + 1, known: counts.known + Number(isKnown) });
    }
  }

  consider(term: string, context: string[], comment: string, label: string): void {
    const candidate = this.#candidates.get(term) ?? { comments: new Set(), labels: [], contexts: [] };
    this.#candidates.set(term, candidate);
    candidate.comments.add(comment);
    candidate.labels.push(label);
    candidate.contexts.push(context);
  }

  /** Best first, by the square of the affinity times the logarithm of the count. */
  proposals(leastCount: number): Proposal[] {
    const share = (word: string): number => {
      const { all = 0, known = 0 } = this.#neighbours.get(word) ?? {};
      // The edge of a clause stands beside every kind of word.
      return word === "_" ? 0 : known / (all + SMOOTHING);
    };
    // Each neighbour counts once, so that one set phrase, however often it is repeated, proves little.
    const affinityOf = (neighbours: string[]): number =>
      [...new Set(neighbours)].reduce((sum, word, _, all) => sum + share(word) / (all.length + SMOOTHING), 0);
    const score = ({ affinity, count }: Proposal): number => affinity ** 2 * Math.log(1 + count);
    return [...this.#candidates]
      .filter(([, { comments }]) => comments.size >= leastCount)
      .map(([term, { comments, labels, contexts }]) => ({
        lexicon: this.lexicon,
        term,
        label: commonest(labels),
        count: comments.size,
        affinity: affinityOf(contexts.flat()),
        example: [...comments].reduce((shortest, text) => (text.length < shortest.length ? text : shortest)),
      }))
      .filter(({ affinity }) => affinity > 0)
      .map((proposal) => ({ ...proposal, term: asWritten(proposal) }))
      .sort((a, b) => score(b) - score(a));
  }
}

/** Terms are found in folded text, and proposed as their example spells them. */
function asWritten({ term, example }: Proposal): string {
  return term.replace(/[^ +]+/g, (word) => {
    const at = fold(example).indexOf(word);
    return at < 0 ? word : example.slice(at, at + word.length);
  });
}

function commonest(labels: string[]): string {
  const count = (label: string): number => labels.filter((other) => other === label).length;
  const [best] = [...new Set(labels)].filter((label) => label !== "none").sort((a, b) => count(b) - count(a));
  return best && count(best) * 3 >= labels.length ? best : "none";
}

function isKnownPair(first: Token, second: Token, lexicons: Lexicons): boolean {
  return Boolean(first.known?.seconds?.has(second.text)) || lexicons.entries.has(first.text + second.text);
}

/**
 * Proposes terms that the lexicons lack. A word goes well with a lexicon if its neighbours are those that the known
 * terms have: what follows 建议 and precedes 为主 is likely advice. A pair goes well with the combinations if its
 * words mostly occur in known ones.
 */
export function mineTerms(
  comments: Iterable<string>,
  resources: Resources,
  leastCount: number,
): Record<LexiconName, Proposal[]> {
  const [features, combinations, advice] = [new Survey("features"), new Survey("combinations"), new Survey("advice")];
  const isWord = (text: string): boolean =>
    /^\p{sc=Han}{2,6}$/u.test(text) && !resources.grammar.has("function-term", text);
  for (const comment of new Set(comments)) {
    const parsed = parseComment(comment, resources);
    const trend = trendOf(parsed.features) ?? "none";
    const action = mainAdvice(parsed.advice)?.action ?? "none";
    for (const clause of parsed.clauses) {
      const tokens = tokensOf(clause);
      const advises = parsed.advice.some((piece) => !piece.isRating && overlap(piece, clause));
      for (const [index, token] of tokens.entries()) {
        const { text, known } = token;
        const next = tokens[index + 1];
        const context = [`${tokens[index - 1]?.text ?? ""}_`, `_${next?.text ?? ""}`];
        features.observe(context, Boolean(known?.feature));
        advice.observe(context, Boolean(known?.advice?.action) && advises);
        if (!known && isWord(text)) {
          features.consider(text, context, comment, trend);
          advice.consider(text, context, comment, action);
        }
        if (!next || !isWord(text) || !isWord(next.text)) continue;
        const [pair, isKnown] = [[`${text}+`, `+${next.text}`], isKnownPair(token, next, resources.lexicons)];
        combinations.observe(pair, isKnown);
        if (!isKnown && (known?.seconds ?? next.known?.isSecond))
          combinations.consider(`${text} + ${next.text}`, pair, comment, trend);
      }
    }
  }
  return {
    features: features.proposals(leastCount),
    combinations: combinations.proposals(leastCount),
    advice: advice.proposals(leastCount),
  };
}
