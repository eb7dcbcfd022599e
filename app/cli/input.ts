import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { codeOf, messageOf, UsageError } from "../../engine/errors.ts";
import { savedText } from "../../filters/document/saved-text.ts";

/** A file that a command names, or standard input for `-`. */
export async function readInput(file: string): Promise<Buffer> {
  return (file === "-" ? buffer(process.stdin) : readFile(file)).catch((error: unknown) => {
    throw unreadable(file, error);
  });
}

/** Trimmed, whatever the charset and the line ends. Blank lines are kept, so that each line has its number. */
export async function readLines(file: string): Promise<string[]> {
  const bytes = await readInput(file);
  try {
    return savedText(bytes)
      .split(/\r\n?|\n/)
      .map((line) => line.trim());
  } catch (error) {
    throw unreadable(file, error);
  }
}

function unreadable(file: string, cause: unknown): UsageError {
  const reason = { ENOENT: "there is no such file; check the path", EISDIR: "it is a folder; name a file" }[
    codeOf(cause)
  ];
  return new UsageError("file", `cannot read ${file}: ${reason ?? messageOf(cause)}`, { cause });
}
