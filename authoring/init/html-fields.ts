// The fields in the slots of HTML rows or pages: texts, links and images.
import type { Element } from "domhandler";
import { textOfNode } from "../../filters/html/text.ts";
import { shareOf } from "../samples.ts";
import { keySelector } from "../selectors/keys.ts";
import { POSITION_COST } from "../selectors/traits.ts";
import { childrenOf, contains, parentOf } from "../selectors/tree.ts";
import type { Field, Reading } from "./draft.ts";
import { isHeading, SlotReader } from "./slot-reader.ts";
import { type Context, type Slot, slotsOf } from "./slots.ts";
import { holdsText, isList, isProse, labelledFields, textField } from "./text-fields.ts";
import { fillOf, present, shapeOfValues, varietyOf } from "./values.ts";

const LAZY_SOURCES = ["data-src", "data-original", "data-lazy-src", "data-lazy", "src"];
const SCRIPTED_LINK = String.raw`['"]((?:https?:|\.*/)[^'"]+|[^'"\s]+\.(?:s?html?|php|aspx?|jsp|do)\b[^'"]*)['"]`;
const BACKGROUND = String.raw`url\(\W?([\w./][^'")]+)`;
const MAX_RANK = 12;
const MAX_STAND_INS = 3;

function linkField(reader: SlotReader): Field | undefined {
  if (reader.has("href", /^(?!\s*(?:javascript:|mailto:|tel:|#?$))/i)) return reader.attribute("link", "href");
  const data = ["data-href", "data-url", "data-link"].find((name) => reader.has(name, /\//));
  if (data) return reader.attribute("link", data, { type: "url" });
  const script = ["onclick", "href"].find((name) => reader.has(name, new RegExp(SCRIPTED_LINK)));
  if (!script) return undefined;
  const isPlain = reader.found.every(({ attribs }) => /^[^'"]*'[^']*[./][^']*'/.test(attribs[script] ?? ""));
  return reader.attribute("link", script, { regex: isPlain ? "'(.+?)'" : SCRIPTED_LINK, type: "url" });
}

function imageField(reader: SlotReader): Field | undefined {
  const isPicture = reader.model.name === "img" && !(Number(reader.model.attribs.width) < 30);
  const source = isPicture ? LAZY_SOURCES.find((name) => reader.has(name, /^(?!data:)./)) : undefined;
  if (source) return reader.attribute("image", source, { type: source === "src" ? undefined : "url" });
  const hasBackground = reader.has("style", /background[^;]*url\(/);
  return hasBackground ? reader.attribute("image", "style", { regex: BACKGROUND, type: "url" }) : undefined;
}

/** Where only some titles are links, the element around the link has them all. */
function widened(field: Field, slots: Slot[], contexts: Context[]): Field {
  const { elements = [], values } = field;
  const at = elements.findIndex(Boolean);
  const parent = elements[at]?.name === "a" && fillOf(field) < 1 ? parentOf(elements[at]) : undefined;
  const slot = parent && slots.find((each) => each.elements[at] === parent);
  if (!slot || field.kind !== "text") return field;
  const outer = textField(new SlotReader(slot, contexts));
  const isSame = shareOf([...values.keys()], (row) => !values[row] || values[row] === outer.values[row]) >= 0.9;
  return isSame && fillOf(outer) > fillOf(field) ? { ...outer, prominence: field.prominence } : field;
}

/** A row that is set differently from the rest, as a lead story is, has its title and its link in other slots. */
function withStandIns(field: Field, all: Field[], contexts: Context[]): Field {
  if (field.prominence < 0.25 || fillOf(field) < 0.4 || fillOf(field) === 1 || shapeOfValues(field)) return field;
  const [values, elements] = [[...field.values], [...(field.elements ?? [])]];
  const standIns: Field[] = [];
  for (const other of all.toSorted((a, b) => b.prominence - a.prominence)) {
    const isAlike = other.kind === field.kind && other.prominence >= field.prominence - 0.45 && other.prominence > 0;
    const isElsewhere = present(other.values).length > 0 && other.values.every((value, at) => !value || !values[at]);
    if (!isAlike || !isElsewhere || shapeOfValues(other) || varietyOf(other) < 0.7) continue;
    for (const at of [...values.keys()].filter((row) => other.values[row]))
      [values[at], elements[at]] = [other.values[at], other.elements?.[at]];
    if (standIns.push(other) === MAX_STAND_INS) break;
  }
  if (standIns.length === 0 || fillOf({ values }) < 0.85) return field;
  const read = (): Reading | undefined => {
    const own = field.read();
    const shared = keySelector(contexts.map(({ node }, at) => ({ context: node, target: elements[at] })));
    const attribute = /@[\w-]+$/.exec(own?.settings.css ?? "")?.[0] ?? "";
    if (own && shared?.accuracy === 1 && shared.css && shared.cost < POSITION_COST)
      return { ...own, settings: { ...own.settings, css: shared.css + attribute } };
    const others = standIns.flatMap((other) => other.read()?.settings.css ?? []);
    return own && { ...own, or: [...(own.or ?? []), ...others.map((css) => ({ css }))] };
  };
  return { ...field, values, elements, read };
}

export function htmlFields(contexts: Context[], isLeftOut?: (element: Element) => boolean): Field[] {
  const slots = slotsOf(contexts, isLeftOut);
  const fields: Field[] = [];
  /** Elements whose text is taken as a whole. */
  const covered: Element[] = [];
  for (const slot of slots.filter(({ rank }) => rank <= MAX_RANK)) {
    const reader = new SlotReader(slot, contexts);
    const { model, found } = reader;
    const mayBeTitle = [model, parentOf(model)].some((each) => each && (isHeading(each) || each.name === "a"));
    if (found.length < contexts.length * 0.1 && !mayBeTitle) continue;
    const isCovered = covered.some((outer) => contains(outer, model)) && !slot.label;
    const labelled = labelledFields(reader);
    const text = !isCovered && labelled.length < 2 && holdsText(reader) ? textField(reader) : undefined;
    fields.push(...[text, ...labelled, linkField(reader), imageField(reader)].filter((field) => field !== undefined));
    if (text && isProse(model) && !reader.isRow) covered.push(...found);
    else if (text && isList(reader)) covered.push(...found.flatMap((element) => childrenOf(element.parent)));
  }
  const whole = fields.map((field) => widened(field, slots, contexts));
  return whole.map((field) => withStandIns(field, whole, contexts));
}

/** The field of given elements, one for each context, whether or not they would have been thought one. */
export function fieldOf(elements: Slot["elements"], contexts: Context[], attribute?: string): Field {
  const reader = new SlotReader({ elements, rank: 0, repeats: [] }, contexts);
  if (attribute === undefined)
    return reader.field("text", textOfNode, (css) => ({ settings: { css: css || undefined } }));
  const isAddress = /href|src/.test(attribute);
  const type = isAddress && attribute.includes("-") ? "url" : undefined;
  return reader.attribute(isAddress ? "link" : "text", attribute, { type });
}
