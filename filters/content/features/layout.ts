// How a page's elements nest and repeat.
import { type LineBox, isHeading, type Line, type Outline } from "../../outline/lines.ts";
import { groupBy } from "../../outline/runs.ts";
import { hashOf, type Mark, MARKS, namesOfBox, otherMarks } from "./marks.ts";
import { hasPrice, hasStamp } from "./text.ts";

/** An element that holds text, with its place among the others. */
export interface Part {
  readonly box: LineBox;
  readonly parent: Part | undefined;
  /** The nearest ancestor that has more lines. */
  readonly outer: Part | undefined;
  /** The highest ancestor that has under half of the page's text. */
  region: Part | undefined;
  readonly depth: number;
  readonly marks: Mark[];
  readonly words: number[];
  readonly shape: number;
  /** The same for elements whose ancestors are marked up alike too. */
  readonly path: number;
  /** For each of `MARKS`, the share of the page's text in the nearest element around this that has it. */
  readonly within: number[];
  /** The siblings that are marked up alike, itself included, and its place among them. */
  twins: Part[];
  rank: number;
  /** The nearest element around it that is one of a run of records, such as a card or a post. */
  record: Part | undefined;
}

/** Running totals of a value over the lines, which give its sum over any stretch at once. */
export class Totals {
  readonly #before = [0];

  constructor(count: number, valueAt: (line: number) => number) {
    for (let i = 0, sum = 0; i < count; i++) this.#before.push((sum += valueAt(i)));
  }

  between(first: number, end: number): number {
    const before = this.#before;
    const last = before.length - 1;
    return (before[Math.max(0, Math.min(last, end))] ?? 0) - (before[Math.max(0, Math.min(last, first))] ?? 0);
  }

  in({ first, end }: LineBox): number {
    return this.between(first, end);
  }
}

export interface Layout {
  readonly lines: Line[];
  /** In document order. The first stands for the whole page. */
  readonly parts: Part[];
  /** For each line, the parts of its `block` and of its `inner` element. */
  readonly blocks: Part[];
  readonly inners: Part[];
  readonly size: number;
  readonly totals: Record<"size" | "links" | "prose" | "headings" | "prices" | "stamps", Totals>;
}

export const linesIn = ({ first, end }: LineBox): number => end - first;
const MARK_INDEX = new Map(MARKS.map((mark, index) => [mark, index]));

/** Whether a part is in an element with a mark, which has at most some share of the page's text. */
export function isWithin({ within }: Part, mark: Mark, most = 1): boolean {
  const share = within[MARK_INDEX.get(mark) ?? -1] ?? 0;
  return share > 0 && share <= most;
}

const ALONE: Part[] = [];

function partOf(box: LineBox, parent: Part | undefined, pageSize: number): Part {
  const { marks: named, words, shape } = namesOfBox(box);
  const others = otherMarks(box);
  const marks = others.length > 0 ? [...named, ...others] : named;
  let within = parent?.within ?? MARKS.map(() => 0);
  if (marks.length > 0) within = within.slice();
  for (const mark of marks) within[MARK_INDEX.get(mark) ?? 0] = box.size / pageSize;
  const isWrapped = !!parent && linesIn(parent.box) <= Math.max(1, linesIn(box));
  const part: Part = {
    box,
    parent,
    outer: isWrapped ? parent.outer : parent,
    region: parent?.region,
    depth: parent ? parent.depth + 1 : 0,
    marks,
    words,
    shape,
    path: hashOf("/", (parent?.path ?? 0) * 3 + shape),
    within,
    twins: ALONE,
    rank: 0,
    record: undefined,
  };
  if (box.size < pageSize / 2) part.region ??= part;
  return part;
}

function findRecords(parts: Part[]): void {
  const blocks = parts.filter(({ box }) => linesIn(box) > 0);
  for (const children of groupBy(blocks, ({ parent }) => parent).values())
    for (const twins of children.length > 1 ? groupBy(children, ({ shape }) => shape).values() : [])
      twins.forEach((twin, rank) => {
        twin.twins = twins;
        twin.rank = rank;
      });
  for (const part of parts) part.record = part.twins.length >= 3 && linesIn(part.box) > 1 ? part : part.parent?.record;
}

export function layoutOf({ boxes, lines }: Outline): Layout {
  const size = Math.max(1, boxes[0]?.size ?? 0);
  const byBox = new Array<Part | undefined>(boxes.length);
  const parts: Part[] = [];
  for (const box of boxes)
    if (box.size > 0 || !box.parent)
      parts.push((byBox[box.index] = partOf(box, box.parent && byBox[box.parent.index], size)));
  findRecords(parts);
  const total = (valueOf: (line: Line) => number | boolean): Totals =>
    new Totals(lines.length, (i) => Number(valueOf(lines[i] as Line)));
  return {
    lines,
    parts,
    blocks: lines.map(({ block }) => byBox[block.index] as Part),
    inners: lines.map(({ inner }) => byBox[inner.index] as Part),
    size,
    totals: {
      size: total((line) => line.size),
      links: total((line) => line.linkSize),
      prose: total((line) => line.prose),
      headings: total(({ block }) => isHeading(block)),
      prices: total(hasPrice),
      stamps: total(hasStamp),
    },
  };
}
