// Which lines below a table's header are records: not the header again, a subtotal, or a closing total or note.
import { type CellValue, filledIn, textOf } from "./cell-values.ts";
import { toNumber } from "./numbers.ts";

const TOTAL_WORD =
  /^(?:(?:grand ?|sub-?)?totals?|sum|(?:zwischen)?summe|sous-total|gesamt(?:summe)?|insgesamt|totale|totaal|total général|suma|razem|итого|всего|[合总總小共][计計]|合计数|汇总|匯總|합계|총계)/;
const TOTAL = new RegExp(String.raw`${TOTAL_WORD.source}(?: ?\(.*\))? ?:?$`);
/** "Total amount", 合计金额. */
const TOTAL_OF = new RegExp(`${TOTAL_WORD.source}(?![a-z])`);
/** An average or a count is only known to be no record where it stands beside a total. */
const STATISTIC =
  /^(?:average|avg|mean|median|count|m(?:in|ax)(?:imum)?|durchschnitt|moyenne|平均[值数]?|最[大小]值?) ?:?$/;
const SUBTOTAL = /^\s*(?:sub-?total|zwischensumme|sous-total|小\s*[计計])/i;
const NOTE =
  /^(?:[*#]|(?:sources?|notes?|generated|exported|printed|(?:数据|资料)?来源|备?注|说明|单位|制表人?|导出时间)(?: ?:| on | by | at ))/;

/** Adding up is costly and seldom needed, so it waits until so many lines would have to be kept for it. */
const MOST_UNCOUNTED = 5000;
const LONGEST_NUMBER = 40;

const labelOf = (line: CellValue[]): string =>
  textOf(filledIn(line)[0])
    .normalize("NFKC")
    .toLowerCase()
    .replace(/(?<=[一-鿿]) +/g, "");

const isStatistic = (line: CellValue[]): boolean => STATISTIC.test(labelOf(line));

function numberIn(cell: CellValue | undefined): number {
  const text = textOf(cell);
  if (typeof cell === "number" || /^-?\d{1,15}(?:\.\d\d?)?$/.test(text)) return Number(text);
  return text.length <= LONGEST_NUMBER && /\p{N}/u.test(text) ? Number(toNumber(text) ?? NaN) : NaN;
}

/** What some lines add up to. */
class Tally {
  #uncounted: CellValue[][] = [];
  #lines = 0;
  #isNumbered = true;
  #columns: { filled: number; sum: number }[] | undefined;

  add(cells: CellValue[]): void {
    if (this.#uncounted.push(cells) > MOST_UNCOUNTED) this.#count();
  }

  /** A firm may be called Total, so the line must also add up or leave out what every other line has. */
  isTotal(line: CellValue[]): boolean {
    if (!TOTAL_OF.test(labelOf(line))) return false;
    this.#count();
    if (!this.#columns) return false;
    const [label = ""] = filledIn(line);
    const start = line.indexOf(label);
    const isLeftOut = (column: number): boolean =>
      /^[-–—/]*$/.test(textOf(line[column])) || (line[column] === label && column > start);
    const addsUp = (sum: number, column: number): boolean =>
      sum !== 0 && Math.abs(sum - numberIn(line[column])) <= Math.abs(sum) * 0.001;
    // "Total Recall" is a film, so a longer label needs the sum of several lines.
    if (!TOTAL.test(labelOf(line)))
      return this.#lines > 2 && this.#columns.some(({ sum }, column) => column > start && addsUp(sum, column));
    const agrees = this.#columns.some(({ filled, sum }, column) =>
      isLeftOut(column) ? filled > this.#lines * 0.9 : addsUp(sum, column),
    );
    return agrees || (start === 0 && this.#isNumbered);
  }

  #count(): void {
    for (const cells of this.#uncounted.splice(0)) {
      this.#lines++;
      this.#isNumbered &&= /^[\d\W]+$/.test(textOf(cells[0]));
      for (const [index, column] of (this.#columns ??= cells.map(() => ({ filled: 0, sum: 0 }))).entries()) {
        if (textOf(cells[index]) !== "") column.filled++;
        column.sum += numberIn(cells[index]) || 0;
      }
    }
  }
}

/** Takes a table's lines one by one. It keeps back those that would be no records if the table ended with them. */
export class RecordLines<Line> {
  readonly #all = new Tally();
  /** The lines since the last subtotal, once there has been one. */
  #group = this.#all;
  #last: Line[] = [];

  constructor(
    private readonly header: CellValue[],
    private readonly cellsOf: (line: Line) => CellValue[],
  ) {}

  /** Gives the lines that are now known to be records. */
  take(line: Line): Line[] {
    const { header } = this;
    const cells = this.cellsOf(line);
    if (header.length > 1 && header.every((name, index) => textOf(name) === textOf(cells[index]))) return [];
    if (this.#isNote(cells) || isStatistic(cells)) {
      this.#last.push(line);
      return [];
    }
    const records = this.#last.splice(0, this.#last.findLastIndex((kept) => !isStatistic(this.cellsOf(kept))) + 1);
    for (const record of records)
      for (const tally of new Set([this.#all, this.#group])) tally.add(this.cellsOf(record));
    if (cells.some((cell) => typeof cell === "string" && SUBTOTAL.test(cell)) && this.#group.isTotal(cells))
      this.#group = new Tally();
    else this.#last.push(line);
    return records;
  }

  end(): Line[] {
    const last = this.#last.slice(0, this.#last.findLastIndex((line) => !this.#isNote(this.cellsOf(line))) + 1);
    const total = last.map(this.cellsOf).findLast((cells) => !isStatistic(cells));
    return total && this.#all.isTotal(total) ? [] : last;
  }

  #isNote(cells: CellValue[]): boolean {
    return (
      new Set(filledIn(cells)).size === 1 &&
      filledIn(this.header).length > 1 &&
      NOTE.test(textOf(cells[0]).normalize("NFKC").toLowerCase()) &&
      !/^#\w+$/.test(textOf(cells[0]))
    );
  }
}

export function recordLines<Line>(header: CellValue[], lines: Line[], cellsOf: (line: Line) => CellValue[]): Line[] {
  const records = new RecordLines(header, cellsOf);
  return [...lines.flatMap((line) => records.take(line)), ...records.end()];
}
