import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { diskError, messageOf, UsageError } from "../../engine/errors.ts";
import type { Json } from "../../engine/values.ts";
import { decodeText } from "../../engine/web/charset.ts";
import { say } from "./output.ts";

/** Reads the JSON Lines of a `--batch` file, or of standard input for `-`. Each line must have the text field `required`. */
export async function readBatch(file: string, required: string): Promise<Record<string, Json>[]> {
  const bytes = await (file === "-" ? buffer(process.stdin) : readFile(file)).catch((error: unknown) => {
    throw new UsageError("batch", diskError(error, file)?.message ?? String(error));
  });
  const entries = decodeText(bytes)
    .split(/\r\n?|\n/)
    .flatMap((line, index) => (line.trim() ? [readEntry(line, required, `${file}:${index + 1}`)] : []));
  if (entries.length === 0) say(`warning: ${file} has no lines`);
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
