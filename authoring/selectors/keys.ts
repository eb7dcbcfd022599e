// Selectors for keys: one element within a context, or the same part of several rows or pages.
import type { Element, ParentNode } from "domhandler";
import { selectCss } from "../../filters/html/css.ts";
import { isElement } from "../../filters/html/nodes.ts";
import { spread } from "../samples.ts";
import { byCost, escapeName, labelTraits, positionFromEnd, positionOf, type Trait, traitsOf } from "./traits.ts";
import { ancestorsOf, contains, neighbourOf } from "./tree.ts";

/** A row or a page, and the element that the key should read there. Without one, the key should match nothing. */
export interface KeyExample {
  context: ParentNode;
  target: Element | undefined;
}

export interface KeySelector {
  /** Empty where the target is the row itself. */
  css: string;
  /** The share of the examples in which its first match is the target. */
  accuracy: number;
  /** From 1 for an `itemprop`; 8 and more means that it counts positions or leans on a generated name. */
  cost: number;
}

const MAX_ANCESTORS = 8;
const MAX_SIBLING_STEPS = 12;
const MAX_CANDIDATES = 400;
const MAX_EXAMPLES = 40;

const join = (a: Trait, combinator: string, b: Trait): Trait => ({
  css: `${a.css}${combinator}${b.css}`,
  cost: a.cost + b.cost + (combinator === " " ? 0 : 0.3),
});
const waysTo = (element: Element): Trait[] =>
  [...traitsOf(element).slice(0, 7), ...labelTraits(element), positionOf(element), ...positionFromEnd(element)].sort(
    byCost,
  );

/** Child by child from the context, which always works. It starts again at each ancestor that has a good name. */
function pathsTo(target: Element, context: ParentNode): Trait[] {
  let path = positionOf(target);
  const paths: Trait[] = [];
  for (const above of ancestorsOf(target, context)) {
    const [best] = traitsOf(above);
    if (best && best.cost <= 2.5) paths.push(join(best, " > ", path));
    const isUnique = above.name === "html" || above.name === "body";
    path = join(isUnique ? { css: above.name, cost: 0 } : positionOf(above), " > ", path);
  }
  return [...paths, isElement(context) ? { css: `> ${path.css}`, cost: path.cost + 0.3 } : path];
}

function candidatesInside(target: Element, context: ParentNode): Trait[] {
  const own = waysTo(target);
  const found = [...own];
  if (target.parent === context && isElement(context))
    found.push(...own.map(({ css, cost }) => ({ css: `> ${css}`, cost: cost + 1 })));
  for (const [level, above] of ancestorsOf(target, context).slice(0, MAX_ANCESTORS).entries())
    for (const outer of waysTo(above))
      for (const inner of own) {
        found.push(join({ ...outer, cost: outer.cost + level / 10 }, " ", inner));
        if (level === 0) found.push(join(outer, " > ", inner));
      }
  return [...found.sort(byCost).slice(0, MAX_CANDIDATES), ...pathsTo(target, context)];
}

/** For a row that goes on in the elements after it, as a `<dt>` does in its `<dd>`. */
function candidatesAfter(target: Element, row: Element): Trait[] {
  let steps = "";
  let sibling = neighbourOf(row, "next");
  for (let count = 0; sibling && count < MAX_SIBLING_STEPS; count++, sibling = neighbourOf(sibling, "next")) {
    if (contains(sibling, target)) {
      const heads = traitsOf(sibling)
        .slice(0, 3)
        .map(({ css, cost }) => ({ css: `${steps}+ ${css}`, cost: cost + count }));
      if (sibling === target) return heads;
      const tails = candidatesInside(target, sibling);
      return heads.flatMap((head) => tails.map((tail) => join(head, " ", tail)));
    }
    steps += `+ ${escapeName(sibling.name)} `;
  }
  return [];
}

/** The selectors that may lead from a context to a target, the most stable first. They are not yet tried. */
export function candidatesFor(target: Element, context: ParentNode): Trait[] {
  if (target === context) return [{ css: "", cost: 0 }];
  if (contains(context, target)) return candidatesInside(target, context).sort(byCost);
  return isElement(context) ? candidatesAfter(target, context).sort(byCost) : [];
}

/** What a key with this selector reads in a context. */
export function firstMatch(css: string, context: ParentNode, isXml = false): Element | undefined {
  if (css === "") return isElement(context) ? context : undefined;
  return selectCss(css, context, isXml, 1)[0];
}

/** The selector that is right in most of the examples, and the most stable of those. */
export function keySelector(examples: KeyExample[], isXml = false): KeySelector | undefined {
  const sample = spread(examples, MAX_EXAMPLES);
  const models = spread(
    examples.filter(({ target }) => target),
    3,
  );
  const candidates = models.flatMap(({ context, target }) => (target ? candidatesFor(target, context) : []));
  let best: (Trait & { misses: number }) | undefined;
  for (const candidate of new Map(candidates.sort(byCost).map((each) => [each.css, each])).values()) {
    // One odd row in many does not justify a far more brittle selector.
    const allowed = best ? best.misses - Math.max(1, ((candidate.cost - best.cost) * sample.length) / 150) : Infinity;
    if (allowed < 0) break;
    let [misses, hits] = [0, 0];
    for (const { context, target } of sample) {
      if (firstMatch(candidate.css, context, isXml) === target) hits += target ? 1 : 0;
      else if (++misses > allowed) break;
    }
    if (misses <= allowed && hits > 0) best = { ...candidate, misses };
  }
  return best && { css: best.css, cost: best.cost, accuracy: 1 - best.misses / sample.length };
}

/** The most stable selector whose first match in a context is this element. Undefined if it lies out of reach. */
export function selectorFor(element: Element, context: ParentNode, isXml = false): string | undefined {
  return candidatesFor(element, context).find(({ css }) => firstMatch(css, context, isXml) === element)?.css;
}

/** The row that holds an element, or else the nearest one among the siblings before it. */
export function rowOf(element: Element, rows: Element[]): Element | undefined {
  const known = new Set(rows);
  const line = [element, ...ancestorsOf(element)];
  const holder = line.find((each) => known.has(each));
  if (holder) return holder;
  for (const each of line)
    for (let before = neighbourOf(each, "prev"); before; before = neighbourOf(before, "prev"))
      if (known.has(before)) return before;
  return undefined;
}

/** From one element in one of the rows: the selector that reads it there, and its like in most other rows. */
export function keyAcrossRows(element: Element, rows: Element[], isXml = false): KeySelector | undefined {
  const own = rowOf(element, rows);
  if (!own) return undefined;
  const sample = spread(rows, MAX_EXAMPLES);
  let best: (KeySelector & { price: number }) | undefined;
  for (const { css, cost } of candidatesFor(element, own)) {
    if (best && cost >= best.price) break;
    if (firstMatch(css, own, isXml) !== element) continue;
    const accuracy = sample.filter((row) => firstMatch(css, row, isXml)).length / sample.length;
    // A field that many rows lack is no reason to count positions, which would read its neighbour there.
    const price = cost + (1 - accuracy) * 4 + (accuracy * sample.length <= 1 && sample.length > 2 ? 6 : 0);
    if (!best || price < best.price) best = { css, cost, accuracy, price };
  }
  return best && { css: best.css, cost: best.cost, accuracy: best.accuracy };
}
