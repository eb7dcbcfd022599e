// The walk along an XPath's steps. The xpath package's own reads a whole axis to take its first node, so
// `following-sibling::dd[1]` for each row would be quadratic in the page.
import type { ParentNode } from "domhandler";
import { once } from "../../engine/lazy.ts";
import { walk } from "../html/nodes.ts";
import { type DomView, TEXT } from "./dom-view.ts";
import { type Context, type Parsed, type Path, type Predicate, replaceInPackage, type Step } from "./xpath-seam.ts";

export const xpath = once(() => replaceInPackage({ followPath, stringValueOf }));

/** Without recursion, which the deepest page that is allowed would overflow. */
function stringValueOf({ node }: DomView): string {
  let text = "";
  walk(node as ParentNode, (inner) => {
    if (inner.nodeType === TEXT) text += inner.data;
    return true;
  });
  return text;
}

/** Whether an expression is a path whose last step runs on through the rest of the page. */
export function endsOnForwardAxis({ expression }: Parsed): boolean {
  const step = expression.expression.locationPath?.steps.at(-1);
  return step !== undefined && Boolean(xpath().Step.STEPNAMES[step.axis]?.startsWith("following"));
}

function followPath(path: Path | undefined, context: Context, nodes: DomView[]): DomView[] {
  const document = nodes[0]?.ownerDocument;
  if (!path || !document) return nodes;
  if (!path.absolute) return followSteps(path.steps, context, nodes);
  const known = (document.absoluteResults ??= new Map<object, DomView[]>());
  const found = known.get(path) ?? followSteps(path.steps, context, [document]);
  known.set(path, found);
  return found;
}

function followSteps(steps: Step[], context: Context, start: DomView[]): DomView[] {
  let nodes = start;
  for (const step of steps) {
    const reached = new Set<DomView>();
    for (const node of nodes) {
      let candidates = along(step, context, node);
      for (const predicate of step.predicates) candidates = passing(candidates, predicate, context);
      for (const candidate of candidates) reached.add(candidate);
    }
    nodes = [...reached];
  }
  return nodes;
}

/** The axes that can be as long as the page, each from the nearest node on. */
const LONG_AXES: Partial<Record<string, (from: DomView) => Iterable<DomView>>> = {
  *"following-sibling"(from) {
    for (let node = from.nextSibling; node; node = node.nextSibling) yield node;
  },
  *"preceding-sibling"(from) {
    for (let node = from.previousSibling; node; node = node.previousSibling) yield node;
  },
  *following(from) {
    const first = from.ownerElement?.firstChild ?? (from.ownerElement ?? from).afterDescendants;
    for (let node = first; node; node = node.firstChild ?? node.afterDescendants) yield node;
  },
  *preceding(from) {
    let node = from.ownerElement ?? from;
    for (let ancestor = node.parentNode; node.parentNode;) {
      if (node.previousSibling) for (node = node.previousSibling; node.lastChild;) node = node.lastChild;
      else node = node.parentNode;
      if (node === ancestor) ancestor = node.parentNode;
      else yield node;
    }
  },
};

function along(step: Step, context: Context, from: DomView): Iterable<DomView> {
  const axis = LONG_AXES[xpath().Step.STEPNAMES[step.axis] ?? ""];
  return axis ? matching(axis(from), step, context) : xpath().PathExpr.applyStep(step, context, from);
}

function* matching(nodes: Iterable<DomView>, { nodeTest }: Step, context: Context): Iterable<DomView> {
  for (const node of nodes) if (nodeTest.matches(node, context)) yield node;
}

const predicateTexts = new WeakMap<Predicate, string>();

/** Reads no further than the predicate needs: `[1]` stops at the first node, and only `last()` counts them all. */
function* passing(nodes: Iterable<DomView>, predicate: Predicate, outer: Context): Iterable<DomView> {
  if (Array.isArray(nodes) && nodes.length === 0) return;
  const text = predicateTexts.get(predicate) ?? predicate.toString();
  predicateTexts.set(predicate, text);
  const all = text.includes("last(") ? [...nodes] : undefined;
  const context = Object.assign(outer.clone(), { contextPosition: 0, contextSize: all?.length ?? 0 });
  for (const node of all ?? nodes) {
    context.contextNode = node;
    context.contextPosition++;
    if (xpath().PathExpr.predicateMatches(predicate, context)) yield node;
    if (context.contextPosition === Number(text)) return;
  }
}
