import { type AnyNode, Document, Element, type ParentNode, Text } from "domhandler";
import { appendChild } from "domutils";
import { cleanHtml } from "../html/clean.ts";
import { isElement, walk } from "../html/nodes.ts";
import type { Body } from "./body.ts";
import { closest } from "../outline/boxes.ts";
import { collapse, isDataCell, type Line, type Outline } from "../outline/lines.ts";

const LEFT_OUT = new Set("button select textarea input svg title head".split(" "));
/** Elements that mean nothing without the table or list around them. */
const DEPENDENT = new Set(["table", "ul", "ol", "dl", "pre"]);

const rowOf = ({ block }: Line): unknown => (isDataCell(block) ? block.parent : undefined);

/** A line for each paragraph or table row. Preformatted text keeps its own lines. */
export function textOfBody({ lines, dropped, captions }: Body): string {
  const skipped = new Set<ParentNode | null>([...dropped, ...captions].map(({ node }) => node));
  let text = "";
  let row: unknown;
  for (const line of lines) {
    const written = line.nodes.map(({ parent, data }) => (skipped.has(parent) ? "" : data)).join("");
    const isCode = closest(line.block, ({ tag }) => tag === "pre", 2);
    const shown = isCode ? written.trimEnd() : collapse(written);
    if (shown) text += (row && row === rowOf(line) ? " " : "\n") + shown;
    row = rowOf(line);
  }
  return text.trim();
}

export function htmlOfBody(body: Body, outline: Outline, resolve: (link: string) => string | null): string {
  const { container } = body;
  const kept = new Set(body.lines);
  const leftOut = new Set<AnyNode>(Array.from(body.dropped, ({ node }) => node));
  const keptBefore = [0];
  for (const line of outline.lines.slice(container.first, container.end)) {
    const stays = kept.has(line) || body.captions.has(line.inner);
    if (!stays) for (const node of line.nodes) leftOut.add(node);
    keptBefore.push((keptBefore.at(-1) ?? 0) + Number(stays));
  }
  for (const box of outline.boxes.slice(container.index + 1, container.endIndex)) {
    const [from, to] = [box.first, box.end].map((line) => keptBefore[line - container.first]);
    const isEmptied = box.end > box.first && from === to && box.images === 0;
    if (isEmptied && !isDataCell(box)) leftOut.add(box.node);
  }
  const root = new Document([]);
  const holder = DEPENDENT.has(container.tag) ? new Element(container.tag, {}) : undefined;
  if (holder) appendChild(root, holder);
  copyInto(holder ?? root, container.node, (node) => leftOut.has(node) || (isElement(node) && LEFT_OUT.has(node.name)));
  return cleanHtml(root, resolve);
}

/** The page's tree is shared with other filters, so it is pruned by copying. */
function copyInto(target: ParentNode, source: ParentNode, isLeftOut: (node: AnyNode) => boolean): void {
  let parent = target;
  walk(
    source,
    (node) => {
      if (isLeftOut(node)) return false;
      if (node.nodeType === 3) appendChild(parent, new Text(node.data));
      if (!isElement(node)) return false;
      const copy = new Element(node.name, node.attribs);
      appendChild(parent, copy);
      parent = copy;
      return true;
    },
    () => (parent = parent.parent ?? target),
  );
}
