import { readFile, stat } from "node:fs/promises";
import { pathExists } from "../../adapters/files/local-pages.ts";
import { codeOf, messageOf } from "../../engine/errors.ts";
import { describeExpression } from "../../engine/expressions.ts";
import { formatDate } from "../../engine/time.ts";
import { decodeText } from "../../engine/web/charset.ts";
import type { ClassInfo, RuleHost, Syntax } from "../../rdf/host.ts";
import { MAX_RULE_BYTES } from "../../rdf/source.ts";

/** Each throws if the expression is wrong, and loads its library only when a rule needs it. */
const CHECKS: Record<Syntax, (expression: string) => unknown> = {
  css: async (selector) => (await import("../../filters/html/css.ts")).checkCss(selector),
  xpath: async (expression) => (await import("../../filters/keys/xpath.ts")).checkXPath(expression),
  json: async (path) => (await import("../../filters/keys/json.ts")).checkJsonPath(path),
  cron: async (expression) => (await import("../../engine/due-times.ts")).nextCronTime(expression, undefined),
  "date-format": checkDateFormat,
  "written-date-format": async (pattern) => {
    checkDateFormat(pattern);
    (await import("../../filters/keys/date-format.ts")).checkReadingFormat(pattern);
  },
};

function checkDateFormat(pattern: string): void {
  const tokens = pattern.replace(/'[^']*'/g, "");
  if (/YY|DD/.test(tokens) && tokens.includes("M"))
    throw new Error("YYYY is the year of the week and DD the day of the year; write yyyy and dd");
  if (/[yd]\W?m|m\W?[yd]/.test(tokens) && !/[MHhKk]/.test(tokens))
    throw new Error("mm is the minute; write MM for the month");
  formatDate(new Date(), pattern);
}

const UNREADABLE: Partial<Record<string, string>> = {
  ENOENT: "there is no such file; check the path",
  EISDIR: "it is a folder; name the rule file in it",
};

/** Rejects with the reason, for the user. */
export async function readRuleBytes(file: string): Promise<Uint8Array> {
  try {
    // One byte past the limit is enough for the compiler to refuse it.
    return (await stat(file)).size > MAX_RULE_BYTES ? new Uint8Array(MAX_RULE_BYTES + 1) : await readFile(file);
  } catch (error) {
    throw new Error(UNREADABLE[codeOf(error)] ?? messageOf(error), { cause: error });
  }
}

export function createRuleHost(directory: string, params: Record<string, string>): RuleHost {
  return {
    directory,
    params,
    env: process.env,
    decode: decodeText,
    pathExists: (pattern) => pathExists(pattern, directory),
    readFragment: readRuleBytes,
    describeExpression,
    async checkSyntax(syntax, expression) {
      try {
        await CHECKS[syntax](expression);
        return undefined;
      } catch (error) {
        return messageOf(error);
      }
    },
    async describeClass(name, base, options): Promise<ClassInfo> {
      const { loadClass } = await import("./classes.ts");
      const { Class, version } = await loadClass(name, base, directory);
      // Its constructor is where a class refuses its options.
      new Class(options, directory);
      const { keys = [], types = {}, sink = false } = Class as Partial<ClassInfo>;
      if (base === "FilterThread" && !sink && (!Array.isArray(keys) || keys.length === 0))
        throw new Error('it names no keys; add static keys = ["…"]');
      return { keys: [...keys], types, sink, version, hasOnRunEnd: "onRunEnd" in Class.prototype || undefined };
    },
  };
}
