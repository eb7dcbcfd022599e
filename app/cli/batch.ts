import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { diskError, UsageError } from "../../engine/errors.ts";
import type { Json } from "../../engine/values.ts";
import { decodeText } from "../../engine/web/charset.ts";

/** Reads the JSON Lines of a `--batch` file, or of standard input for `-`. Each line must have the text field `required`. */
export async function readBatch(file: string, required: string): Promise<Record<string, Json>[]> {
  const bytes = await (file === "-" ? buffer(process.stdin) : readFile(file)).catch((error: unknown) => {
    throw new UsageError("batch", diskError(error, file)?.message ?? String(error));
  });
  return decodeText(bytes)
    .split(/\r?\n/)
    .flatMap((line, index): Record<string, Json>[] => {
      if (!line.trim()) return [];
      try {
        const entry = JSON.parse(line) as Record<string, Json>;
        if (typeof entry[required] === "string") return [entry];
      } catch {
        // Reported below, like a line without the field.
      }
      throw new UsageError("batch", `${file}:${index + 1}: write one JSON object a line, with a "${required}" string`);
    });
}
