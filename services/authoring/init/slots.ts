// Lines up the elements of several rows, or pages, so that those that play the same part share a slot.
import type { Element, ParentNode } from "domhandler";
import { isElement, isText } from "../../../filters/html/nodes.ts";
import { textOfNode, UNSEEN } from "../../../filters/html/text.ts";
import { isCell } from "../../../filters/structure/outline.ts";
import { groupBy } from "../../../filters/structure/runs.ts";
import { meaningfulClasses } from "../selectors/names.ts";
import { leadingLabel } from "../selectors/traits.ts";
import { ancestorsOf, childrenOf, descendantsOf, neighbourOf, parentOf } from "../selectors/tree.ts";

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

const IGNORED = new Set([...UNSEEN, "svg", "select", "button", "input", "textarea", "head", "br"]);
const NOT_FOR_THE_EYE = /(?:^|\s)(?:sr-only|visually-?hidden|screen-reader-text|material-(?:icons|symbols)\S*)(?:\s|$)/;
const MAX_ELEMENTS = 3000;

export const hasOwnText = (element: Element): boolean =>
  element.children.some((node) => isText(node) && /[\p{L}\p{N}]/u.test(node.data));
const bareLabel = (text: string): string => text.replace(/\s*[:：]$/, "");
const looksLikeLabel = (text: string): boolean => /^\p{L}[^\d\n]{0,29}$/u.test(text);

/** The label in the element before: a `<dt>`, a row's `<th>`, or anything short that ends in a colon. */
function labelBefore(element: Element): string | undefined {
  const before = neighbourOf(element, "prev");
  if (!before || before.children.length > 4 || before.name === "a") return undefined;
  const text = textOfNode(before);
  const isPair = (before.name === "dt" && element.name === "dd") || (before.name === "th" && element.name === "td");
  const isNamed =
    /(?:^|[-_ ])(?:label|key|lbl)$/i.test(before.attribs.class ?? "") && childrenOf(element.parent).length === 2;
  const isJoined = element.prev && isText(element.prev) && /[\p{L}\p{N}]/u.test(element.prev.data);
  return (isPair || isNamed || /[:：]$/.test(text)) &&
    !isJoined &&
    looksLikeLabel(text) &&
    !/[:：]$/.test(textOfNode(element))
    ? bareLabel(text)
    : undefined;
}

/** The first cell of a row of two, in a table of such rows, where a page is one record. */
function labelInPlainCell(element: Element): string | undefined {
  const cells = element.name === "td" ? childrenOf(element.parent) : [];
  const at = cells.indexOf(element);
  const text = cells.length <= 4 && cells.length % 2 === 0 && at % 2 === 1 ? textOfNode(cells[at - 1] as Element) : "";
  return looksLikeLabel(text) ? text : undefined;
}

export function columnOf(cell: Element): number {
  const cells = childrenOf(cell.parent);
  return cells.slice(0, cells.indexOf(cell)).reduce((sum, { attribs }) => sum + (Number(attribs.colspan) || 1), 0);
}

/** The header of the column that a cell of a row is in. */
export function headerOf(cell: Element, firstRow: ParentNode): string | undefined {
  const table = ancestorsOf(cell).find(({ name }) => name === "table");
  const lines = childrenOf(table ?? null)
    .flatMap(childrenOf)
    .filter(({ name }) => name === "tr");
  const width = childrenOf(cell.parent).length;
  const above = lines.slice(0, Math.max(0, Math.min(4, lines.indexOf(firstRow as Element))));
  const header = above.findLast((line) => childrenOf(line).length >= Math.max(2, width));
  const found = childrenOf(header ?? null).find((each) => columnOf(each) === columnOf(cell));
  const text = cell.attribs["data-label"] ?? (found ? textOfNode(found) : "");
  return /\p{L}/u.test(text) && text.length <= 40 ? text : undefined;
}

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
      const isPage = !isElement(contexts[at]?.node ?? element);
      const text =
        element.children.length <= 6 && !/^(?:h[12]|a|tr|dl|ul)$/.test(element.name) && hasOwnText(element)
          ? textOfNode(element)
          : "";
      const lead = leadingLabel(text);
      const own = lead && lead.length < text.length ? bareLabel(lead) : undefined;
      const label = labelBefore(element) ?? own ?? (isPage ? labelInPlainCell(element) : undefined);
      return label ? [{ element, label, at }] : [];
    }),
  );
  const least = Math.min(contexts.length, Math.max(2, contexts.length * 0.25));
  const recurring = [...groupBy(found, ({ label }) => label).values()].filter(
    (same) => new Set(same.map(({ at }) => at)).size >= least,
  );
  return new Map(recurring.flat().map(({ element, label }) => [element, label]));
}

/** For each class, how well it marks one part of a row: it is in many rows, and seldom twice in one. */
function rateClasses(members: Element[][]): Map<string, number> {
  const uses = members.flatMap((elements, at) =>
    elements.flatMap((element) => meaningfulClasses(element).map((name) => ({ name, at }))),
  );
  return new Map(
    Array.from(
      groupBy(uses, ({ name }) => name),
      ([name, same]) => {
        const rows = new Set(same.map(({ at }) => at)).size;
        return [
          name,
          rows < Math.min(members.length, Math.max(2, members.length * 0.2))
            ? 0
            : (rows / same.length) * 2 + rows / members.length,
        ];
      },
    ),
  );
}

/** In page order. */
export function slotsOf(contexts: Context[], isLeftOut?: (element: Element) => boolean): Slot[] {
  const members = contexts.map((context) => elementsOf(context, isLeftOut));
  const [labels, ratings] = [labelsOf(members, contexts), rateClasses(members)];
  const slots = new Map<string, Slot>();
  for (const [at, elements] of members.entries()) {
    const places = new Map<Element | undefined, string>();
    const ranks = new Map<string, number>();
    for (const element of elements) {
      const label = labels.get(element);
      const [name] = meaningfulClasses(element)
        .filter((each) => ratings.get(each))
        .sort((a, b) => (ratings.get(b) ?? 0) - (ratings.get(a) ?? 0));
      const mark = label ? `:${label}` : (element.attribs.itemprop ?? name);
      const above = places.get(parentOf(element)) ?? "";
      // A named element is the same part whatever wraps it.
      const part =
        element === contexts[at]?.node
          ? "row"
          : isCell(element.name) && !label
            ? `${above}/${columnOf(element)}`
            : mark
              ? `${element.name}.${mark}`
              : `${above}/${element.name}`;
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
