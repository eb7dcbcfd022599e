import { readDate } from "../../dates/read-date.ts";
import { UsageError } from "../../engine/errors.ts";
import type { Clock } from "../../engine/time.ts";
import { asList, type Scalar, type Value } from "../../engine/values.ts";
import { isWebAddress, resolveAddress } from "../../engine/web/address.ts";
import { cleanHtml } from "../../filters/html/clean.ts";
import { parseFragment } from "../../filters/html/parse.ts";
import { toBoolean } from "../../filters/keys/booleans.ts";
import { parseExactly, stringifyExactly } from "../../filters/keys/json.ts";
import { toNumber } from "../../filters/keys/numbers.ts";
import type { FlatColumn } from "../../rdf/plan.ts";
import { localFilesIn } from "./files.ts";

export interface Around {
  clock: Clock;
  /** The page's address, for relative links. */
  url: string;
  /** The site's value of the field. */
  original: Value;
}

/** Reads what a person typed as a value of the field's type, just as a scraped one would be. */
export function toFieldValue(column: FlatColumn, typed: Value, around: Around): Value {
  if (!column.array || column.type === "json") {
    if (Array.isArray(typed)) throw refusal(column, "takes one value, not a list");
    return toScalar(column, typed, around);
  }
  const list = asList(typeof typed === "string" ? parseList(column, typed) : typed);
  const values = list.map((item) => toScalar(column, item, around)).filter((item) => item !== null);
  return values.length > 0 ? values : null;
}

function parseList(column: FlatColumn, text: string): Scalar[] {
  if (!text.trimStart().startsWith("[")) return text.split("\n");
  try {
    const list = JSON.parse(text) as unknown[];
    if (list.every((item) => ["string", "number", "boolean"].includes(typeof item))) return list as Scalar[];
  } catch {
    // Refused below, like a list of the wrong things.
  }
  throw refusal(column, 'is a list; write it as JSON, such as ["a", "b"]');
}

function toScalar(column: FlatColumn, typed: Scalar, { clock, url, original }: Around): Scalar {
  const text = String(typed ?? "").replace(/\r\n?/g, "\n");
  if (text.trim() === "") return null;
  const refuse = (what: string): never => {
    throw refusal(column, `takes ${what}, which ${JSON.stringify(text.slice(0, 60))} is not`);
  };
  // A stored file may stay, but nobody may name another file of this machine.
  const stored = localFilesIn(column, original);
  switch (column.type) {
    case "number":
    case "decimal":
      return typeof typed === "number" ? typed : (toNumber(text) ?? refuse("a number"));
    case "integer": {
      const number = toNumber(text);
      return /^-?\d+$/.test(String(number)) ? number : refuse("a whole number");
    }
    case "boolean":
      return toBoolean(text) ?? refuse("true or false");
    case "json":
      return stringifyExactly(parseExactly(text) ?? refuse("JSON"));
    case "date":
    case "day":
    case "datetime": {
      const date = readDate(text, clock).value;
      if (date === undefined) return refuse("a date such as 2026-03-01");
      return column.type === "day" ? date.slice(0, 10) : date;
    }
    case "url":
    case "file":
      if (stored.includes(text)) return text;
      return (
        (isWebAddress(text.trim()) ? resolveAddress(text.trim(), undefined) : null) ?? refuse("an http(s) address")
      );
    case "html": {
      const resolve = (link: string): string | null => (stored.includes(link) ? link : resolveAddress(link, url));
      return cleanHtml(parseFragment(text).root, resolve) || null;
    }
    default:
      return column.type === "raw" ? text : text.trim();
  }
}

function refusal({ name }: FlatColumn, reason: string): UsageError {
  return new UsageError("bad-value", `the field "${name}" ${reason}`);
}
