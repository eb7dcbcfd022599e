import type { AnyNode } from "domhandler";
import { isElement, type Tree, walk } from "../html/nodes.ts";

export const [ELEMENT, ATTRIBUTE, TEXT, COMMENT, DOCUMENT] = [1, 2, 3, 8, 9] as const;
const XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace";
/** A prefix stands for itself, so that `dc:creator` matches as it is written, and a default namespace is ignored. */
export const namespaceOf = (prefix: string): string => (prefix === "xml" ? XML_NAMESPACE : prefix);

/** As much of a DOM node as the xpath package looks at. */
export class DomView {
  parentNode: DomView | null = null;
  ownerElement: DomView | undefined;
  firstChild: DomView | null = null;
  lastChild: DomView | null = null;
  nextSibling: DomView | null = null;
  previousSibling: DomView | null = null;
  readonly childNodes: DomView[] = [];
  readonly prefix: string | null;
  readonly localName: string;
  readonly namespaceURI: string | null;
  readonly ownerDocument: DomView;
  /** On a document: what each absolute path gave, which is the same from every row. */
  absoluteResults: Map<object, DomView[]> | undefined;
  #byId: Map<string, DomView> | undefined;
  #attributes: (DomView[] & { item(index: number): DomView | undefined }) | undefined;

  constructor(
    readonly nodeType: number,
    readonly nodeName: string,
    readonly nodeValue: string | null,
    readonly order: number,
    readonly node: AnyNode,
    document?: DomView,
  ) {
    const colon = nodeName.indexOf(":");
    this.prefix = colon > 0 ? nodeName.slice(0, colon) : null;
    this.localName = nodeName.slice(colon + 1);
    this.namespaceURI = this.prefix && namespaceOf(this.prefix);
    this.ownerDocument = document ?? this;
  }

  get name(): string {
    return this.nodeName;
  }

  get value(): string | null {
    return this.nodeValue;
  }

  get documentElement(): DomView | undefined {
    return this.childNodes.find(({ nodeType }) => nodeType === ELEMENT);
  }

  get attributes(): DomView[] | null {
    if (this.nodeType !== ELEMENT || !isElement(this.node)) return null;
    if (this.#attributes) return this.#attributes;
    const views = Object.entries(this.node.attribs).map(([name, value], index, all) => {
      const view = new DomView(
        ATTRIBUTE,
        name,
        value,
        this.order + (index + 1) / (all.length + 1),
        this.node,
        this.ownerDocument,
      );
      view.ownerElement = this;
      return view;
    });
    return (this.#attributes = Object.assign(views, { item: (index: number) => views[index] }));
  }

  getAttribute(name: string): string | null {
    return (isElement(this.node) ? this.node.attribs[name] : undefined) ?? null;
  }

  /** Only `lang()` asks, for `xml:lang`, which HTML writes without its prefix. */
  getAttributeNodeNS(_namespace: string, name: string): { value: string } | null {
    const value = this.getAttribute(`xml:${name}`) ?? this.getAttribute(name);
    return value === null ? null : { value };
  }

  getElementById(id: string): DomView | null {
    if (!this.#byId) {
      this.#byId = new Map();
      for (let view = this.firstChild; view; view = view.firstChild ?? view.afterDescendants) {
        const own = view.getAttribute("id") ?? view.getAttribute("xml:id");
        if (own !== null && !this.#byId.has(own)) this.#byId.set(own, view);
      }
    }
    return this.#byId.get(id) ?? null;
  }

  /** The namespace that the document declares for a prefix here. */
  lookupNamespace(prefix: string | null): string {
    if (prefix === "xml") return XML_NAMESPACE;
    const declared = this.getAttribute(prefix ? `xmlns:${prefix}` : "xmlns");
    return declared ?? (this.parentNode ?? (prefix ? this.ownerElement : null))?.lookupNamespace(prefix) ?? "";
  }

  /** The first node after this one's end. */
  get afterDescendants(): DomView | null {
    if (this.nextSibling) return this.nextSibling;
    let ancestor = this.parentNode;
    while (ancestor && !ancestor.nextSibling) ancestor = ancestor.parentNode;
    return ancestor?.nextSibling ?? null;
  }

  compareDocumentPosition(other: DomView): number {
    return other.order < this.order ? 2 : other.order > this.order ? 4 : 0;
  }

  append(child: DomView): void {
    child.parentNode = this;
    child.previousSibling = this.lastChild;
    if (this.lastChild) this.lastChild.nextSibling = child;
    this.firstChild ??= child;
    this.lastChild = child;
    this.childNodes.push(child);
  }
}

// Kept on the tree, since a WeakMap would keep every tree alive through the minor collections.
const VIEWS = Symbol("views");

export function viewsOf(tree: Tree & { [VIEWS]?: Map<AnyNode, DomView> }): Map<AnyNode, DomView> {
  const known = tree[VIEWS];
  if (known) return known;
  const document = new DomView(DOCUMENT, "#document", null, 0, tree.root);
  const views = new Map<AnyNode, DomView>([[tree.root, document]]);
  walk(tree.root, (node) => {
    const isCharacterData = node.nodeType === TEXT || node.nodeType === COMMENT;
    if (!isCharacterData && !("attribs" in node)) return false;
    const name = isCharacterData ? (node.nodeType === TEXT ? "#text" : "#comment") : node.name;
    const view = new DomView(node.nodeType, name, isCharacterData ? node.data : null, views.size, node, document);
    views.get(node.parent as AnyNode)?.append(view);
    views.set(node, view);
    return true;
  });
  tree[VIEWS] = views;
  return views;
}
