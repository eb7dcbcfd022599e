// The sets of parallel elements on a page, any of which may be its rows.
import type { Element, ParentNode } from "domhandler";
import {
  type Box,
  closest,
  isCell,
  type Leaf,
  type Outline,
  outlineOf,
  type Span,
} from "../../../filters/structure/outline.ts";
import { groupBy, RunFinder } from "../../../filters/structure/runs.ts";
import { meaningfulClasses } from "./names.ts";
import { rowOf } from "./keys.ts";
import { contains, rootOf, spread } from "./tree.ts";

/** A row's element, and its text, which reaches past the element where the row goes on in its siblings. */
export interface Row extends Span {
  element: Element;
  box: Box;
}

export interface RowSet {
  rows: Row[];
  /** From 0 to 1: how much of a row's make-up it shares with the others. */
  likeness: number;
  /** How many pieces of text a row has in parts that most rows have. */
  fields: number;
}

const DATE = /\d{4}\s?[-/.年]\s?\d\d?|\d\d?[./月-]\d\d?|\b\d\d?\.? \p{L}{3,9}\.? \d{4}|\b\p{L}{3,9}\.? \d\d?, \d{4}/u;
const MAX_RUN = 12;

function seedKind({ text, box }: Leaf): string | undefined {
  if (closest(box, ({ tag }) => /^(?:h[1-6]|dt)$/.test(tag), 2)) return "heading";
  return text.length < 60 && DATE.test(text) ? `date ${box.column}` : undefined;
}

const rowAt = (box: Box, { first, end }: Span = box): Row[] =>
  box.element ? [{ element: box.element, box, first, end }] : [];

/** Elements of one tag and path: all of them, and those that share a class, a parent or a grandparent. */
function* alikeBoxes(boxes: Box[]): Generator<Box[]> {
  const filled = boxes.filter(({ element, first, end }) => element && end > first);
  const byClass = (group: Box[]): Box[][] => {
    const named = group.flatMap((box) =>
      (box.element ? meaningfulClasses(box.element) : []).map((name) => ({ box, name })),
    );
    return [...groupBy(named, ({ name }) => name).values()].map((same) => [...new Set(same.map(({ box }) => box))]);
  };
  yield* byClass(filled);
  for (const samePath of groupBy(filled, ({ path }) => path).values()) {
    const parentName = ({ parent }: Box): string => (parent?.element ? meaningfulClasses(parent.element).join() : "");
    const keys = [
      parentName,
      ({ parent }: Box) => parent,
      ({ parent }: Box) => parent?.parent,
      ({ parent }: Box) => parent?.parent?.parent,
    ];
    const groups = [samePath, ...keys.flatMap((key) => [...groupBy<Box, unknown>(samePath, key).values()])];
    for (const group of groups) if (group.length > 1) yield* [group, ...byClass(group)];
  }
}

/** Gives each row the siblings up to the next one, if most rows have some: a `<dt>` its `<dd>`, a heading its text. */
function withRuns(rows: Row[], children: Map<Box | undefined, Box[]>, places: Map<Box, number>): Row[] | undefined {
  const heads = new Set(rows.map(({ box }) => box));
  const runs = rows.map((row) => {
    const from = (places.get(row.box) ?? 0) + 1;
    const after = children.get(row.box.parent)?.slice(from, from + MAX_RUN) ?? [];
    const stop = after.findIndex((box) => heads.has(box));
    return { row, after: stop < 0 ? after : after.slice(0, stop), next: after[stop] };
  });
  const closed = runs.filter(({ next }) => next);
  if (
    closed.length * 3 < rows.length ||
    closed.filter(({ row, next }) => next && next.first > row.end).length < closed.length * 0.6
  )
    return undefined;
  const longest = closed.reduce((most, { after }) => Math.max(most, after.length), 0);
  return runs.map(({ row, after, next }) => ({
    ...row,
    end: next?.first ?? after.slice(0, longest).at(-1)?.end ?? row.end,
  }));
}

