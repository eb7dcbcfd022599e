import { readDate } from "../../dates/read-date.ts";
import { PageError } from "../../engine/errors.ts";
import { evaluate, expand, type Scope } from "../../engine/templates.ts";
import { asList, type Scalar, type Value } from "../../engine/values.ts";
import { isDateType } from "../../rdf/key-types.ts";
import { type Computed, type KeyPlan, keysIn, type Steps, type Template } from "../../rdf/plan.ts";
import { convert, type ValueContext } from "./convert.ts";
import { readByFormat } from "./date-format.ts";
import { isComputed } from "./expression.ts";
import { toNumber } from "./numbers.ts";
import { JsonPiece, type Piece, Plain } from "./piece.ts";
import { cut, match, regexOf, select, without } from "./steps.ts";

const MAY_BE_TEXT = new Set<KeyPlan["type"]>(["text", "html", "markdown", "raw", "number", "date"]);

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
  if (isComputed(selector)) pieces = fromExpression(selector, limit, scope);
  else if (selector?.kind === "value" && selector.header) pieces = fromHeader(selector.header, scope);
  else if (selector?.kind === "value") pieces = fromTemplate(selector.template, limit, scope);
  // `flatMap` copies item by item, and there is nearly always one piece.
  else if (selector && pieces.length === 1) pieces = select(pieces[0] as Piece, selector, limit);
  else if (selector) pieces = pieces.flatMap((piece) => select(piece, selector, limit));
  const removesFirst = remove !== undefined && selector !== undefined;
  if (removesFirst) pieces = pieces.map((piece) => without(piece, remove));
  if (markers) pieces = pieces.flatMap((piece) => cut(piece, markers, limit));
  if (regex !== undefined) pieces = pieces.flatMap((piece) => match(piece, regex, limit));
  return remove !== undefined && !removesFirst ? pieces.map((piece) => without(piece, remove)) : pieces;
}

/** A template whose keys are all null is null, not its bare text: half an address would be fetched otherwise. */
function fromTemplate(template: Template, limit: number, scope: Scope): Piece[] {
  const keys = template.filter((part) => typeof part !== "string" && part.kind === "key");
  if (keys.length > 0 && keys.every((reference) => asList(scope.key?.(reference)).length === 0)) return [];
  const values = limit > 1 ? asList(evaluate(template, scope)) : [expand(template, scope)];
  return values.map((value) => new Plain(String(value)));
}

function fromHeader(name: string, { headers = {} }: Scope): Piece[] {
  const value = Object.hasOwn(headers, name) ? headers[name] : undefined;
  return value ? [new Plain(value)] : [];
}

function fromExpression(select: Computed, limit: number, scope: Scope): Piece[] {
  // Reading them tells the scope what the value was made from.
  for (const reference of keysIn(select.template)) scope.key?.(reference);
  const result = scope.computed?.get(select);
  if (result === undefined || result instanceof Error) return [];
  return (limit > 1 && Array.isArray(result) ? result : [result]).map((value) => new JsonPiece(value));
}

/** How many matches a key takes. */
export function limitOf({ array, join }: KeyPlan): number {
  return array || join !== undefined ? Infinity : 1;
}

/** `matched` replaces the key's own steps, for the key whose matches opened the rows. */
export function takeKey(key: KeyPlan, context: Piece[], scope: Scope, around: ValueContext, matched?: Piece): Taken {
  const limit = limitOf(key);
  let pieces: Piece[] = [];
  for (const [index, steps] of key.attempts.entries()) {
    const failure = isComputed(steps.select) ? scope.computed?.get(steps.select) : undefined;
    if (failure instanceof Error)
      around.warn("expr", `is null, since its expr fails: ${failure.message.slice(0, 200)}`);
    const found =
      matched && index === 0
        ? runSteps([matched], { replace: [] }, limit, scope, key.remove)
        : runSteps(context, steps, limit, scope, key.remove);
    const values: NonNullable<Scalar>[] = [];
    pieces = found.slice(0, limit).map((piece) => {
      const value = convert(piece, key, steps.replace, around);
      if (value === null) return piece;
      values.push(typeof value === "string" && key.join === undefined ? copyOf(value) : value);
      // A filter below reads what `replace` made, unless that would cost it the markup.
      const isReplaced = steps.replace.length > 0 && !(key.type === "text" && piece.source.includes("<"));
      return isReplaced ? new Plain(String(value)) : piece;
    });
    if (values.length > 0) return { value: combine(key, values), pieces, isFound: steps.select?.kind !== "value" };
  }
  // Markup with no text, such as an image, still has a source to read.
  return key.default ? takeDefault(key, expand(key.default, scope), around) : { value: null, pieces, isFound: false };
}

