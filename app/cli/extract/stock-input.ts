import { buffer } from "node:stream/consumers";
import { decodeText } from "../../../engine/web/charset.ts";
import { readSavedText } from "../../../filters/document/saved-text.ts";

/** The options of the stock class, as the command line gives them. */
export type ListOptions = Partial<Record<"features" | "combinations" | "advice" | "shares" | "replace", string>>;

/** The lines of a file, or of standard input for `-`, that are not blank. */
export async function readComments(file: string): Promise<string[]> {
  const text = file === "-" ? decodeText(await buffer(process.stdin)) : readSavedText(file);
  return text
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .filter(Boolean);
}
