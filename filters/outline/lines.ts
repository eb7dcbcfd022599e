import { type Element, type ParentNode, Text } from "domhandler";
import { isElement } from "../html/nodes.ts";
import { BLOCKS, textOfNode, UNSEEN } from "../html/text.ts";
import { type Hint, hintOf, isHidden } from "./hints.ts";
import { type Box, boxesOf, isCell } from "./boxes.ts";

/** A box, with sums over what it holds. Its span counts lines. */
export interface LineBox extends Box {
  readonly node: ParentNode;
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
  readonly block: LineBox;
  /** The innermost element around its longest piece of text. */
  readonly inner: LineBox;
  readonly size: number;
  readonly linkSize: number;
  readonly prose: number;
}

/** A page, read once into the form that every later step works on. */
export interface Outline {
  readonly boxes: LineBox[];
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

const isBlock = (name: string): boolean => BLOCKS.has(name) || isCell(name);
const isCode = (name: string): boolean => name === "pre" || name === "code";
/** A cell with one line is part of a row of data. One with more is layout. */
export const isDataCell = ({ tag, first, end }: LineBox): boolean => isCell(tag) && end - first === 1;
export const isHeading = ({ tag }: LineBox): boolean => /^h[1-6]$/.test(tag);
export const collapse = (text: string): string => text.replace(/\s{2,}|[^\S ]/g, " ").trim();
/** A line with its elements set apart, as a style sheet does for the fields of a by-line. */
export const spaced = ({ nodes }: Line): string => collapse(nodes.map(({ data }) => data).join(" "));
/** The letters and digits of a text, for comparing. */
export const squash = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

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

function proseOf(text: string, size: number, linkSize: number, block: LineBox): number {
  const plain = size - linkSize;
  if (linkSize > 0.6 * size || isHeading(block)) return 0;
  if (SENTENCE_MARK.test(text)) return plain >= 40 || text.endsWith("。") || text.endsWith("，") ? plain : plain / 2;
  return plain >= 80 || block.tag === "pre" ? plain / 2 : plain / 8;
}

function newBox(node: ParentNode, tag: string, hint: Hint, parent?: LineBox): LineBox {
  // prettier-ignore
  return { node, tag, parent, hint, depth: 0, index: 0, endIndex: 0, first: 0, end: 0, size: 0, linkSize: 0, prose: 0, images: 0 };
}

export function outlineOf(root: ParentNode): Outline {
  const lines: Line[] = [];
  const declarations: Element[] = [];
  const top = newBox(root, "", "none");
  const blocks = [top];
  let inner = top;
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

  function addText(node: Text, current: LineBox): void {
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

  function enter(element: Element, parent: LineBox): LineBox | undefined {
    const { name } = element;
    if (DECLARATIONS.has(name)) declarations.push(element);
    if (DECLARATIONS.has(name) || UNSEEN.has(name) || isControl(element)) return undefined;
    if (isBlock(name)) endLine();
    else if (codeDepth === 0 && standsApart(element, nodes.at(-1))) nodes.push(SPACE);
    if (name === "br") return undefined;
    const box = newBox(element, name, isHidden(element) ? "hidden" : hintOf(element), parent);
    if (isBlock(name)) blocks.push(box);
    if (name === "img") box.images = 1;
    if (isLink(element)) linkDepth++;
    if (isCode(name)) codeDepth++;
    return box;
  }

  function leave(element: Element | undefined, box: LineBox): void {
    if (!element) return endLine();
    if (isBlock(element.name)) {
      endLine();
      blocks.pop();
    }
    if (isLink(element)) linkDepth--;
    if (isCode(element.name)) codeDepth--;
    const parent = box.parent ?? top;
    parent.size += box.size;
    parent.linkSize += box.linkSize;
    parent.prose += box.prose;
    parent.images += box.images;
  }

  return { boxes: boxesOf(root, top, { pieces: lines, addText, enter, leave }), lines, declarations };
}
