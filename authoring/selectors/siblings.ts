// Corrects a set of rows by what stands between them.
import { closest } from "../../filters/outline/boxes.ts";
import type { LeafBox, Leaf, Outline } from "../../filters/outline/leaves.ts";
import { groupBy, shapeOf } from "../../filters/outline/runs.ts";
import { meaningfulClasses } from "./names.ts";
import type { Likeness, Row } from "./row-likeness.ts";
import { childrenOf, neighbourOf, parentOf } from "./tree.ts";

const MAX_RUN = 12;

export const rowAt = (box: LeafBox): Row[] =>
  box.element ? [{ element: box.element, box, first: box.first, end: box.end }] : [];

export class Siblings {
  readonly #children: Map<LeafBox | undefined, LeafBox[]>;
  readonly #places: Map<LeafBox, number>;

  constructor(
    private readonly outline: Outline,
    private readonly likeness: Likeness,
  ) {
    this.#children = groupBy(outline.boxes, ({ parent }) => parent);
    this.#places = new Map([...this.#children.values()].flatMap((boxes) => boxes.map((box, at) => [box, at] as const)));
  }

  /** Gives each row the siblings up to the next one, if most rows have some: a `<dt>` its `<dd>`, a heading its text. */
  withRuns(rows: Row[]): Row[] | undefined {
    const heads = new Set(rows.map(({ box }) => box));
    const runs = rows.map((row) => {
      const after = this.#beside(row.box, 1, MAX_RUN + 1);
      const stop = after.findIndex((box) => heads.has(box));
      return { row, after: stop < 0 ? after : after.slice(0, stop), next: after[stop] };
    });
    const closed = runs.filter(({ next }) => next);
    const filled = closed.filter(({ row, next }) => next && next.first > row.end);
    if (closed.length * 3 < rows.length || filled.length < closed.length * 0.6) return undefined;
    // What stands before the first row, and not after the last, belongs to the row that follows it.
    const [lead] = rows[0] ? this.#beside(rows[0].box, -1, 0) : [];
    const isLikeLead = (box: LeafBox | undefined): boolean =>
      box !== undefined && lead !== undefined && shapeOf(box) === shapeOf(lead);
    const isShifted = filled.every(({ after }) => isLikeLead(after.at(-1))) && !runs.at(-1)?.after.some(isLikeLead);
    if (isShifted || rows[0]?.box.tag === "dd") return undefined;
    const longest = closed.reduce((most, { after }) => Math.max(most, after.length), 0);
    return runs.map(({ row, after, next }) => ({
      ...row,
      end: next?.first ?? after.slice(0, longest).at(-1)?.end ?? row.end,
    }));
  }

  /** Adds the siblings that are rows too. A set that was found by an optional part lacks those without it. */
  completed(rows: Row[]): Row[] {
    const [head] = rows;
    const own = new Set(rows.map(({ box }) => box));
    const others = [...new Set(rows.map(({ box }) => box.parent))]
      .flatMap((parent) => this.#children.get(parent) ?? [])
      .filter((box) => box.tag === head?.box.tag && !own.has(box) && box.end > box.first);
    if (!head || others.length === 0 || this.#isPeriodic(rows)) return rows;
    const usual = [...this.likeness.sharesIn(rows)].flatMap(([part, share]) => (share >= 0.5 ? part : []));
    const nameOf = ({ element }: Row): string => meaningfulClasses(element).join();
    const isRow = (row: Row): boolean =>
      usual.filter((part) => this.likeness.partsOf(row).has(part)).length * 2 > usual.length &&
      (usual.length > 1 || nameOf(row) === nameOf(head));
    return [...rows, ...others.flatMap(rowAt).filter(isRow)].sort((a, b) => a.first - b.first);
  }

  /** A table's header is set in `<th>`, or on older sites is a first line without the digits or links that the others have. */
  withoutHeaders(rows: Row[]): Row[] {
    if (rows[0]?.box.tag !== "tr") return rows;
    const has = ({ first, end }: Row, test: (leaf: Leaf) => unknown): boolean =>
      this.outline.leaves.slice(first, end).some(test);
    const isLine = ({ element }: Row): boolean =>
      childrenOf(element).some(({ name }) => name === "td") && parentOf(element)?.name !== "thead";
    const lines = rows.filter(isLine);
    const [head, ...rest] = lines;
    const isFirst = head && !neighbourOf(head.element, "prev") && lines.length === rows.length;
    if (!isFirst || rest.length < 2 || childrenOf(head.element).length < 2) return lines;
    const marks = [({ text }: Leaf) => /\d/.test(text), ({ box }: Leaf) => closest(box, ({ tag }) => tag === "a", 2)];
    const isBold = (row: Row): boolean =>
      !has(row, ({ box }) => !closest(box, ({ tag }) => tag === "b" || tag === "strong", 2));
    const standsOut = marks.some((mark) => rest.every((row) => has(row, mark))) || (isBold(head) && !rest.some(isBold));
    return standsOut && !marks.some((mark) => has(head, mark)) ? rest : lines;
  }

  /** Whether about as many siblings stand between any two rows. They are then the rest of each row. */
  #isPeriodic(rows: Row[]): boolean {
    const steps = rows.slice(1).flatMap(({ box }, at) => {
      const before = (rows[at] as Row).box;
      return box.parent === before.parent ? (this.#places.get(box) ?? 0) - (this.#places.get(before) ?? 0) : [];
    });
    const least = steps.reduce((min, step) => Math.min(min, step), Infinity);
    return steps.length > 1 && least > 1 && steps.every((step) => step <= least * 2);
  }

  #beside(box: LeafBox, from: number, to: number): LeafBox[] {
    const place = this.#places.get(box) ?? 0;
    return this.#children.get(box.parent)?.slice(Math.max(0, place + from), place + to) ?? [];
  }
}
