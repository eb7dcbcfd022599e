// Turns the lines of a table, from a CSV file, a workbook or a page, into records by the names in its header.
import { type CellValue, filledIn, isBlank, textOf } from "./cell-values.ts";
import { recordLines } from "./record-lines.ts";

export const HEADER_LINES = 20;

/** Letter case, full-width forms, invisible marks and what stands between words do not tell two names apart. */
const fold = (name: CellValue): string =>
  String(name)
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_\p{Cf}-]/gu, "");

/** For each of the first lines, how many of the wanted names it holds. */
export function countWanted(lines: CellValue[][], wanted: string[]): number[] {
  const names = new Set(wanted.map(fold));
  return lines.slice(0, HEADER_LINES).map((cells) => new Set(cells.map(fold).filter((cell) => names.has(cell))).size);
}

/** Of the first lines, the one with most of the wanted names; else the first that is more than a title. */
export function findHeader(lines: CellValue[][], wanted: string[]): number {
  const hits = countWanted(lines, wanted);
  const most = Math.max(0, ...hits);
  const isWide = (cells: CellValue[]): boolean => new Set(filledIn(cells)).size > 1;
  return most > 0 ? hits.indexOf(most) : Math.max(0, lines.slice(0, HEADER_LINES).findIndex(isWide));
}

/** Where each column is, under the caller's spelling if it is wanted. Of two columns with one name, the first counts. */
export function positionsOf(written: CellValue[], wanted: string[]): Map<string, number> {
  const header = written.map(textOf);
  const positions = new Map<string, number>();
  const asWanted = new Set<number>();
  for (const name of wanted) {
    const index = header.includes(name)
      ? header.indexOf(name)
      : header.findIndex((other) => fold(other) === fold(name));
    if (index >= 0) asWanted.add(index);
    if (index >= 0) positions.set(name, index);
  }
  for (const [index, name] of header.entries())
    if (!asWanted.has(index) && !positions.has(name)) positions.set(name, index);
  return new Map([...positions].sort(([, a], [, b]) => a - b));
}

export interface Table<Cell extends CellValue> {
  columns: string[];
  records: Record<string, Cell | "">[];
  /** The first line that has a value beyond the last column. */
  excess?: Cell[];
}

/** `wanted` names the columns that the caller will ask for. They pick out the header. */
export function tableOf<Cell extends CellValue>(lines: Cell[][], wanted: string[]): Table<Cell> {
  const [header = [], ...below] = lines.slice(findHeader(lines, wanted));
  const rows = recordLines(header, below, (cells) => cells);
  const positions = [...positionsOf(header, wanted)];
  return {
    columns: positions.map(([name]) => name),
    records: rows.map((cells) => Object.fromEntries(positions.map(([name, index]) => [name, cells[index] ?? ""]))),
    excess: rows.find((cells) => !isBlank(cells.slice(header.length))),
  };
}
