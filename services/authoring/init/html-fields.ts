// The fields in the slots of HTML rows or pages: texts, links and images.
import type { Element } from "domhandler";
import { selectCss } from "../../../filters/html/css.ts";
import { isElement } from "../../../filters/html/nodes.ts";
import { textOfNode } from "../../../filters/html/text.ts";
import { isCell } from "../../../filters/structure/outline.ts";
import { firstMatch, keySelector } from "../selectors/keys.ts";
import { meaningfulClasses } from "../selectors/names.ts";
import { leadingLabel, traitsOf } from "../selectors/traits.ts";
import { ancestorsOf, childrenOf, contains, descendantsOf } from "../selectors/tree.ts";
import type { Field, Reading, Settings } from "./draft.ts";
import { type Context, hasOwnText, headerOf, type Slot, slotsOf } from "./slots.ts";
import { fillOf, isDate, present, shapeOfValues, shareOf, varietyOf } from "./values.ts";

const LAZY_SOURCES = ["data-src", "data-original", "data-lazy-src", "data-lazy", "src"];
const SCRIPTED_LINK = String.raw`['"]((?:https?:|\.*/)[^'"]+|[^'"\s]+\.(?:s?html?|php|aspx?|jsp|do)\b[^'"]*)['"]`;
const isHeading = ({ name }: Element): boolean => /^h[1-6]$/.test(name);
export const escapeRegex = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** The fields of one slot. */
class SlotReader {
  readonly found: Element[];
  readonly model: Element;
  readonly #context: Context;

  constructor(
    private readonly slot: Slot,
    private readonly contexts: Context[],
  ) {
    this.found = slot.elements.filter((element) => element !== undefined);
    this.model = this.found[0] as Element;
    this.#context = contexts[slot.elements.indexOf(this.model)] as Context;
  }

