// The one place that reaches past the xpath package's public interface. Three of its functions are too slow or too
// recursive for a large page, and it offers no way to give others. So package.json pins its version, and
// test/filters/keys/xpath-seam.test.ts fails if an upgrade changes anything that is named here.
import { lazyPackage } from "../../engine/lazy.ts";
import { DomView } from "./dom-view.ts";

export interface NodeSet {
  nodes: DomView[];
  size: number;
  tree: unknown;
  members?: Set<DomView>;
  add(node: DomView): void;
  first(): DomView | null;
  stringForContainerNode(node: DomView): string;
}

export interface Context {
  contextNode: DomView;
  contextPosition: number;
  contextSize: number;
  clone(): Context;
}

export interface Predicate {
  toString(): string;
}

export interface Step {
  axis: number;
  nodeTest: { matches(node: DomView, context: Context): boolean };
  predicates: Predicate[];
}

export interface Path {
  absolute: boolean;
  steps: Step[];
}

export interface Parsed {
  expression: { expression: { locationPath?: Path } };
  evaluate(options: object): NodeSet | { stringValue(): string };
}

/** The part of the package that is used, which its own types leave out. */
export interface XPathPackage {
  parse(expression: string): Parsed;
  XNodeSet: { prototype: NodeSet };
  Step: { STEPNAMES: Record<number, string> };
  PathExpr: {
    applyStep(step: Step, context: Context, node: DomView): DomView[];
    applyLocationPath: Replacements["followPath"];
    predicateMatches(predicate: Predicate, context: Context): boolean;
  };
}

export interface Replacements {
  followPath: (path: Path | undefined, context: Context, nodes: DomView[]) => DomView[];
  stringValueOf: (node: DomView) => string;
}

export const loadPackage = lazyPackage<XPathPackage>("xpath");

/** A plug-in may use the package too, on a DOM of its own. That still gets the package's functions. */
export function replaceInPackage({ followPath, stringValueOf }: Replacements): XPathPackage {
  const loaded = loadPackage();
  const [nodeSet, paths] = [loaded.XNodeSet.prototype, loaded.PathExpr];
  const own = { ...nodeSet, ...paths };
  // Its own compares each node with every other in the set.
  nodeSet.add = function (this: NodeSet, node): void {
    if ((this.members ??= new Set(this.nodes)).has(node)) return;
    this.members.add(node);
    this.size = this.nodes.push(node);
    this.tree = null;
  };
  nodeSet.stringForContainerNode = function (this: NodeSet, node): string {
    return node instanceof DomView ? stringValueOf(node) : own.stringForContainerNode.call(this, node);
  };
  paths.applyLocationPath = (path, context, nodes) =>
    (nodes[0] instanceof DomView ? followPath : own.applyLocationPath)(path, context, nodes);
  return loaded;
}
