import type { ComponentChildren, VNode } from "preact";
import { formatValue, t } from "../lib/text.ts";
import { Icon } from "./icon.tsx";
import { OutsideLink } from "./layout.tsx";

const LONGEST_CELL = 400;

export interface Column<Row> {
  /** Empty for a column of buttons. */
  title: string;
  /** Stands in place of the title. */
  header?: ComponentChildren;
  cell: (row: Row) => ComponentChildren;
  /** Its title is then a button. */
  onSort?: () => void;
  order?: "ascending" | "descending";
  /** `clip` keeps a long value to one line. */
  kind?: "number" | "clip" | "long" | "actions" | "tight";
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  /** Said in place of a table without rows. */
  empty?: string;
  keyOf?: (row: Row) => string | number;
  /** On a phone each row becomes a card, where a table of data would scroll sideways. */
  stacks?: boolean;
}

export function Table<Row>({ label, columns, rows, empty, keyOf, stacks }: TableProps<Row>): VNode {
  if (rows.length === 0 && empty) return <p class="muted">{empty}</p>;
  return (
    <div class={stacks ? "table stacks" : "table"} role="region" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map(({ title, header, kind, order, onSort }) => (
              <th scope="col" class={kind} aria-sort={order}>
                {onSort ? (
                  <button type="button" class="sort" data-repeats onClick={onSort}>
                    {title}
                    {order && <Icon name={order === "ascending" ? "up" : "down"} />}
                  </button>
                ) : (
                  (header ?? (title || <span class="unseen">{t("Actions", "操作")}</span>))
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={keyOf?.(row) ?? index}>
              {columns.map(({ title, cell, kind }) => (
                <td class={kind} data-title={title}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A column for one key of rows or records. */
export function valueColumn<Row extends { values: Record<string, unknown> }>(key: string, type: string): Column<Row> {
  return {
    title: key,
    kind: type === "number" ? "number" : "clip",
    cell({ values }) {
      const text = formatValue(values[key]);
      if (text === "") return <span class="muted">–</span>;
      return type === "url" ? (
        <OutsideLink url={text} />
      ) : (
        <span title={text.slice(0, LONGEST_CELL)}>{text.slice(0, LONGEST_CELL)}</span>
      );
    },
  };
}
