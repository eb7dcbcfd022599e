// Lines up the elements of several rows, or pages, so that those that play the same part share a slot.
import type { Element, ParentNode } from "domhandler";
import { descendantsOf, isElement } from "../../filters/html/nodes.ts";
import { UNSEEN } from "../../filters/html/text.ts";
import { isCell } from "../../filters/outline/boxes.ts";
import { NOT_FOR_THE_EYE } from "../../filters/outline/leaves.ts";
import { groupBy } from "../../filters/outline/runs.ts";
import { classesOf, kindOfName } from "../selectors/names.ts";
import { childrenOf, parentOf } from "../selectors/tree.ts";
import { columnOf, labelOf } from "./labels.ts";
import { meaningOfLabel } from "./vocabulary.ts";

/** Where a row's keys start from, and the elements that make it up: itself, and any siblings that it goes on in. */
export interface Context {
  node: ParentNode;
  parts: Element[];
}

export interface Slot {
  /** One for each context. */
  elements: (Element | undefined)[];
  label?: string;
  /** It counts among like siblings, as the second of several tags does. */
  rank: number;
  /** The elements of the later ranks, for each context. */
  repeats: number[];
}

const IGNORED = new Set([...UNSEEN, "svg", "select", "input", "textarea", "head", "br"]);
const MAX_ELEMENTS = 3000;
/** A class that would make a poor selector still lines up the rows of one page, if enough of them have it. */
const CLASS_KINDS = {
  meaningful: { least: 0.2, worth: 4 },
  layout: { least: 0.4, worth: 1 },
  passing: { least: 0.8, worth: 0 },
};

function elementsOf({ parts }: Context, isLeftOut?: (element: Element) => boolean): Element[] {
  const skipped = new Set<unknown>();
  const isSkipped = (element: Element): boolean =>
    skipped.has(element.parent) ||
    IGNORED.has(element.name) ||
    NOT_FOR_THE_EYE.test(element.attribs.class ?? "") ||
    Boolean(isLeftOut?.(element));
  return parts
    .flatMap((part) => [part, ...descendantsOf(part)])
    .filter((element) => !(isSkipped(element) && skipped.add(element)))
    .slice(0, MAX_ELEMENTS);
}

/** The label of each element that has one. A label recurs from row to row, which a title with a colon does not. */
function labelsOf(members: Element[][], contexts: Context[]): Map<Element, string> {
  const found = members.flatMap((elements, at) =>
    elements.flatMap((element) => {
      const label = labelOf(element, !isElement(contexts[at]?.node ?? element));
      return label ? [{ element, label, at }] : [];
    }),
  );
  const recurring = [...groupBy(found, ({ label }) => label)].flatMap(([label, same]) => {
    const least = Math.min(contexts.length, Math.max(2, contexts.length * (meaningOfLabel(label) ? 0.1 : 0.45)));
    return new Set(same.map(({ at }) => at)).size >= least ? same : [];
  });
  return new Map(recurring.map(({ element, label }) => [element, label]));
}

/** For each class, how well it marks one part of a row: it is in many rows, and seldom twice in one. */
function rateClasses(members: Element[][]): Map<string, number> {
  const uses = members.flatMap((elements, at) =>
    elements.flatMap((element) => classesOf(element).map((name) => ({ name, at }))),
  );
  return new Map(
    Array.from(
      groupBy(uses, ({ name }) => name),
      ([name, same]) => {
        const rows = new Set(same.map(({ at }) => at)).size;
        const { least, worth } = CLASS_KINDS[kindOfName(name)];
        const recurs = rows >= Math.min(members.length, Math.max(2, members.length * least));
        return [name, recurs ? worth + (rows / same.length) * 2 + rows / members.length : 0];
      },
    ),
  );
}

/** In page order. */
export function slotsOf(contexts: Context[], isLeftOut?: (element: Element) => boolean): Slot[] {
  const members = contexts.map((context) => elementsOf(context, isLeftOut));
  const [labels, ratings] = [labelsOf(members, contexts), rateClasses(members)];
  const slots = new Map<string, Slot>();
  // Beside a first cell that spans several rows, the columns line up only from the right.
  const isSpanned = contexts.some(({ node }) => Number(childrenOf(node)[0]?.attribs.rowspan) > 1);
  const placeOfCell = (cell: Element): number => columnOf(cell) - (isSpanned ? childrenOf(cell.parent).length : 0);
  for (const [at, elements] of members.entries()) {
    const places = new Map<Element | undefined, string>();
    const ranks = new Map<string, number>();
    for (const element of elements) {
      const label = labels.get(element);
      const [name] = classesOf(element)
        .filter((each) => ratings.get(each))
        .sort((a, b) => (ratings.get(b) ?? 0) - (ratings.get(a) ?? 0));
      const mark = label ? `:${label}` : (element.attribs.itemprop ?? name);
      const above = places.get(parentOf(element)) ?? "";
      // A named element is the same part whatever wraps it.
      const isNamed = mark !== undefined && (mark !== name || kindOfName(name) === "meaningful");
      const step = isCell(element.name) && !label ? placeOfCell(element) : `${element.name}.${mark}`;
      const part =
        element === contexts[at]?.node ? "row" : isNamed && typeof step === "string" ? step : `${above}/${step}`;
      const rank = ranks.get(part) ?? 0;
      ranks.set(part, rank + 1);
      const place = `${part}#${rank}`;
      places.set(element, place);
      const slot = slots.get(place) ?? {
        elements: contexts.map(() => undefined),
        label,
        rank,
        repeats: contexts.map(() => 0),
      };
      slots.set(place, slot);
      slot.elements[at] = element;
      const first = slots.get(`${part}#0`);
      if (first) first.repeats[at] = rank;
    }
  }
  return [...slots.values()];
}
