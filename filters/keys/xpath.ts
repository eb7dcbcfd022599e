import type { AnyNode, ParentNode } from "domhandler";
import { lazyPackage, memoize, once } from "../../engine/lazy.ts";
import { isElement, type Tree, walk } from "../html/nodes.ts";

interface NodeSet {
  nodes: DomView[];
  size: number;
  tree: unknown;
  members?: Set<DomView>;
  add(node: DomView): void;
}

/** The part of the xpath package that is used, which its own types leave out. */
interface XPathPackage {
  parse(expression: string): { evaluate(options: object): NodeSet | { stringValue(): string } };
  XNodeSet: (new () => NodeSet) & { prototype: NodeSet };
}

const loadPackage = lazyPackage<XPathPackage>("xpath");
const xpath = once(() => {
  const loaded = loadPackage();
  // Its own `add` compares with every member, which is quadratic in the size of the page.
  loaded.XNodeSet.prototype.add = function (this: NodeSet, node: DomView): void {
    if ((this.members ??= new Set(this.nodes)).has(node)) return;
    this.members.add(node);
    this.size = this.nodes.push(node);
    this.tree = null;
  };
  return loaded;
});
const compile = memoize((expression) => xpath().parse(expression));

const [ELEMENT, ATTRIBUTE, DOCUMENT] = [1, 2, 9];
const XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace";
/** A prefix stands for itself, so that `dc:creator` matches as it is written, and a default namespace is ignored. */
const namespaceOf = (prefix: string): string => (prefix === "xml" ? XML_NAMESPACE : prefix);

/** As much of a DOM node as the xpath package looks at. */
class DomView {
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

  getAttributeNS(namespace: string | null, name: string): string | null {
    return (namespace === XML_NAMESPACE ? this.getAttribute(`xml:${name}`) : null) ?? this.getAttribute(name);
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

const viewsByTree = new WeakMap<Tree, Map<AnyNode, DomView>>();

function viewsOf(tree: Tree): Map<AnyNode, DomView> {
  const known = viewsByTree.get(tree);
  if (known) return known;
  const document = new DomView(DOCUMENT, "#document", null, 0, tree.root);
  const views = new Map<AnyNode, DomView>([[tree.root, document]]);
  walk(tree.root, (node) => {
    const isCharacterData = node.nodeType === 3 || node.nodeType === 8;
    if (!isCharacterData && !("attribs" in node)) return false;
    const name = isCharacterData ? (node.nodeType === 3 ? "#text" : "#comment") : node.name;
    const view = new DomView(node.nodeType, name, isCharacterData ? node.data : null, views.size, node, document);
    views.get(node.parent as AnyNode)?.append(view);
    views.set(node, view);
    return true;
  });
  viewsByTree.set(tree, views);
  return views;
}

/** Elements and documents come back as nodes, and everything else as its text. */
export function selectXPath(expression: string, context: ParentNode, tree: Tree): (ParentNode | string)[] {
  const result = compile(expression).evaluate({
    node: viewsOf(tree).get(context),
    namespaces: namespaceOf,
    isHtml: !tree.isXml,
  });
  if (!("nodes" in result)) return [result.stringValue()];
  return result.nodes
    .toSorted((a, b) => a.order - b.order)
    .map((view) =>
      view.nodeType === ELEMENT || view.nodeType === DOCUMENT ? (view.node as ParentNode) : (view.nodeValue ?? ""),
    );
}

const FUNCTIONS = new Set(
  (
    "last position count id local-name namespace-uri name string concat starts-with contains substring-before substring-after substring " +
    "string-length normalize-space translate boolean not true false lang number sum floor ceiling round " +
    "node text comment processing-instruction and or div mod"
  ).split(" "),
);

/** Throws if the expression is not valid. The package finds unknown functions only when it reaches them. */
export function checkXPath(expression: string): void {
  compile(expression);
  const code = expression.replace(/"[^"]*"|'[^']*'/g, '""');
  const unknown = Array.from(code.matchAll(/([a-z][\w.-]*)\s*\(/gi), (match) => match[1] ?? "").find(
    (name) => !FUNCTIONS.has(name),
  );
  if (unknown) throw new Error(`XPath 1.0 has no function ${unknown}()`);
  if (code.includes("$")) throw new Error("there are no XPath variables; write ${param.name}");
}
