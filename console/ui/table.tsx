import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Query } from "../lib/location.ts";
import { type Resource, useGet } from "../lib/resource.ts";
import { formatValue, t } from "../lib/text.ts";
import { Button } from "./button.tsx";
import { Icon } from "./icon.tsx";
import { OutsideLink } from "./layout.tsx";

const LONGEST_CELL = 400;

export interface Column<Row> {
  /** Empty for a column of buttons. */
  title: string;
  /** Stands in place of the title. */
  header?: ComponentChildren;
  cell: (row: Row) => ComponentChildren;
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
            {columns.map(({ title, header, kind }) => (
              <th scope="col" class={kind}>
                {header ?? (title || <span class="unseen">{t("Actions", "操作")}</span>)}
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

type Cursor = string | number;

/** One page at a time of a list that the API gives as `{ items, next }`. */
export function usePages<Answer extends { next?: Cursor | null }>(
  address: string | undefined,
  query: Query = {},
): Resource<Answer> & { pager: VNode | null } {
  const list = JSON.stringify([address, query]);
  const [walked, setWalked] = useState({ list, cursors: [] as Cursor[] });
  const cursors = walked.list === list ? walked.cursors : [];
  const resource = useGet<Answer>(address, { ...query, after: cursors.at(-1) }, { keepsLast: cursors.length > 0 });
  const next = resource.data?.next ?? undefined;
  const turn = (to: Cursor[]) => (): void => setWalked({ list, cursors: to });
  const pager =
    cursors.length === 0 && next === undefined ? null : (
      <Pager
        page={cursors.length + 1}
        onPrevious={cursors.length > 0 ? turn(cursors.slice(0, -1)) : undefined}
        onNext={next === undefined ? undefined : resource.isLoading ? () => undefined : turn([...cursors, next])}
      />
    );
  return { ...resource, pager };
}

interface PagerProps {
  page: number;
  pages?: number;
  onPrevious?: () => void;
  onNext?: () => void;
}

export function Pager({ page, pages, onPrevious, onNext }: PagerProps): VNode {
  return (
    <div class="pager">
      <Button icon="left" disabled={!onPrevious} onClick={() => onPrevious?.()}>
        {t("Previous", "上一页")}
      </Button>
      <span class="muted">
        {pages ? t(`Page ${page} of ${pages}`, `第 ${page} / ${pages} 页`) : t(`Page ${page}`, `第 ${page} 页`)}
      </span>
      <Button disabled={!onNext} onClick={() => onNext?.()}>
        {t("Next", "下一页")}
        <Icon name="right" />
      </Button>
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
