import type { Element } from "domhandler";
import { textOfNode } from "../../filters/html/text.ts";
import type { OpenPage } from "../../filters/page/open-page.ts";
import { outlineOf } from "../../filters/outline/leaves.ts";
import { spread } from "../samples.ts";
import { rowsSelector } from "../selectors/rows.ts";
import { childrenOf } from "../selectors/tree.ts";
import type { Field, Settings } from "./draft.ts";
import { fieldAbove, groupHeadings } from "./headings.ts";
import { htmlFields } from "./html-fields.ts";
import { contextsOf, rankLists } from "./main-list.ts";
import type { Context } from "./slots.ts";
import { fieldsShowing, holdersOf, mentions } from "./wants.ts";

/** A list in a page of any format. */
export interface FoundList {
  rows: Settings;
  /** As in MainList. */
  worth: number;
  fields: Field[];
  /** Further fields of the rows that have a text. */
  showing?(example: string): Field[];
  /** The same for a text that stands above the rows. */
  above?(example: string): Field[];
  elements?: Element[];
}

export const MAX_STUDIED_ROWS = 120;

export function listIn(contexts: Context[], rows: Settings, worth: number): FoundList {
  return { rows, worth, fields: htmlFields(contexts), showing: (example) => fieldsShowing(example, contexts) };
}

export function htmlList(page: OpenPage, examples: string[]): FoundList | undefined {
  const { root } = page.piece.anchor.tree;
  const outline = outlineOf(root);
  // A list that no selector can tell from its surroundings is worth less.
  let best: { list: ReturnType<typeof rankLists>[number]; css: string; worth: number } | undefined;
  for (const list of rankLists(outline, examples).slice(0, 4)) {
    if (best && best.worth >= list.worth) break;
    const selector = rowsSelector(list.rows.map(({ element }) => element));
    const counts = [list.rows.length, selector?.matches.length ?? 0];
    const worth = (list.worth * Math.min(...counts)) / Math.max(...counts);
    if (selector && worth > (best?.worth ?? 0)) best = { list, css: selector.css, worth };
  }
  if (!best) return undefined;
  const all = best.list.rows;
  const studied = new Set(spread(all, MAX_STUDIED_ROWS));
  const showsExample = ({ parts }: Context): boolean =>
    examples.some((example) => parts.some((part) => mentions(textOfNode(part), example)));
  const pairs = contextsOf(all, outline).map((context, at) => ({ context, row: all[at] as (typeof all)[number] }));
  for (const { row } of pairs.filter(({ context }) => showsExample(context)).slice(0, 20)) studied.add(row);
  const kept = pairs.filter(({ row }) => studied.has(row));
  const rows = kept.map(({ row }) => row);
  const list = listIn(
    kept.map(({ context }) => context),
    { css: best.css },
    best.worth,
  );
  const headings = groupHeadings(all, outline).map((field) => ({
    ...field,
    values: field.values.filter((_, at) => studied.has(all[at] as (typeof all)[number])),
  }));
  return {
    ...list,
    fields: [...list.fields, ...headings],
    above: (example) =>
      holdersOf(childrenOf(root), example)
        .slice(0, 5)
        .map((holder) => fieldAbove(holder, rows, outline)),
    elements: all.map(({ element }) => element),
  };
}
