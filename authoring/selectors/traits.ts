// The ways to describe one element, each at a cost: the likelier a redesign is to break it, the dearer.
import type { Element } from "domhandler";
import { textContent } from "domutils";
import { textOfNode } from "../../filters/html/text.ts";
import { classesOf, kindOfName, stemOf } from "./names.ts";
import { childrenOf, neighbourOf } from "./tree.ts";

export interface Trait {
  css: string;
  cost: number;
}

export const POSITION_COST = 8;
const NAMING_ATTRIBUTES = [
  "itemprop",
  "property",
  "data-testid",
  "data-test",
  "data-field",
  "data-label",
  "data-title",
  "data-th",
  "headers",
  "rel",
  "role",
  "name",
];
/** All that tells one table from another on a site built before style sheets. */
const LAYOUT_ATTRIBUTES = [
  "summary",
  "width",
  "height",
  "align",
  "valign",
  "bgcolor",
  "color",
  "cellpadding",
  "target",
];
const PLAIN_TAGS = new Set(["div", "span", "font", "b", "i", "u", "center", "tbody"]);
const LABEL_TAGS = new Set(["dt", "th", "label"]);

export function escapeName(name: string): string {
  return name.replace(/[^\w\u00a0-\uffff-]/g, "\\$&").replace(/^(-?)(\d)/, "$1\\3$2 ");
}

/** In single quotes, which need no escape in a rule's attribute. */
export const quoted = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;
export const byCost = (a: Trait, b: Trait): number => a.cost - b.cost || a.css.length - b.css.length;

function classTraits(element: Element, tag: string): Trait[] {
  const prefix = PLAIN_TAGS.has(element.name) ? "" : tag;
  const classes = classesOf(element).slice(0, 12);
  const singles = classes.flatMap((name, at): Trait[] => {
    const stem = stemOf(name);
    if (stem) return [{ css: `${prefix}[class*=${quoted(stem)}]`, cost: 3 }];
    const cost = { meaningful: 2, layout: 6, passing: 13 }[kindOfName(name)] + at / 100;
    const css = `.${escapeName(name)}`;
    return [
      { css: prefix + css, cost },
      { css: prefix ? css : tag + css, cost: cost + 0.5 },
    ];
  });
  const [first, ...others] = classes.filter((name) => kindOfName(name) === "meaningful").map(escapeName);
  return [...singles, ...others.slice(0, 3).map((name) => ({ css: `${prefix}.${first}.${name}`, cost: 3.5 }))];
}

function attributeTraits({ attribs }: Element, tag: string): Trait[] {
  const traits: Trait[] = [];
  const { id, itemtype } = attribs;
  if (id && kindOfName(id) === "meaningful") traits.push({ css: `#${escapeName(id)}`, cost: 1.5 });
  const idStem = /^([A-Za-z][A-Za-z_-]{2,})\d/.exec(id ?? "")?.[1];
  if (idStem && idStem.length > 3) traits.push({ css: `${tag}[id^=${quoted(idStem)}]`, cost: 5 });
  if (itemtype) traits.push({ css: `[itemtype$=${quoted(itemtype.replace(/^.*(?=\/)/, ""))}]`, cost: 1.5 });
  for (const name of [...NAMING_ATTRIBUTES, ...LAYOUT_ATTRIBUTES]) {
    const value = attribs[name];
    if (!value || value.length > 40 || /[\n$]/.test(value)) continue;
    const css = `[${name}=${quoted(value)}]`;
    if (LAYOUT_ATTRIBUTES.includes(name)) traits.push({ css: tag + css, cost: 6.5 });
    else if (name === "itemprop") traits.push({ css, cost: 1 });
    else if (!/\d{2}/.test(value)) traits.push({ css: tag + css, cost: 2.8 });
  }
  return traits;
}

/** What an element is by its own tag and attributes, cheapest first. */
export function traitsOf(element: Element): Trait[] {
  const tag = escapeName(element.name);
  const own = { css: tag, cost: PLAIN_TAGS.has(element.name) ? 4 : 2.6 };
  return [own, ...classTraits(element, tag), ...attributeTraits(element, tag)].sort(byCost);
}

/** A table's columns move less often than other things do. */
export function positionOf(element: Element): Trait {
  const isCell = element.name === "td" || element.name === "th";
  const siblings = childrenOf(element.parent).filter(({ name }) => isCell || name === element.name);
  const css = `${escapeName(element.name)}:nth-${isCell ? "child" : "of-type"}(${siblings.indexOf(element) + 1})`;
  return { css, cost: isCell ? 4.5 : POSITION_COST };
}

/** Beside a cell that spans several rows, the columns line up only from the right. */
export function positionFromEnd(element: Element): Trait[] {
  if (element.name !== "td") return [];
  const cells = childrenOf(element.parent);
  return [{ css: `td:nth-last-child(${cells.length - cells.indexOf(element)})`, cost: 5.5 }];
}

/** The label that a text starts with, as `Venue:` or `地点：`, with its colon. */
export function leadingLabel(text: string): string | undefined {
  return /^\p{L}[\p{L} ./]{0,24}(?:：|:(?!\/\/))/u.exec(text)?.[0];
}

/** An element by the label before it or at its start, which outlasts a change in the order of fields. */
export function labelTraits(element: Element): Trait[] {
  const tag = escapeName(element.name);
  const traits: Trait[] = [];
  const before = neighbourOf(element, "prev");
  const text = before ? textOfNode(before) : "";
  // `:contains` sees the source's own white space, so only a stretch without any is safe.
  const stretch = (label: string, holder: Element): string | undefined =>
    [label, ...label.split(" ").sort((a, b) => b.length - a.length)].find((part) => textContent(holder).includes(part));
  const isLabel =
    before &&
    /^\p{L}[^\d\n()$]{0,29}$/u.test(text) &&
    (LABEL_TAGS.has(before.name) || before.name === "td" || /[:：]$/.test(text));
  const label = isLabel ? stretch(text, before) : undefined;
  if (before && label)
    traits.push({
      css: `${escapeName(before.name)}:contains(${quoted(label)}) + ${tag}`,
      cost: before.name === "td" && !/[:：]$/.test(text) ? 4.8 : 3.8,
    });
  const leading = element.children.length <= 6 ? leadingLabel(textOfNode(element)) : undefined;
  const own = leading && stretch(leading, element);
  if (own) traits.push({ css: `${tag}:contains(${quoted(own)})`, cost: 4.2 });
  return traits;
}
