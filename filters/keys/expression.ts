import { messageOf } from "../../engine/errors.ts";
import { compute } from "../../engine/expressions.ts";
import type { Scope } from "../../engine/templates.ts";
import type { Json } from "../../engine/values.ts";
import { type Computed, type KeyPlan, keysIn, type Steps } from "../../rdf/plan.ts";
import { parseExactly } from "./json.ts";

export type Results = NonNullable<Scope["computed"]>;

export const isComputed = (select: Steps["select"]): select is Computed =>
  select?.kind === "value" && select.expression !== undefined;

export const hasExpression = ({ attempts }: KeyPlan): boolean => attempts.some(({ select }) => isComputed(select));

/** JSONata works with promises and a key's steps do not, so a key's expressions are worked out just before it is taken. */
export async function computeKey(key: KeyPlan, scope: Scope, results: Results, timeoutMs?: number): Promise<void> {
  for (const { select } of key.attempts) {
    if (!isComputed(select)) continue;
    const result = compute(select.expression.text, inputOf(select, scope), scope.clock, timeoutMs);
    results.set(select, await result.catch((error: unknown) => new Error(messageOf(error))));
  }
}

/** A null key is left out: JSONata gives nothing for arithmetic on nothing, and an error for arithmetic on null. */
function inputOf({ template, expression: { filter: own, nested } }: Computed, scope: Scope): Json {
  const members = (): Record<string, Json> => Object.create(null) as Record<string, Json>;
  const [row, filters] = [members(), new Map<string, Record<string, Json>>()];
  for (const reference of keysIn(template)) {
    const { filter, key } = reference;
    const written = scope.key?.(reference) ?? null;
    const value = typeof written === "string" && nested.includes(`${filter}.${key}`) ? parseExactly(written) : written;
    if (value === null || value === undefined) continue;
    if (filter === own) row[key] = value;
    filters.set(filter, Object.assign(filters.get(filter) ?? members(), { [key]: value }));
  }
  // The row's own filter can be named too, but is no member for `$keys($)` or `*`.
  for (const [filter, value] of filters)
    if (!(filter in row)) Object.defineProperty(row, filter, { value, enumerable: filter !== own });
  return row;
}
