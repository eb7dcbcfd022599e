import { frameMark } from "../probe.ts";
import { roots, shownChildren } from "./tree.ts";

/** Copies of rows, and where they go back in. */
export interface GoneRows {
  rows: Node[];
  list: Element | null;
  before: Element | undefined;
}

/** A parser takes nothing after a frameset, so these are written as what it does take. */
const RENAMED: Record<string, string> = { FRAMESET: "div", FRAME: "iframe" };

let inert: Document | undefined;

/** Copies are made in a document where they run no script and load nothing. */
const workshop = (): Document => (inert ??= document.implementation.createHTMLDocument());

/** A copy of a node as it is shown, with the content of its shadow roots in place. */
export function copyOf(node: Node, onCopy?: (node: Node, copy: Node) => void): Node {
  const copy = shallowCopyOf(node);
  const fill = (from: Node, into: Node): void => {
    for (const child of shownChildren(from)) {
      if (child instanceof HTMLSlotElement && child.getRootNode() !== document) fill(child, into);
      else {
        const made = into.appendChild(copyOf(child, onCopy));
        onCopy?.(child, made);
      }
    }
  };
  fill(node, copy instanceof HTMLTemplateElement ? copy.content : copy);
  return copy;
}

function shallowCopyOf(node: Node): Node {
  const name = RENAMED[node.nodeName];
  if (!name || !(node instanceof Element)) return workshop().importNode(node, false);
  return withAttributes(name, node, ["id", "name", "class", "src"]);
}

function withAttributes(name: string, source: Element, attributes: string[]): Element {
  const element = workshop().createElement(name);
  for (const attribute of attributes) {
    const value = source.getAttribute(attribute);
    if (value !== null) element.setAttribute(attribute, value);
  }
  return element;
}

export function markupOf(frames: Element[], gone: GoneRows | undefined, isFramed: boolean): string {
  const root: Element | null = isFramed ? document.body : document.documentElement;
  if (!root) return "";
  const isPlain = !isFramed && frames.length === 0 && !gone && roots().length === 1;
  if (isPlain) return doctype() + root.outerHTML;

  const copies = new Map<Node | null | undefined, Element>();
  const whole = copyOf(root, (node, copy) => copies.set(node, copy as Element)) as Element;
  for (const [index, frame] of frames.entries()) {
    const content = withAttributes("sluice-frame", frame, ["id", "name", "class"]);
    content.append(workshop().createComment(frameMark(index)));
    copies.get(frame)?.after(content);
  }
  if (gone) {
    const rows = workshop().createDocumentFragment();
    for (const row of gone.rows) rows.append(row.cloneNode(true));
    const next = copies.get(gone.before);
    if (next) next.before(rows);
    else (copies.get(gone.list) ?? copies.get(document.body) ?? whole).append(rows);
  }
  if (!isFramed) return doctype() + whole.outerHTML;
  // The frame's links will be read as those of the page around it.
  for (const attribute of ["href", "src"])
    for (const link of whole.querySelectorAll(`[${attribute}]`))
      link.setAttribute(attribute, absolute(link.getAttribute(attribute) ?? ""));
  return whole.innerHTML;
}

const doctype = (): string => (document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "");

function absolute(link: string): string {
  // An anchor encodes a query in the page's charset, which URL does not.
  return /^\s*[a-z][\w+.-]*:/i.test(link) ? link : Object.assign(document.createElement("a"), { href: link }).href;
}
