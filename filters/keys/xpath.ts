import { Document, type ParentNode } from "domhandler";
import { memoize } from "../../engine/lazy.ts";
import type { Tree } from "../html/nodes.ts";
import { ATTRIBUTE, DOCUMENT, type DomView, ELEMENT, namespaceOf, TEXT, viewsOf } from "./dom-view.ts";
import { baseAt, holdsCode, NodePiece, type Piece, pieceOfText, Plain } from "./piece.ts";
import { endsOnForwardAxis, xpath } from "./xpath-paths.ts";
import type { Context, NodeSet } from "./xpath-seam.ts";

const compile = memoize((expression) => xpath().parse(expression));

const functions = {
  // Name tests go by prefix, so a view's own namespace is not the declared one.
  "namespace-uri"({ contextNode }: Context, argument?: NodeSet): string {
    const view = argument ? argument.first() : contextNode;
    return view?.lookupNamespace(view.prefix) ?? "";
  },
};

export function selectXPath(expression: string, context: ParentNode, tree: Tree, limit: number): Piece[] {
  const node = viewsOf(tree).get(context);
  const needed = limit === 1 && endsOnForwardAxis(compile(expression)) ? `${expression}[1]` : expression;
  const result = compile(needed).evaluate({ node, namespaces: namespaceOf, functions, isHtml: !tree.isXml });
  if (!("nodes" in result)) return [pieceOfText(result.stringValue(), tree, context)];
  const inOrder = result.nodes.toSorted((a, b) => a.order - b.order);
  return inOrder.slice(0, limit).map((view) => pieceOf(view, tree));
}

function pieceOf({ nodeType, node, nodeValue }: DomView, tree: Tree): Piece {
  if (nodeType === ELEMENT || nodeType === DOCUMENT) return new NodePiece(node as ParentNode, tree);
  const text = nodeValue ?? "";
  if (nodeType === TEXT && !holdsCode(node.parent, tree)) return pieceOfText(text, tree, node.parent);
  return new Plain(text, nodeType === ATTRIBUTE ? baseAt(node as ParentNode, tree) : undefined);
}

/** The functions of XPath 1.0 §4, with the least and the most arguments that they take. */
const ARITIES: [least: number, most: number, names: string[]][] = [
  [0, 0, ["last", "position", "true", "false"]],
  [0, 1, ["local-name", "namespace-uri", "name", "string", "string-length", "normalize-space", "number"]],
  [1, 1, ["count", "id", "boolean", "not", "lang", "sum", "floor", "ceiling", "round"]],
  [2, 2, ["starts-with", "contains", "substring-before", "substring-after"]],
  [2, 3, ["substring"]],
  [3, 3, ["translate"]],
  [2, Infinity, ["concat"]],
];

/** Throws if the expression is not valid. The package finds a wrong call only when a page leads to it. */
export function checkXPath(expression: string): void {
  const parts: unknown[] = [compile(expression).expression];
  for (const part of parts) {
    if (typeof part !== "object" || part === null) continue;
    if ("variable" in part) throw new Error("there are no XPath variables; write ${param.name}");
    if ("functionName" in part && "arguments" in part)
      checkCall(String(part.functionName), (part.arguments as unknown[]).length);
    parts.push(...(Object.values(part) as unknown[]));
  }
  try {
    const root = new Document([]);
    selectXPath(expression, root, { root, source: "", isXml: false }, Infinity);
  } catch (error) {
    throw new Error("it has a number, a text or a truth value where only nodes can stand", { cause: error });
  }
}

function checkCall(name: string, count: number): void {
  const arity = ARITIES.find(([, , names]) => names.includes(name));
  if (!arity) throw new Error(`XPath 1.0 has no function ${name}()`);
  if (count < arity[0] || count > arity[1])
    throw new Error(`${name}() has too ${count < arity[0] ? "few" : "many"} arguments`);
}
