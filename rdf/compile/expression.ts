import { suggest } from "../diagnostic.ts";
import type { ExpressionInfo } from "../host.ts";
import type { Computed, KeyReference } from "../plan.ts";
import type { Given } from "../read.ts";
import type { Context } from "./context.ts";
import { type Allowed, compileReference } from "./references.ts";

/** The row that a key's expression stands in. */
export interface Row {
  filter: string;
  /** The keys that have a value by then. */
  earlier: () => string[];
}

/** Resolves the names in an `expr` as a template's references are, so that the rest of the compiler knows what it reads. */
export function compileExpression(
  context: Context,
  { value: text, at }: Given<string>,
  row: Row,
  allowed: Allowed,
): Computed {
  const { report } = context;
  const select: Computed = { kind: "value", template: [], expression: { text, filter: row.filter, nested: [] } };
  let info: ExpressionInfo;
  try {
    info = context.host.describeExpression(text);
  } catch (error) {
    const reason = report.redact(text) === text ? `: ${(error as Error).message}` : "";
    const hint = text.includes("${")
      ? "name a key without ${…}, as in price * 2"
      : "write a JSONata expression, such as price * 2";
    report.error(at, "bad-expr", `"${text}" is not valid${reason}`, hint);
    return select;
  }
  const own = context.keysOf.get(row.filter);
  const references = new Map<string, KeyReference>();
  for (const [first = "", second] of [...info.paths, ...(info.readsAll ? row.earlier().map((key) => [key]) : [])]) {
    const isOwn = first === "_url" || (own?.includes(first) ?? !context.keysOf.has(first));
    const place = report.narrow(at, first);
    if (!isOwn && (second === undefined || !context.keysOf.has(first))) {
      const hint = context.keysOf.has(first)
        ? `name one of its keys, as in ${first}.${context.keysOf.get(first)?.[0] ?? "title"}`
        : `${suggest(first, own ?? [], "its keys are")} (text goes in 'quotes', and a name with a hyphen in \`backticks\`)`;
      report.error(place, "unknown-key", `filter "${row.filter}" has no key "${first}"`, hint);
      continue;
    }
    const name = isOwn ? `${row.filter}.${first}` : `${first}.${second}`;
    const reference = compileReference(context, name, place, allowed);
    if (reference?.kind === "key") references.set(name, reference);
  }
  select.template = [...references.values()];
  select.expression.nested = [...references.keys()].filter((name) => context.jsonKeys.has(name));
  select.expression.type = info.type;
  return select;
}
