// Keys from examples: "the text `Gold pan` is a title".
import type { Element } from "domhandler";
import { descendantsOf, isElement } from "../../filters/html/nodes.ts";
import { textOfNode, UNSEEN } from "../../filters/html/text.ts";
import { escapeRegex } from "../../rdf/regex.ts";
import { bestOf, shareOf } from "../samples.ts";
import { firstMatch, keyAcrossRows, selectorFor } from "../selectors/keys.ts";
import { childrenOf } from "../selectors/tree.ts";
import type { Field, KeyDraft, Replacement, Want } from "./draft.ts";
import { fieldOf } from "./html-fields.ts";
import { keyFrom } from "./keys.ts";
import { type Context, slotsOf } from "./slots.ts";
import { fillOf, present, shapeOfValues, withoutMatches } from "./values.ts";

/** How much more a list is worth for each example that it holds. */
export const WANTED_FACTOR = 40;
const ATTRIBUTES = ["title", "alt", "content", "datetime", "href", "src"];

/** People copy text with other spaces, quotes and capitals than the source has. */
export function fold(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[–—]/g, "-")
    .replace(/[\s\u00ad\u200b]+/g, "");
}

export const mentions = (text: string, example: string): boolean => fold(text).includes(fold(example));

/** An address is copied whole, but may be written relative. */
const isSameAddress = (written: string, example: string): boolean =>
  /^https?:\/\//.test(example) && written.length > 3 && example.endsWith(written.replace(/^[./]+/, ""));

/** The innermost elements whose text has the example. */
export function holdersOf(parts: Element[], example: string): Element[] {
  const holders: Element[] = [];
  const queue = parts.filter((part) => mentions(textOfNode(part), example));
  for (const element of queue) {
    const inner = childrenOf(element).filter(
      (child) => !UNSEEN.has(child.name) && mentions(textOfNode(child), example),
    );
    if (inner.length === 0) holders.push(element);
    queue.push(...inner);
  }
  return holders;
}

/** Fields for the elements that have the example, which the study of the rows may have passed over. */
export function fieldsShowing(example: string, contexts: Context[]): Field[] {
  const found = contexts.flatMap(({ parts }, at) => {
    const inAttributes = parts
      .flatMap((part) => [part, ...descendantsOf(part)])
      .flatMap((element) =>
        Object.entries(element.attribs).flatMap(([attribute, value]) =>
          (ATTRIBUTES.includes(attribute) || attribute.startsWith("data-")) &&
          (fold(value) === fold(example) || isSameAddress(value, example))
            ? [{ element, at, attribute }]
            : [],
        ),
      );
    return [...holdersOf(parts, example).map((element) => ({ element, at, attribute: undefined })), ...inAttributes];
  });
  const slots = found.length > 0 ? slotsOf(contexts) : [];
  const rows = contexts.map(({ node }) => node);
  return found.slice(0, 6).map(({ element, at, attribute }) => {
    const slot = slots.find(({ elements }) => elements[at] === element);
    if (slot && slot.elements.filter(Boolean).length > 1) return fieldOf(slot.elements, contexts, attribute);
    const css = rows.every(isElement) ? keyAcrossRows(element, rows)?.css : selectorFor(element, rows[at] ?? element);
    return fieldOf(
      rows.map((row, index) => (index === at ? element : css === undefined ? undefined : firstMatch(css, row))),
      contexts,
      attribute,
    );
  });
}

/** Cuts the example out of a longer text, by the labels or signs on either side that the other rows have too. */
function cutsFor(example: string, text: string, others: string[]): Replacement[] {
  const found = new RegExp(example.trim().split(/\s+/).map(escapeRegex).join("\\s*"), "i").exec(text);
  if (!found) return [];
  const [before, after] = [text.slice(0, found.index), text.slice(found.index + found[0].length)];
  const isCommon = (mark: string | undefined): mark is string =>
    Boolean(mark) && shareOf(others, (other) => other.includes(mark ?? "")) >= 0.7;
  const written = (mark: string): string => escapeRegex(mark).replaceAll("\n", "\\n");
  const opening = [/\p{L}+ ?[:：](?=\s*$)/u, /\n$| [-–] $|[^\p{L}\p{N}\s](?=\s*$)/u, /\p{L}+ ?$/u]
    .map((mark) => mark.exec(before)?.[0])
    .find(isCommon);
  const closing = [/^\n|^ [-–] |(?<=^\s*)[^\p{L}\p{N}\s.]/u, /^ ?\p{L}+/u]
    .map((mark) => mark.exec(after)?.[0])
    .find(isCommon);
  const cuts: string[] = [];
  const count = opening ? before.split(opening).length - 1 : 0;
  if (opening) cuts.push(count > 1 ? `^(?:.*?${written(opening)}){${count}}` : `^.*?${written(opening)}`);
  // The start of a long text stands for all of it.
  if (closing && !found[0].includes(closing) && (opening ?? after.length < 60)) cuts.push(`${written(closing)}.*`);
  return cuts.map((regex) => ({ regex, with: "" }));
}

/** The key that gives the example, from the field that has it most exactly. */
export function wantedKey({ id, text: example }: Want, fields: Field[]): KeyDraft | undefined {
  const valueIn = ({ values, kind }: Field): string | undefined => {
    const having = present(values).filter((value) =>
      kind === "text" ? mentions(value, example) : isSameAddress(value, example) || value === example,
    );
    return bestOf(having, ({ length }) => 1 / length);
  };
  const field = bestOf(fields, (each) => {
    const value = valueIn(each);
    return value === undefined ? 0 : Math.min(1, fold(example).length / fold(value).length) + fillOf(each) / 2;
  });
  if (!field) return undefined;
  const value = valueIn(field) ?? "";
  const isWhole =
    field.kind !== "text" ||
    fold(value) === fold(example) ||
    (shapeOfValues(field) === "price" && value.match(/\d[\d.,]*/g)?.length === 1);
  const cuts = isWhole ? [] : cutsFor(example, value, present(field.values));
  const cut: Field = {
    ...field,
    values: field.values.map((each) => each && withoutMatches(each, cuts)),
    read() {
      const reading = field.read();
      return reading && { ...reading, replace: [...(reading.replace ?? []), ...cuts] };
    },
  };
  const key = keyFrom(id, cut);
  return key && { ...key, isWanted: true };
}
