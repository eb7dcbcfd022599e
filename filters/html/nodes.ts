import { type AnyNode, type Document, Element, type ParentNode, type Text } from "domhandler";
import { foreignContent, html, type Token } from "parse5";
import { PageError } from "../../engine/errors.ts";
import type { XmlBase } from "./feeds.ts";
import { parseAttributes } from "./scanner.ts";
import type { Utf8Text } from "./source-text.ts";

export const MAX_DEPTH = 5000;

/** parse5 may look at every open element for each tag, so the levels past this one are rationed. */
export const USUAL_DEPTH = 500;
export const MAX_EXCESS_LEVELS = 50_000_000;

export function tooMuchTooDeep(): PageError {
  return new PageError("too-deep", `too much of the markup is nested deeper than ${USUAL_DEPTH} elements`);
}

export function tooDeep(): PageError {
  return new PageError("too-deep", `the markup is nested deeper than ${MAX_DEPTH} elements`);
}

/** A parsed document or fragment, with the text that its offsets refer to. */
export interface Tree {
  root: Document;
  source: string;
  /** Set if it was parsed without decoding, which only a pruned tree is. Its offsets then refer to this. */
  undecoded?: Utf8Text;
  isXml: boolean;
  /** For markup that stood inside an XML element. */
  xmlBase?: XmlBase | undefined;
}

/** A cheerio element that knows where it stands in the source. Offsets are -1 for one that the parser made up. */
export class SourceElement extends Element {
  outerStart = -1;
  innerStart = -1;
  innerEnd = -1;
  outerEnd = -1;
  /** The attributes as written, until they are first asked for. Most never are. */
  unparsed = "";
  declare parsed: Record<string, string> | undefined;
  declare xmlBase?: XmlBase;

  constructor(name: string, attributes?: Record<string, string>) {
    super(name, attributes as Record<string, string>, []);
  }
}

Object.defineProperty(SourceElement.prototype, "attribs", {
  get(this: SourceElement) {
    return (this.parsed ??= (this.namespace === html.NS.SVG ? parseSvgAttributes : parseAttributes)(this.unparsed));
  },
  set(this: SourceElement, attributes: Record<string, string> | undefined) {
    this.parsed = attributes;
  },
});

/** Some have capitals, as `viewBox` does. */
function parseSvgAttributes(source: string): Record<string, string> {
  const attrs = Object.entries(parseAttributes(source)).map(([name, value]) => ({ name, value }));
  foreignContent.adjustTokenSVGAttrs({ attrs } as Token.TagToken);
  const attributes = Object.create(null) as Record<string, string>;
  for (const { name, value } of attrs) attributes[name] = value;
  return attributes;
}

/** Not by `nodeType`, which domhandler also gives as 1 for a doctype. */
export function isElement(node: AnyNode): node is Element {
  const type: string = node.type;
  return type === "tag" || type === "script" || type === "style";
}

export function isText(node: AnyNode): node is Text {
  return (node.type as string) === "text";
}

/**
 * Visits the nodes below a root in document order, without recursion. `enter` gives false to skip an element's content;
 * `leave` is called after the content of each element that was entered.
 */
export function walk(root: ParentNode, enter: (node: AnyNode) => boolean, leave?: (element: Element) => void): void {
  let node: AnyNode | null | undefined = root.children[0];
  while (node) {
    if (enter(node) && isElement(node)) {
      const first: AnyNode | undefined = node.children[0];
      if (first) {
        node = first;
        continue;
      }
      leave?.(node);
    }
    while (!node.next) {
      node = node.parent;
      if (!node || node === root) return;
      leave?.(node as Element);
    }
    node = node.next;
  }
}

/** The elements below a node, in document order. */
export function descendantsOf(root: ParentNode): Element[] {
  const found: Element[] = [];
  walk(root, (node) => isElement(node) && found.push(node) > 0);
  return found;
}
