import type { Element } from "domhandler";
import { descendantsOf, isElement, SourceElement, type Tree } from "../../filters/html/nodes.ts";
import { findMarked } from "../../filters/keys/markers.ts";
import { NodePiece, type Piece } from "../../filters/keys/piece.ts";
import { select } from "../../filters/keys/steps.ts";
import type { Selector, Steps } from "../../rdf/plan.ts";
import { toHolders } from "./paths.ts";

/** What a selector picks, where an attribute or a text counts as its element. */
function holdersOf(selector: Exclude<Selector, { kind: "json" }>, context: Piece, limit: number): Piece[] {
  if (selector.kind === "xpath")
    return select(context, { kind: "xpath", expression: toHolders(selector.expression) }, limit);
  if (!selector.selector) return [context];
  const attribute = selector.attribute?.toLowerCase();
  return select(context, { kind: "css", selector: selector.selector }, Infinity)
    .filter((piece) => attribute === undefined || attribute in ((piece as NodePiece).node as Element).attribs)
    .slice(0, limit);
}

/** Finds which elements of a page the rows and the values came from, by their numbers in document order. */
export class Locator {
  readonly #tree: Tree;
  readonly #numbers: Map<Element, number>;
  readonly #offsets = new Map<Piece, number>();

  constructor(page: Piece) {
    this.#tree = page.anchor.tree;
    this.#numbers = new Map(descendantsOf(this.#tree.root).map((element, number) => [element, number]));
    this.#offsets.set(page, 0);
  }

  /** Takes note of where some parts of a piece lie, which are in page order. Parts keep no offsets, so they are looked for. */
  place(parts: Piece[], around: Piece): void {
    const base = this.#offsets.get(around) ?? 0;
    let from = base;
    for (const part of parts) {
      if (this.#offsets.has(part)) continue;
      const node = part instanceof NodePiece && part.node instanceof SourceElement ? part.node : undefined;
      const isOnPage = node && this.#numbers.has(node);
      const offset = isOnPage ? node.innerStart : this.#tree.source.indexOf(part.source, from);
      if (offset >= 0) this.#offsets.set(part, offset);
      if (offset >= 0 && !isOnPage) from = offset + part.source.length;
    }
  }

  /** A stretch of source counts as the first element that begins it, else as the element around it. */
  ofRow(row: Piece): number[] {
    const offset = this.#offsets.get(row);
    if (row instanceof NodePiece) return this.#of(row, offset);
    return offset === undefined
      ? []
      : this.#around(offset, offset + (row.source.startsWith("<") ? 1 : row.source.length));
  }

  ofSteps({ select: selector, cut }: Steps, context: Piece, limit: number): number[] {
    const offset = this.#offsets.get(context);
    if (selector?.kind === "value" || selector?.kind === "json") return [];
    if (!selector) {
      if (!cut || offset === undefined) return this.ofRow(context);
      return findMarked(context.source, cut, limit).flatMap(({ valueStart, valueEnd }) =>
        this.#around(offset + valueStart, offset + valueEnd),
      );
    }
    const found = holdersOf(selector, context, limit);
    this.place(found, context);
    return found
      .filter((piece) => piece instanceof NodePiece)
      .flatMap((piece) => {
        const isInFragment = offset !== undefined && piece.tree !== this.#tree && !(context instanceof NodePiece);
        const { node } = piece;
        return this.#of(
          piece,
          isInFragment && node instanceof SourceElement ? offset + node.innerStart : this.#offsets.get(piece),
        );
      });
  }

  /** An element of a fragment's own tree is found again by where its content begins. */
  #of({ node }: NodePiece, innerStart: number | undefined): number[] {
    const number = isElement(node) ? this.#numbers.get(node) : undefined;
    if (number !== undefined) return [number];
    return innerStart === undefined ? [] : this.#around(innerStart - 1, innerStart);
  }

  /** The deepest element that holds a stretch of the source. */
  #around(start: number, end: number): number[] {
    const holds = (node: unknown): node is SourceElement =>
      node instanceof SourceElement && node.outerStart <= start && end <= node.outerEnd;
    let deepest: SourceElement | undefined;
    for (let inner = this.#tree.root.children.find(holds); inner; inner = inner.children.find(holds)) deepest = inner;
    const number = deepest && this.#numbers.get(deepest);
    return number === undefined ? [] : [number];
  }
}
