// Changes to a rule's text that leave the rest of it, and its author's spelling, as they were.
import { UsageError } from "../../engine/errors.ts";
import { escapeReferences } from "../../rdf/escape.ts";
import type { XmlAttribute, XmlElement } from "../../rdf/xml.ts";
import { type Address, childrenNamed, type RuleText, settingOf } from "./rule-text.ts";

/** By name. Null takes a setting away. A value may come from a page, so it is only text, and never a reference. */
export type Settings = Record<string, string | null>;

/** `or` counts a key's `<or>`s from 0. */
export type Target = Address & { or?: number };

/** One of these takes the place of another. */
const SELECTORS = ["css", "xpath", "json", "value", "expr"];
const TOKEN = /<!\[CDATA\[[^]*?\]\]>|<!--[^]*?-->|<\?[^]*?\?>|<\/?[^\s<>/!?=\d](?:[^<>"']+|"[^"]*"|'[^']*')*>/g;

interface Extent {
  start: number;
  /** Both are the end of the tag, for an element that closes itself. */
  innerStart: number;
  innerEnd: number;
  end: number;
}

function extentOf({ plain }: RuleText, { nameAt }: XmlElement): Extent {
  const start = nameAt.offset - 1;
  let [depth, innerStart] = [0, -1];
  for (const { 0: token, index } of plain.slice(start).matchAll(TOKEN)) {
    if (/^<[!?]/.test(token)) continue;
    const end = start + index + token.length;
    if (innerStart < 0) innerStart = end;
    depth += token.startsWith("</") ? -1 : token.endsWith("/>") ? 0 : 1;
    if (depth === 0) return { start, innerStart, innerEnd: Math.max(innerStart, start + index), end };
  }
  throw new Error("an element of well-formed XML has no end");
}

const escapeText = (value: string): string =>
  value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("]]>", "]]&gt;");
const inCdata = (value: string): string => `<![CDATA[${value.replaceAll("]]>", "]]]]><![CDATA[>")}]]>`;

function inQuotes(value: string, preferred = '"'): string {
  const other = preferred === '"' ? "'" : '"';
  const mark = value.includes(preferred) && !value.includes(other) ? other : preferred;
  const text = escapeText(value).replace(/[\t\n]/g, (space) => `&#${space.charCodeAt(0)};`);
  return mark + text.replaceAll(mark, mark === '"' ? "&quot;" : "&apos;") + mark;
}

const asContent = (value: string): string => (/[<&]/.test(value) ? inCdata(value) : escapeText(value));

/** The line break and indentation before an element, if it begins its line. */
function leadOf({ plain }: RuleText, offset: number): string {
  return /\n[ \t]*$/.exec(plain.slice(Math.max(0, offset - 200), offset))?.[0] ?? "";
}

function locate(rule: RuleText, { or, ...address }: Target): XmlElement {
  const found = rule.find(address);
  const element = found && or !== undefined ? childrenNamed(found, "or")[or] : found;
  if (element) return element;
  throw new UsageError(
    "not-editable",
    `the ${address.part ?? "filter"} "${address.key ?? address.filter ?? address.task}" is not written under that id in this file, so it must be edited by hand; it may stand in a fragment`,
  );
}

/** Sets, replaces and removes settings of an element. */
export function changeSettings(rule: RuleText, target: Target, settings: Settings): RuleText {
  let edited = rule;
  const before = locate(rule, target);
  const leaving = Object.keys(settings).filter(
    (name) => settings[name] === null && settingOf(before, name) !== undefined,
  );
  for (const [name, text] of Object.entries(settings)) {
    if (text === null) continue;
    const value = escapeReferences(text);
    const element = locate(edited, target);
    const replaced =
      settingOf(element, name) === undefined
        ? leaving.find((other) => SELECTORS.includes(other) === SELECTORS.includes(name) || SELECTORS.includes(name))
        : name;
    if (replaced !== name && replaced !== undefined) leaving.splice(leaving.indexOf(replaced), 1);
    if (replaced === name && settingOf(element, name) === value) continue;
    edited =
      replaced === undefined
        ? addSetting(edited, element, name, value)
        : rewrite(edited, element, replaced, name, value);
  }
  for (const name of leaving) edited = removeSetting(edited, locate(edited, target), name);
  return edited;
}

function rewrite(rule: RuleText, element: XmlElement, old: string, name: string, value: string): RuleText {
  const attribute = element.attributes.find((each) => each.name === old);
  if (attribute) {
    const { nameAt, valueAt } = attribute;
    const edited = rule.splice(
      valueAt.offset - 1,
      valueAt.offset + valueAt.length + 1,
      inQuotes(value, rule.plain[valueAt.offset - 1]),
    );
    return old === name ? edited : edited.splice(nameAt.offset, nameAt.offset + nameAt.length, name);
  }
  const { start, innerStart, innerEnd, end } = extentOf(rule, childrenNamed(element, old)[0] as XmlElement);
  const written = rule.plain.slice(innerStart, innerEnd);
  const comments = (written.match(TOKEN) ?? []).filter((token) => token.startsWith("<!--")).join("");
  const [, lead = "", trail = ""] =
    /^(\s*)<!\[CDATA\[[^]*\]\]>(\s*)$/.exec(written) ??
    (SELECTORS.includes(name) ? /^(\s*)\S(?:[^]*\S)?(\s*)$/.exec(written) : null) ??
    [];
  const spelt = written.includes("<![CDATA[")
    ? inCdata(value)
    : /&(lt|gt);/.test(written)
      ? escapeText(value).replaceAll(">", written.includes(">") ? ">" : "&gt;")
      : asContent(value);
  const content = comments + lead + spelt + trail;
  return old === name && innerStart < end
    ? rule.splice(innerStart, innerEnd, content)
    : rule.splice(start, end, `<${name}>${content}</${name}>`);
}

const endOf = ({ valueAt }: XmlAttribute): number => valueAt.offset + valueAt.length + 1;

function addSetting(rule: RuleText, element: XmlElement, name: string, value: string): RuleText {
  const last = element.attributes.at(-1);
  const sibling = element.children.findLast((child) => child.name !== "or" && child.name !== "replace");
  if (!last && sibling) return insertAfter(rule, sibling, `<${name}>${asContent(value)}</${name}>`);
  const at = last ? endOf(last) : element.nameAt.offset + element.nameAt.length;
  return rule.splice(at, at, `${(last && leadOf(rule, last.nameAt.offset)) || " "}${name}=${inQuotes(value)}`);
}

function removeSetting(rule: RuleText, element: XmlElement, name: string): RuleText {
  const attribute = element.attributes.find((each) => each.name === name);
  if (attribute)
    return rule.splice(rule.plain.slice(0, attribute.nameAt.offset).trimEnd().length, endOf(attribute), "");
  const { start, end } = extentOf(rule, childrenNamed(element, name)[0] as XmlElement);
  return rule.splice(start - (rule.plain[end] === "\n" ? leadOf(rule, start).length : 0), end, "");
}

/** A comment on the rest of the sibling's line stays with the sibling. */
function insertAfter(rule: RuleText, sibling: XmlElement, markup: string): RuleText {
  const { start, end } = extentOf(rule, sibling);
  const at = end + (/^[ \t]*<!--.*?-->(?=\n)/.exec(rule.plain.slice(end))?.[0].length ?? 0);
  return rule.splice(at, at, leadOf(rule, start) + markup);
}

/** Adds `<rows>` before a filter's keys, or a `<key>` after them, spelt as its keys are. */
export function addElement(
  rule: RuleText,
  address: Address,
  name: "rows" | "key",
  settings: Record<string, string>,
): RuleText {
  const filter = locate(rule, { task: address.task, filter: address.filter });
  const last = childrenNamed(filter, "key").at(-1);
  const isClassic = (last ?? filter).attributes.length === 0;
  const pairs = Object.entries(settings).map(([setting, text]) => [setting, escapeReferences(text)] as const);
  const inner = last?.children[0] ? leadOf(rule, last.children[0].nameAt.offset - 1) : "";
  const closing = last && inner && leadOf(rule, last.nameAt.offset - 1);
  const lead = name === "key" ? inner : "";
  const markup = isClassic
    ? `<${name}>${pairs.map(([setting, value]) => `${lead}<${setting}>${asContent(value)}</${setting}>`).join("")}${lead && closing}</${name}>`
    : `<${name} ${pairs.map(([setting, value]) => `${setting}=${inQuotes(value)}`).join(" ")}/>`;
  if (name === "key" && last) return insertAfter(rule, last, markup);
  const first = filter.children.findIndex((child) => child.name === "key" || child.name === "keys");
  const before = filter.children.at(first < 0 ? -1 : first - 1);
  if (before && first !== 0) return insertAfter(rule, before, markup);
  return insertFirst(rule, filter, markup);
}

/** Those without a value are left out. */
type Attributes = Record<string, string | undefined>;

function tagOf(name: string, attributes: Attributes): string {
  const written = Object.entries(attributes).map(([setting, text]) =>
    text === undefined ? "" : ` ${setting}=${inQuotes(escapeReferences(text))}`,
  );
  return `<${name}${written.join("")}/>`;
}

/** Adds a child to an element: as its last, its `first`, or `after` the one of that name. */
export function appendElement(
  rule: RuleText,
  address: Address,
  name: string,
  attributes: Attributes,
  { first, after }: { first?: boolean; after?: string } = {},
): RuleText {
  const parent = locate(rule, address);
  const sibling = first ? undefined : parent.children.findLast((child) => after === undefined || child.name === after);
  const markup = tagOf(name, attributes);
  return sibling ? insertAfter(rule, sibling, markup) : insertFirst(rule, parent, markup);
}

export function replaceElement(rule: RuleText, address: Address, attributes: Attributes): RuleText {
  const element = locate(rule, address);
  const { start, end } = extentOf(rule, element);
  return rule.splice(start, end, tagOf(element.name, attributes));
}

function insertFirst(rule: RuleText, parent: XmlElement, markup: string): RuleText {
  const { start, innerStart, end } = extentOf(rule, parent);
  const own = leadOf(rule, start);
  const indent = parent.children[0] ? leadOf(rule, parent.children[0].nameAt.offset - 1) : own && `${own}  `;
  if (innerStart < end) return rule.splice(innerStart, innerStart, indent + markup);
  const tagName = rule.plain.slice(parent.nameAt.offset, parent.nameAt.offset + parent.nameAt.length);
  return rule.splice(rule.plain.slice(0, end - 2).trimEnd().length, end, `>${indent}${markup}${own}</${tagName}>`);
}
