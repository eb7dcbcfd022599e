import type { AnyNode, Element, ParentNode } from "domhandler";
import { escapeAttribute, escapeText } from "entities/escape";
import { isElement, walk } from "./nodes.ts";
import { CANDIDATE, givesWay, loadedAttributes, picturesOnlyIn } from "./pictures.ts";
import { VOID } from "./text.ts";

const DROPPED = new Set("script noembed noframes template base meta link style animate set".split(" "));
const ADDRESSES = new Set("href src poster data action formaction cite background xlink:href".split(" "));
const HARMLESS = /^(mailto:|tel:|data:image\/(?!svg))/i;

type Resolve = (link: string) => string | null;

/**
 * The markup inside a node, with links made absolute, lazy images given their real source, and no script left.
 * `rewrite` may give other markup for an element.
 */
export function cleanHtml(
  root: ParentNode,
  resolve: Resolve,
  isLeftOut?: (node: AnyNode) => boolean,
  rewrite?: (element: Element) => string | undefined,
): string {
  const startTag = (element: Element): string => `<${element.name}${cleanAttributes(element, resolve)}>`;
  let html = "";
  walk(
    root,
    (node) => {
      if (node.nodeType === 3) html += escapeText(node.data);
      if (!isElement(node) || DROPPED.has(node.name) || isLeftOut?.(node) || givesWay(node)) return false;
      const rewritten = node.name === "noscript" ? picturesOnlyIn(node).map(startTag).join("") : rewrite?.(node);
      html += rewritten ?? startTag(node);
      return rewritten === undefined;
    },
    ({ name }) => (html += VOID.has(name) ? "" : `</${name}>`),
  );
  return html.trim();
}

function cleanAttributes(element: Element, resolve: Resolve): string {
  let html = "";
  for (const [name, written] of Object.entries(loadedAttributes(element))) {
    if (name.startsWith("on") || name === "srcdoc" || /[^\w:.-]/.test(name)) continue;
    let value: string | null = written;
    if (ADDRESSES.has(name)) value = written.trim() ? address(written.trim(), resolve) : null;
    else if (name === "srcset")
      value = written.replace(CANDIDATE, (_, url: string, size: string) => (address(url, resolve) ?? "") + size);
    if (value !== null) html += ` ${name}="${escapeAttribute(value).replaceAll("<", "&lt;").replaceAll(">", "&gt;")}"`;
  }
  return html;
}

function address(link: string, resolve: Resolve): string | null {
  // A relative link of a local page has nothing to be made absolute by, and stays as it is.
  return resolve(link) ?? (HARMLESS.test(link) || !link.includes(":") ? link : null);
}
