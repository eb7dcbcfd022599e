import { distance } from "fastest-levenshtein";
import { starPasswords, type Starred } from "./secrets/in-source.ts";
import { redactor } from "./secrets/redact.ts";

/** A stretch of the rule text, in UTF-16 code units. */
export interface Span {
  offset: number;
  length: number;
  /** The fragment that it is in, if it is not in the rule file itself. */
  source?: Report;
}

/** A mistake in a rule file, or a remark on it. Lines and columns count from 1. */
export interface Diagnostic {
  severity: "error" | "warning";
  code: string;
  message: string;
  hint: string;
  file: string;
  line: number;
  column: number;
  length: number;
  /** With stars for any password in it. */
  sourceLine: string;
  /** For one in a fragment: the `<include>` in the rule file that led to it. */
  includedAt?: Place;
}

export type Place = Pick<Diagnostic, "file" | "line" | "column" | "length">;

/** Beyond this many, the file is something other than a rule file with mistakes. */
const MAX_DIAGNOSTICS = 1000;
const MOST_NAMES_LISTED = 40;
/** A file that is all one line would otherwise be repeated whole in each diagnostic. */
const MAX_QUOTED_CHARACTERS = 1_000_000;

const byPlace = (a: Place, b: Place): number => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column;

/** Collects the diagnostics of one rule file and its fragments, so that all of them can be shown at once. */
export class Report {
  /** By place and message, since a setting that is looked at twice has its mistake only once. */
  readonly #found = new Map<string, Diagnostic>();
  readonly #env = new Map<string, string>();
  /** By fragment. */
  readonly #includedAt = new Map<Report, Place>();
  #redact: ((text: string) => string) | undefined;
  #lineStarts: number[] | undefined;
  #starred: Starred | undefined;
  #quotedCharacters = 0;
  errorCount = 0;

  constructor(
    readonly file: string,
    readonly text: string,
  ) {}

  error(at: Span, code: string, message: string, hint: string): void {
    this.errorCount++;
    this.#add("error", at, code, message, hint);
  }

  warn(at: Span, code: string, message: string, hint: string): void {
    this.#add("warning", at, code, message, hint);
  }

  /** Takes over what was found in a fragment while it was parsed, and from now on reports on its spans too. */
  adopt(fragment: Report, via: Span): void {
    const includedAt = this.#placeOf(via);
    this.#includedAt.set(fragment, includedAt);
    this.errorCount += fragment.errorCount;
    for (const [key, found] of fragment.#found) this.#found.set(key, { ...found, includedAt });
  }

  /** Keeps the value of an environment variable out of every diagnostic. */
  hide(name: string, value: string): void {
    if (!this.#env.has(`env.${name}`)) this.#redact = undefined;
    this.#env.set(`env.${name}`, value);
  }

  redact(text: string): string {
    return (this.#redact ??= redactor(Array.from(this.#env, ([name, value]) => ({ name, value }))))(text);
  }

  get diagnostics(): Diagnostic[] {
    return [...this.#found.values()]
      .map((found) => ({ ...found, message: this.redact(found.message), hint: this.redact(found.hint) }))
      .sort((a, b) => byPlace(a.includedAt ?? a, b.includedAt ?? b) || byPlace(a, b));
  }

  /** Narrows a span to the first occurrence of some text in it, where that is written literally. */
  narrow(at: Span, text: string): Span {
    const found = (at.source ?? this).text.slice(at.offset, at.offset + at.length).indexOf(text);
    return found < 0 ? at : { ...at, offset: at.offset + found, length: text.length };
  }

  lineOf(offset: number): number {
    const starts = (this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (match) => match.index + 1)]);
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  offsetOf(line: number, column: number): number {
    this.lineOf(0);
    return (this.#lineStarts?.[line - 1] ?? 0) + column - 1;
  }

  #placeOf({ offset, length }: Span): Place {
    const line = this.lineOf(offset);
    return { file: this.file, line, column: offset - this.offsetOf(line, 1) + 1, length };
  }

  #add(severity: Diagnostic["severity"], at: Span, code: string, message: string, hint: string): void {
    if (this.#found.size >= MAX_DIAGNOSTICS) return;
    const source = at.source ?? this;
    const place = source.#placeOf(at);
    const end = (source.#lineStarts?.[place.line] ?? source.text.length + 1) - 1;
    const starred = (source.#starred ??= starPasswords(source.text));
    const isQuoted = this.#quotedCharacters < MAX_QUOTED_CHARACTERS;
    const sourceLine = isQuoted ? starred.text.slice(source.offsetOf(place.line, 1), end) : "";
    this.#quotedCharacters += sourceLine.length;
    const includedAt = this.#includedAt.get(source);
    const found = { severity, code, message: starred.inMessage(message), hint, ...place, sourceLine };
    this.#found.set(`${source.file} ${at.offset} ${message}`, includedAt ? { ...found, includedAt } : found);
  }
}

/** Thrown when a rule file has mistakes. Its message shows them all. */
export class RuleError extends Error {
  override readonly name = "RuleError";
  readonly code = "rule";

  constructor(readonly diagnostics: Diagnostic[]) {
    super(diagnostics.map(renderDiagnostic).join("\n\n"));
  }
}

/** A hint for a name that is not known: the likely one, else the valid ones. */
export function suggest(name: string, known: readonly string[], listLabel: string): string {
  const guess = closest(name, known);
  if (guess !== undefined) return `did you mean "${guess}"?`;
  const listed = known.length > MOST_NAMES_LISTED ? [...known.slice(0, MOST_NAMES_LISTED), "…"] : known;
  return `${listLabel}: ${listed.join(", ") || "none"}`;
}

/** The known name of which this one is probably a slip. */
export function closest(name: string, known: readonly string[]): string | undefined {
  const typed = name.toLowerCase();
  const letters = (word: string): string => Array.from(word.toLowerCase()).sort().join("");
  let best: { name: string; cost: number } | undefined;
  for (const candidate of typed.length > 200 ? [] : known) {
    // Swapped letters are one slip of the hand, though two edits.
    const isSwap = candidate.length === typed.length && letters(candidate) === letters(typed);
    const cost = isSwap ? 0.5 : distance(typed, candidate.toLowerCase());
    if (cost <= Math.max(1, typed.length / 3) && cost < (best?.cost ?? Infinity)) best = { name: candidate, cost };
  }
  return best?.name;
}

const EXCERPT_MARGIN = 100;
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60]/g;

export function renderDiagnostic(diagnostic: Diagnostic): string {
  const { file, line, column, length, sourceLine, severity, code, message, hint, includedAt } = diagnostic;
  const from = Math.max(0, column - 1 - EXCERPT_MARGIN);
  const excerpt = sourceLine.slice(from, column + EXCERPT_MARGIN).replace(/\p{Cc}/gu, " ");
  const width = (text: string): number => text.replace(WIDE, "..").length;
  const caretAt = column - 1 - from;
  const carets = "^".repeat(Math.max(1, width(excerpt.slice(caretAt, caretAt + length))));
  return [
    `${file}:${line}:${column} ${severity === "warning" ? "warning " : ""}${code}: ${message}`,
    `${line} | ${excerpt}`,
    `${" ".repeat(String(line).length)} | ${" ".repeat(width(excerpt.slice(0, caretAt)))}${carets}`,
    `hint: ${hint}`,
    ...(includedAt ? [`included from ${includedAt.file}:${includedAt.line}`] : []),
  ].join("\n");
}
