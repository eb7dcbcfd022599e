import { DOLLAR } from "./escape.ts";
import type { Dialect } from "./plan.ts";

/** The source of a bound value: a reference, or the text of a string literal that holds references. */
export interface RawBinding {
  text: string;
  cast?: string;
}

interface Problem {
  excerpt: string;
  message: string;
  hint: string;
}

export interface ScannedSql {
  statements: (string | RawBinding)[][];
  problems: Problem[];
}

const SHARED = String.raw`\$\{[^{}]*\}|/\*[^]*?(?:\*/|$)`;
const WORD = String.raw`[\p{L}_][\p{L}\p{N}_]*|\s+|[^]`;
const plain = (quote: string): string => `${quote}[^${quote}]*(?:${quote}${quote}[^${quote}]*)*${quote}?`;
const escaped = (quote: string): string =>
  String.raw`${quote}[^${quote}\\]*(?:(?:${quote}${quote}|\\[^])[^${quote}\\]*)*${quote}?`;
const DOLLAR_QUOTED = String.raw`(\$(?:[\p{L}_][\p{L}\d_]*)?\$)(?!\{[^{}]*\}(?![^]*?\1))[^]*?(?:\1|$)`;

const TOKENS: Record<Dialect, string[]> = {
  sqlite: [SHARED, "--[^\n]*", plain("'"), plain('"'), plain("`"), String.raw`\[[^\]]*\]?`, WORD],
  postgres: [SHARED, "--[^\n\r]*", `[Ee]${escaped("'")}`, `[Nn]?${plain("'")}`, plain('"'), DOLLAR_QUOTED, WORD],
  mysql: [SHARED, String.raw`(?:--(?=\s)|#)[^\n]*`, `[Nn]?${escaped("'")}`, escaped('"'), plain("`"), WORD],
};
const TYPED_LITERAL = /\b(date|time|timestamp|timestamptz|interval|json|jsonb|uuid|numeric)\s*$/i;
const SQLITE_TRIGGER = /^create (?:temp\w* )?trigger /;
const ROUTINE = /^create (?:(?!table |view |index )\S+ ){0,6}?(?:trigger|procedure|function|event) /;
const BACKSLASH_ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", "0": "\0" };

/**
 * Splits SQL into statements and lifts out its references, so that they can be bound. All other text is left as it is,
 * which knex.raw would not do: it rewrites `?` and `:name` even inside literals.
 */
