import type { Element, ParentNode, Text } from "domhandler";
import { BLOCKS, UNSEEN } from "../html/text.ts";
import { type Box, boxesOf, closest, holds, isCell, type Span } from "./boxes.ts";

/** A box, with its place in the page's structure. Its span counts leaves. */
export interface LeafBox extends Box {
  /** Absent from the box that stands for the whole page. */
  element?: Element;
  attributes: Record<string, string>;
  /** The same number for all boxes that have the same tags above them. */
  path: number;
  /** The table column that it is in, or -1. */
  column: number;
}

/** A piece of visible text: a text node, or several that only formatting divides. */
export interface Leaf {
  index: number;
  text: string;
  box: LeafBox;
  /** Leaves with the same number have no line break or cell border between them. */
  line: number;
  /** Whether white space parts it from the leaf before. */
  isSpaced: boolean;
}

export interface Outline {
  leaves: Leaf[];
  boxes: LeafBox[];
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
  readonly #sections = new Map<LeafBox | undefined, { row: LeafBox; rows: number; next: number; freeFrom: number[] }>();

  place(row: LeafBox, { colspan, rowspan }: Record<string, string>): number {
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

function newBox(element?: Element, parent?: LeafBox, path = 0, column = -1): LeafBox {
  const [tag, attributes] = [element?.name ?? "", element?.attribs ?? {}];
  return { element, tag, attributes, parent, path, column, depth: 0, index: 0, endIndex: 0, first: 0, end: 0 };
}

/** `divide` may cut a text node into several leaves. */
export function outlineOf(root: ParentNode, divide = (text: string): string[] => [text]): Outline {
  const leaves: Leaf[] = [];
  const paths = new Map<string, number>();
  const columns = new Columns();
  let [line, isSpaced, formatting, wasFormatted] = [0, false, 0, false];

  function addPart(data: string, box: LeafBox, isCut: boolean): void {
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

  const addText = (node: Text, box: LeafBox): void =>
    divide(node.data).forEach((part, at) => addPart(part, box, at > 0));

  function enter(element: Element, parent: LeafBox): LeafBox | undefined {
    const { name: tag, attribs } = element;
    if (NOT_CONTENT.has(tag) || (tag !== "h1" && NOT_FOR_THE_EYE.test(attribs.class ?? ""))) return undefined;
    if (BLOCKS.has(tag) || isCell(tag)) line++;
    if (isFormatting(element)) {
      formatting++;
      return parent;
    }
    const key = `${parent.path} ${tag}`;
    const path = paths.get(key) ?? paths.size + 1;
    paths.set(key, path);
    return newBox(element, parent, path, isCell(tag) ? columns.place(parent, attribs) : parent.column);
  }

  function leave(element: Element | undefined): void {
    if (!element) return;
    if (BLOCKS.has(element.name) || isCell(element.name)) line++;
    if (isFormatting(element)) formatting--;
  }

  return { boxes: boxesOf(root, newBox(), { pieces: leaves, addText, enter, leave }), leaves };
}

export const sizeOf = ({ first, end }: Span): number => end - first;

/** The smallest box around a leaf that also holds the leaf at `index`. */
export function commonBox(leaf: Leaf, index: number): LeafBox {
  return closest(leaf.box, (box) => holds(box, index)) ?? leaf.box;
}

export function joinLeaves(leaves: Leaf[]): string {
  const isApart = (leaf: Leaf, at: number): boolean => at > 0 && (leaf.isSpaced || leaf.line !== leaves[at - 1]?.line);
  return leaves.map((leaf, at) => (isApart(leaf, at) ? ` ${leaf.text}` : leaf.text)).join("");
}
