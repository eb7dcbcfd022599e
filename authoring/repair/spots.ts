// The places in a row that a key could read, and the steps that lead to each.
import type { Element } from "domhandler";
import { selectCss } from "../../filters/html/css.ts";
import { descendantsOf, isElement, SourceElement } from "../../filters/html/nodes.ts";
import { UNSEEN } from "../../filters/html/text.ts";
import { JsonPiece, NodePiece, type Piece, Plain } from "../../filters/keys/piece.ts";
import { select } from "../../filters/keys/steps.ts";
import type { Selector, Steps } from "../../rdf/plan.ts";
import { escapeRegex } from "../../rdf/regex.ts";
import { isJson } from "../explain/elsewhere.ts";
import { toHolders } from "../explain/paths.ts";
import { valuesIn } from "../selectors/json.ts";
import { candidatesFor, firstMatch } from "../selectors/keys.ts";
import { neighbourOf } from "../selectors/tree.ts";
import { cssToXPath } from "./css-to-xpath.ts";
import { markersAround } from "./markers.ts";

export type Spot = { piece: Piece } & (
  { element: Element; attribute?: string; path?: never } | { path: string; element?: never; attribute?: never }
);

export interface Way {
  steps: Steps;
  /** As for a selector: the likelier the next redesign is to break it, the dearer. */
  cost: number;
}

const MOST_SIBLINGS = 6;
const SELECTORS_A_SPOT = 14;
/** A rule stays in the language that its author chose, unless another is much surer. */
const OTHER_LANGUAGE_COST = 6;
/** The first date or number in a whole row is the known one only until a title has one too. */
const WHOLE_ROW_COST = 12;

/** With `rows`, also the elements after the row, up to the next one. */
export function spotsIn(context: Piece, rows: ReadonlySet<unknown>): Spot[] {
  if (isJson(context)) {
    const values = valuesIn(context.json ?? null, (index) => `[${index}]`).filter(
      ({ value }) => value !== null && (typeof value !== "object" || Array.isArray(value)),
    );
    return values.map(({ path, value }) => ({ path, piece: new JsonPiece(value) }));
  }
  const { node, tree } = context.anchor;
  const elements = [...(isElement(node) ? [node] : []), ...descendantsOf(node)];
  let next = isElement(node) && rows.size > 1 ? neighbourOf(node, "next") : undefined;
  for (let count = 0; next && !rows.has(next) && count < MOST_SIBLINGS; count++, next = neighbourOf(next, "next")) {
    const inner = descendantsOf(next);
    if (inner.some((each) => rows.has(each))) break;
    elements.push(next, ...inner);
  }
  return elements.flatMap((element) => [
    ...(UNSEEN.has(element.name) && element.name !== "script"
      ? []
      : [{ element, piece: new NodePiece(element, tree) }]),
    ...Object.entries(element.attribs).map(([attribute, value]) => ({ element, attribute, piece: new Plain(value) })),
  ]);
}

/** The element that some steps read in a context, or read an attribute of. */
export function elementRead({ select: selector }: Steps, context: Piece): Element | undefined {
  if (selector?.kind === "css") {
    const { node, tree } = context.anchor;
    const found = selector.selector ? selectCss(selector.selector, node, tree.isXml) : [node].filter(isElement);
    return found.find(({ attribs }) => selector.attribute === undefined || selector.attribute in attribs);
  }
  if (selector?.kind !== "xpath") return undefined;
  const [piece] = select(context, { kind: "xpath", expression: toHolders(selector.expression) }, 1);
  return piece instanceof NodePiece && isElement(piece.node) ? piece.node : undefined;
}

