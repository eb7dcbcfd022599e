// Data that a script writes as JavaScript. It is parsed, and only what stands for a fixed value is read: nothing is run.
import type * as Acorn from "acorn";
import { lazyPackage } from "../../engine/lazy.ts";
import type { Json } from "../../engine/values.ts";

const acorn = lazyPackage<typeof Acorn>("acorn");
const OPTIONS = { ecmaVersion: "latest" } as const;

type Members = Record<string, Json>;
/** The arguments of the function that is being read. */
type Names = ReadonlyMap<string, Json>;

/**
 * Reads the literal or the call that a text begins with. A part that only running the script could tell is null.
 * `longInteger` gives the value for digits that a double cannot hold.
 */
export function readScriptData(text: string, longInteger: (digits: string) => Json): Json | undefined {
  try {
    const reader = new Reader(longInteger);
    const value = reader.read(acorn().parseExpressionAt(leadingExpression(text), 0, OPTIONS), new Map());
    // "[note]" is JavaScript too, and is no data.
    return reader.literals > 0 || reader.unknowns === 0 ? value : undefined;
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof URIError || error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Up to the bracket that closes the first, and the arguments after a function. What follows need not be JavaScript. */
function leadingExpression(text: string): string {
  let depth = 0;
  // After a parenthesis, a brace opens an object and not a block.
  for (const { type, end } of acorn().tokenizer(`(${text}`, OPTIONS)) {
    if (/^(\$?\{|[[(])$/.test(type.label)) depth++;
    else if (/^[}\])]$/.test(type.label) && --depth === 1 && !(text.startsWith("(") && text[end - 1] === "("))
      return text.slice(0, end - 1);
  }
  return "";
}

class Reader {
  literals = 0;
  unknowns = 0;

  constructor(private readonly longInteger: (digits: string) => Json) {}

  read(node: Acorn.AnyNode | null | undefined, names: Names): Json | undefined {
    const value = node ? this.#valueOf(node, names) : null;
    if (value === undefined) this.unknowns++;
    return value;
  }

  #valueOf(node: Acorn.AnyNode, names: Names): Json | undefined {
    if (node.type === "Literal") return this.#literal(node, "");
    if (node.type === "TemplateLiteral") return this.#template(node);
    if (node.type === "Identifier") return names.get(node.name);
    if (node.type === "ObjectExpression") return this.#object(node, names);
    if (node.type === "ArrayExpression")
      return node.elements.flatMap((item) => {
        const spread = item?.type === "SpreadElement" ? this.read(item.argument, names) : undefined;
        return Array.isArray(spread) ? spread : [this.read(item, names) ?? null];
      });
    if (node.type === "UnaryExpression") return this.#unary(node, names);
    if (node.type === "BinaryExpression" && node.operator === "+") {
      const [left, right] = [this.read(node.left, names), this.read(node.right, names)];
      return typeof left === "string" && typeof right === "string" ? left + right : undefined;
    }
    return node.type === "CallExpression" || node.type === "NewExpression" ? this.#call(node, names) : undefined;
  }

  #literal({ value, raw = "", regex }: Acorn.Literal, sign: "" | "-"): Json | undefined {
    if (regex) return undefined;
    this.literals++;
    if (typeof value !== "number" && typeof value !== "bigint") return value as string | boolean | null;
    const digits = /^(\d{16,})n?$/.exec(raw)?.[1];
    if (digits && !Number.isSafeInteger(Number(digits))) return this.longInteger(sign + digits);
    return Number.isFinite(Number(value)) ? Number(sign + String(value)) : null;
  }

  #template({ expressions, quasis }: Acorn.TemplateLiteral): Json | undefined {
    if (expressions.length > 0) return undefined;
    this.literals++;
    return quasis[0]?.value.cooked ?? null;
  }

  #unary({ operator, argument }: Acorn.UnaryExpression, names: Names): Json | undefined {
    if (operator === "-" && argument.type === "Literal" && typeof argument.value !== "string")
      return this.#literal(argument, "-");
    const value = this.read(argument, names);
    if (operator === "void") return null;
    if (operator === "!") return value === undefined ? undefined : !value;
    return operator === "+" && typeof value === "number" ? value : undefined;
  }

  #object({ properties }: Acorn.ObjectExpression, names: Names): Members {
    return Object.fromEntries(
      properties.flatMap((property): [string, Json][] => {
        if (property.type === "SpreadElement") return Object.entries(this.read(property.argument, names) ?? {});
        const name = this.#nameOf(property.key, property.computed, names);
        return name === undefined ? [] : [[name, this.read(property.value, names) ?? null]];
      }),
    );
  }

  #nameOf(key: Acorn.AnyNode, isComputed: boolean, names: Names): string | undefined {
    if (key.type === "Identifier" && !isComputed) return key.name;
    if (key.type === "Literal") return /^\d+$/.test(key.raw ?? "") ? key.raw : String(key.value);
    const name = this.read(key, names);
    return typeof name === "string" || typeof name === "number" ? String(name) : undefined;
  }

  #call({ callee, arguments: given }: Acorn.CallExpression | Acorn.NewExpression, names: Names): Json | undefined {
    const values = given.map((argument) => this.read(argument, names));
    if (callee.type === "FunctionExpression") return this.#returnedBy(callee, values);
    const [first] = values;
    if (values.length !== 1 || first === undefined) return undefined;
    const name = pathOf(callee);
    // A list of this length, which later statements fill.
    if (name === "Array" && typeof first === "number") return [];
    if (name === "Date" || name === "Object.freeze" || (name === "Set" && Array.isArray(first))) return first;
    if (typeof first !== "string") return undefined;
    if (name === "decodeURIComponent") return decodeURIComponent(first);
    return name === "JSON.parse" ? readScriptData(first.trim(), this.longInteger) : undefined;
  }

  /** Nuxt passes the values that occur more than once as arguments, and fills the objects among them before it returns. */
  #returnedBy({ params, body }: Acorn.FunctionExpression, values: (Json | undefined)[]): Json | undefined {
    const names = new Map(params.map((param, at) => [pathOf(param), values[at] ?? null]));
    for (const statement of body.body) {
      if (statement.type === "ReturnStatement") return this.read(statement.argument, names);
      const step = statement.type === "ExpressionStatement" ? statement.expression : undefined;
      if (step?.type !== "AssignmentExpression" || step.operator !== "=" || step.left.type !== "MemberExpression")
        break;
      const target = this.read(step.left.object, names);
      const name = this.#nameOf(step.left.property, step.left.computed, names);
      if (typeof target !== "object" || target === null || name === undefined) break;
      // An index far past the end would make a huge array out of a few bytes.
      if (Array.isArray(target) && !(Number(name) <= target.length)) break;
      const value = this.read(step.right, names) ?? null;
      Object.defineProperty(target, name, { value, enumerable: true, writable: true, configurable: true });
    }
    return undefined;
  }
}

function pathOf(node: Acorn.AnyNode): string {
  if (node.type === "MemberExpression" && !node.computed) return `${pathOf(node.object)}.${pathOf(node.property)}`;
  return node.type === "Identifier" ? node.name : "";
}
