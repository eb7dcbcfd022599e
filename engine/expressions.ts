// JSONata expressions. The language has no way to reach files, the network or the process, and is given none.
import type Jsonata from "jsonata";
import type { ExpressionInfo } from "../rdf/host.ts";
import { lazyPackage, memoize } from "./lazy.ts";
import type { Clock } from "./time.ts";
import type { Json } from "./values.ts";

const jsonata = lazyPackage<typeof Jsonata>("jsonata");

const DEEPEST_CALL = 1000;
/** Beyond these digits a double holds only the error of binary arithmetic: 0.1 * 3 is 0.3. */
const SURE_DIGITS = 15;
/** In these parts of a node, a name is a member of what stands before it, and not of the input. */
const RELATIVE_PARTS = new Set(["stages", "predicate", "group", "terms", "pattern", "update", "delete"]);
const GIVES: Record<"number" | "boolean", string[]> = {
  number: "+ - * / % number abs floor ceil round power sqrt sum average max min count length".split(" "),
  boolean: "= != < <= > >= and or in not exists boolean contains".split(" "),
};

/** As much of a syntax tree's node as is looked at. */
interface Part {
  type?: string;
  value?: unknown;
  steps?: Part[];
  procedure?: Part;
  expressions?: Part[];
  then?: Part;
  else?: Part;
  predicate?: unknown;
}

/** The library throws plain objects. */
function asError(thrown: unknown): Error {
  const { message, code } = thrown as { message?: string; code?: string };
  return Object.assign(new Error(message ?? String(thrown)), { code });
}

const compile = memoize((limitAndText) => {
  const [timeout, text] = JSON.parse(limitAndText) as [number | null, string];
  try {
    return jsonata()(text, { timeout: timeout ?? undefined, stack: DEEPEST_CALL });
  } catch (error) {
    throw asError(error);
  }
});

/** Throws if the expression is not valid. */
export function describeExpression(text: string): ExpressionInfo {
  const root = compile(JSON.stringify([null, text])).ast() as Part;
  const info: ExpressionInfo = { paths: [], readsAll: false, type: typeOf(root) };
  const visit = (part: unknown, isOnInput: boolean): void => {
    if (typeof part !== "object" || part === null) return;
    const { type, value, steps } = part as Part;
    const isInput = (each: Part | undefined): boolean =>
      each?.type === "variable" && (each.value === "$" || (each.value === "" && isOnInput));
    if (steps) {
      const from = isInput(steps[0]) && steps[1]?.type === "name" ? 1 : 0;
      const end = steps.findIndex((step, at) => at >= from && step.type !== "name");
      const names = steps.slice(from, end < 0 ? undefined : end).map((step) => String(step.value));
      if (names.length > 0 && (isOnInput || from === 1)) info.paths.push(names);
      for (const [at, step] of steps.entries()) if (at >= from) visit(step, isOnInput && at === 0);
    } else if (
      isInput(part) ||
      (isOnInput && (type === "wildcard" || type === "descendant" || (type === "variable" && value === "eval")))
    )
      info.readsAll = true;
    for (const [name, inner] of Object.entries(part))
      if (name !== "steps") visit(inner, isOnInput && !RELATIVE_PARTS.has(name));
  };
  visit(root, true);
  return info;
}

function typeOf(part: Part | undefined): ExpressionInfo["type"] {
  if (!part || part.predicate) return undefined;
  if (part.type === "block") return typeOf(part.expressions?.at(-1));
  if (part.type === "condition")
    return part.else && typeOf(part.else) !== typeOf(part.then) ? undefined : typeOf(part.then);
  if (part.type === "number") return "number";
  if (part.type === "value") return typeof part.value === "boolean" ? "boolean" : undefined;
  const name = part.type === "binary" || part.type === "unary" ? part.value : part.procedure?.value;
  return (["number", "boolean"] as const).find((type) => GIVES[type].includes(name as string));
}

/**
 * Gives undefined where the expression has no result, and rejects where it fails. `$now()` is the clock's time, so that
 * all the rows of a run agree. Without `timeoutMs` the caller must have another way to end it.
 */
export async function compute(
  text: string,
  input: Json,
  { now }: Clock,
  timeoutMs?: number,
): Promise<Json | undefined> {
  const evaluate = (expression: string, bindings: Record<string, unknown>): Promise<unknown> =>
    compile(JSON.stringify([timeoutMs, expression])).evaluate(input, bindings);
  try {
    const result = await evaluate(text, {
      millis: () => now,
      now: (picture?: string, zone?: string) =>
        evaluate("$fromMillis($at, $picture, $zone)", { at: now, picture, zone }),
    });
    return result === undefined ? undefined : (JSON.parse(JSON.stringify(result, asData)) as Json);
  } catch (error) {
    throw asError(error);
  }
}

function asData(_name: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error("its result is no finite number");
  if (typeof value === "number") return Number.isInteger(value) ? value : Number(value.toPrecision(SURE_DIGITS));
  const isFunction =
    typeof value === "object" && value !== null && ("_jsonata_lambda" in value || "_jsonata_function" in value);
  if (isFunction || typeof value === "function") throw new Error("its result is a function; call it");
  return value;
}
