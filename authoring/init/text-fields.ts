// The texts in a slot: its whole text, its text without a label or a date, or one for each label in it.
import type { Element } from "domhandler";
import { selectCss } from "../../filters/html/css.ts";
import { descendantsOf, isText } from "../../filters/html/nodes.ts";
import { textOfNode } from "../../filters/html/text.ts";
import { NOT_FOR_THE_EYE } from "../../filters/outline/leaves.ts";
import { escapeRegex } from "../../rdf/regex.ts";
import { shareOf } from "../samples.ts";
import { escapeName, traitsOf } from "../selectors/traits.ts";
import { childrenOf } from "../selectors/tree.ts";
import type { Field } from "./draft.ts";
import { hasOwnText } from "./labels.ts";
import { isHeading, type SlotReader } from "./slot-reader.ts";
import { isDate, withoutMatches } from "./values.ts";

const LABELS = /(?<=^|[\n|，,；;]|[\p{sc=Han}\d]\s)\s*(\p{sc=Han}{2,6}|\p{Lu}[\p{L} ]{1,18}?)\s?(?:：|:(?!\/\/))/gu;
const WHOLE_DATE = /\d\D+\d+\D+\d|\d\D*\p{L}{3}.*\d{4}|\p{L}{3}.*\d\D+\d{4}/u;

/** Paragraphs, and little else. */
export function isProse(element: Element): boolean {
  const isParagraph = ({ name, attribs }: Element): boolean =>
    name === "p" && (!attribs.class || /^Mso|text/.test(attribs.class));
  const paragraphs = childrenOf(element).filter(isParagraph);
  const size = paragraphs.reduce((sum, each) => sum + textOfNode(each).length, 0);
  if (paragraphs.length < 2 || size < 120 || size < textOfNode(element).length * 0.7) return false;
  return !descendantsOf(element).some(({ name }) => name === "h1");
}

/** Whether the slot's elements have a text of their own, and are not just boxes around others. */
export function holdsText(reader: SlotReader): boolean {
  const { slot, model, found } = reader;
  if (slot.label || isHeading(model) || exactAttribute(reader) || shareOf(found, hasOwnText) >= 0.4) return true;
  // A date is often set in pieces, and a text in paragraphs.
  const isWhole = (element: Element): boolean => {
    const pieces = childrenOf(element).flatMap((child) => textOfNode(child) || []);
    if (pieces.length < 2) return false;
    return isDate(textOfNode(element)) ? !pieces.some((piece) => WHOLE_DATE.test(piece)) : isProse(element);
  };
  return !reader.isRow && shareOf(found.slice(0, 10), isWhole) >= 0.6;
}

/** Tags or names, whose number differs from row to row. */
export function isList({ slot: { repeats, elements, label }, model }: SlotReader): boolean {
  const counts = new Set(repeats.filter((_, at) => elements[at]));
  const isAmongItsLike = childrenOf(model.parent).every(({ name }) => name === model.name);
  return (
    !label &&
    counts.size > 1 &&
    /^(?:a|li|span|div)$/.test(model.name) &&
    isAmongItsLike &&
    shareOf(repeats, Boolean) >= 0.25
  );
}

function exactAttribute(reader: SlotReader): string | undefined {
  if (reader.has("datetime", /^\d{4}-/)) return "datetime";
  return reader.has("itemprop") && reader.has("content") ? "content" : undefined;
}

/** Words on both sides of a child, so that it is a part of them. */
function isSentence({ children }: Element): boolean {
  return children.filter((node) => isText(node) && /\p{L}{2}/u.test(node.data)).length > 1;
}

