import type { Computed, KeyReference, Reference, Statement, Template } from "../rdf/plan.ts";
import { type Clock, formatDate, inZone, ISO_TIME, shift } from "./time.ts";
import { asText, type Json, type Value } from "./values.ts";

/** Where references get their values. */
export interface Scope {
  clock: Clock;
  key?: (reference: KeyReference) => Value | undefined;
  /** The value that the record was last published with. */
  old?: (reference: KeyReference) => Value | undefined;
  result?: (sql: string, column: string) => Value | undefined;
  page?: string;
  /** Of the response that is being read. */
  headers?: Readonly<Record<string, string>>;
  /** What each `expr` gave for the row at hand, or why it failed. */
  computed?: Map<Computed, Json | undefined | Error>;
}

/** A statement ready for a driver: `values[i]` stands between `texts[i]` and `texts[i + 1]`. */
export interface BoundStatement {
  texts: string[];
  values: Value[];
}

export function resolve(reference: Reference, scope: Scope): Value {
  switch (reference.kind) {
    case "constant":
      return reference.value;
    case "key":
      return scope.key?.(reference) ?? null;
    case "old":
      return scope.old?.(reference.of) ?? null;
    case "result":
      return scope.result?.(reference.sql, reference.column) ?? null;
    case "page":
      return scope.page ?? "";
    case "now": {
      const now = inZone(scope.clock.now, scope.clock.timezone ?? scope.clock.localZone);
      return formatDate(reference.offset ? shift(now, reference.offset) : now, reference.format ?? ISO_TIME);
    }
  }
}

/** Values are put in once and never looked at again, so scraped text cannot smuggle in a reference. */
export function expand(
  template: Template,
  scope: Scope,
  encode: (text: string, before: string, reference: Reference) => string = (text) => text,
): string {
  let text = "";
  for (const part of template)
    text += typeof part === "string" ? part : encode(asText(resolve(part, scope)), text, part);
  return text;
}

/** A lone reference keeps its value's type, null included. */
export function evaluate(template: Template, scope: Scope): Value {
  const [only] = template;
  return template.length === 1 && typeof only === "object" ? resolve(only, scope) : expand(template, scope);
}

export function bind(statement: Statement, scope: Scope): BoundStatement {
  const bound: BoundStatement = { texts: [], values: [] };
  let text = "";
  for (const piece of statement) {
    if (typeof piece === "string") text += piece;
    else {
      bound.texts.push(piece.cast ? `${text}cast(` : text);
      bound.values.push(evaluate(piece.value, scope));
      text = piece.cast ? ` as ${piece.cast})` : "";
    }
  }
  bound.texts.push(text);
  return bound;
}