export function scanSql(sql: string, dialect: Dialect): ScannedSql {
  const scanned: ScannedSql = { statements: [], problems: [] };
  let statement = new StatementBuilder();
  const finish = (): void => {
    if (statement.hasCode) scanned.statements.push(statement.finish());
    statement = new StatementBuilder();
  };
  for (const [token, dollarTag] of sql.matchAll(new RegExp(TOKENS[dialect].join("|"), "gu"))) {
    const quote = dollarTag ?? /^[EeNn]?(['"`])/.exec(token)?.[1];
    if (/^(\s|--|\/\*)/.test(token) || (dialect === "mysql" && token.startsWith("#"))) statement.addLayout(token);
    else if (token === ";" && !statement.isInsideRoutine(dialect)) finish();
    else if (token === DOLLAR) statement.addCode("$");
    else if (token.startsWith("${")) statement.bind({ text: token });
    else if (quote === undefined) statement.addCode(token);
    else {
      const problem = addQuoted(statement, token, quote, dialect);
      if (problem) scanned.problems.push(problem);
    }
  }
  finish();
  return scanned;
}

/** Adds a string literal or a quoted name. A literal that holds a reference is bound as a whole. */
function addQuoted(statement: StatementBuilder, token: string, quote: string, dialect: Dialect): Problem | undefined {
  const inner = token.slice(token.indexOf(quote) + quote.length);
  const isDollarQuoted = quote.startsWith("$");
  const backslashes = quote !== "`" && (dialect === "mysql" || /^e/i.test(token));
  const escapes = new RegExp(backslashes ? `\\\\[^]|${quote}${quote}` : quote + quote, "g");
  const isClosed = (isDollarQuoted ? inner : inner.replace(escapes, "")).endsWith(quote);
  const isName = quote === "`" || (quote === '"' && dialect === "postgres");
  const reference = /\$\{(?!\$\})[^{}]*\}/.exec(inner)?.[0];
  if (isClosed && reference && !isName) {
    const body = inner.slice(0, -quote.length);
    statement.bindLiteral(isDollarQuoted ? body : unquote(body, quote, backslashes), dialect);
    return undefined;
  }
  // It stays text, since a `create table` or a routine's body can have no bound value.
  statement.addCode(token.replaceAll(DOLLAR, "$"));
  if (!isClosed)
    return { excerpt: token.slice(0, 20), message: `this ${quote} is never closed`, hint: `add the closing ${quote}` };
  if (!reference) return undefined;
  const hint = "references are bound as values, so write names out";
  return { excerpt: reference, message: "a reference cannot be a table's or a column's name", hint };
}

function unquote(body: string, quote: string, backslashes: boolean): string {
  if (!backslashes) return body.replaceAll(quote + quote, quote);
  return body.replace(new RegExp(`\\\\([^])|${quote}${quote}`, "g"), (whole, character?: string) => {
    if (character === undefined) return quote;
    // These two keep their backslash, which LIKE reads.
    return "%_".includes(character) ? whole : (BACKSLASH_ESCAPES[character] ?? character);
  });
}

class StatementBuilder {
  #text = "";
  hasCode = false;
  readonly #pieces: (string | RawBinding)[] = [];
  #opening = "";
  #previous = "";
  #blockDepth = 0;
  #isAfterBody = false;

  /** A semicolon between the BEGIN and END of a trigger or routine does not end the statement. */
  isInsideRoutine(dialect: Dialect): boolean {
    // There `begin` and `end` may be columns, and nothing but a trigger's own END follows a semicolon.
    if (dialect === "sqlite") return SQLITE_TRIGGER.test(this.#opening) && !this.#isAfterBody;
    return this.#blockDepth > 0 && ROUTINE.test(this.#opening);
  }

  /** SQL pasted from a web page has no-break spaces between its words, which databases take for letters. */
  addLayout(token: string): void {
    this.#text += token.replace(/[\u00a0\u3000]/g, " ");
  }

  addCode(token: string): void {
    // After a dot it is a name, whatever it says.
    const word = this.#previous === "." ? "name" : token.toLowerCase();
    if (this.#opening.length < 200) this.#opening += `${word} `;
    if (this.#previous === "end") this.#blockDepth += /^(if|loop|while|repeat)$/.test(word) ? 1 : 0;
    else if (word === "begin" || word === "case") this.#blockDepth++;
    if (word === "end") this.#blockDepth--;
    this.#isAfterBody = word === "end" && this.#previous === ";";
    this.#previous = word;
    this.#text += token;
    this.hasCode = true;
  }

  bind(binding: RawBinding): void {
    this.#pieces.push(this.#text, binding);
    this.#text = this.#previous = "";
    this.hasCode = true;
  }

  bindLiteral(text: string, dialect: Dialect): void {
    const typed = dialect === "sqlite" ? null : TYPED_LITERAL.exec(this.#text.slice(-40));
    const type = typed?.[1]?.toLowerCase();
    if (!typed || !type || (dialect === "mysql" && type === "interval")) return this.bind({ text });
    if (/\bat\s+$/i.test(this.#text.slice(-40, -typed[0].length))) return this.bind({ text });
    this.#text = this.#text.slice(0, -typed[0].length);
    this.bind({ text, cast: dialect === "mysql" && type === "timestamp" ? "datetime" : type });
  }

  finish(): (string | RawBinding)[] {
    return [...this.#pieces, this.#text].filter((piece) => piece !== "");
  }
}
