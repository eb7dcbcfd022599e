// Divides a large CSV file into parts, which later jobs read. They give the rows that the whole file would.
import { Readable } from "node:stream";
import { CsvError, parse } from "csv-parse";
import type { HeldBody } from "../../engine/contracts/fetcher.ts";
import type { Source, TableHead } from "../../engine/workers/protocol.ts";
import { isDateType, isNumberType } from "../../rdf/key-types.ts";
import type { FilterPlan } from "../../rdf/plan.ts";
import { isBlank } from "../keys/cell-values.ts";
import { badCsv, csvOptions, openingOf, shown, withoutEnding } from "../keys/csv.ts";
import { findHeader, HEADER_LINES, positionsOf } from "../keys/header.ts";
import { JsonPiece } from "../keys/piece.ts";
import { RecordLines } from "../keys/record-lines.ts";
import { columnsReadBy, type TableListener, warnOfColumns, warnOfExcess } from "../keys/table-rows.ts";
import { isGzip, LargeText } from "./large-text.ts";
import type { Draft, RowMaker } from "./row-maker.ts";

/** A table takes some thirty times its size in memory while it is read whole. */
const LARGE_BYTES = 2 * 1024 * 1024;
const USUAL_COMPRESSION = 8;
const PART = { lines: 1000, characters: 512 * 1024 };
const MOST_EXAMPLES = 200;
/** Workbooks, and the web pages that sites send under their names. */
const NO_CSV = /^(?:PK\x03\x04|[^]{0,8}\0{8}|\s*<)/;

/** Gives nothing for a page that is better read whole. */
export async function splitTable(
  { rows, keys, request }: FilterPlan,
  page: Extract<Source, { kind: "page" }>,
  maxBytes: number,
  store: (lines: string[][]) => Promise<void>,
  listener: TableListener,
): Promise<TableHead | undefined> {
  const held = page.held as HeldBody;
  const isLarge = held.size > LARGE_BYTES || (held.size > LARGE_BYTES / USUAL_COMPRESSION && isGzip(held));
  if (!isLarge || rows?.select || rows?.cut || rows?.regex !== undefined) return undefined;
  const text = new LargeText(held, maxBytes);
  const charset = await text.charset(page.contentType, page.charset ?? request.charset);
  const stretches = text.decoded(charset);
  const { value: start = "" } = (await stretches.next()) as { value?: string };
  if (NO_CSV.test(start)) return undefined;

  const wanted = keys.flatMap(columnsReadBy);
  const lines = linesOf(start, stretches, wanted);
  const first: string[][] = [];
  for (let next; first.length < HEADER_LINES && !(next = await lines.next()).done;) first.push(next.value);
  const [header = [], ...below] = first.slice(findHeader(first, wanted));
  const positions = positionsOf(header, wanted);
  warnOfColumns("a CSV", [...positions.keys()], keys, listener);

  const typed = keys.filter(({ type }) => isDateType(type) || isNumberType(type)).map(columnsReadBy);
  const names = typed.some((each) => each.length === 0) ? [...positions.keys()] : typed.flat();
  const examples = new Examples(names.flatMap((name) => positions.get(name) ?? []));
  const records = new RecordLines<string[]>(header, (cells) => cells);
  let [part, characters, hasExcess] = [[] as string[][], 0, false];
  const add = (cells: string[]): void => {
    if (!hasExcess && (hasExcess = !isBlank(cells.slice(header.length)))) warnOfExcess(cells, listener);
    examples.see(cells);
    part.push(cells);
    for (const cell of cells) characters += cell.length;
  };
  below.flatMap((cells) => records.take(cells)).forEach(add);
  for await (const cells of lines) {
    if (part.length >= PART.lines || characters >= PART.characters) {
      await store(part);
      [part, characters] = [[], 0];
    }
    records.take(cells).forEach(add);
  }
  records.end().forEach(add);
  await store(part);
  return { url: page.knownAs ?? page.url, charset, columns: [...positions], examples: examples.lines };
}

/** The table's examples are read along with the part's own lines, for what they say of their columns. */
export async function draftsOfPart(
  { columns, lines, examples }: Extract<Source, { kind: "table" }>,
  maker: RowMaker,
): Promise<Draft[]> {
  const contexts = [...lines, ...examples].map((cells) => ({
    piece: new JsonPiece(Object.fromEntries(columns.map(([name, index]) => [name, cells[index] ?? ""]))),
  }));
  return (await maker.fromKeysAndExpressions(contexts)).slice(0, lines.length);
}

async function* linesOf(start: string, rest: AsyncIterable<string>, wanted: string[]): AsyncGenerator<string[], void> {
  const { at, delimiter, isFenced } = openingOf(start, wanted);
  async function* texts(): AsyncGenerator<string> {
    let last = start.slice(at);
    for await (const text of rest) {
      if (text.trim() === "") last += text;
      else {
        yield last;
        last = text;
      }
    }
    yield withoutEnding(last, isFenced);
  }
  try {
    for await (const cells of Readable.from(texts()).compose(parse(csvOptions(delimiter))) as AsyncIterable<string[]>)
      if (!isBlank(cells)) yield cells.map(shown);
  } catch (error) {
    throw error instanceof CsvError ? badCsv(error) : error;
  }
}

/** The first line for each shape that a column's values have. Whether a day comes first shows in one over 12. */
class Examples {
  readonly lines: string[][] = [];
  readonly #shapes: [position: number, shapes: Set<string>][];

  constructor(positions: number[]) {
    this.#shapes = [...new Set(positions)].map((position) => [position, new Set()]);
  }

  see(cells: string[]): void {
    let isNew = false;
    for (const [position, shapes] of this.#shapes) {
      if (shapes.size >= MOST_EXAMPLES) continue;
      const shape = (cells[position] ?? "").slice(0, 60).replace(/\d+|\p{L}+/gu, shapeOf);
      isNew = shapes.size < shapes.add(shape).size || isNew;
    }
    if (isNew) this.lines.push(cells);
  }
}

function shapeOf(run: string): string {
  const number = Number(run);
  if (Number.isNaN(number)) return "a";
  return run.length > 2 ? String(Math.min(run.length, 5)) : number > 31 ? "y" : number > 12 ? "d" : "m";
}
