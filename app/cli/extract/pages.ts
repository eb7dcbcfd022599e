import type { Command } from "commander";
import { PageError, UsageError } from "../../../engine/errors.ts";
import { fromWallClock } from "../../../engine/time.ts";
import type { Json } from "../../../engine/values.ts";
import { DirectExtraction, type DirectSource } from "../../../services/rules/direct-extraction.ts";
import { readBatch } from "../batch.ts";
import { say, warn } from "../output.ts";
import { withRowsOut, type WriteRows } from "./rows-out.ts";

const textOf = (value: Json | undefined): string | undefined =>
  typeof value === "string" && value ? value : undefined;

function sourceOf({ page, url, charset, today }: Record<string, Json>): DirectSource {
  const day = textOf(today);
  if (day && (!/^\d{4}-\d\d-\d\d/.test(day) || Number.isNaN(Date.parse(day))))
    throw new UsageError("batch", `"${day}" is not a date; write "today" as 2026-03-01`);
  const now = day ? fromWallClock([...day.slice(0, 10).split("-").map(Number), 12], undefined).getTime() : undefined;
  return { page: textOf(page) ?? "", url: textOf(url), charset: textOf(charset), now };
}

/** `sluice extract` for a class that reads only pages. Flags other than `--out` and `--batch` are its options. */
export function extractPages(
  pages: string[],
  { out, ...flags }: Record<string, string>,
  command: Command,
): Promise<void> {
  return withRowsOut(out, (write) => writePages(command.name(), pages, flags, write));
}

/** Each row has the `page` that it came from. */
export async function writePages(
  className: string,
  pages: string[],
  { batch, ...options }: Record<string, string>,
  write: WriteRows,
): Promise<void> {
  const sources = [
    ...pages.map((page) => ({ page })),
    ...(batch === undefined ? [] : (await readBatch(batch, "page")).map(sourceOf)),
  ];
  if (sources.length === 0 && batch === undefined)
    throw new UsageError("no-input", "name some files or addresses, or give --batch");
  const extraction = await DirectExtraction.open(
    className,
    options,
    sources.map(({ page }) => page),
  );
  try {
    await extraction.learnFrom(sources);
    for (const source of sources) {
      try {
        const rows = await extraction.rowsOf(source, warn);
        await write(rows.map((row) => ({ page: source.page, ...row })));
      } catch (error) {
        if (!(error instanceof PageError)) throw error;
        say(`page failed: ${source.page}: ${error.message}`);
        process.exitCode = 1;
      }
    }
  } finally {
    await extraction.close();
  }
}
