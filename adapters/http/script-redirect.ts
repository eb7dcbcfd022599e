// Finds the redirect that a page's scripts are sure to make, without running them.

/** A script that is longer, or that mentions `location` more often, is no plain redirect. These bound the time, too. */
const MAX_SCRIPT_CHARACTERS = 4096;
const MAX_CODE_CHARACTERS = 4 * MAX_SCRIPT_CHARACTERS;
const MAX_PLACES = 8;
const MAX_CALL_DEPTH = 2;
/** A page that stays for longer is meant to be read, and then leaves for a reload or at the end of a session. */
export const MAX_REDIRECT_DELAY_MS = 15_000;

const LITERALS_AND_COMMENTS = /(["'`])((?:\\[^]|(?!\1)[^\\\n])*)\1?|\/\*[^]*?(?:\*\/|$)|(?:\/\/|<!--).*/g;
/** In simplified code, a string literal is its number between quotes. */
const TERM = String.raw`(?:"\d+"|[\w$]+)`;
const VALUE = String.raw`(${TERM}(?: ?\+ ?${TERM}){0,20})(?= ?(?:[;,)}\n]|$))`;
const ASSIGNMENT = new RegExp(
  String.raw`(?<![\w$.]|(?:var|let|const) )(?:(?:window|document|top|self|parent|this)\.){0,3}location(?:(?:\.href)? ?=|\.(?:replace|assign) ?\()\s?${VALUE}`,
  "g",
);
const CONDITION = /\b(?:if|else|case|default|catch|while|for|switch)\b|[?&|]/;
const FUNCTION_NAME = /\bfunction ([\w$]+)|\b(?:var|let|const) ([\w$]+) ?= ?(?:function\b|\(\) ?=>)/;
const RUNS_BY_ITSELF = /\b(?:setTimeout|setInterval|onload|ready)\b|(?:\$|jQuery) ?\( ?(?:function|\()|^\s?[(!]/;

interface Code {
  text: string;
  literals: string[];
  /** Where the calls of timers stand that wait too long. */
  slowTimers: [start: number, end: number][];
}

/** Only an assignment that is sure to run: not under a condition, in a handler, or in a function that nothing calls. */
export function scriptTarget(scripts: string[]): string | undefined {
  const literals: string[] = [];
  const text = scripts
    .filter((script) => script.length <= MAX_SCRIPT_CHARACTERS)
    .map((script) => simplify(script, literals))
    .join(";");
  if (text.length > MAX_CODE_CHARACTERS) return undefined;
  const code = { text, literals, slowTimers: slowTimersIn(text) };
  return [...text.matchAll(ASSIGNMENT)]
    .slice(0, MAX_PLACES)
    .filter(({ index }) => isSureToRun(code, index, 0))
    .map(([, value = ""]) => evaluate(code, value, 0))
    .find(Boolean);
}

/** Takes out comments, literals and spare white space. The code that a timer is given as a string is put in its place. */
function simplify(script: string, literals: string[]): string {
  const code = script.replace(LITERALS_AND_COMMENTS, (_, quote: string | undefined, body: string, at: number) => {
    if (!quote) return " ";
    if (quote === "`" && body.includes("${")) return "``";
    const literal = unescape(body);
    const isTimerCode = /set(?:Timeout|Interval)\s*\(\s*$/.test(script.slice(Math.max(0, at - 20), at));
    return isTimerCode ? simplify(literal.replace(/^javascript:/i, ""), literals) : `"${literals.push(literal) - 1}"`;
  });
  return code.replace(/\s+/g, (space) => (space.includes("\n") ? "\n" : " "));
}

function unescape(literal: string): string {
  return literal.replace(/\\(?:u([\da-f]{4})|x([\da-f]{2})|([^]))/gi, (_, long?: string, short?: string, same = "") =>
    (long ?? short) ? String.fromCharCode(parseInt(long ?? short ?? "", 16)) : (same as string),
  );
}

/** A sum of literals, and of variables that are set once to such a sum. */
function evaluate(code: Code, sum: string, depth: number): string | undefined {
  const values = sum.split(/ ?\+ ?/).map((term) => {
    if (term.startsWith('"')) return code.literals[Number(term.slice(1, -1))];
    if (depth > 0) return undefined;
    const settings = [...code.text.matchAll(new RegExp(`${mentionOf(term)} ?(\\+?=)(?!=) ?(?:${VALUE})?`, "g"))];
    const [, operator, value] = (settings.length === 1 && settings[0]) || [];
    return operator === "=" && value ? evaluate(code, value, depth + 1) : undefined;
  });
  return values.includes(undefined) ? undefined : values.join("");
}

const mentionOf = (name: string): string => String.raw`(?<![\w$.]|function )${name.replaceAll("$", "\\$")}(?![\w$])`;

function slowTimersIn(text: string): Code["slowTimers"] {
  const slow: Code["slowTimers"] = [];
  const open: (number | undefined)[] = [];
  for (const { 0: token, 1: delay, index } of text.matchAll(
    /(?:set(?:Timeout|Interval) ?)?\(|(?:,([\de*.\s]{1,40}))?\)/g,
  )) {
    if (token.endsWith("(")) {
      open.push(token === "(" ? undefined : index);
      continue;
    }
    const start = open.pop();
    const delayMs = delay?.split("*").reduce((product, factor) => product * Number(factor), 1) ?? 0;
    if (start !== undefined && delayMs > MAX_REDIRECT_DELAY_MS) slow.push([start, index]);
  }
  return slow;
}

function isSureToRun(code: Code, at: number, depth: number): boolean {
  if (code.slowTimers.some(([start, end]) => start <= at && at < end)) return false;
  return openingsAt(code.text, at).every((opening) => {
    if (CONDITION.test(opening)) return false;
    if (!/\bfunction\b|=>/.test(opening) || RUNS_BY_ITSELF.test(opening) || listensForLoad(code, opening)) return true;
    const [, declared, assigned] = FUNCTION_NAME.exec(opening) ?? [];
    const name = declared ?? assigned;
    return name !== undefined && depth < MAX_CALL_DEPTH && isCalled(code, name, depth + 1);
  });
}

function listensForLoad({ literals }: Code, opening: string): boolean {
  const event = /addEventListener ?\( ?"(\d+)"/.exec(opening)?.[1];
  return /^(load|DOMContentLoaded)$/.test(literals[Number(event)] ?? "");
}

function isCalled(code: Code, name: string, depth: number): boolean {
  const mention = mentionOf(name);
  const calls = new RegExp(`${mention} ?\\(|(?:set(?:Timeout|Interval) ?\\(|onload ?=) ?${mention}`, "g");
  return [...code.text.matchAll(calls)].slice(0, MAX_PLACES).some(({ index }) => isSureToRun(code, index, depth));
}

/** What stands before a place in its own statement, and before the brace of each block around it. */
function openingsAt(text: string, at: number): string[] {
  const openings: string[] = [];
  let start = 0;
  for (const { 0: mark, index } of text.slice(0, at).matchAll(/[{};]/g)) {
    if (mark === "{") openings.push(text.slice(start, index));
    else if (mark === "}") openings.pop();
    start = index + 1;
    // Nobody nests a redirect this deep.
    if (openings.length > MAX_PLACES) return ["if"];
  }
  return [...openings, text.slice(start, at)];
}
