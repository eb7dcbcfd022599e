import type { AnyNode, Element } from "domhandler";
import { PageError } from "../../engine/errors.ts";
import { isHidden } from "./hidden.ts";
import { isElement } from "./nodes.ts";

/** A cell stands in every place that it spans. A place that no cell covers is undefined. */
export interface GridRow {
  element: Element;
  cells: (Element | undefined)[];
}

const MAX_COLSPAN = 1000;
const MAX_PLACES = 5_000_000;
const GROUPS = ["thead", "tbody", "tfoot"];

/** A table's own rows, all of one length, in the order and the columns that a browser shows (WHATWG HTML §4.9.12). */
export function gridOf(table: Element, isLeftOut: (node: AnyNode) => boolean = isHidden): GridRow[] {
  const childrenOf = (parent: Element, names: string[]): Element[] =>
    parent.children.filter((child) => isElement(child) && names.includes(child.name) && !isLeftOut(child)) as Element[];
  const groups = [table, ...GROUPS.flatMap((name) => childrenOf(table, [name]))];
  const starts = new Set<number>();
  let places = 0;
  const grid = groups.flatMap((group) => {
    const rows = childrenOf(group, ["tr"]).map((element): GridRow => ({ element, cells: [] }));
    for (const [index, { element, cells }] of rows.entries()) {
      let column = 0;
      for (const cell of childrenOf(element, ["td", "th"])) {
        while (cells[column]) column++;
        starts.add(column);
        const end = column + Math.min(spanOf(cell.attribs.colspan) || 1, MAX_COLSPAN);
        // A span of 0 reaches to the end of its group of rows, and none reaches beyond.
        for (const row of rows.slice(index, index + (spanOf(cell.attribs.rowspan) || rows.length))) {
          if ((places += end - column) > MAX_PLACES) throw tooLarge();
          for (let at = column; at < end; at++) row.cells[at] ??= cell;
        }
        column = end;
      }
    }
    return rows;
  });
  if (starts.size * grid.length > MAX_PLACES) throw tooLarge();
  // `colspan="100"` is a way to say "all": a column in which no cell begins has no width.
  const columns = [...starts].sort((a, b) => a - b);
  return grid.map(({ element, cells }) => ({ element, cells: columns.map((column) => cells[column]) }));
}

function spanOf(written = ""): number {
  const span = parseInt(written, 10);
  return span >= 0 ? span : 1;
}

function tooLarge(): PageError {
  return new PageError("table-too-large", "a table has over 5,000,000 cells, with those that its spans cover");
}
