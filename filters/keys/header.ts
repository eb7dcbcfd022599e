// Turns the lines of a table, from a CSV file, a workbook or a page, into records by the names in its header.
import { toNumber } from "./numbers.ts";

export type CellValue = string | number | boolean;

const HEADER_LINES = 20;
const TOTAL_WORD =
  /^(?:(?:grand ?|sub-?)?totals?|sum|(?:zwischen)?summe|sous-total|gesamt(?:summe)?|insgesamt|totale|totaal|total général|suma|razem|итого|всего|[合总總小共][计計]|合计数|汇总|匯總|합계|총계)/;
const TOTAL = new RegExp(String.raw`${TOTAL_WORD.source}(?: ?\(.*\))? ?:?$`);
/** "Total amount", 合计金额. */
const TOTAL_OF = new RegExp(`${TOTAL_WORD.source}(?![a-z])`);
const STATISTIC =
  /^(?:average|avg|mean|median|count|m(?:in|ax)(?:imum)?|durchschnitt|moyenne|平均[值数]?|最[大小]值?) ?:?$/;
const SUBTOTAL = /^\s*(?:sub-?total|zwischensumme|sous-total|小\s*[计計])/i;
const NOTE =
  /^(?:[*#]|(?:sources?|notes?|generated|exported|printed|(?:数据|资料)?来源|备?注|说明|单位|制表人?|导出时间)(?: ?:| on | by | at ))/;

const textOf = (cell: CellValue | undefined): string => String(cell ?? "").trim();
export const isBlank = (cells: CellValue[]): boolean => cells.every((cell) => textOf(cell) === "");
const filledIn = (cells: CellValue[]): CellValue[] => cells.filter((cell) => textOf(cell) !== "");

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

const labelOf = (line: CellValue[]): string =>
  textOf(filledIn(line)[0])
    .normalize("NFKC")
    .toLowerCase()
    .replace(/(?<=[一-鿿]) +/g, "");

/** A firm may be called Total, so the line must also add up or leave out what every other line has. */
function isTotal(line: CellValue[], above: CellValue[][]): boolean {
  const [label = ""] = filledIn(line);
  if (above.length === 0 || !TOTAL_OF.test(labelOf(line))) return false;
  const numberIn = (cell: CellValue | undefined): number =>
    Number(typeof cell === "number" ? cell : (toNumber(textOf(cell)) ?? NaN));
  const isLeftOut = (column: number): boolean =>
    /^[-–—/]*$/.test(textOf(line[column])) || (line[column] === label && column > line.indexOf(label));
  const isAlwaysFilled = (column: number): boolean =>
    above.filter((cells) => textOf(cells[column]) !== "").length > above.length * 0.9;
  const addsUp = (column: number): boolean => {
    const sum = above.reduce((total, cells) => total + (numberIn(cells[column]) || 0), 0);
    return sum !== 0 && Math.abs(sum - numberIn(line[column])) <= Math.abs(sum) * 0.001;
  };
  const columns = [...(above[0] ?? []).keys()];
  // "Total Recall" is a film, so a longer label needs the sum of several lines.
  if (!TOTAL.test(labelOf(line)))
    return above.length > 2 && columns.some((column) => column > line.indexOf(label) && addsUp(column));
  return (
    columns.some((column) => (isLeftOut(column) ? isAlwaysFilled(column) : addsUp(column))) ||
    (line.indexOf(label) === 0 && above.every(([first]) => /^[\d\W]+$/.test(textOf(first))))
  );
}

function withoutSubtotals<Line>(lines: Line[], cellsOf: (line: Line) => CellValue[]): Line[] {
  let group: CellValue[][] = [];
  return lines.filter((line) => {
    const cells = cellsOf(line);
    const isSubtotal = cells.some((cell) => typeof cell === "string" && SUBTOTAL.test(cell)) && isTotal(cells, group);
    if (isSubtotal) group = [];
    else group.push(cells);
    return !isSubtotal;
  });
}

/** The lines below a header that are records: not the header again, a subtotal, or a closing total or note. */
export function recordLines<Line>(header: CellValue[], lines: Line[], cellsOf: (line: Line) => CellValue[]): Line[] {
  const isHeader = (cells: CellValue[]): boolean =>
    header.length > 1 && header.every((name, index) => textOf(name) === textOf(cells[index]));
  const records = withoutSubtotals(
    lines.filter((line) => !isHeader(cellsOf(line))),
    cellsOf,
  );
  const isNote = (cells: CellValue[]): boolean =>
    filledIn(header).length > 1 &&
    new Set(filledIn(cells)).size === 1 &&
    NOTE.test(textOf(cells[0]).normalize("NFKC").toLowerCase()) &&
    !/^#\w+$/.test(textOf(cells[0]));
  const all = records.map(cellsOf);
  while (all.length > 0 && isNote(all.at(-1) ?? [])) all.pop();
  // An average or a count is only known to be no record where it stands beside a total.
  const isStatistic = (cells: CellValue[]): boolean => STATISTIC.test(labelOf(cells));
  const last = all.findLastIndex((cells) => !isStatistic(cells));
  const above = all.slice(0, all.findLastIndex((cells, at) => at < last && !isStatistic(cells)) + 1);
  return records.slice(0, isTotal(all[last] ?? [], above) ? above.length : all.length);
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