  /** The element and those around it in the row that hold nothing else, innermost first. */
  get #wrappers(): Element[] {
    const { model } = this;
    const { length } = textOfNode(model);
    const above = model === this.#context.node ? [] : ancestorsOf(model, this.#context.node).slice(0, 3);
    return [model, ...above.filter((each) => textOfNode(each).length <= length + (length > 0 ? 12 : 0))];
  }

  get #label(): string | undefined {
    const cell = [this.model, ...ancestorsOf(this.model)].find(
      ({ name, parent }) => isCell(name) && parent === this.#context.node,
    );
    const isWholeCell = cell && this.#wrappers.includes(cell);
    return (isWholeCell ? headerOf(cell, this.contexts[0]?.node ?? cell) : undefined) ?? this.slot.label;
  }

  #css(): string | undefined {
    const selector = keySelector(
      this.contexts.map(({ node }, at) => ({ context: node, target: this.slot.elements[at] })),
    );
    return selector && selector.accuracy >= 0.6 ? selector.css : undefined;
  }

  field(kind: Field["kind"], valueOf: (element: Element) => string | undefined, read: (css: string) => Reading): Field {
    const { elements } = this.slot;
    const hints = this.#wrappers.flatMap((each) =>
      each === this.#context.node
        ? []
        : [
            each.attribs.itemprop ?? [],
            meaningfulClasses(each).reverse(),
            /^(?:time|address)$/.test(each.name) ? each.name : [],
            each.attribs.id?.match(/^\D+$/) ?? [],
          ].flat(),
    );
    const around = [this.model, ...ancestorsOf(this.model, this.#context.node.parent).slice(0, 4)];
    const heading = around.find(isHeading);
    const isLinked = this.#wrappers.some(({ name }) => name === "a");
    const isBold = this.#wrappers.some(({ name }) => /^(?:b|strong|dt|th)$/.test(name));
    return {
      kind,
      values: elements.map((element) => (element && valueOf(element)) || undefined),
      label: this.#label,
      hints,
      prominence: (heading ? 0.85 - Number(heading.name[1]) * 0.04 : isBold ? 0.25 : 0) + (isLinked ? 0.4 : 0),
      elements,
      read: () => {
        const css = this.#css();
        return css === undefined ? undefined : read(css);
      },
    };
  }

  attribute(kind: Field["kind"], name: string, settings: Settings = {}): Field {
    return this.field(
      kind,
      ({ attribs }) => attribs[name]?.trim(),
      (css) => ({ settings: { css: `${css}@${name}`, ...settings } }),
    );
  }

  has(attribute: string, pattern = /\S/): boolean {
    return shareOf(this.found, ({ attribs }) => pattern.test(attribs[attribute] ?? "")) >= 0.6;
  }

  link(): Field | undefined {
    if (this.has("href", /^(?!\s*(?:javascript:|mailto:|tel:|#?$))/i)) return this.attribute("link", "href");
    const data = ["data-href", "data-url", "data-link"].find((name) => this.has(name, /\//));
    if (data) return this.attribute("link", data, { type: "url" });
    const script = ["onclick", "href"].find((name) => this.has(name, new RegExp(SCRIPTED_LINK)));
    return script ? this.attribute("link", script, { regex: SCRIPTED_LINK, type: "url" }) : undefined;
  }

  image(): Field | undefined {
    const isIcon = Number(this.model.attribs.width) < 30;
    const source =
      this.model.name === "img" && !isIcon ? LAZY_SOURCES.find((name) => this.has(name, /^(?!data:)./)) : undefined;
    if (source) return this.attribute("image", source, { type: source === "src" ? undefined : "url" });
    const regex = String.raw`url\(['"]?([^'")]+)`;
    return this.has("style", /background[^;]*url\(/)
      ? this.attribute("image", "style", { regex, type: "url" })
      : undefined;
  }

  /** Children that are fields of their own, beside the element's own text: a date in a link, a link before a date. */
  #removable(): string | undefined {
    const children = childrenOf(this.model).filter((child) => textOfNode(child));
    const isRow = this.model === this.#context.node && this.model.name !== "a" && !isHeading(this.model);
    const apart = children.filter(
      (child) => isDate(textOfNode(child)) || (isRow && children.length <= 4) || child.name === "ul",
    );
    if (!hasOwnText(this.model) || this.slot.label || (isDate(textOfNode(this.model)) && !isRow)) return undefined;
    return [...new Set(apart.map((child) => traitsOf(child)[0]?.css))].join(", ") || undefined;
  }

  /** A list of tags or names, whose length differs from row to row. */
  get isList(): boolean {
    const { repeats, elements, label } = this.slot;
    const counts = new Set(repeats.filter((_, at) => elements[at]));
    const next = childrenOf(this.model.parent).filter(({ name }) => name === this.model.name);
    return (
      !label &&
      counts.size > 1 &&
      /^(?:a|li|span)$/.test(this.model.name) &&
      next.length === childrenOf(this.model.parent).length &&
      shareOf(repeats, Boolean) >= 0.25
    );
  }

  text(): Field {
    const remove = this.#removable();
    const textOf = (element: Element): string => {
      const removed = new Set<unknown>(remove ? selectCss(remove, element, false) : []);
      return textOfNode(element, (node) => removed.has(node));
    };
    const { label } = this.slot;
    const lead =
      label && leadingLabel(textOf(this.model))?.startsWith(label)
        ? String.raw`^${escapeRegex(label)}\s*[:：]`
        : undefined;
    const valueOf = (element: Element): string =>
      lead ? textOf(element).replace(new RegExp(lead), "").trim() : textOf(element);
    const whole = this.field("text", valueOf, (css) => ({
      settings: { css: css || undefined, remove, all: this.isList && !css.includes(":nth") ? "true" : undefined },
      replace: lead ? [{ regex: lead, with: "" }] : [],
    }));
    // Where a long title is cut short for the list, the link's title attribute has all of it.
    const isCut = (element: Element): boolean => {
      const start = /^(.+?)\s*(?:\.{2,}|…+)$/s.exec(textOf(element))?.[1];
      return start !== undefined && Boolean(element.attribs.title?.includes(start));
    };
    const isSame = (element: Element): boolean => element.attribs.title?.trim() === textOf(element);
    if (this.found.some(isCut) || (/\p{sc=Han}/u.test(textOf(this.model)) && this.found.every(isSame)))
      return this.field(
        "text",
        (element) => element.attribs.title?.trim() || textOf(element),
        (css) => ({
          settings: { css: `${css}@title` },
          or: this.found.every(({ attribs }) => attribs.title) ? [] : [{ css: css || undefined }],
        }),
      );
    const exact = ["datetime", "content"].find(
      (name) => this.has(name, name === "datetime" ? /^\d{4}-/ : /\S/) && (name === "datetime" || this.has("itemprop")),
    );
    return exact ? this.attribute("text", exact) : whole;
  }

  get holdsText(): boolean {
    if (
      this.slot.label ||
      isHeading(this.model) ||
      this.has("datetime") ||
      (this.has("itemprop") && this.has("content"))
    )
      return true;
    if (shareOf(this.found, hasOwnText) >= 0.4) return true;
    // A date is often set in pieces, and a text in paragraphs.
    const isWhole = (element: Element): boolean => {
      const pieces = childrenOf(element)
        .map((child) => textOfNode(child))
        .filter(Boolean);
      return (
        pieces.length > 1 &&
        (isDate(textOfNode(element))
          ? !pieces.some((piece) => isDate(piece) && /\d\D+\d+\D+\d|\p{L}{3}.*\d{4}/u.test(piece))
          : isProse(element))
      );
    };
    return shareOf(this.found.slice(0, 10), isWhole) >= 0.6;
  }
}

/** Paragraphs, and little else. */
export function isProse(element: Element): boolean {
  const paragraphs = childrenOf(element).filter(
    ({ name, attribs }) => name === "p" && (!attribs.class || /^Mso|text/.test(attribs.class)),
  );
  const size = paragraphs.reduce((sum, each) => sum + textOfNode(each).length, 0);
  return (
    paragraphs.length > 1 &&
    size > 120 &&
    size > textOfNode(element).length * 0.7 &&
    !descendantsOf(element).some(({ name }) => name === "h1")
  );
}

/** An element with several lines or labels, as `Venue: …<br>Time: …`, has a field for each label. */
function labelledLines(reader: SlotReader): Field[] {
  const LABELS =
    /(?<=^|[\n|，,；;]|\p{sc=Han}\s|\d\s|[^\S ])\s*(\p{sc=Han}{2,6}|\p{Lu}[\p{L} ]{1,18}?)\s?(?:：|:(?!\/\/))/gu;
  const labelsIn = (element: Element): string[] =>
    Array.from(textOfNode(element).matchAll(LABELS), ([, label = ""]) => label);
  const counts = reader.found.filter(hasOwnText).map(labelsIn);
  const labels = [...new Set(counts.flat())].filter((label) => shareOf(counts, (own) => own.includes(label)) >= 0.6);
  const isAlone =
    labels.length === 1 &&
    reader.found.every(
      (element) => !textOfNode(element).includes("\n") && textOfNode(element).startsWith(labels[0] ?? ""),
    );
  if (isAlone || counts.length < Math.min(2, reader.found.length) || counts.length === 0) return [];
  const others = (label: string): string =>
    labels
      .filter((other) => other !== label)
      .map((other) => String.raw`|${escapeRegex(other)}\s?[:：]`)
      .join("");
  return labels.map((label) => {
    const replace = [
      String.raw`^.*?${escapeRegex(label)}\s?[:：]\s*|^.*`,
      String.raw`[\s|,，;；]*(?:\n${others(label)}).*`,
    ].map((regex) => ({ regex, with: "" }));
    const valueOf = (element: Element): string =>
      replace.reduce((text, { regex }) => text.replace(new RegExp(regex, "s"), ""), textOfNode(element));
    return {
      ...reader.field("text", valueOf, (css) => ({ settings: { css: css || undefined }, replace })),
      label,
      prominence: 0,
    };
  });
}

/** Rows that lack the title in its usual place mostly have it in one other, as a title without a link does. */
function withStandIn(field: Field, all: Field[], contexts: Context[]): Field {
  const gaps = [...field.values.keys()].filter((at) => !field.values[at]);
  if (gaps.length === 0 || field.kind !== "text" || field.prominence < 0.4 || fillOf(field) < 0.5) return field;
  const [model] = field.elements?.filter(Boolean) ?? [];
  const standIn = all.find(
    (other) =>
      other !== field &&
      other.kind === "text" &&
      other.prominence >= 0.25 &&
      !shapeOfValues(other) &&
      varietyOf(other) > 0.7 &&
      shareOf(gaps, (at) => other.values[at]) >= 0.5 &&
      present(other.values).length <= gaps.length,
  );
  if (!standIn || !model) return field;
  const read = (): Reading | undefined => {
    const [own, other] = [field.read(), standIn.read()];
    const isCovered = gaps.every(
      (at) => own?.settings.css && firstMatch(own.settings.css.replace(/@.*/, ""), (contexts[at] as Context).node),
    );
    return own && other && !isCovered ? { ...own, or: [...(own.or ?? []), { css: other.settings.css }] } : own;
  };
  for (const at of gaps) field.values[at] = standIn.values[at];
  standIn.values = standIn.values.map(() => undefined);
  return { ...field, read };
}

export function htmlFields(contexts: Context[], isLeftOut?: (element: Element) => boolean): Field[] {
  const fields: Field[] = [];
  const covered: Element[] = [];
  for (const slot of slotsOf(contexts, isLeftOut)) {
    const reader = new SlotReader(slot, contexts);
    const { model, found } = reader;
    if (slot.rank > 8 || (found.length < contexts.length * 0.1 && !isHeading(model) && model.name !== "a")) continue;
    const isCovered = covered.some((outer) => contains(outer, model));
    const lines = labelledLines(reader);
    const text = reader.holdsText && (!isCovered || slot.label) && lines.length < 2 ? reader.text() : undefined;
    fields.push(...[text, ...lines, reader.link(), reader.image()].filter((field) => field !== undefined));
    const isRow = contexts.some(({ node }) => isElement(node) && node === model);
    if (text && isProse(model) && !isRow) covered.push(...found);
    else if (text && reader.isList) covered.push(...found.flatMap((element) => childrenOf(element.parent)));
  }
  return fields.map((field) => withStandIn(field, fields, contexts));
}

/** The field of given elements, one for each context, whether or not they would have been thought one. */
export function fieldOf(elements: Slot["elements"], contexts: Context[], attribute?: string): Field {
  const reader = new SlotReader({ elements, rank: 0, repeats: [] }, contexts);
  if (attribute === undefined)
    return reader.field("text", textOfNode, (css) => ({ settings: { css: css || undefined } }));
  const isAddress = /href|src/.test(attribute);
  return reader.attribute(isAddress ? "link" : "text", attribute, {
    type: isAddress && attribute.includes("-") ? "url" : undefined,
  });
}
