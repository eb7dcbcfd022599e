// The rows of a CSV file, a workbook or an HTML table, whose columns keys read by name.
import type { Element } from "domhandler";
import { PageError } from "../../engine/errors.ts";
import { suggest } from "../../rdf/diagnostic.ts";
import type { KeyPlan, RowsPlan } from "../../rdf/plan.ts";
import { selectCss } from "../html/css.ts";
import { isElement, type Tree } from "../html/nodes.ts";
import { gridOf, type GridRow } from "../html/table.ts";
import { type CellValue, isBlank } from "./cell-values.ts";
import { columnOf, TableRow, WorkbookFile } from "./cells.ts";
import { readCells } from "./csv.ts";
import { countWanted, findHeader, positionsOf, tableOf } from "./header.ts";
import { recordLines } from "./record-lines.ts";
import { JsonPiece, NodePiece, type Piece } from "./piece.ts";

/** Who is told what was odd about a table. */
export interface TableListener {
  warn?: (topic: string, message: string) => void;
  /** It has the right header and no rows, which is no failure. */
  onEmpty?: () => void;
}

interface Rows {
  columns: string[];
  rows: Piece[];
}

export const columnsReadBy = ({ attempts }: KeyPlan): string[] =>
  attempts.flatMap(({ select }) => (select?.kind === "json" ? (columnOf(select.path) ?? []) : []));

export function tableRows(plan: RowsPlan, inputs: Piece[], keys: KeyPlan[], listener: TableListener): Piece[] {
  const wanted = keys.flatMap(columnsReadBy);
  const tables = inputs.flatMap((input) =>
    plan.table ? tablesIn(input, wanted) : fileRows(input, plan, wanted, listener),
  );
  // Of several tables, those that have none of the columns are about something else.
  const fitting = tables.filter(({ columns }) => wanted.some((name) => columns.includes(name)));
  const noun = plan.table ? "a table" : inputs[0] instanceof WorkbookFile ? "a sheet" : "a CSV";
  return (fitting.length > 0 ? fitting : tables).flatMap(({ columns, rows }) => {
    if (rows.length === 0 && (fitting.length > 0 || (wanted.length === 0 && columns.length > 1))) listener.onEmpty?.();
    warnOfColumns(noun, columns, keys, listener);
    return rows;
  });
}

export function warnOfColumns(noun: string, columns: string[], keys: KeyPlan[], { warn }: TableListener): void {
  for (const names of columns.length > 0 ? keys.map(columnsReadBy) : []) {
    const [name] = names;
    if (name !== undefined && !names.some((each) => columns.includes(each)))
      warn?.(name, `reads ${noun} that has no column "${name}"; ${suggest(name, columns, "its columns are")}`);
  }
}

export function warnOfExcess(cells: CellValue[], { warn }: TableListener): void {
  const line = JSON.stringify(cells.join(" | ").slice(0, 80));
  warn?.(
    "excess",
    `reads a CSV whose line ${line} has more values than there are columns; put "quotes" around a value that holds the delimiter`,
  );
}

function fileRows(input: Piece, { sheet }: RowsPlan, wanted: string[], { warn }: TableListener): Rows[] {
  const isWorkbook = input instanceof WorkbookFile;
  // Many sites' ".xls" is a web page with a table in it.
  if (!isWorkbook && /^\s*<(?:!doctype|html|head|meta|body|table)\b[^]*<\/table>/i.test(input.source))
    return tablesIn(input, wanted);
  const lines: CellValue[][] = isWorkbook ? sheetOf(input, sheet, wanted, warn) : readCells(input.source, wanted);
  if (lines.length === 0) warn?.("empty", "reads a file that is empty, without even a header");
  const { columns, records, excess } = tableOf(lines, wanted);
  if (excess && !isWorkbook) warnOfExcess(excess, { warn });
  return [{ columns, rows: records.map((record) => new JsonPiece(record)) }];
}

