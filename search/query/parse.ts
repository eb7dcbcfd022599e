import { QueryError } from "../errors.ts";
import { type DayRange, RANGE_HINT, rangeOf } from "../text/dates.ts";
import { phraseOf } from "../text/tokens.ts";
import { lex, type Lexeme, mistakeAt } from "./lexer.ts";

export interface Term {
  kind: "term";
  text: string;
  field?: string;
  isQuoted: boolean;
  start: number;
  end: number;
}

export type Expression =
  | Term
  | ({ kind: "dates" } & DayRange)
  | { kind: "not" | "must"; operand: Expression }
  /** A `list` is whatever stands side by side. */
  | { kind: "and" | "or" | "list"; operands: Expression[] };

export const MAX_QUERY_LENGTH = 2000;
const MAX_DEPTH = 32;

export function checkLength(query: string): void {
  if (query.length > MAX_QUERY_LENGTH && [...query].length > MAX_QUERY_LENGTH)
    throw new QueryError("the query is over 2,000 characters long", MAX_QUERY_LENGTH + 1, "shorten it");
}

/** Reads a query in which nothing is syntax. */
export function parsePlain(query: string): Expression {
  checkLength(query);
  const operands = [...query.matchAll(/\S+/g)].map(({ 0: text, index: start }): Term => ({
    kind: "term",
    text,
    isQuoted: false,
    start,
    end: start + text.length,
  }));
  return { kind: "list", operands: operands.filter(({ text }) => phraseOf(text).length > 0) };
}

/**
 * list := or*;  or := and ("or" and)*;  and := unary ("and" unary)*;
 * unary := ("not" | "-" | "+" | field ":") unary | "(" list ")" | phrase | word
 */
export function parse(query: string, isField: (name: string) => boolean): Expression {
  checkLength(query);
  // Punctuation that stands alone is no word, and nothing could match it.
  const lexemes = lex(query, isField).filter(
    ({ kind, text }, index, all) =>
      (kind !== "word" && kind !== "phrase") ||
      phraseOf(text).length > 0 ||
      ["field", "+", "-"].includes(all[index - 1]?.kind ?? ""),
  );
  let at = 0;
  const fail = (where: Lexeme, problem: string, hint: string): never => {
    throw mistakeAt(query, where.start, problem, hint);
  };
  const shown = ({ start, end }: Lexeme): string => `"${query.slice(start, end)}"`;

  function list(depth: number, field?: string): Expression {
    const operands: Expression[] = [];
    while (at < lexemes.length && lexemes[at]?.kind !== ")")
      operands.push(chain("or", () => chain("and", () => unary(depth, field))));
    return { kind: "list", operands };
  }

  function chain(kind: "and" | "or", operand: () => Expression): Expression {
    const operands = [operand()];
    while (lexemes[at]?.kind === kind) {
      at++;
      operands.push(operand());
    }
    return operands.length > 1 ? { kind, operands } : (operands[0] as Expression);
  }

  function unary(depth: number, field?: string): Expression {
    const [previous, next] = [lexemes[at - 1], lexemes[at++]];
    if (!next || next.kind === ")" || next.kind === "and" || next.kind === "or") {
      const isDangling = previous && !["word", "phrase", "(", ")"].includes(previous.kind);
      const [operator, side] = isDangling ? [previous, "after"] : [next as Lexeme, "before"];
      const hint = `add a word ${side} it, or put it in quotation marks to search for it`;
      return fail(operator, `${shown(operator)} has nothing ${side} it`, hint);
    }
    if (next.kind === "word" || next.kind === "phrase") return leaf(next, field);
    if (depth >= MAX_DEPTH) fail(next, `the query is nested over ${MAX_DEPTH} levels deep`, "simplify it");
    if (next.kind === "field") return unary(depth + 1, next.text);
    if (next.kind !== "(") return { kind: next.kind === "+" ? "must" : "not", operand: unary(depth + 1, field) };
    if (lexemes[at]?.kind === ")") fail(next, "these parentheses are empty", "put words in them, or remove them");
    const inner = list(depth + 1, field);
    if (!lexemes[at++]) fail(next, "this parenthesis is never closed", "add ) or remove it");
    return inner;
  }

  function leaf(lexeme: Lexeme, field?: string): Expression {
    const { kind, text, start, end } = lexeme;
    if (field !== "date") return { kind: "term", text, field, isQuoted: kind === "phrase", start, end };
    return { kind: "dates", ...(rangeOf(text) ?? fail(lexeme, `${shown(lexeme)} is no date or range`, RANGE_HINT)) };
  }

  const expression = list(0);
  const stray = lexemes[at];
  return stray ? fail(stray, "this parenthesis closes nothing", "add ( before it, or remove it") : expression;
}

/** The terms that a document is wanted to have, in the order typed. */
export function wantedTerms(expression: Expression, isWanted = true): Term[] {
  if (expression.kind === "term") return isWanted ? [expression] : [];
  if (expression.kind === "dates") return [];
  if ("operand" in expression) return wantedTerms(expression.operand, isWanted !== (expression.kind === "not"));
  return expression.operands.flatMap((operand) => wantedTerms(operand, isWanted));
}

export function isBare(expression: Expression): expression is Term {
  return expression.kind === "term" && !expression.isQuoted && expression.field === undefined;
}
