import vm from "node:vm";
import { codeOf } from "../../engine/errors.ts";
import type { Piece } from "../../filters/keys/piece.ts";
import { shorten } from "../../services/text.ts";

export const STEPS = [
  ...["input", "css", "xpath", "json", "value", "csv", "start", "end", "regex", "remove", "replace", "type"],
  ...["required", "keep", "drop", "min", "max", "form", "click", "class"],
] as const;

/** Why a step gave nothing. Pieces of the rule and of the page stand between backticks. */
export interface Miss {
  step: (typeof STEPS)[number];
  message: string;
  /** The cure. */
  hint: string;
  /** How far the steps got. Of several rows that failed, the one that got furthest says the most. */
  reach: number;
}

/** What a step was given. */
export interface Scene {
  piece: Piece;
  /** The filter's whole input, of which the piece may be a part. */
  whole: Piece;
  /** What to call the piece: "the page", "the row". */
  name: string;
}

const LONGEST_QUOTE = 120;
const MOST_LISTED = 10;

/** Line breaks and tabs are shown, since they are often the very difference. */
export function quote(text: string, longest = LONGEST_QUOTE): string {
  const shown = shorten(text, longest);
  return `\`${shown.replace(/\r?\n/g, "\\n").replaceAll("\t", "\\t").replaceAll("\u00a0", "\\u00a0")}\``;
}

/** The beginning of some source, without its layout. */
export function glimpse(source: string): string {
  return quote(source.trimStart().slice(0, 1000).replace(/\s+/g, " ").trim());
}

export function listed(names: Iterable<string>): string {
  const all = [...new Set(names)];
  return [...all.slice(0, MOST_LISTED).map((name) => quote(name, 40)), ...(all.length > MOST_LISTED ? ["…"] : [])].join(
    ", ",
  );
}

/** A setting as it would be typed into a rule file. */
export function setting(name: string, value: string): string {
  const text = value
    .replace(/&(?=#?\w+;)/g, "&amp;")
    .replace(/\r?\n/g, "&#10;")
    .replaceAll("\t", "&#9;");
  return text.includes('"') && !text.includes("'")
    ? `${name}='${text}'`
    : `${name}="${text.replaceAll('"', "&quot;")}"`;
}

const callWork = new vm.Script("work()");
const sandbox = vm.createContext({ work: undefined });

/** Gives nothing if the work runs long, as a part of a user's regex may where the whole does not. */
export function within<Result>(timeout: number, work: () => Result): Result | undefined {
  sandbox.work = work;
  try {
    return callWork.runInContext(sandbox, { timeout }) as Result;
  } catch (error) {
    if (codeOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    return undefined;
  } finally {
    sandbox.work = undefined;
  }
}

export function furthest(misses: (Miss | undefined)[]): Miss | undefined {
  return misses.reduce((best, miss) => (miss && miss.reach > (best?.reach ?? -1) ? miss : best), undefined);
}
