import type * as JsonP3 from "json-p3";
import { parseKeepingDigits } from "../../engine/exact-numbers.ts";
import { lazyPackage, memoize } from "../../engine/lazy.ts";
import type { Json } from "../../engine/values.ts";

const jsonP3 = lazyPackage<typeof JsonP3>("json-p3");

/** Prefixed to the digits of a number that a double cannot hold. It is a noncharacter, so no real string has it. */
const EXACT = "\ufdd0";
// Closing quotes and ends of comments are optional, so that an unclosed one is scanned once and not from every start.
const STRING = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"?`;
const SINGLE_QUOTED = String.raw`'([^'\\]*(?:\\[^][^'\\]*)*)'?`;
const COMMENT = String.raw`/\*[^]*?(?:\*/|$)|//.*`;
const TOKEN = new RegExp(String.raw`${STRING}|${SINGLE_QUOTED}|${COMMENT}|[[\]{}]`, "g");
const LOOSE_TOKEN = new RegExp(
  String.raw`${STRING}|${SINGLE_QUOTED}|(?<![\p{L}\w$])([\p{L}\w$]+)(?=\s*:)|\bundefined\b|,(?=\s*[\]}])|${COMMENT}`,
  "gu",
);
const PARSE_CALL = new RegExp(String.raw`^[^[{<]*?JSON\.parse\(\s*(${STRING}|${SINGLE_QUOTED})`);
/** How much may stand before a value: a callback's name, an assignment, a guard such as `for(;;);`. */
const LONGEST_LEAD = 500;

export function parseExactly(text: string): Json | undefined {
  try {
    return parseKeepingDigits(text, EXACT);
  } catch {
    return undefined;
  }
}

/** Scripts write data with bare names, single quotes and trailing commas. Nothing is evaluated. */
function fromScriptLiteral(text: string): string {
  const escapeControls = (string: string): string =>
    string.replace(/\\x(\w\w)|\\[^]|[\n\r\t]/g, (part, hex?: string) =>
      hex ? `\\u00${hex}` : part === "\\'" ? "'" : part.length > 1 ? part : JSON.stringify(part).slice(1, -1),
    );
  return text.replace(LOOSE_TOKEN, (token, singleQuoted?: string, name?: string) => {
    if (singleQuoted !== undefined)
      return escapeControls(`"${singleQuoted.replace(/\\[^]|"/g, (part) => (part === '"' ? '\\"' : part))}"`);
    if (name !== undefined) return `"${name}"`;
    return token.startsWith('"') ? escapeControls(token) : token === "undefined" ? "null" : "";
  });
}

/** Reads one JSON value, with JSONP or an assignment before it and anything after it. Gives undefined if there is none. */
export function readJson(source: string): Json | undefined {
  const text = source.trimStart();
  const whole = parseExactly(text);
  if (whole !== undefined) return whole;
  const head = text.slice(0, LONGEST_LEAD).split("<", 1)[0] ?? "";
  const quoted = head.includes("JSON.parse(") ? PARSE_CALL.exec(text)?.[1] : undefined;
  const unquoted = quoted && parseExactly(fromScriptLiteral(quoted));
  if (typeof unquoted === "string") return parseExactly(unquoted);
  // An argument or an assigned value comes before other brackets, such as those of `try{` or `window["name"]`.
  const start = /^[[{]/.test(head) ? 0 : head.search(/(?<=[(=]\s*)[[{]/);
  const value = bracketedAt(text, start < 0 ? head.search(/[[{]/) : start);
  return value === undefined ? undefined : (parseExactly(value) ?? parseExactly(fromScriptLiteral(value)));
}

/** The text from an opening bracket to the one that closes it. */
function bracketedAt(text: string, start: number): string | undefined {
  if (start < 0) return undefined;
  let depth = 0;
  TOKEN.lastIndex = start;
  for (let token; (token = TOKEN.exec(text)?.[0]);) {
    if (token === "[" || token === "{") depth++;
    else if ((token === "]" || token === "}") && --depth === 0) return text.slice(start, TOKEN.lastIndex);
  }
  return undefined;
}

export function textOfJson(value: Json): string {
  if (typeof value === "string") return value.startsWith(EXACT) ? value.slice(1) : value;
  return value === null ? "" : stringifyExactly(value);
}

export function stringifyExactly(value: Json): string {
  return JSON.stringify(value).replace(/"\ufdd0([-+\d.eE]+)"/g, "$1");
}

type Query = (value: Json) => Json[];

const compile = memoize((path): Query => {
  // Most paths only name members, which needs no library.
  if (/^\$(\.[A-Za-z_\u0080-\ud7ff\ue000-\uffff][\w\u0080-\ud7ff\ue000-\uffff]*)*$/.test(path)) {
    const names = path.split(".").slice(1);
    return (root) => {
      let value = root;
      for (const name of names) {
        if (typeof value !== "object" || value === null || Array.isArray(value) || !Object.hasOwn(value, name))
          return [];
        value = value[name] ?? null;
      }
      return [value];
    };
  }
  const query = new (jsonP3().JSONPathEnvironment)({ maxRecursionDepth: 5000 }).compile(path);
  return (value) => Array.from(query.lazyQuery(value), (node) => node.value as Json);
});

export function selectJson(path: string, value: Json): Json[] {
  return compile(path)(value);
}

/** Throws if the path is not valid. */
export function checkJsonPath(path: string): void {
  compile(path);
}