/** A part of a string keeps the whole alive, and the collector would copy each page for as long as its values live. */
function copyOf(text: string): string {
  return ` ${text}`.slice(1);
}

function combine({ type, array, join }: KeyPlan, values: NonNullable<Scalar>[]): Value {
  if (array) return type === "json" ? `[${values.join(",")}]` : values;
  return join === undefined ? (values[0] ?? null) : values.join(join);
}

/** A default such as "n/a" stands even where the key's type has no reading of it, unless it could not be stored. */
function takeDefault(key: KeyPlan, text: string, around: ValueContext): Taken {
  const piece = new Plain(text);
  const unconverted = MAY_BE_TEXT.has(key.type) ? text : null;
  const value = convert(piece, key, [], { ...around, column: undefined, warn: () => undefined }) ?? unconverted;
  // `default="[]"` is the list, not its only item.
  const isWhole = value === null || (key.type === "json" && text.trimStart().startsWith("["));
  return { value: isWhole ? value : combine(key, [value]), pieces: [piece], isFound: false };
}

/** Whether a value passes the key's `required`, `keep`, `drop`, `min` and `max`. Of a list, one item is enough. */
export function passes(key: KeyPlan, value: Value, scope: Scope): boolean {
  const { required, keep, drop } = key;
  if (!required && keep === undefined && drop === undefined && !key.min && !key.max) return true;
  const items = asList(value);
  const anyMatches = (pattern: string): boolean => items.some((item) => regexOf(pattern).test(String(item)));
  if (required && items.length === 0) return false;
  if (keep !== undefined && !anyMatches(keep)) return false;
  if (drop !== undefined && anyMatches(drop)) return false;
  const [min, max] = [boundOf(key, "min", scope), boundOf(key, "max", scope)];
  if (min === null && max === null) return true;
  const compare = isDateType(key.type) ? compareDates : (a: Scalar, b: Scalar): number => Number(a) - Number(b);
  return items.some((item) => (min === null || compare(item, min) >= 0) && (max === null || compare(item, max) <= 0));
}

/** Null where there is none, as when a parameter is empty. */
function boundOf(key: KeyPlan, name: "min" | "max", scope: Scope): Scalar {
  const text = expand(key[name] ?? [], scope).trim();
  if (text === "") return null;
  const format = /^\d{4}-\d\d-\d\d/.test(text) ? undefined : key.format;
  const bound = isDateType(key.type)
    ? (format ? readByFormat(text, format, scope.clock) : readDate(text, scope.clock)).value
    : (toNumber(text, key.decimal) ?? toNumber(text));
  if (bound !== null && bound !== undefined) return bound;
  const example = isDateType(key.type) ? "2026-03-01" : "1234.5";
  throw new PageError(
    "bad-bound",
    `the ${name} of key "${key.id}" is "${text}"; write a ${key.type} such as ${example}`,
  );
}

/** A day is compared with the other's day, and a time without an offset with what the other's clock shows. */
function compareDates(a: Scalar, b: Scalar): number {
  const dates = [String(a), String(b)];
  const OFFSET = /(?<=T.*)[+-]\d\d:\d\d$/;
  const isDay = dates.some((date) => !date.includes("T"));
  const isWall = dates.some((date) => !OFFSET.test(date));
  const [first = NaN, second = NaN] = dates.map((date) =>
    Date.parse(isDay ? date.slice(0, 10) : isWall ? `${date.replace(OFFSET, "")}Z` : date),
  );
  return first - second;
}
