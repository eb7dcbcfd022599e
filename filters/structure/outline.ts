import type { Element, ParentNode } from "domhandler";
import { isElement, walk } from "../html/nodes.ts";
import { BLOCKS, UNSEEN } from "../html/text.ts";

/** The leaves from `first` up to, but without, `end`. */
export interface Span {
  first: number;
  end: number;
}

/** An element, with the span of the leaves inside it. */
export interface Box extends Span {
  /** Absent from the box that stands for the whole page. */
  element?: Element;
  tag: string;
  attributes: Record<string, string>;
  parent: Box | undefined;
  depth: number;
  /** The same number for all boxes that have the same tags above them. */
  path: number;
  /** The table column that it is in, or -1. */
  column: number;
}

/** A piece of visible text: a text node, or several that only formatting divides. */
export interface Leaf {
  index: number;
  text: string;
  box: Box;
  /** Leaves with the same number have no line break or cell border between them. */
  line: number;
  /** Whether white space parts it from the leaf before. */
  isSpaced: boolean;
}

/** A page as flat lists in document order, in which "is inside" is a comparison of numbers. */
export interface Outline {
  leaves: Leaf[];
  boxes: Box[];
}

const NOT_CONTENT = new Set([...UNSEEN, "head", "title", "svg", "select", "textarea", "video", "audio", "var"]);
const FORMATTING = new Set(["font", "sup", "sub", "mark", "u", "wbr", "abbr", "nobr", "o:p"]);
export const NOT_FOR_THE_EYE =
  /(?:^|\s)(?:sr-only|visually-?hidden|screen-reader-text|material-(?:icons|symbols)\S*)(?:\s|$)/;
const INVISIBLE = /[\u00ad\u200b-\u200f\u2060\ufeff\ue000-\uf8ff]/g;

/** Word processors cut a sentence, and even a number, into spans like these. */
function isFormatting({ name, attribs }: Element): boolean {
  return FORMATTING.has(name) || (name === "span" && !attribs.class && ("style" in attribs || "lang" in attribs));
}

/** Counts the columns of tables, stepping over cells that reach down from the rows above. */
class Columns {
  readonly #sections = new Map<Box | undefined, { row: Box; rows: number; next: number; freeFrom: number[] }>();

  place(row: Box, { colspan, rowspan }: Record<string, string>): number {
    const section = this.#sections.get(row.parent) ?? { row, rows: 0, next: 0, freeFrom: [] };
    this.#sections.set(row.parent, section);
    if (section.row !== row) Object.assign(section, { row, rows: section.rows + 1, next: 0 });
    let column = section.next;
    while ((section.freeFrom[column] ?? 0) > section.rows) column++;
    section.freeFrom[column] = section.rows + (Number(rowspan) || 1);
    section.next = column + Math.max(1, Math.min(1000, Math.floor(Number(colspan)) || 1));
    return column;
  }
}

/** `divide` may cut a text node into several leaves. */
export function outlineOf(root: ParentNode, divide = (text: string): string[] => [text]): Outline {
  const top: Box = { tag: "", attributes: {}, parent: undefined, depth: 0, path: 0, column: -1, first: 0, end: 0 };
  const leaves: Leaf[] = [];
  const boxes = [top];
  const paths = new Map<string, number>();
  const columns = new Columns();
  let [box, line, isSpaced, formatting, wasFormatted] = [top, 0, false, 0, false];

  function addText(data: string, isCut: boolean): void {
    const spaced = data.replace(INVISIBLE, "").replace(/\s+/g, " ");
    const text = spaced.trim();
    isSpaced ||= spaced.startsWith(" ");
    if (!text) return;
    const last = leaves.at(-1);
    const isPasted = formatting > 0 && wasFormatted && box.tag !== "a" && last?.box.tag !== "a";
    if (!isCut && last?.line === line && (last.box === box || isPasted)) last.text += isSpaced ? ` ${text}` : text;
    else leaves.push({ index: leaves.length, text, box, line, isSpaced });
    [isSpaced, wasFormatted] = [spaced.endsWith(" "), formatting > 0];
  }

  function open(element: Element): void {
    const { name: tag, attribs: attributes } = element;
    const key = `${box.path} ${tag}`;
    const path = paths.get(key) ?? paths.size + 1;
    paths.set(key, path);
    const column = isCell(tag) ? columns.place(box, attributes) : box.column;
    box = { element, tag, attributes, parent: box, depth: box.depth + 1, path, column, first: leaves.length, end: 0 };
    boxes.push(box);
  }

  walk(
    root,
    (node) => {
      if (node.nodeType === 3) divide(node.data).forEach((part, at) => addText(part, at > 0));
      if (!isElement(node) || NOT_CONTENT.has(node.name)) return false;
      if (node.name !== "h1" && NOT_FOR_THE_EYE.test(node.attribs.class ?? "")) return false;
      if (BLOCKS.has(node.name) || isCell(node.name)) line++;
      if (isFormatting(node)) formatting++;
      else open(node);
      return true;
    },
    (element) => {
      if (BLOCKS.has(element.name) || isCell(element.name)) line++;
      if (isFormatting(element)) return void formatting--;
      box.end = leaves.length;
      box = box.parent ?? top;
    },
  );
  top.end = leaves.length;
  return { leaves, boxes };
}

export const isCell = (tag: string): boolean => tag === "td" || tag === "th";
export const sizeOf = ({ first, end }: Span): number => end - first;
export const holds = ({ first, end }: Span, index: number): boolean => first <= index && index < end;

/** The nearest box that passes a test, among this one and at most `levels` above it. */
export function closest(from: Box, test: (box: Box) => boolean, levels = Infinity): Box | undefined {
  for (let box: Box | undefined = from; box && from.depth - box.depth <= levels; box = box.parent)
    if (test(box)) return box;
  return undefined;
}

/** The highest box, from this one up, that can be reached through boxes that pass a test. */
export function widest(from: Box, test: (box: Box) => boolean): Box {
  let box = from;
  while (box.parent && test(box.parent)) box = box.parent;
  return box;
}

/** The smallest box around a leaf that also holds the leaf at `index`. */
export function commonBox(leaf: Leaf, index: number): Box {
  return closest(leaf.box, (box) => holds(box, index)) ?? leaf.box;
}

export function joinLeaves(leaves: Leaf[]): string {
  const isApart = (leaf: Leaf, at: number): boolean => at > 0 && (leaf.isSpaced || leaf.line !== leaves[at - 1]?.line);
  return leaves.map((leaf, at) => (isApart(leaf, at) ? ` ${leaf.text}` : leaf.text)).join("");
}
