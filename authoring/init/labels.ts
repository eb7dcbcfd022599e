// What a page calls its values: a label before one or at its start, or its column's header.
import type { Element, ParentNode } from "domhandler";
import { isElement, isText } from "../../filters/html/nodes.ts";
import { textOfNode } from "../../filters/html/text.ts";
import { leadingLabel } from "../selectors/traits.ts";
import { ancestorsOf, childrenOf, neighbourOf } from "../selectors/tree.ts";
import { meaningOfLabel } from "./vocabulary.ts";

const WORD = /[\p{L}\p{N}]/u;
const COLON = /\s*[:：]$/;
/** A notice opens with one, and it ends in a colon too. */
const SALUTATION = /^(?:(?:dear|hello|liebe[rs]?|sehr geehrter?) |各|尊敬的|亲爱的|全[体校院市县省])/i;
/** So does what leads in a quotation or a list. */
const LEAD_IN = /(?:获悉|表示|指出|强调|如下|认为|提醒|说|\b(?:said|says|writes|follows))\s*[:：]?$/i;
const looksLikeLabel = (text: string): boolean =>
  /^\p{L}[^\d\n]{0,29}$/u.test(text) && !SALUTATION.test(text) && !LEAD_IN.test(text);

export const hasOwnText = ({ children }: Element): boolean =>
  children.some((node) => isText(node) && WORD.test(node.data));

/** The label in the element before: a `<dt>`, a row's `<th>`, or anything short that ends in a colon. */
function labelBefore(element: Element): string | undefined {
  const before = neighbourOf(element, "prev");
  if (!before || before.children.length > 4 || before.name === "a") return undefined;
  if (element.prev && isText(element.prev) && WORD.test(element.prev.data)) return undefined;
  const text = textOfNode(before);
  const isPair = (before.name === "dt" && element.name === "dd") || (before.name === "th" && element.name === "td");
  const isNamed =
    /(?:^|[-_ ])(?:label|key|lbl)$/i.test(before.attribs.class ?? "") || meaningOfLabel(text) !== undefined;
  const isLabel =
    isPair ||
    COLON.test(text) ||
    (isNamed && element.parent && element.parent.children.length <= 5 && childrenOf(element.parent).length === 2);
  return isLabel && looksLikeLabel(text) && !COLON.test(textOfNode(element)) ? text.replace(COLON, "") : undefined;
}

/** `Venue: …`, or `<b>Venue</b> …` where the word is a known one. */
function labelAtStart(element: Element): string | undefined {
  if (element.children.length > 6 || /^(?:h[12]|a|tr|dl|ul)$/.test(element.name) || !hasOwnText(element))
    return undefined;
  const text = textOfNode(element);
  const lead = leadingLabel(text);
  if (lead) return lead.length < text.length && !LEAD_IN.test(lead) ? lead.replace(COLON, "") : undefined;
  const first = element.children.find((node) => !isText(node) || WORD.test(node.data));
  const word = first && isElement(first) && first.name !== "a" ? textOfNode(first) : "";
  return looksLikeLabel(word) && meaningOfLabel(word) ? word : undefined;
}

/** The first cell of a row of two, or the third of four. */
function labelInPlainCell(element: Element): string | undefined {
  const cells = element.name === "td" ? childrenOf(element.parent) : [];
  const at = cells.indexOf(element);
  const text = cells.length <= 4 && cells.length % 2 === 0 && at % 2 === 1 ? textOfNode(cells[at - 1] as Element) : "";
  return looksLikeLabel(text) ? text : undefined;
}

/** What may be an element's label. Only on a page that is one record do a table's cells label each other. */
export function labelOf(element: Element, isInPage: boolean): string | undefined {
  return labelBefore(element) ?? labelAtStart(element) ?? (isInPage ? labelInPlainCell(element) : undefined);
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
  const above = lines.slice(0, Math.max(0, Math.min(4, lines.indexOf(firstRow as Element))));
  const header = above.findLast((line) => childrenOf(line).length >= Math.max(2, childrenOf(cell.parent).length - 1));
  const found = childrenOf(header ?? null).find((each) => columnOf(each) === columnOf(cell));
  const text = cell.attribs["data-label"] ?? (found ? textOfNode(found) : "");
  return /\p{L}/u.test(text) && text.length <= 40 ? text : undefined;
}
