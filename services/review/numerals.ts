// A page's "about 12 left" is read as 12. A person's "12o" is a slip, so what is typed must be a number and no more.
import type { FlatColumn } from "../../rdf/plan.ts";

const DIGITS = String.raw`[\d０-９]`;
const NUMERAL = String.raw`[\-+−－]?\p{Sc}?\s*(?:${DIGITS}{1,3}(?:[,， ]${DIGITS}{3})+|${DIGITS}*)(?:[.．]${DIGITS}+)?(?<=${DIGITS})(?:[eE][\-+]?\d{1,3}|\s*[千百]?[万萬]?[亿億]?)`;

/** What each value typed into a field must match as a whole, as a regular expression with the `u` flag. */
export function patternOf({ type }: Pick<FlatColumn, "type">): string | null {
  return ["number", "integer", "decimal"].includes(type) ? NUMERAL : null;
}

export function fitsPattern(column: FlatColumn, text: string): boolean {
  const pattern = patternOf(column);
  return pattern === null || text.trim() === "" || new RegExp(`^(?:${pattern})$`, "u").test(text.trim());
}
