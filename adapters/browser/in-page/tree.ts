import type { Selector } from "../../../rdf/plan.ts";

/** Fewer children than this make no list. */
const SHORTEST_LIST = 3;

/** The document and its open shadow roots. */
export function roots(): (Document | ShadowRoot)[] {
  const found: (Document | ShadowRoot)[] = [document];
  for (const root of found)
    for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) found.push(shadowRoot);
  return found;
}

export function findAll(css: string): Element[] {
  return roots().flatMap((root) => [...root.querySelectorAll(css)]);
}

export function parentOf(element: Element): Element | null {
  const parent = element.assignedSlot ?? element.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** The children as they are shown: a host's are those of its shadow root, and a slot's are what was put in it. */
export function shownChildren(node: Node): Node[] {
  if (node instanceof HTMLTemplateElement) return [...node.content.childNodes];
  if (node instanceof HTMLSlotElement && node.assignedNodes().length > 0) return node.assignedNodes();
  if (!(node instanceof Element) || !node.shadowRoot) return [...node.childNodes];
  const unplaced = [...node.childNodes].filter((child) => !(child as Element | Text).assignedSlot);
  return [...[...node.shadowRoot.childNodes].filter((child) => !(child instanceof HTMLStyleElement)), ...unplaced];
}

/** The filter's rows. Where its selector is none that a browser can use, the longest list stands for them. */
export function findRows(selector: Selector | undefined): Element[] {
  try {
    const rows = selector?.kind === "css" ? findAll(selector.selector) : byXpath(selector);
    if (rows.length > 0) return rows;
  } catch {
    // The rule's CSS has some additions, such as :contains().
  }
  const lists = findAll("*").filter(
    (list) => list.childElementCount >= SHORTEST_LIST && list.getClientRects().length > 0,
  );
  const longest = lists.reduce((a, b) => (b.childElementCount > (a?.childElementCount ?? 0) ? b : a), lists[0]);
  return [...(longest?.children ?? [])];
}

function byXpath(selector: Selector | undefined): Element[] {
  if (selector?.kind !== "xpath") return [];
  const found = document.evaluate(selector.expression, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index)).filter(
    (node) => node instanceof Element,
  );
}

/** FNV-1a. A page that is not served over HTTPS has no `crypto.subtle`. */
export function digestOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash;
}
