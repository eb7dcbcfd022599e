import type * as CsvParse from "csv-parse/sync";
import { PageError } from "../../engine/errors.ts";
import { lazyPackage } from "../../engine/lazy.ts";

const csvParse = lazyPackage<typeof CsvParse>("csv-parse/sync");
const DELIMITERS = [",", ";", "\t"];
const NO_DELIMITER = "\0";
const SAMPLE_LINES = 50;
const HEADER_LINES = 10;
/** How a ZIP archive, an old Office file and RTF begin, whichever charset they were taken to be in. */
const WORKBOOK = /^(?:PK\x03\x04|[^]{0,8}\0{8}|\{\\rtf)/;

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

const fold = (name: string): string => name.normalize("NFKC").trim().toLowerCase();

/** By its folded name, each column that the caller will ask for. */
type Wanted = ReadonlyMap<string, string>;

const byFoldedName = (names: string[]): Wanted => new Map(names.map((name) => [fold(name), name]));

function countWanted(lines: string[][], wanted: Wanted): number[] {
  return lines.slice(0, HEADER_LINES).map((cells) => cells.filter((cell) => wanted.has(fold(cell))).length);
}

/** How well a delimiter fits: by the wanted names that it sets apart, else by how many lines it gives one width. */
function fitOf(text: string, delimiter: string, wanted: Wanted): number {
  let sample: string[][];
  try {
    sample = readLines(text, delimiter, SAMPLE_LINES);
  } catch {
    return 0;
  }
  const hits = countWanted(sample, wanted);
  const named = Math.max(0, ...hits);
  if (named > 0 && sample[hits.indexOf(named)]?.length !== 1) return named * 1_000_000;
  const widths = sample.map(({ length }) => length);
  const linesWith = (width: number): number => widths.filter((other) => other === width).length;
  const [usual = 0] = widths.toSorted((a, b) => linesWith(b) - linesWith(a) || b - a);
  // A delimiter that no line near the top has is only part of the values.
  const top = widths.slice(0, Math.max(1, Math.min(5, widths.length - 2)));
  if (usual <= 1 || top.every((width) => width === 1)) return 0;
  return linesWith(usual) * 1000 + (widths[0] === usual ? 500 : 0) + usual;
}

function detectDelimiter(text: string, wanted: Wanted): string {
  const fits = DELIMITERS.map((delimiter) => fitOf(text, delimiter, wanted));
  const best = Math.max(...fits);
  const [firstLine = ""] = /.*/.exec(text.trimStart()) ?? [];
  const found = DELIMITERS.find((delimiter, index) =>
    best > 0 ? fits[index] === best : firstLine.includes(delimiter),
  );
  return found ?? NO_DELIMITER;
}

/** Of the first lines, the one with most of the wanted names; else the first that is more than a title. */
function findHeader(lines: string[][], wanted: Wanted): number {
  const hits = countWanted(lines, wanted);
  const most = Math.max(0, ...hits);
  const isWide = (cells: string[]): boolean => cells.filter((cell) => cell.trim() !== "").length > 1;
  return most > 0 ? hits.indexOf(most) : Math.max(0, lines.slice(0, HEADER_LINES).findIndex(isWide));
}

/**
 * Reads a table as people save it: any of three delimiters, blank lines, Excel's `sep=` line, a title above the header,
 * a Markdown fence around it. `wanted` names columns that the caller will ask for. They pick out the header, and match
 * in any letter case. `onExcess` is told of the first line that has a value beyond the last column.
 */
export function readCsv(
  source: string,
  wanted: string[] = [],
  onExcess?: (cells: string[]) => void,
): Record<string, string>[] {
  const spellings = byFoldedName(wanted);
  const lines = readCells(source, wanted);
  const [written = [], ...rows] = lines.slice(findHeader(lines, spellings));
  const header = written.map((name) => name.trim());
  // Of two columns with one name, the first counts.
  const positions = new Map<string, number>();
  for (const [index, name] of header.entries()) {
    const asWanted = wanted.includes(name) ? undefined : spellings.get(fold(name));
    const column = asWanted === undefined || header.includes(asWanted) ? name : asWanted;
    if (!positions.has(column)) positions.set(column, index);
  }
  const excess = onExcess && rows.find((cells) => cells.slice(header.length).some((cell) => cell.trim() !== ""));
  if (excess) onExcess(excess);
  const columns = [...positions];
  return rows.map((cells) => Object.fromEntries(columns.map(([name, index]) => [name, cells[index] ?? ""])));
}

/** The cells of each line that is not blank, whether or not the table has a header. */
export function readCells(source: string, wanted: string[] = []): string[][] {
  const [preamble = "", fence, declared] = /^\ufeff?(```\w*\r?\n)?(?:"?sep=(.)"?\r?\n)?/i.exec(source) ?? [];
  // Old Windows programs end a file with Ctrl-Z.
  const body = source.slice(preamble.length, source.endsWith("\x1a") ? -1 : undefined);
  const text = fence ? body.trimEnd().replace(/```$/, "") : body;
  if (WORKBOOK.test(text))
    throw new PageError("bad-csv", "this is a workbook or a document, not a CSV; save it as CSV");
  try {
    return readLines(text, declared ?? detectDelimiter(text, byFoldedName(wanted)));
  } catch (error) {
    throw new PageError("bad-csv", `the CSV cannot be read: ${(error as Error).message}`);
  }
}
