import type * as z from "zod";

const TYPES: Partial<Record<string, string>> = {
  string: "write a text",
  number: "write a number",
  int: "write a whole number",
  boolean: "write true or false",
  array: "write a list",
  tuple: "write a list",
  object: "write an object",
  record: "write an object",
};
const FORMATS: Partial<Record<string, string>> = {
  url: "write a web address, such as https://host/path",
  datetime: "write a time such as 2026-03-01T08:00:00Z",
};
const WRONG_FORM = "it has the wrong form";

/** Says what to write instead of a value that a schema refuses. zod's own words are for programmers. */
export function describeIssue(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return "it is missing";
  switch (issue.code) {
    case "invalid_type":
      return TYPES[issue.expected] ?? WRONG_FORM;
    case "invalid_value":
      return `write one of: ${issue.values.map(String).join(", ")}`;
    case "invalid_format":
      return (
        FORMATS[issue.format] ?? (issue.format === "regex" ? `write text that matches ${issue.pattern}` : WRONG_FORM)
      );
    case "unrecognized_keys":
      return `there is no field "${issue.keys[0]}"`;
    case "too_small":
      return describeLeast(issue.origin, issue.minimum, issue.inclusive);
    case "too_big":
      return describeMost(issue.origin, issue.maximum, issue.inclusive);
    default:
      return WRONG_FORM;
  }
}

function describeLeast(origin: string, least: number | bigint, isInclusive = true): string {
  if (origin === "string") return least === 1 ? "it may not be empty" : `write at least ${least} characters`;
  if (origin === "array") return `give at least ${least}`;
  return isInclusive ? `write a number of at least ${least}` : `write a number above ${least}`;
}

function describeMost(origin: string, most: number | bigint, isInclusive = true): string {
  if (origin === "string") return `write at most ${most} characters`;
  if (origin === "array") return `give at most ${most}`;
  return isInclusive ? `write a number of at most ${most}` : `write a number below ${most}`;
}
