// The sets of parallel elements on a page, any of which may be its rows.
import type { Element, ParentNode } from "domhandler";
import { closest, isCell } from "../../filters/outline/boxes.ts";
import { type LeafBox, type Leaf, type Outline, outlineOf } from "../../filters/outline/leaves.ts";
import { groupBy, RunFinder } from "../../filters/outline/runs.ts";
import { rowOf } from "./keys.ts";
import { meaningfulClasses } from "./names.ts";
import { Likeness, type Row, type RowSet } from "./row-likeness.ts";
import { rowAt, Siblings } from "./siblings.ts";
import { contains, rootOf } from "./tree.ts";

export type { Row, RowSet };

const DATE = /\d{4}\s?[-/.年]\s?\d\d?|\d\d?[./月-]\d\d?|\b\d\d?\.? \p{L}{3,9}\.? \d{4}|\b\p{L}{3,9}\.? \d\d?, \d{4}/u;

function seedKind({ text, box }: Leaf): string | undefined {
  if (closest(box, ({ tag }) => /^(?:h[1-6]|dt)$/.test(tag), 2)) return "heading";
  return text.length < 60 && DATE.test(text) ? `date ${box.column}` : undefined;
}

/** Elements of one tag and path: all of them, and those that share a class, a parent or a grandparent. */
function* alikeBoxes(boxes: LeafBox[]): Generator<LeafBox[]> {
  const filled = boxes.filter(({ element, first, end }) => element && end > first);
  const byClass = (group: LeafBox[]): LeafBox[][] => {
    const named = group.flatMap((box) =>
      (box.element ? meaningfulClasses(box.element) : []).map((name) => ({ box, name })),
    );
    return [...groupBy(named, ({ name }) => name).values()].map((same) => [...new Set(same.map(({ box }) => box))]);
  };
  yield* byClass(filled);
  for (const samePath of groupBy(filled, ({ path }) => path).values()) {
    const parentName = ({ parent }: LeafBox): string =>
      parent?.element ? meaningfulClasses(parent.element).join() : "";
    const keys = [
      parentName,
      ({ parent }: LeafBox) => parent,
      ({ parent }: LeafBox) => parent?.parent,
      ({ parent }: LeafBox) => parent?.parent?.parent,
    ];
    const groups = [samePath, ...keys.flatMap((key) => [...groupBy<LeafBox, unknown>(samePath, key).values()])];
    for (const group of groups) if (group.length > 1) yield* [group, ...byClass(group)];
  }
}

/** Every set of two or more parallel elements with text. They overlap: the caller judges which is the list. */
export function findRowSets(outline: Outline): RowSet[] {
  const { leaves, boxes } = outline;
  const likeness = new Likeness(leaves);
  const siblings = new Siblings(outline, likeness);
  const numbers = new Map(boxes.map((box, at) => [box, at]));
  const keyOf = (rows: Row[]): string => rows.map(({ box, end }) => `${numbers.get(box)}-${end}`).join();
  const isRun = (rows: Row[] | undefined): rows is Row[] =>
    rows !== undefined && rows.length > 1 && rows.every((row, at) => row.first >= (rows[at - 1]?.end ?? 0));
  const [offered, sets] = [new Set<string>(), new Map<string, Row[]>()];
  const offer = (alike: LeafBox[]): void => {
    const found = alike.flatMap(rowAt);
    if (!isRun(found) || offered.size === offered.add(keyOf(found)).size) return;
    const rows = siblings.withoutHeaders(siblings.completed(found));
    const runs = isCell(alike[0]?.tag ?? "") ? undefined : siblings.withRuns(rows);
    for (const set of [rows, runs].filter(isRun)) sets.set(keyOf(set), set);
  };
  for (const alike of alikeBoxes(boxes)) offer(alike);
  // Rows that no tag or class sets apart are still found by the text that repeats in them.
  const finder = new RunFinder(leaves, seedKind);
  for (const anchors of finder.anchorSets(leaves))
    offer(finder.recordsAround(anchors).flatMap(({ box }) => (numbers.has(box) ? box : [])));
  return Array.from(sets.values(), (rows) => likeness.measure(rows));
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
  const worth = ({ rows, likeness, strays, fields }: RowSet): number => {
    const parents = new Set(rows.map(({ box }) => box.parent)).size;
    // Cells, and parts that stand once in each of their parents, are fields of some wider row.
    const isField = isCell(rows[0]?.box.tag ?? "") || parents === rows.length;
    return (
      Math.log2(1 + rows.length) *
      likeness ** 2 *
      (1 - strays) *
      Math.min(fields, 5) *
      (isField ? 0.5 : 1) *
      (parents > 1 ? 0.9 : 1)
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
