// A page's outline: its elements as boxes, and its text as pieces, both in document order, so that "is inside" is a
// comparison of numbers. The text is cut into lines for reading prose (lines.ts), or into leaves for reading fields.
import type { Element, ParentNode, Text } from "domhandler";
import { isElement, walk } from "../html/nodes.ts";

/** The pieces of text from `first` up to, but without, `end`. */
export interface Span {
  first: number;
  end: number;
}

/** An element, with the span of the text inside it. */
export interface Box extends Span {
  /** Empty for the box that stands for the whole page. */
  readonly tag: string;
  readonly parent: this | undefined;
  depth: number;
  index: number;
  /** One past the index of its last descendant. */
  endIndex: number;
}

/** One way to cut a page's text into pieces. */
export interface Cutter<Own extends Box> {
  readonly pieces: readonly unknown[];
  addText(node: Text, box: Own): void;
  /** Gives the element's new box, `parent` to read its content without one, or nothing to pass over it. */
  enter(element: Element, parent: Own): Own | undefined;
  /** Is called with the page's box too, after its last element. */
  leave(element: Element | undefined, box: Own): void;
}

/** Reads a page once, and gives each box its numbers. */
export function boxesOf<Own extends Box>(root: ParentNode, top: Own, cutter: Cutter<Own>): Own[] {
  const boxes = [top];
  const around: Own[] = [];
  let current = top;
  function leave(element?: Element): void {
    cutter.leave(element, current);
    current.end = cutter.pieces.length;
    current.endIndex = boxes.length;
    current = around.pop() ?? top;
  }
  walk(
    root,
    (node) => {
      if (node.nodeType === 3) cutter.addText(node, current);
      const box = isElement(node) ? cutter.enter(node, current) : undefined;
      if (!box) return false;
      if (box !== current) {
        box.depth = current.depth + 1;
        box.first = cutter.pieces.length;
        box.index = boxes.push(box) - 1;
      }
      around.push(current);
      current = box;
      return true;
    },
    leave,
  );
  leave();
  return boxes;
}

export const isCell = (tag: string): boolean => tag === "td" || tag === "th";
export const holds = ({ first, end }: Span, index: number): boolean => first <= index && index < end;
export const contains = (outer: Box, inner: Box): boolean => outer.index <= inner.index && inner.index < outer.endIndex;

/** The nearest box that passes a test, among this one and at most `levels` above it. */
export function closest<Own extends Box>(from: Own, test: (box: Own) => boolean, levels = Infinity): Own | undefined {
  for (let box: Own | undefined = from; box && from.depth - box.depth <= levels; box = box.parent)
    if (test(box)) return box;
  return undefined;
}

/** The highest box, from this one up, that can be reached through boxes that pass a test. */
export function widest<Own extends Box>(from: Own, test: (box: Own) => boolean): Own {
  let box = from;
  while (box.parent && test(box.parent)) box = box.parent;
  return box;
}
