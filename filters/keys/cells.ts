// The pieces that tables are made of.
import type { Element } from "domhandler";
import { readSheets, type Sheet } from "../document/workbook.ts";
import { type Anchor, JsonPiece, NodePiece, Plain } from "./piece.ts";

/** The name in a path such as `$.sku` or `$['unit price']`. */
export function columnOf(path: string): string | undefined {
  const member = /^\$(?:\.([^.[*]+)|\[["']([^"'\\]+)["']\])$/.exec(path);
  return member?.[1] ?? member?.[2];
}

/** It is text, as a cell of a CSV file is, except to a key that needs its markup. */
export class TableCell extends JsonPiece {
  constructor(
    text: string,
    readonly element: NodePiece,
  ) {
    super(text);
  }

  override get anchor(): Anchor {
    return this.element;
  }
}

/** `json` reads its columns by name, and `css` and `xpath` start from its `<tr>`. */
export class TableRow extends JsonPiece {
  constructor(
    private readonly row: NodePiece,
    private readonly cells: { name: string; text: string; element: Element | undefined }[],
  ) {
    super(Object.fromEntries(cells.map(({ name, text }) => [name, text])));
  }

  override get anchor(): Anchor {
    return this.row;
  }

  cellAt(path: string): TableCell | undefined {
    const column = columnOf(path);
    const cell = this.cells.find(({ name }) => name === column);
    return cell?.element && new TableCell(cell.text, new NodePiece(cell.element, this.row.tree));
  }
}

/** An .xlsx file. It has no text of its own. */
export class WorkbookFile extends Plain {
  #sheets: Sheet[] | undefined;

  constructor(private readonly bytes: Uint8Array) {
    super("");
  }

  get sheets(): Sheet[] {
    return (this.#sheets ??= readSheets(this.bytes));
  }
}