function measure(rows: Row[], { leaves }: Outline): RowSet {
  const partOf = ({ box }: Leaf, row: Row): string => {
    let part = box.column === row.box.column ? "" : String(box.column);
    for (let at: Box | undefined = box; at && at !== row.box && at !== row.box.parent; at = at.parent)
      part += ` ${at.tag}`;
    return box === row.box || !box.element ? part : `${part}.${meaningfulClasses(box.element)[0] ?? ""}`;
  };
  const sample = spread(rows, 30).map(
    (row) => new Set(leaves.slice(row.first, Math.min(row.end, row.first + 80)).map((leaf) => partOf(leaf, row))),
  );
  const counts = groupBy(
    sample.flatMap((parts) => [...parts]),
    (part) => part,
  );
  const shareOf = (part: string): number => ((counts.get(part)?.length ?? 1) - 1) / (sample.length - 1);
  const likeness =
    sample.reduce(
      (sum, parts) => sum + [...parts].reduce((all, part) => all + shareOf(part), 0) / (parts.size || 1),
      0,
    ) / sample.length;
  return { rows, likeness, fields: [...counts.keys()].filter((part) => shareOf(part) >= 0.5).length };
}

/** Every set of two or more parallel elements with text. They overlap: the caller judges which is the list. */
export function findRowSets(outline: Outline): RowSet[] {
  const { leaves, boxes } = outline;
  const children = groupBy(boxes, ({ parent }) => parent);
  const places = new Map([...children.values()].flatMap((siblings) => siblings.map((box, at) => [box, at] as const)));
  const numbers = new Map(boxes.map((box, at) => [box.element, at]));
  const sets = new Map<string, Row[]>();
  const offer = (rows: Row[] | undefined): boolean => {
    if (!rows || rows.length < 2 || rows.some((row, at) => row.first < (rows[at - 1]?.end ?? 0))) return false;
    const key = rows.map(({ element, end }) => `${numbers.get(element)}-${end}`).join();
    return !sets.has(key) && Boolean(sets.set(key, rows));
  };
  for (const alike of alikeBoxes(boxes)) {
    const rows = alike.flatMap((box) => rowAt(box));
    if (offer(rows) && !isCell(alike[0]?.tag ?? "")) offer(withRuns(rows, children, places));
  }
  // Rows that no tag or class sets apart are still found by the text that repeats in them.
  const finder = new RunFinder(leaves, seedKind);
  for (const anchors of finder.anchorSets(leaves)) {
    const rows = finder.recordsAround(anchors).flatMap(({ box }) => (places.has(box) ? rowAt(box) : []));
    if (offer(rows)) offer(withRuns(rows, children, places));
  }
  return [...sets.values()].map((rows) => measure(rows, outline));
}

/** The sets of rows that an element belongs to, the likeliest first. The others are wider or narrower choices. */
export function rowSetsAround(element: Element, root: ParentNode = rootOf(element)): Element[][] {
  const outline = outlineOf(root);
  const own = outline.boxes.findLast((box) => box.element && contains(box.element, element));
  const holdsIt = ({ rows }: RowSet): boolean => {
    const head = rowOf(
      element,
      rows.map((row) => row.element),
    );
    const row = rows.find((each) => each.element === head);
    return row !== undefined && (contains(row.element, element) || (own !== undefined && own.first < row.end));
  };
  const worth = ({ rows, likeness, fields }: RowSet): number => {
    const parents = new Set(rows.map(({ box }) => box.parent)).size;
    // Cells, and parts that stand once in each of their parents, are fields of some wider row.
    const isField = isCell(rows[0]?.box.tag ?? "") || parents === rows.length;
    return (
      Math.log2(1 + rows.length) * likeness ** 2 * Math.min(fields, 5) * (isField ? 0.5 : 1) * (parents > 1 ? 0.9 : 1)
    );
  };
  const ranked = findRowSets(outline)
    .filter(holdsIt)
    .sort((a, b) => worth(b) - worth(a));
  const sets = ranked.map(({ rows }) => rows.map((row) => row.element));
  return sets
    .filter((set, at) => !sets.slice(0, at).some((other) => other.length === set.length && other[0] === set[0]))
    .slice(0, 6);
}
