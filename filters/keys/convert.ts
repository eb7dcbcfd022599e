import type { Element, ParentNode } from "domhandler";
import { decodeHTMLAttribute } from "entities/decode";
import { escapeText } from "entities/escape";
import type { Scalar } from "../../engine/values.ts";
import { isWebAddress } from "../../engine/web/address.ts";
import { isDateType, isNumberType } from "../../rdf/key-types.ts";
import type { KeyPlan, Steps } from "../../rdf/plan.ts";
import { cleanHtml } from "../html/clean.ts";
import { selectCss } from "../html/css.ts";
import { resolverFor } from "../html/feeds.ts";
import { scriptLinkOf } from "../html/script-links.ts";
import { isElement, SourceElement } from "../html/nodes.ts";
import { parseFragment } from "../html/parse.ts";
import { sourceOf } from "../html/pictures.ts";
import { textOfMarkup } from "../html/text.ts";
import { toBoolean } from "./booleans.ts";
import { TableCell } from "./cells.ts";
import { parseExactly, stringifyExactly } from "./json.ts";
import { toMarkdown } from "./markdown.ts";
import { JsonPiece, Markup, NodePiece, type Piece, Plain, Prose } from "./piece.ts";
import { withRaisedDigits } from "./raised-digits.ts";
import { dateOf, numberOf, type ValueContext, warnOfNull } from "./read-value.ts";
import { globalRegex } from "./steps.ts";

export type { ValueContext };

/** The tree of a piece's markup. Text that a feed does not mean as HTML stays text. */
function markupOf(piece: Piece): { root: ParentNode; isLeftOut?: NodePiece["isLeftOut"] } {
  if (piece instanceof NodePiece && !piece.tree.isXml) return { root: piece.node, isLeftOut: piece.isLeftOut };
  const isText = piece instanceof NodePiece && piece.content instanceof Prose;
  const source = isText ? escapeText(piece.source) : piece.source.replace(/<!\[CDATA\[([^]*?)(?:\]\]>|$)/g, "$1");
  return { root: insideMadeUp(parseFragment(source).root) };
}

/** Goes past what the parser put around all of the markup, such as the `tbody` and `tr` around a bare `<td>`. */
function insideMadeUp(node: ParentNode): ParentNode {
  const [only, other] = node.children;
  const hasNoTag = only instanceof SourceElement && only.outerStart >= 0 && only.outerStart === only.innerStart;
  return hasNoTag && !other ? insideMadeUp(only) : node;
}

function linkOf(piece: Piece): string {
  // Between markers an address is usually an attribute's value, where `&copy=1` is no entity, or a script's string.
  if (piece instanceof JsonPiece || (piece instanceof Markup && !piece.source.includes("<")))
    return decodeHTMLAttribute(piece.source).replaceAll("\\/", "/").replaceAll("\\u0026", "&").trim();
  const { text } = piece;
  // The words of a link are no address, and Atom's <link> and an image have none.
  if (!(piece instanceof NodePiece) || !isElement(piece.node) || isWebAddress(text)) return text;
  const inner = (selector: string): Element | undefined => selectCss(selector, piece.node, piece.tree.isXml, 1)[0];
  const link = /^t[dh]$/.test(piece.node.name) ? (inner("a[href]") ?? inner("img") ?? piece.node) : piece.node;
  return (link.attribs.href ?? sourceOf(link, piece.tree))?.trim() ?? text;
}

function written(piece: Piece, type: KeyPlan["type"], { resolve }: ValueContext): string {
  if (type === "raw") return piece.raw;
  if (type !== "html" && type !== "markdown") return type === "url" || type === "file" ? linkOf(piece) : piece.text;
  const { root, isLeftOut } = markupOf(piece);
  const inner = piece instanceof NodePiece ? (piece.content ?? piece) : piece;
  const resolveLink = resolverFor(inner.base, resolve);
  return type === "html"
    ? cleanHtml(insideMadeUp(root), resolveLink, isLeftOut)
    : toMarkdown(root, resolveLink, isLeftOut);
}

