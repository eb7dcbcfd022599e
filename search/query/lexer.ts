import { fieldName } from "../document.ts";
import { QueryError } from "../errors.ts";

export interface Lexeme {
  kind: "word" | "phrase" | "field" | "and" | "or" | "not" | "+" | "-" | "(" | ")";
  text: string;
  /** Offsets in the query. */
  start: number;
  end: number;
}

const QUOTES = /[“”„「」『』＂]/g;
const ADDRESS = /^(?:[a-z][a-z\d+.-]*:\/\/|www\.)/i;
const HAN = /\p{Script=Han}/u;

/** Each character keeps its place, so that positions are those of the query as typed. */
function narrowed(query: string): string {
  return query
    .replace(QUOTES, '"')
    .replaceAll("−", "-")
    .replace(/[！-～]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - 0xfee0));
}

export function mistakeAt(query: string, offset: number, problem: string, hint: string): QueryError {
  return new QueryError(problem, [...query.slice(0, offset)].length + 1, hint);
}

/** Punctuation is syntax only where ordinary text would not have it, so C++, COVID-19, f(x) and URLs stay words. */
export function lex(query: string, isField: (name: string) => boolean): Lexeme[] {
  const source = narrowed(query);
  const lexemes: Lexeme[] = [];
  let at = 0;
  const take = (kind: Lexeme["kind"], length: number, text = source.slice(at, at + length)): void =>
    void lexemes.push({ kind, text, start: at, end: (at += length) });
  while (at < source.length) {
    const rest = source.slice(at);
    const first = rest.charAt(0);
    const previous = lexemes.at(-1);
    const isValue = previous?.kind === "field" && previous.end === at;
    const field = isValue ? undefined : /^([\p{L}\p{N}_-]+):(?!\/\/|:)/u.exec(rest)?.[1];
    if (/\s/.test(first)) at++;
    else if (first === "(" || first === ")") take(first, 1);
    else if (first === '"') {
      const close = rest.indexOf('"', 1);
      if (close < 0) throw mistakeAt(query, at, "this quotation mark is never closed", 'add " after the phrase');
      take("phrase", close + 1, rest.slice(1, close));
    } else if (first === "+" && previous?.kind === "word" && previous.end === at) take("and", 1);
    else if (!isValue && /^[+-][^\s+)-]/.test(rest)) take(first as "+" | "-", 1);
    else if (field && isField(fieldName(field))) take("field", field.length + 1, fieldName(field));
    else {
      const length = wordLength(rest);
      const word = rest.slice(0, length).toLowerCase();
      const isOperand = isValue || ((previous?.kind === "+" || previous?.kind === "-") && previous.end === at);
      take(!isOperand && (word === "and" || word === "or" || word === "not") ? word : "word", length);
    }
  }
  return lexemes;
}

function wordLength(rest: string): number {
  const isAddress = ADDRESS.test(rest);
  for (let at = 1; at < rest.length; at++) {
    const [before, character] = [rest.charAt(at - 1), rest.charAt(at)];
    if (/[\s)]/.test(character)) return at;
    // 27" is a size, unless a phrase could start there.
    if (character === '"' && !(/\d/.test(before) && !rest.includes('"', at + 1))) return at;
    // Chinese is typed without spaces: 软件+内核.
    if (character === "+" && !isAddress && HAN.test(before) && HAN.test(rest.charAt(at + 1))) return at;
    if (character !== "(") continue;
    const isCall = /\w/.test(before) && !/^(?:and|or|not)$/i.test(rest.slice(0, at));
    const bracketed = isAddress || isCall ? /^\([^\s()]*\)/.exec(rest.slice(at)) : null;
    if (!bracketed) return at;
    at += bracketed[0].length - 1;
  }
  return rest.length;
}
