import { PageError } from "../../engine/errors.ts";
import type { Json } from "../../engine/values.ts";
import { bracketedAt, parseExactly, readJson } from "./json.ts";

/** So many lines at the top tell JSON Lines from a value that other text follows. */
const TELLING_LINES = 20;
/** White space, the separator of RFC 7464, the mark with which DOS ends a file, a comment or a Markdown fence. */
const NO_VALUE = /^[\s\x1e\x1a]*(?:(?:#|\/\/|```).*)?/;
const BETWEEN = /[\s\x1e\x1a,]*/y;
const STRING_OR_NO_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|NaN|-?Infinity/g;

/** The values of a text: one for JSON, one for each line of JSON Lines, and none if it holds no JSON. */
export function readJsonValues(source: string): Json[] {
  const text = source.trim();
  const whole = parseExactly(text);
  if (whole !== undefined) return [whole];
  const several = /^\x1e?[[{"\d#`/-]/.test(text) ? (readLines(source) ?? readSequence(text)) : undefined;
  if (several) return several;
  const value = readJson(text);
  return value === undefined ? [] : [value];
}

/** A line that is broken fails the page, since a record would be lost in silence otherwise. */
function readLines(source: string): Json[] | undefined {
  const lines = source.split(/\r\n?|\n/).map((line) => line.replace(NO_VALUE, ""));
  const top = lines.filter(Boolean).slice(0, TELLING_LINES);
  const isValue = (line: string): boolean => valueOfLine(line) !== undefined;
  const opening = /^[[{]/.exec(top[0] ?? "")?.[0];
  const alike = top.filter((line) => opening !== undefined && line.startsWith(opening));
  // A script's lines may all begin with a brace too, but end in a comma.
  const isRecords = alike.length * 2 > top.length && alike.filter(isValue).length * 2 >= alike.length;
  if (
    top.length < 2 ||
    !(opening ? isRecords && !/^[[{]\s*$|,\s*$/.test(top[0] ?? "") : lines.filter(Boolean).every(isValue))
  )
    return undefined;
  return lines.flatMap((line, index) => {
    if (line === "") return [];
    const value = valueOfLine(line);
    if (value !== undefined) return [value];
    throw new PageError(
      "bad-json",
      `line ${index + 1} of the JSON Lines is not JSON: ${JSON.stringify(line.slice(0, 60))}`,
    );
  });
}

/** Python writes NaN and Infinity, which JSON lacks. */
function valueOfLine(line: string): Json | undefined {
  return (
    parseExactly(line) ??
    parseExactly(line.replace(STRING_OR_NO_NUMBER, (token) => (token.startsWith('"') ? token : "null")))
  );
}

/** Values of several lines each, one after another, as jq prints them. */
function readSequence(text: string): Json[] | undefined {
  const values: Json[] = [];
  for (let at = 0; ;) {
    BETWEEN.lastIndex = at;
    at += BETWEEN.exec(text)?.[0].length ?? 0;
    if (at >= text.length) return values;
    const written = /[[{]/.test(text.charAt(at)) ? bracketedAt(text, at) : undefined;
    const value = written === undefined ? undefined : parseExactly(written);
    if (written === undefined || value === undefined) return undefined;
    values.push(value);
    at += written.length;
  }
}