/** A number's text, in which digits that the markup raises are raised characters. */
function withCents(piece: Piece): string {
  const { text } = piece;
  const isMarkup = piece instanceof Markup || (piece instanceof NodePiece && piece.node.children.some(isElement));
  const marked = isMarkup ? withRaisedDigits(piece.source) : undefined;
  return marked === undefined || marked === piece.source ? text : textOfMarkup(marked);
}

/** Attributes, JSON and XML are written for programs, whatever the page's language. */
function isShown(piece: Piece, { isCell = false }: ValueContext): boolean {
  if (piece instanceof NodePiece) return !piece.content;
  return isCell || piece instanceof Markup || piece instanceof Prose;
}

/** The last step: cleans what was found and converts it to the key's type. */
export function convert(
  found: Piece,
  key: Pick<KeyPlan, "type" | "format" | "decimal">,
  replacements: Steps["replace"],
  around: ValueContext,
): Scalar {
  const { type, decimal } = key;
  const piece = found instanceof TableCell && type !== "text" && type !== "json" ? found.element : found;
  if (type === "json" && replacements.length === 0) return readNested(piece, around);
  const isJsonNumber = piece instanceof JsonPiece && typeof piece.value === "number" && replacements.length === 0;
  if (isJsonNumber && isNumberType(type) && !around.keepsText) return checkWhole(piece.value, type, piece.text, around);
  // `replace` sees the digits as they stand.
  let text = isNumberType(type) && replacements.length === 0 ? withCents(piece) : written(piece, type, around);
  for (const step of replacements) text = text.replace(globalRegex(step.regex), step.with);
  if (replacements.length > 0 && type !== "raw") text = text.trim();
  if (text === "") return null;
  if (around.keepsText) return text;
  if (type === "url" || type === "file") {
    const link = resolverFor(piece.base, around.resolve)(text);
    if (link !== null || scriptLinkOf(text)?.isBlank !== false) return link;
    return warnOfNull(
      around,
      "script",
      text,
      "a link that runs a script; build the address from its parts with regex and value",
    );
  }
  if (isNumberType(type))
    return checkWhole(numberOf(text, decimal, isShown(piece, around), around), type, text, around);
  if (isDateType(type)) return fitDate(dateOf(text, key.format, around), type);
  if (type === "json") return readNested(new Plain(text), around);
  if (type !== "boolean") return text;
  return toBoolean(text) ?? warnOfNull(around, "boolean", text, "which is neither yes nor no; use <replace>");
}

/** A value as JSON text. A string that holds an object or an array, as a cell of a CSV may, stands for that. */
function readNested(piece: Piece, around: ValueContext): Scalar {
  if (piece instanceof JsonPiece) {
    const { value } = piece;
    const inner = typeof value === "string" && /^\s*[[{]/.test(value) ? parseExactly(value) : undefined;
    return value === null ? null : stringifyExactly(inner ?? value);
  }
  const { json } = piece;
  if (json !== undefined) return json === null ? null : stringifyExactly(json);
  return piece.text === "" ? null : warnOfNull(around, "json", piece.text, "which is not JSON");
}

function checkWhole(number: Scalar, type: KeyPlan["type"], text: string, around: ValueContext): Scalar {
  if (type !== "integer" || number === null) return number;
  const whole = typeof number === "string" ? /^(-?\d+)(?:\.0+)?$/.exec(number)?.[1] : undefined;
  if (whole !== undefined || Number.isInteger(number)) return whole ?? number;
  return warnOfNull(around, "integer", text, 'which is no whole number; set type="decimal"');
}

function fitDate(date: Scalar, type: KeyPlan["type"]): Scalar {
  return type === "day" && typeof date === "string" ? date.slice(0, 10) : date;
}