/** What is no part of an element's own text: a date in a link, a link before a date, words for screen readers. */
function removable(reader: SlotReader): string | undefined {
  const { model, slot } = reader;
  const unseen = descendantsOf(model).flatMap(
    ({ attribs }) => NOT_FOR_THE_EYE.exec(attribs.class ?? "")?.[0].trim() ?? [],
  );
  const children = childrenOf(model).filter((child) => textOfNode(child));
  const isRest = reader.isRow && model.name !== "a" && !isHeading(model) && children.length <= 4 && !isSentence(model);
  const staysWhole = !hasOwnText(model) || slot.label !== undefined || (isDate(textOfNode(model)) && !isRest);
  const apart = staysWhole
    ? []
    : children.filter((child) => isRest || isDate(textOfNode(child)) || /^[uod]l$/.test(child.name));
  const selectors = [...unseen.map((name) => `.${escapeName(name)}`), ...apart.map((child) => traitsOf(child)[0]?.css)];
  return [...new Set(selectors)].join(", ") || undefined;
}

export function textField(reader: SlotReader): Field {
  const exact = exactAttribute(reader);
  if (exact) return reader.attribute("text", exact);
  const { found, model, slot } = reader;
  const remove = removable(reader);
  const textOf = (element: Element): string => {
    const removed = new Set<unknown>(remove ? selectCss(remove, element, false) : []);
    return textOfNode(element, (node) => removed.has(node));
  };
  // Where a long title is cut short for the list, the link's title attribute has all of it.
  const isCut = (element: Element): boolean => {
    const start = /^(.+?)\s*(?:\.{2,}|…+)$/s.exec(textOf(element))?.[1];
    return start !== undefined && Boolean(element.attribs.title?.includes(start));
  };
  // Chinese sites do so as a rule, though this page may have no title that is long enough.
  const mayBeCut =
    /\p{sc=Han}/u.test(textOf(model)) && found.every((each) => each.attribs.title?.trim() === textOf(each));
  if (mayBeCut || found.some(isCut))
    return reader.field(
      "text",
      (element) => element.attribs.title?.trim() || textOf(element),
      (css) => ({
        settings: { css: `${css}@title` },
        or: found.every(({ attribs }) => attribs.title) || !css ? [] : [{ css }],
      }),
    );
  const startsWithLabel =
    slot.label !== undefined && textOf(model).startsWith(slot.label) && textOf(model) !== slot.label;
  const replace = startsWithLabel ? [{ regex: String.raw`^${escapeRegex(slot.label ?? "")}\s*[:：]?`, with: "" }] : [];
  return reader.field(
    "text",
    (element) => withoutMatches(textOf(element), replace),
    (css) => ({
      settings: { css: css || undefined, remove, all: isList(reader) && !/:nth|[+]/.test(css) ? "true" : undefined },
      replace,
    }),
  );
}

/** An element with several lines or labels, as `Venue: …<br>Time: …`, has a field for each label. */
export function labelledFields(reader: SlotReader): Field[] {
  const texts = reader.found.filter(hasOwnText).map((element) => textOfNode(element));
  if (texts.length < Math.max(Math.min(2, reader.slot.elements.length), reader.slot.elements.length * 0.4)) return [];
  const each = texts.map((text) => Array.from(text.matchAll(LABELS), ([, label = ""]) => label));
  const labels = [...new Set(each.flat())].filter((label) => shareOf(each, (own) => own.includes(label)) >= 0.6);
  if (labels.length === 1 && texts.every((text) => !text.includes("\n") && text.startsWith(labels[0] ?? ""))) return [];
  const written = (label: string): string => String.raw`${escapeRegex(label)}\s?[:：]`;
  return labels.map((label) => {
    const ends = [String.raw`\n`, ...labels.filter((other) => other !== label).map(written)];
    const regex = String.raw`^.*?${written(label)}\s*(.*?)[\s|,，;；]*(?:${ends.join("|")}|$).*|^.*`;
    const replace = [{ regex, with: "$1" }];
    const valueOf = (element: Element): string => withoutMatches(textOfNode(element), replace);
    return {
      ...reader.field("text", valueOf, (css) => ({ settings: { css: css || undefined }, replace })),
      label,
      prominence: 0,
    };
  });
}