export function attributeRead({ select: selector, cut }: Steps): string | undefined {
  if (selector?.kind === "css") return selector.attribute;
  return selector?.kind === "xpath"
    ? /@([\w:-]+)$/.exec(selector.expression)?.[1]
    : /([\w-]+)=["']$/.exec(cut?.start ?? "")?.[1];
}

/** Ways to a spot, which go on with `rest`. They are in the language of the `old` steps where they can be. */
export function waysTo(spot: Spot, context: Piece, old: Steps, rest: Omit<Steps, "select">): Way[] {
  const way = (selector: Selector | undefined, cost: number): Way => ({ steps: { ...rest, select: selector }, cost });
  if (spot.path !== undefined) {
    const paths = new Set([spot.path, spot.path.replace(/\[\d+\](?!.*\[\d)/, "[*]")]);
    return [...paths].map((path) =>
      way({ kind: "json", path }, path.split(/[.[]/).length / 2 + (/\[\d/.test(path) ? 2 : 0)),
    );
  }
  const { element, attribute } = spot;
  const { node, tree } = context.anchor;
  const selectors: { css: string; cost: number }[] = [];
  const candidates = candidatesFor(element, node);
  for (const [at, candidate] of candidates.entries())
    // The last ones count positions, and so work where nothing else does.
    if (
      (selectors.length < SELECTORS_A_SPOT || at >= candidates.length - 2) &&
      firstMatch(candidate.css, node, tree.isXml) === element
    )
      selectors.push(candidate);

  // Where the page has several alike, it may be the end that the field keeps its distance from.
  for (const { css, cost } of candidates.slice(0, 4).filter((each) => /^\w|^[.[]/.test(each.css))) {
    const matches = selectCss(css, node, tree.isXml);
    const fromEnd = matches.indexOf(element) - matches.length;
    if (matches.indexOf(element) > 0)
      selectors.push(
        fromEnd === -1 ? { css: `${css}:last`, cost: cost + 5 } : { css: `${css}:eq(${fromEnd})`, cost: cost + 10 },
      );
  }

  const language = old.select?.kind ?? (old.cut ? "markers" : "css");
  const widening = (old.select ?? old.cut) ? WHOLE_ROW_COST : 0;
  const ways = selectors.map(({ css, cost }) => {
    const price = cost + (language === "css" ? 0 : OTHER_LANGUAGE_COST);
    return css || attribute ? way({ kind: "css", selector: css, attribute }, price) : way(undefined, price + widening);
  });
  if (old.select?.kind === "xpath") {
    const endings = attribute
      ? [`/@${attribute}`]
      : [...new Set([/\/+text\(\)(\[\d+\])?$/.exec(old.select.expression)?.[0] ?? "", ""])];
    for (const { css, cost } of selectors.slice(0, 8))
      for (const isStrict of css.includes(".") ? [false, true] : [false])
        for (const [rank, ending] of endings.entries()) {
          const path = cssToXPath(css, isElement(node) ? "." : "", isStrict);
          if (path)
            ways.push(way({ kind: "xpath", expression: path + ending }, cost + Number(isStrict) / 2 + rank / 4));
        }
  }
  const range = language === "markers" ? rangeOf(element, attribute, context) : undefined;
  if (range)
    for (const { cut, cost } of markersAround(context.source, ...range, old.cut))
      ways.push({ steps: { ...rest, cut }, cost });
  return ways;
}

/** Where an element's content, or an attribute's value, lies in a context's source. */
function rangeOf(element: Element, attribute: string | undefined, context: Piece): [number, number] | undefined {
  if (!(element instanceof SourceElement) || element.outerStart === element.innerStart) return undefined;
  const { node, tree } = context.anchor;
  const base = node instanceof SourceElement ? node.innerStart : 0;
  if (element.outerStart < base || element.innerEnd > base + context.source.length) return undefined;
  if (attribute === undefined) return [element.innerStart - base, element.innerEnd - base];
  const tag = tree.source.slice(element.outerStart, element.innerStart);
  const [from, to] =
    new RegExp(String.raw`\s${escapeRegex(attribute)}=(["'])(.*?)\1`, "dis").exec(tag)?.indices?.[2] ?? [];
  return from === undefined || to === undefined
    ? undefined
    : [element.outerStart - base + from, element.outerStart - base + to];
}