/** The named sheet, else the first that is shown and has most of the wanted columns. */
function sheetOf(
  { sheets }: WorkbookFile,
  name: string | undefined,
  wanted: string[],
  warn: TableListener["warn"],
): CellValue[][] {
  const names = sheets.map((sheet) => sheet.name);
  const candidates = sheets.filter((sheet) =>
    name === undefined ? !sheet.isHidden : sheet.name.trim().toLowerCase() === name.toLowerCase(),
  );
  if (name !== undefined && candidates.length === 0)
    throw new PageError(
      "bad-workbook",
      `the workbook has no sheet "${name}"; ${suggest(name, names, "its sheets are")}`,
    );
  const read = candidates.map((sheet) => {
    const lines = sheet.rows().filter((cells) => !isBlank(cells));
    return { name: sheet.name, lines, hits: lines.length > 0 ? Math.max(...countWanted(lines, wanted)) : -1 };
  });
  const [best, next] = read.sort((a, b) => b.hits - a.hits);
  if (best && next && next.hits > 0 && next.hits === best.hits)
    warn?.(
      "sheet",
      `reads only the sheet "${best.name}", though "${next.name}" has the same columns; set sheet on <rows>`,
    );
  return best?.lines ?? [];
}

/** A selected table, or the tables inside whatever else was selected. */
function tablesIn(input: Piece, wanted: string[]): Rows[] {
  const { node, tree } = input.anchor;
  const tables = isElement(node) && node.name === "table" ? [node] : selectCss("table", node, tree.isXml);
  return tables.map((table) => htmlRows(table, tree, wanted));
}

type Line = GridRow & { texts: string[] };

const groupOf = ({ element: { parent } }: Line): string => (parent && isElement(parent) ? parent.name : "");
/** A title, a heading between rows, or "nothing found". */
const isBanner = ({ cells }: Line): boolean => cells.length > 1 && cells.every((cell) => cell === cells[0]);
const isHeading = (line: Line): boolean =>
  groupOf(line) === "thead" ||
  (line.cells.some((cell) => cell?.name === "th") &&
    line.cells.every((cell, at) => cell?.name !== "td" || line.texts[at] === ""));

function htmlRows(table: Element, tree: Tree, wanted: string[]): Rows {
  const texts = new Map<Element | undefined, string>([[undefined, ""]]);
  const textOf = (cell: Element | undefined): string => {
    if (cell && !texts.has(cell)) texts.set(cell, new NodePiece(cell, tree).text);
    return texts.get(cell) ?? "";
  };
  const all = gridOf(table).map((row): Line => ({ ...row, texts: row.cells.map(textOf) }));
  const lines = all.filter((line) => !isBanner(line));
  const marked = lines.findIndex((line) => !isHeading(line));
  let [from, to] = [0, marked < 0 ? lines.length : marked];
  if (to === 0 && wanted.length > 0) {
    from = findHeader(
      lines.map((line) => line.texts),
      wanted,
    );
    // A header of plain cells is as deep as its deepest cell.
    const top = new Set(lines[from]?.cells);
    for (to = from + 1; lines[to]?.cells.some((cell) => cell && top.has(cell));) to++;
  }
  const head = lines.slice(from, to);
  const levels = (head[0]?.texts ?? []).map((_, at) =>
    [...new Set(head.map((line) => (line.texts[at] ?? "").replace(/\s+/g, " ")))].filter(Boolean),
  );
  const positions = positionsOf(
    levels.map((names) => names.join(" ")),
    wanted,
  );
  // Under a header of several rows, the last name alone will do.
  for (const [name, at] of positionsOf(
    levels.map((names) => names.at(-1) ?? ""),
    wanted,
  ))
    if (wanted.includes(name) && !positions.has(name)) positions.set(name, at);
  const hasContent = ({ texts: own, cells }: Line): boolean =>
    !isBlank(own) || cells.some((cell) => cell?.children.some(isElement));
  const body = lines.slice(to).filter((line) => groupOf(line) !== "tfoot" && !isHeading(line) && hasContent(line));
  const rows = recordLines(head.at(-1)?.texts ?? [], body, (line) => line.texts).map(
    ({ element, cells, texts: own }) => {
      const named = [...positions].map(([name, at]) => ({ name, text: own[at] ?? "", element: cells[at] }));
      return new TableRow(new NodePiece(element, tree), named);
    },
  );
  return { columns: [...positions.keys()], rows };
}
