import type * as JsonP3 from "json-p3";
import { parseKeepingDigits } from "../../engine/exact-numbers.ts";
import { lazyPackage, memoize } from "../../engine/lazy.ts";
import type { Json } from "../../engine/values.ts";
import { afterServerMessages } from "../html/server-messages.ts";
import { readScriptData } from "./script-data.ts";

const jsonP3 = lazyPackage<typeof JsonP3>("json-p3");

/** Prefixed to the digits of a number that a double cannot hold. It is a noncharacter, so no real string has it. */
const EXACT = "\ufdd0";
// Closing quotes and ends of comments are optional, so that an unclosed one is scanned once and not from every start.
const STRING = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"?`;
const SINGLE_QUOTED = String.raw`'([^'\\]*(?:\\[^][^'\\]*)*)'?`;
const COMMENT = String.raw`/\*[^]*?(?:\*/|$)|//.*`;
const TOKEN = new RegExp(String.raw`${STRING}|${SINGLE_QUOTED}|${COMMENT}|[[\]{}]`, "g");
/** What XHTML and old browsers needed around a script's content, and comments. */
const WRAPPING = new RegExp(String.raw`^(?:\s+|(?://[ \t]*)?(?:<!\[CDATA\[|<!--(?=\s*[[{/]))|//-->|${COMMENT})`);
/** Data that is given to `JSON.parse`, or that a function returns which is called on the spot. */
const CALL = /JSON\.parse\(|(?<=^|=\s*)\(\s*function\s*\(/;
/** How much may stand before a value: a callback's name, an assignment, a guard such as `for(;;);`. */
const LONGEST_LEAD = 500;

export function parseExactly(text: string): Json | undefined {
  try {
    return parseKeepingDigits(text, EXACT);
  } catch {
    return undefined;
  }
}

/** Reads one value, with JSONP or an assignment before it and anything after it. Gives undefined if there is none. */
export function readJson(source: string): Json | undefined {
  const text = unwrapped(source);
  const whole = parseExactly(text);
  if (whole !== undefined) return whole;
  const head = text.slice(0, LONGEST_LEAD).split("<", 1)[0] ?? "";
  const call = head.split(/[[{]/, 1)[0]?.search(CALL) ?? -1;
  const called = call < 0 ? undefined : readScript(text.slice(call));
  if (called !== undefined) return called;
  // An argument or an assigned value comes before other brackets, such as those of `try{` or `window["name"]`.
  const preferred = /^[[{]/.test(head) ? 0 : head.search(/(?<=[(=]\s*)[[{]/);
  const start = preferred < 0 ? head.search(/[[{]/) : preferred;
  if (start < 0) return undefined;
  // Sites put raw line breaks in strings, which neither JSON nor JavaScript allows.
  const mended =
    bracketedAt(text, start)?.replace(TOKEN, (token) => (/^["']/.test(token) ? escapeControls(token) : token)) ?? "";
  return parseExactly(mended) ?? readScript(text.slice(start)) ?? readScript(mended);
}

function unwrapped(source: string): string {
  let text = source.slice(afterServerMessages(source));
  for (let found; (found = WRAPPING.exec(text)?.[0]);) text = text.slice(found.length);
  return text;
}

const readScript = (text: string): Json | undefined => readScriptData(text, (digits) => EXACT + digits);

function escapeControls(string: string): string {
  return string.replace(/\\(?:\r\n|[^])|[\n\r\t]/g, (part) =>
    part.length > 1 ? part : JSON.stringify(part).slice(1, -1),
  );
}

/** The text from an opening bracket to the one that closes it. */
export function bracketedAt(text: string, start: number): string | undefined {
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
