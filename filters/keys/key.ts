import { evaluate, expand, type Scope } from "../../engine/templates.ts";
import { asList, asText, type Scalar, type Value } from "../../engine/values.ts";
import type { KeyPlan, Steps, Template } from "../../rdf/plan.ts";
import { convert, type Surroundings } from "./convert.ts";
import { toDate } from "./dates.ts";
import { toNumber } from "./numbers.ts";
import { type Piece, Plain } from "./piece.ts";
import { cut, match, regexOf, select, without } from "./steps.ts";

export interface Taken {
  value: Value;
  /** What the value was made from, for filters that read the source behind it. */
  pieces: Piece[];
  /** It came from the input, not from a constant or a default. */
  isFound: boolean;
}

/** The select, cut and match steps. `remove` comes before the cut, so that markers do not see what it drops. */
export function runSteps(context: Piece[], steps: Steps, limit: number, scope: Scope, remove?: string): Piece[] {
  const { select: selector, cut: markers, regex } = steps;
  let pieces = context;
  if (selector?.kind === "value") pieces = fromTemplate(selector.template, scope);
  else if (selector) pieces = pieces.flatMap((piece) => select(piece, selector, limit));
  const removesFirst = remove !== undefined && selector !== undefined;
  if (removesFirst) pieces = pieces.map((piece) => without(piece, remove));
  if (markers) pieces = pieces.flatMap((piece) => cut(piece, markers, limit));
  if (regex !== undefined) pieces = pieces.flatMap((piece) => match(piece, regex, limit));
  return remove !== undefined && !removesFirst ? pieces.map((piece) => without(piece, remove)) : pieces;
}

/** A template whose keys are all null is null, not its bare text: half an address would be fetched otherwise. */
function fromTemplate(template: Template, scope: Scope): Piece[] {
  const keys = template.filter((part) => typeof part !== "string" && part.kind === "key");
  if (keys.length > 0 && keys.every((reference) => asList(scope.key?.(reference)).length === 0)) return [];
  return asList(evaluate(template, scope)).map((value) => new Plain(String(value)));
}

/** `matched` replaces the key's own steps, for the key whose matches opened the rows. */
export function takeKey(key: KeyPlan, context: Piece[], scope: Scope, around: Surroundings, matched?: Piece): Taken {
  const takesAll = key.array || key.join !== undefined;
  for (const [index, steps] of key.attempts.entries()) {
    const own = matched && index === 0 ? runSteps([matched], { replace: [] }, 1, scope, key.remove) : undefined;
    const found = own ?? runSteps(context, steps, takesAll ? Infinity : 1, scope, key.remove);
    const values: Scalar[] = [];
    const pieces = (takesAll ? found : found.slice(0, 1)).flatMap((piece) => {
      const value = convert(piece, key, steps.replace, around);
      if (value !== null) values.push(value);
      // Markup with no text, such as an image, still has a source to read.
      return value !== null && steps.replace.length > 0 && (key.type !== "text" || !piece.source.includes("<"))
        ? new Plain(String(value))
        : piece;
    });
    const isFound = values.length > 0 && steps.select?.kind !== "value";
    if (values.length > 0)
      return {
        value: key.array ? values : key.join === undefined ? (values[0] ?? null) : values.join(key.join),
        pieces,
        isFound,
      };
    if (index === key.attempts.length - 1 && !key.default) return { value: null, pieces, isFound };
  }
  const fallback = new Plain(expand(key.default ?? [], scope));
  // A default such as "n/a" stands even where the key's type has no reading of it.
  const value =
    convert(fallback, key, [], { ...around, warn: () => undefined }) ??
    (key.type === "url" || key.type === "file" ? null : fallback.source);
  return { value: key.array && value !== null ? [value] : value, pieces: [fallback], isFound: false };
}

/** Whether a value passes the key's `required`, `keep`, `drop`, `min` and `max`. */
export function passes(key: KeyPlan, value: Value, scope: Scope): boolean {
  if (!key.required && key.keep === undefined && key.drop === undefined && !key.min && !key.max) return true;
  const items = asList(value);
  const anyMatches = (pattern: string): boolean => items.some((item) => regexOf(pattern).test(String(item)));
  if (items.length === 0) return !key.required && key.keep === undefined && !key.min && !key.max;
  if ((key.keep !== undefined && !anyMatches(key.keep)) || (key.drop !== undefined && anyMatches(key.drop)))
    return false;
  const compare = (item: string | number, bound: Template): number => {
    const text = asText(evaluate(bound, scope));
    if (key.type !== "date") return Number(item) - Number(toNumber(text) ?? NaN);
    const [date, limit] = [String(item), String(toDate(text, scope.clock) ?? "")];
    // A day without a time is compared with the other's day.
    return date.length === 10 || limit.length === 10
      ? Date.parse(date.slice(0, 10)) - Date.parse(limit.slice(0, 10))
      : Date.parse(date) - Date.parse(limit);
  };
  return items.some((item) => !(key.min && compare(item, key.min) < 0) && !(key.max && compare(item, key.max) > 0));
}
