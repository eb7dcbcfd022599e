import { type Element, type ParentNode, Text } from "domhandler";
import { isElement, walk } from "../html/nodes.ts";
import { BLOCKS, textOfNode, UNSEEN } from "../html/text.ts";
import { type Hint, hintOf, isHidden } from "./hints.ts";

/** An element, with sums over what it holds. Boxes are numbered in document order, so a subtree is a range. */
export interface Box {
  readonly node: ParentNode;
  readonly name: string;
  readonly parent: Box | undefined;
  readonly index: number;
  /** One past the number of its last descendant. */
  end: number;
  readonly firstLine: number;
  endLine: number;
  hint: Hint;
  size: number;
  linkSize: number;
  /** The size of its running text. */
  prose: number;
  images: number;
}

/** The text between two block edges. */
export interface Line {
  readonly index: number;
  readonly text: string;
  readonly nodes: Text[];
  /** The innermost block around it. */
  readonly block: Box;
  /** The innermost element around its longest piece of text. */
  readonly inner: Box;
  readonly size: number;
  readonly linkSize: number;
  readonly prose: number;
}

/** A page, read once into the form that every later step works on. */
export interface Outline {
  readonly boxes: Box[];
  readonly lines: Line[];
  /** `meta`, `link`, `script`, `noscript` and `title` elements. */
  readonly declarations: Element[];
}

const DECLARATIONS = new Set(["meta", "link", "script", "noscript", "title"]);
/** Elements whose text is never part of an article. */
export const CONTROLS = new Set("button select textarea input svg canvas video audio object rt rp".split(" "));
/** Elements that may start or end inside a word. */
const STYLES = new Set("b i u s em strong font sub sup mark wbr ins del abbr code kbd var".split(" "));
const SPACE = new Text(" ");
const SENTENCE_MARK = /[，。！？；、…]|[\p{L})"”’][.!?,;:](?:[\s"”’]|$)/u;

/** Length in Latin letters: a Chinese character says about as much as three. */
export function sizeOf(text: string): number {
  let size = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code > 32 && code !== 0xa0 && code !== 0x3000) size += code >= 0x2e80 ? 3 : 1;
  }
  return size;
}

export const contains = (outer: Box, inner: Box): boolean => outer.index <= inner.index && inner.index < outer.end;
const isBlock = (name: string): boolean => BLOCKS.has(name) || name === "td" || name === "th";
const isCode = (name: string): boolean => name === "pre" || name === "code";
/** A cell with one line is part of a row of data. One with more is layout. */
export const isDataCell = ({ name, firstLine, endLine }: Box): boolean =>
  (name === "td" || name === "th") && endLine - firstLine === 1;
export const isHeading = ({ name }: Box): boolean => /^h[1-6]$/.test(name);
export const collapse = (text: string): string => text.replace(/\s{2,}|[^\S ]/g, " ").trim();
/** A line with its elements set apart, as a style sheet does for the fields of a by-line. */
export const spaced = ({ nodes }: Line): string => collapse(nodes.map(({ data }) => data).join(" "));
/** The letters and digits of a text, for comparing. */
export const squash = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

/** The box or the nearest of its few closest ancestors that passes a test. */
export function closest(start: Box, levels: number, test: (box: Box) => boolean): Box | undefined {
  for (let box: Box | undefined = start; box && levels-- > 0; box = box.parent) if (test(box)) return box;
  return undefined;
}

/** The button of a folding section holds its heading. */
const isControl = (element: Element): boolean =>
  CONTROLS.has(element.name) && (element.name !== "button" || sizeOf(textOfNode(element)) < 25);
const isField = ({ name, attribs }: Element): boolean =>
  !STYLES.has(name) && (name !== "span" || Object.keys(attribs).some((key) => key !== "style" && key !== "lang"));

/** Whether a style sheet presumably sets an element apart from the one that it touches, as a price from a name. */
function standsApart(element: Element, before: Text | undefined): boolean {
  const { prev } = element;
  return (
    !!prev &&
    !!before &&
    isElement(prev) &&
    isField(prev) &&
    isField(element) &&
    /.[\w.%)]$/.test(before.data.slice(-2))
  );
}

function proseOf(text: string, size: number, linkSize: number, block: Box): number {
  const plain = size - linkSize;
  if (linkSize > 0.6 * size || isHeading(block)) return 0;
  if (SENTENCE_MARK.test(text)) return plain >= 40 || text.endsWith("。") || text.endsWith("，") ? plain : plain / 2;
  return plain >= 80 || block.name === "pre" ? plain / 2 : plain / 8;
}

export function outlineOf(root: ParentNode): Outline {
  const outline: Outline = { boxes: [], lines: [], declarations: [] };
  const { boxes, lines } = outline;
  function open(node: ParentNode, name: string, hint: Hint, parent?: Box): Box {
    const [index, firstLine] = [boxes.length, lines.length];
    const box = {
      node,
      name,
      parent,
      index,
      end: 0,
      firstLine,
      endLine: 0,
      hint,
      size: 0,
      linkSize: 0,
      prose: 0,
      images: 0,
    };
    boxes.push(box);
    return box;
  }
  const top = open(root, "", "none");
  const blocks = [top];
  let [current, inner] = [top, top];
  let [size, linkSize, longest, linkDepth, codeDepth] = [0, 0, 0, 0, 0];
  let nodes: Text[] = [];

  function endLine(): void {
    if (size > 0) {
      const block = blocks.at(-1) ?? top;
      const text = collapse(nodes.map(({ data }) => data).join(""));
      const prose = proseOf(text, size, linkSize, block);
      block.prose += prose;
      lines.push({ index: lines.length, text, nodes, block, inner, size, linkSize, prose });
    }
    if (nodes.length > 0) nodes = [];
    size = linkSize = longest = 0;
  }

  function addText(node: Text): void {
    const added = sizeOf(node.data);
    // An address that is written out is text, even when it is also a link.
    const linked = linkDepth > 0 && !/^\s*(?:https?:|www\.)/.test(node.data) ? added : 0;
    nodes.push(node);
    size += added;
    linkSize += linked;
    current.size += added;
    current.linkSize += linked;
    if (added > longest) [longest, inner] = [added, current];
  }

  const isLink = (element: Element): boolean => element.name === "a" && element.attribs.href !== undefined;
  walk(
    root,
    (node) => {
      if (node.nodeType === 3) addText(node);
      if (!isElement(node)) return false;
      const { name } = node;
      if (DECLARATIONS.has(name)) outline.declarations.push(node);
      if (DECLARATIONS.has(name) || UNSEEN.has(name) || isControl(node)) return false;
      if (isBlock(name)) endLine();
      else if (codeDepth === 0 && standsApart(node, nodes.at(-1))) nodes.push(SPACE);
      if (name === "br") return false;
      current = open(node, name, isHidden(node) ? "hidden" : hintOf(node), current);
      if (isBlock(name)) blocks.push(current);
      if (name === "img") current.images = 1;
      if (isLink(node)) linkDepth++;
      if (isCode(name)) codeDepth++;
      return true;
    },
    (element) => {
      if (isBlock(element.name)) {
        endLine();
        blocks.pop();
      }
      if (isLink(element)) linkDepth--;
      if (isCode(element.name)) codeDepth--;
      current.end = boxes.length;
      current.endLine = lines.length;
      const parent = current.parent ?? top;
      parent.size += current.size;
      parent.linkSize += current.linkSize;
      parent.prose += current.prose;
      parent.images += current.images;
      current = parent;
    },
  );
  endLine();
  top.end = boxes.length;
  top.endLine = lines.length;
  return outline;
}
