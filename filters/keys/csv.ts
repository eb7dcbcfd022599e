import type * as CsvParse from "csv-parse/sync";
import { PageError } from "../../engine/errors.ts";
import { lazyPackage } from "../../engine/lazy.ts";

const csvParse = lazyPackage<typeof CsvParse>("csv-parse/sync");
const DELIMITERS = [",", ";", "\t"];
const SAMPLE_LINES = 50;

function readLines(text: string, delimiter: string, to?: number): string[][] {
  const lines = csvParse().parse(text, {
    delimiter,
    to,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    skip_empty_lines: true,
    ltrim: delimiter !== "\t",
  });
  return lines.filter((cells) => cells.some((cell) => cell.trim() !== ""));
}

/** The width that most lines have, and how many have it. */
function usualWidth(lines: string[][]): { width: number; lines: number } {
  const counts = new Map<number, number>();
  for (const { length } of lines) counts.set(length, (counts.get(length) ?? 0) + 1);
  const [width = 0, most = 0] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [];
  return { width, lines: most };
}

function detectDelimiter(text: string): string {
  const scores = DELIMITERS.map((delimiter) => {
    try {
      const sample = readLines(text, delimiter, SAMPLE_LINES);
      const { width, lines } = usualWidth(sample);
      // A delimiter that no header line has is only part of the values.
      const isInHeader = sample.slice(0, Math.max(1, Math.min(5, sample.length - 2))).some(({ length }) => length > 1);
      return width > 1 && isInHeader ? lines * 1000 + (sample[0]?.length === width ? 500 : 0) + width : 0;
    } catch {
      return 0;
    }
  });
  const best = Math.max(...scores);
  return (
    (best > 0
      ? DELIMITERS[scores.indexOf(best)]
      : DELIMITERS.find((delimiter) => /.*/.exec(text.trimStart())?.[0].includes(delimiter))) ?? "\0"
  );
}

/**
 * Reads a table as people save it: any of three delimiters, blank lines, Excel's `sep=` line, a title above the header.
 * `wanted` names columns that the caller will ask for. They pick out the header, and match in any letter case.
 */
export function readCsv(source: string, wanted: string[] = []): Record<string, string>[] {
  const [separatorLine = "", declared] = /^\ufeff?(?:"?sep=(.)"?\r?\n)?/i.exec(source) ?? [];
  const text = source.slice(separatorLine.length);
  const fold = (name: string): string => name.normalize("NFKC").trim().toLowerCase();
  const spellings = new Map(wanted.map((name) => [fold(name), name]));
  const hits = (cells: string[]): number => cells.filter((cell) => spellings.has(fold(cell))).length;
  let lines: string[][];
  try {
    lines = readLines(text, declared ?? detectDelimiter(text));
  } catch (error) {
    throw new PageError("bad-csv", `the CSV cannot be read: ${(error as Error).message}`);
  }
  const top = lines.slice(0, 10);
  const filled = (cells: string[]): number => cells.filter((cell) => cell.trim() !== "").length;
  const most = Math.max(0, ...top.map(hits));
  const isWide = top.some((cells) => filled(cells) > 1);
  const headerAt = Math.max(
    0,
    top.findIndex((cells) => (most > 0 ? hits(cells) === most : !isWide || filled(cells) > 1)),
  );
  const header = (lines[headerAt] ?? []).map((name) => name.trim());
  const names = header.map((name) =>
    wanted.includes(name) || header.includes(spellings.get(fold(name)) ?? "")
      ? name
      : (spellings.get(fold(name)) ?? name),
  );
  return lines
    .slice(headerAt + 1)
    .map((cells) => Object.fromEntries(names.map((name, index) => [name, cells[index] ?? ""] as const).reverse()));
}
