import type * as CsvParse from "csv-parse/sync";
import { PageError } from "../../engine/errors.ts";
import { lazyPackage } from "../../engine/lazy.ts";
import { countWanted, tableOf } from "./header.ts";

const csvParse = lazyPackage<typeof CsvParse>("csv-parse/sync");
const DELIMITERS = [",", ";", "\t", "|"];
const NO_DELIMITER = "\0";
const SAMPLE_LINES = 50;
/** How a ZIP archive, an old Office file and RTF begin, whichever charset they were taken to be in. */
const WORKBOOK = /^(?:PK\x03\x04|[^]{0,8}\0{8}|\{\\rtf)/;

/** Programs write ="007" so that Excel keeps the zeros. */
export const shown = (cell: string): string => (cell.startsWith('="') ? cell.replace(/^="([^"]*)"$/, "$1") : cell);

export function csvOptions(delimiter: string): CsvParse.Options {
  return {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    skip_empty_lines: true,
    ltrim: delimiter !== "\t",
  };
}

function readLines(text: string, delimiter: string, to?: number): string[][] {
  const lines = csvParse().parse(text, { ...csvOptions(delimiter), to });
  return lines.filter((cells) => cells.some((cell) => cell.trim() !== "")).map((cells) => cells.map(shown));
}

/** How well a delimiter fits: by the wanted names that it sets apart, else by how many lines it gives one width. */
function fitOf(text: string, delimiter: string, wanted: string[]): number {
  let sample: string[][];
  try {
    sample = readLines(text, delimiter, SAMPLE_LINES);
  } catch {
    return 0;
  }
  const hits = countWanted(sample, wanted);
  const named = Math.max(0, ...hits);
  if (named > 0 && sample[hits.indexOf(named)]?.length !== 1) return named * 1_000_000;
  // Titles often hold a bar, so it takes a wanted name to show that it divides columns.
  if (delimiter === "|") return 0;
  const widths = sample.map(({ length }) => length);
  const linesWith = (width: number): number => widths.filter((other) => other === width).length;
  const [usual = 0] = widths.toSorted((a, b) => linesWith(b) - linesWith(a) || b - a);
  // A delimiter that no line near the top has is only part of the values.
  const top = widths.slice(0, Math.max(1, Math.min(5, widths.length - 2)));
  if (usual <= 1 || top.every((width) => width === 1)) return 0;
  return linesWith(usual) * 1000 + (widths[0] === usual ? 500 : 0) + usual;
}

function detectDelimiter(text: string, wanted: string[]): string {
  const fits = DELIMITERS.map((delimiter) => fitOf(text, delimiter, wanted));
  const best = Math.max(...fits);
  const [firstLine = ""] = /.*/.exec(text.trimStart()) ?? [];
  const found = DELIMITERS.find((delimiter, index) =>
    best > 0 ? fits[index] === best : delimiter !== "|" && firstLine.includes(delimiter),
  );
  return found ?? NO_DELIMITER;
}

/**
 * Reads a table as people save it: any of four delimiters, blank lines, Excel's `sep=` line, a title above the header,
 * a Markdown fence around it. `wanted` names columns that the caller will ask for.
 */
export function readCsv(source: string, wanted: string[] = []): Record<string, string>[] {
  return tableOf(readCells(source, wanted), wanted).records;
}

/** Where the lines of a table begin in the start of its text, and what divides their cells. */
export function openingOf(source: string, wanted: string[]): { at: number; delimiter: string; isFenced: boolean } {
  const [preamble = "", fence, declared] = /^\ufeff?(```\w*\r?\n)?(?:"?sep=(.)"?\r?\n)?/i.exec(source) ?? [];
  const text = withoutEnding(source.slice(preamble.length), fence !== undefined);
  if (WORKBOOK.test(text))
    throw new PageError("bad-csv", "this is a workbook or a document, not a CSV; save it as CSV");
  return { at: preamble.length, delimiter: declared ?? detectDelimiter(text, wanted), isFenced: fence !== undefined };
}

/** Old Windows programs end a file with Ctrl-Z. */
export function withoutEnding(text: string, isFenced: boolean): string {
  const body = text.endsWith("\x1a") ? text.slice(0, -1) : text;
  return isFenced ? body.trimEnd().replace(/```$/, "") : body;
}

export const badCsv = (error: unknown): PageError =>
  new PageError("bad-csv", `the CSV cannot be read: ${(error as Error).message}`);

/** The cells of each line that is not blank, whether or not the table has a header. */
export function readCells(source: string, wanted: string[] = []): string[][] {
  const { at, delimiter, isFenced } = openingOf(source, wanted);
  try {
    return readLines(withoutEnding(source.slice(at), isFenced), delimiter);
  } catch (error) {
    throw badCsv(error);
  }
}
