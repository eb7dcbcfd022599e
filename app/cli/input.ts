import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { codeOf, messageOf, UsageError } from "../../engine/errors.ts";
import { decodeText } from "../../engine/web/charset.ts";

/** A file that a command names, or standard input for `-`. */
export async function readInput(file: string): Promise<Buffer> {
  try {
    return await (file === "-" ? buffer(process.stdin) : readFile(file));
  } catch (error) {
    const reasons: Record<string, string> = {
      ENOENT: "there is no such file; check the path",
      EISDIR: "it is a folder; name a file",
    };
    throw new UsageError("no-file", `cannot read ${file}: ${reasons[codeOf(error)] ?? messageOf(error)}`, {
      cause: error,
    });
  }
}

/** Trimmed, whatever the charset and the line ends. Blank lines are kept, so that each line has its number. */
export async function readLines(file: string): Promise<string[]> {
  return decodeText(await readInput(file))
    .split(/\r\n?|\n/)
    .map((line) => line.trim());
}
