import { Corrections } from "./assist/corrections.ts";
import { type Rewrite, Rewriter } from "./assist/rewrite.ts";
import type { WordLists } from "./assist/word-lists.ts";
import type { Cache } from "./cache.ts";
import type { Corpus } from "./corpus.ts";
import { columnOf } from "./document.ts";
import { SearchError } from "./errors.ts";
import type { SearchOptions } from "./options.ts";
import { type Expression, parse, parsePlain, wantedTerms } from "./query/parse.ts";
import { type Condition, isSentence, Planner, type QueryPlan } from "./query/plan.ts";
import { RANGE_HINT, rangeOf } from "./text/dates.ts";
import { phraseOf } from "./text/tokens.ts";

export interface Interpretation {
  /** Its condition takes in `within` and `date`. */
  plan: QueryPlan;
  searchedFor?: Rewrite;
}

const BY_NAME = ["date", "source"];
const NOTHING: Condition = { kind: "or", operands: [] };

/** Works out what a query asks for, given the documents that there are. */
export class Interpreter {
  readonly #rewriter: Rewriter;

  constructor(
    readonly corpus: Corpus,
    readonly lists: WordLists,
    /** Only for a corpus whose answers are final. */
    private readonly counts?: Cache<number>,
  ) {
    this.#rewriter = new Rewriter(corpus, lists, new Corrections(corpus));
  }

  interpret(query: string, options: SearchOptions): Interpretation {
    const { date, within = [] } = options;
    const { plan, searchedFor } = this.#understand(query, options);
    const filters = [within].flat().map((earlier) => this.#understand(earlier, options).plan.condition);
    const range = date === undefined ? undefined : rangeOf(date);
    if (range) filters.push({ kind: "dates", ...range });
    else if (date !== undefined) throw new SearchError("bad-option", `"${date}" is no date or range; ${RANGE_HINT}`);
    // With no query at all, the filters alone choose.
    const isFiltered = filters.length > 0 || Boolean(options.kind) || Boolean(options.source);
    const browsed: Condition = isFiltered ? { kind: "not", operand: NOTHING } : NOTHING;
    const operands = [query.trim() === "" ? browsed : plan.condition, ...filters];
    return { plan: { ...plan, condition: { kind: "and", operands } }, searchedFor };
  }

  /** How many documents a query finds as it stands. One that is blocked or malformed finds none. */
  count(query: string): number {
    return this.counts ? this.counts.get(query, () => this.#count(query)) : this.#count(query);
  }

  occurs(text: string): boolean {
    return this.corpus.hasAll([phraseOf(text)]);
  }

  #count(query: string): number {
    try {
      return this.corpus.count(this.#plan(this.#parse(query, {}), {}).condition, "full");
    } catch (error) {
      if (error instanceof SearchError) return 0;
      throw error;
    }
  }

  /** The three filters before a query runs: blocked words, pinyin and spelling. */
  #understand(query: string, options: SearchOptions): Interpretation {
    const expression = this.#parse(query, options);
    const plan = this.#plan(expression, options);
    if (options.rewrite === false || options.mode === "exact") return { plan };
    const { corpus } = this;
    const finds = ({ condition }: QueryPlan): boolean => corpus.count(condition, options.scope ?? "full") > 0;
    const terms = wantedTerms(expression);
    // No document has every word of a sentence, so there it is enough that most words are known.
    const isKnown = (token: string): boolean => corpus.frequency(token, options.scope ?? "full") > 0;
    const isLong = isSentence(terms) && (terms.length > 1 || plan.shares.size > 11);
    if (isLong && [...plan.shares.keys()].filter(isKnown).length * 2 >= plan.shares.size) return { plan };
    const searchedFor = this.#rewriter.rewrite(query, terms);
    if (!searchedFor) return { plan };
    const rewritten = this.#parse(searchedFor.query, options);
    const other = this.#plan(rewritten, options);
    const isComplete = corpus.hasAll(wantedTerms(rewritten).map(({ text }) => phraseOf(text)));
    // Hits are good if they meet an expression, or have all the words. Some of the words are better than a weak guess.
    const isBetter = !finds(plan) || (isComplete && !hasOr(expression));
    return isBetter && finds(other) ? { plan: other, searchedFor } : { plan };
  }

  #parse(query: string, { plain }: SearchOptions): Expression {
    const isField = (name: string): boolean =>
      this.corpus.fields.has(name) || BY_NAME.includes(name) || columnOf(name) !== undefined;
    const expression = plain ? parsePlain(query) : parse(query, isField);
    // Its terms are also read without the operators between them: 赌 and 博.
    const terms = wantedTerms(expression).map(({ text }) => text);
    if (this.lists.isBlocked(query) || this.lists.isBlocked(terms.join(" ")))
      throw new SearchError("blocked", "the query has a word that the administrator has blocked; leave it out");
    return expression;
  }

  #plan(expression: Expression, { mode = "broad", scope = "full" }: SearchOptions): QueryPlan {
    return new Planner(this.corpus, this.lists, mode, scope).plan(expression);
  }
}

function hasOr(expression: Expression): boolean {
  if ("operand" in expression) return hasOr(expression.operand);
  return expression.kind === "or" || ("operands" in expression && expression.operands.some(hasOr));
}
