// The kinds of value that a setting can have. Each turns the text of the rule file into its meaning.
import * as z from "zod";
import { compileRegex } from "./regex.ts";

export interface SettingInfo {
  doc: string;
  /** What the reference page calls such a value. */
  kind: string;
  /** Spaces around the value count. */
  keepsSpaces?: boolean;
  /** A value of nothing but spaces is not trimmed away. */
  mayBeBlank?: boolean;
  /** The value may hold references, which the compiler resolves. Other settings take only `param` and `env`. */
  template?: boolean;
  repeats?: boolean;
  required?: boolean;
  choices?: readonly string[];
}

export interface Setting<Value> extends SettingInfo {
  type: z.ZodType<Value>;
}

function parsed<Value>(expected: string, parse: (text: string) => Value | undefined): z.ZodType<Value> {
  return z.string().transform((text, context) => {
    const value = parse(text);
    if (value !== undefined) return value;
    context.addIssue({ code: "custom", message: expected });
    return z.NEVER;
  });
}

function kind<Value>(name: string, type: z.ZodType<Value>, info: Partial<SettingInfo> = {}) {
  return (doc: string, more: Partial<SettingInfo> = {}): Setting<Value> => ({
    kind: name,
    type,
    doc,
    ...info,
    ...more,
  });
}

function scaled(text: string, units: Record<string, number>): number | undefined {
  const [, amount, unit = ""] = /^(\d{1,15}(?:\.\d+)?)\s*([a-z]*)$/.exec(text.toLowerCase()) ?? [];
  if (Number(amount) === 0 && unit === "") return 0;
  return Object.hasOwn(units, unit) ? Math.round(Number(amount) * (units[unit] ?? 0)) : undefined;
}

export function toMilliseconds(text: string): number | undefined {
  return scaled(text, { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 });
}

function integerFrom(least: number): (text: string) => number | undefined {
  return (text) => (/^-?\d{1,15}$/.test(text) && Number(text) >= least ? Number(text) : undefined);
}

function attempt(test: (text: string) => unknown, hint: (problem: string) => string): z.ZodType<string> {
  return z.string().superRefine((text, context) => {
    try {
      test(text);
    } catch (error) {
      context.addIssue({ code: "custom", message: hint((error as Error).message) });
    }
  });
}

function regexHint(problem: string): string {
  const reason = problem.slice(problem.lastIndexOf(": ") + 2).toLowerCase();
  return `${reason}; to match one of ( ) [ ] * + ? as it is, put \\ before it`;
}

// ICU also takes abbreviations such as CST, and would make that Chicago's for someone who means China's.
const NOT_IANA = /^(?!UTC|UCT|GMT|PRC|RO[CK]|[CEMW]ET|[EMH]ST)[a-z]{3}$/i;
const ID_PATTERN = "(?!__proto__$)[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_-]*";
// Timers take 31 bits of milliseconds.
const MAX_TIMEOUT_MS = 24 * 86_400_000;
const DURATION_HINT = "write a duration with its unit: 500ms, 10s, 5m, 2h or 7d";
const SIZE_UNITS = { "": 1, b: 1, kb: 1024, mb: 1024 ** 2, gb: 1024 ** 3 };

export const text = kind("text", z.string());
export const literal = kind("text", z.string(), { keepsSpaces: true });
export const template = kind("template", z.string(), { template: true });
export const id = kind("name", z.string().regex(new RegExp(`^${ID_PATTERN}$`, "u"), "use letters, digits, _ and -"));
export const taskId = kind(
  "name",
  z.string().regex(/^[\p{L}\p{N}_][\p{L}\p{N}_. -]*$/u, "use letters, digits, spaces, _, . and -"),
);
export const flag = kind("flag", z.stringbool({ error: "write true or false" }), { choices: ["true", "false"] });
export const regex = kind("regex", attempt(compileRegex, regexHint), { keepsSpaces: true });
export const pattern = kind("regex", attempt(compileRegex, regexHint));
export const count = kind("number", parsed("write a whole number, 0 or more", integerFrom(0)));
export const positive = kind("number", parsed("write a whole number, 1 or more", integerFrom(1)));
export const limit = kind(
  "number, with 0 or -1 for no limit",
  parsed("write a whole number; 0 or -1 is no limit", (value) => {
    const number = integerFrom(-1)(value);
    return number !== undefined && number <= 0 ? Infinity : number;
  }),
);
export const duration = kind("duration", parsed(DURATION_HINT, toMilliseconds));
export const timeout = kind(
  "duration",
  parsed(`${DURATION_HINT}; more than 0 and at most 24d`, (value) => {
    const ms = toMilliseconds(value);
    return ms && ms <= MAX_TIMEOUT_MS ? ms : undefined;
  }),
);
export const age = kind(
  "duration",
  parsed(`write never or always, or ${DURATION_HINT}`, (value) =>
    /^never$/i.test(value) ? Infinity : /^always$/i.test(value) ? 0 : toMilliseconds(value),
  ),
);
export const size = kind(
  "size",
  parsed("write a size such as 500KB, 50MB or 1GB", (value) => scaled(value, SIZE_UNITS) || undefined),
);
export const charset = kind(
  "charset",
  attempt(
    (label) => new TextDecoder(label),
    () => "write a charset such as utf-8, gbk or big5",
  ),
);
export const timezone = kind(
  "time zone",
  parsed("write an IANA name, such as Asia/Shanghai or Europe/Berlin", (name) => {
    if (NOT_IANA.test(name)) return undefined;
    try {
      return new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
    } catch {
      return undefined;
    }
  }),
);

export function oneOf<const Choice extends string>(choices: readonly Choice[], doc: string): Setting<Choice> {
  const find = (value: string): Choice | undefined =>
    choices.find((choice) => choice.toLowerCase() === value.toLowerCase());
  return { kind: "choice", type: parsed(`write one of: ${choices.join(", ")}`, find), doc, choices };
}
