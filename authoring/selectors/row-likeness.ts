// How alike the rows of a set are, by the parts that hold their text.
import type { Element } from "domhandler";
import type { Span } from "../../filters/outline/boxes.ts";
import type { LeafBox, Leaf } from "../../filters/outline/leaves.ts";
import { groupBy, shapeOf } from "../../filters/outline/runs.ts";
import { spread } from "../samples.ts";
import { meaningfulClasses } from "./names.ts";
import { ancestorsOf } from "./tree.ts";

/** A row's element, and its text, which reaches past the element where the row goes on in its siblings. */
export interface Row extends Span {
  element: Element;
  box: LeafBox;
}

export interface RowSet {
  rows: Row[];
  /** From 0 to 1: how much of a row's make-up it shares with the others. */
  likeness: number;
  /** The share of the rows that are unlike the others, or stand in another kind of place with no class in common. */
  strays: number;
  /** How many pieces of text a row has in parts that most rows have. */
  fields: number;
}

const SAMPLE = 30;
const MAX_LEAVES = 80;

function shareAway(rows: Row[]): number {
  const classes = rows.map(({ element }) => meaningfulClasses(element));
  if (classes[0]?.some((name) => classes.every((own) => own.includes(name)))) return 0;
  const homeOf = ({ element }: Row): string =>
    ancestorsOf(element)
      .slice(0, 3)
      .map((above) => `${meaningfulClasses(above)[0]} ${above.attribs.width}`)
      .join();
  return 1 - Math.max(...Array.from(groupBy(rows, homeOf).values(), ({ length }) => length)) / rows.length;
}

export class Likeness {
  readonly #parts = new Map<LeafBox, Set<string>>();

  constructor(private readonly leaves: Leaf[]) {}

  partsOf(row: Row): Set<string> {
    const isWholeBox = row.end === row.box.end;
    const known = isWholeBox ? this.#parts.get(row.box) : undefined;
    if (known) return known;
    const partOf = ({ box }: Leaf): string => {
      let part = box.column === row.box.column ? "" : String(box.column);
      for (let at: LeafBox | undefined = box; at && at !== row.box && at !== row.box.parent; at = at.parent)
        part += ` ${at.tag}`;
      return box === row.box || !box.element
        ? part
        : `${part}.${meaningfulClasses(box.element)[0] ?? shapeOf(box).split(".")[1]}`;
    };
    const parts = new Set(this.leaves.slice(row.first, Math.min(row.end, row.first + MAX_LEAVES)).map(partOf));
    if (isWholeBox) this.#parts.set(row.box, parts);
    return parts;
  }

  /** For each part, the share of the other rows that have it too. */
  sharesIn(rows: Row[]): Map<string, number> {
    const sample = spread(rows, SAMPLE);
    const uses = groupBy(
      sample.flatMap((row) => [...this.partsOf(row)]),
      (part) => part,
    );
    return new Map(Array.from(uses, ([part, { length }]) => [part, (length - 1) / (sample.length - 1)]));
  }

  measure(rows: Row[]): RowSet {
    const [sample, shares] = [spread(rows, SAMPLE), this.sharesIn(rows)];
    const mean = (numbers: number[]): number => numbers.reduce((sum, each) => sum + each, 0) / (numbers.length || 1);
    const each = sample.map((row) => mean(Array.from(this.partsOf(row), (part) => shares.get(part) ?? 0)));
    const likeness = mean(each);
    const strays = Math.max(mean(each.map((own) => Number(own < likeness * 0.4))), shareAway(sample));
    return { rows, likeness, strays, fields: [...shares.values()].filter((share) => share >= 0.5).length };
  }
}
