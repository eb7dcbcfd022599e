import { messageOf, UsageError } from "../../engine/errors.ts";
import type { Json } from "../../engine/values.ts";
import { readLines } from "./input.ts";
import { warn } from "./output.ts";

/** Reads the JSON Lines of a `--batch` file, or of standard input for `-`. Each line must have the text field `required`. */
export async function readBatch(file: string, required: string): Promise<Record<string, Json>[]> {
  const entries = (await readLines(file)).flatMap((line, index) =>
    line ? [readEntry(line, required, `${file}:${index + 1}`)] : [],
  );
  if (entries.length === 0) warn(`${file} has no lines`);
  return entries;
}

function readEntry(line: string, required: string, place: string): Record<string, Json> {
  const refuse = (problem: string): UsageError =>
    new UsageError("batch", `${place}: ${problem}; write one JSON object a line, with a "${required}" string`);
  let entry: Json;
  try {
    entry = JSON.parse(line) as Json;
  } catch (error) {
    throw refuse(`this is not JSON (${messageOf(error)})`);
  }
  if (typeof entry !== "object" || entry === null || Array.isArray(entry)) throw refuse("this is not an object");
  if (typeof entry[required] !== "string")
    throw refuse(`"${required}" is ${required in entry ? "not a string" : "missing"}`);
  return entry;
}
