import type { AnyNode, Element, ParentNode } from "domhandler";
import { isElement } from "../../filters/html/nodes.ts";

export function childrenOf(node: ParentNode | null): Element[] {
  return node?.children.filter(isElement) ?? [];
}

export function parentOf({ parent }: AnyNode): Element | undefined {
  return parent && isElement(parent) ? parent : undefined;
}

export function neighbourOf(element: Element, side: "prev" | "next"): Element | undefined {
  for (let node = element[side]; node; node = node[side]) if (isElement(node)) return node;
  return undefined;
}

/** The elements above one, nearest first, up to but without `limit`. */
export function ancestorsOf(node: AnyNode, limit?: ParentNode | null): Element[] {
  const found: Element[] = [];
  for (let above = parentOf(node); above && above !== limit; above = parentOf(above)) found.push(above);
  return found;
}

/** True of the node itself too. */
export function contains(outer: ParentNode, inner: AnyNode): boolean {
  for (let node: AnyNode | null = inner; node; node = node.parent) if (node === outer) return true;
  return false;
}

export function rootOf(element: Element): ParentNode {
  let root: ParentNode = element;
  while (root.parent) root = root.parent;
  return root;
}
