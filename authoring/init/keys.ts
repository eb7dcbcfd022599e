// Decides which fields become keys, and their names and types.
import { isText } from "../../filters/html/nodes.ts";
import { bestOf, shareOf } from "../samples.ts";
import { contains } from "../selectors/tree.ts";
import type { Field, KeyDraft } from "./draft.ts";
import { isJunk } from "./junk.ts";
import { readValues } from "./value-names.ts";
import {
  dateTyping,
  fillOf,
  hasDate,
  numberTyping,
  present,
  shapeOfValues,
  type Typing,
  usualWeight,
  varietyOf,
} from "./values.ts";
import { camelCase, meaningOfHint, meaningOfLabel, nameFromHint, wordsOf } from "./vocabulary.ts";

const MAX_KEYS = 14;
const MAX_NAMELESS = 3;
const MIN_FILL = 0.25;
const CODES = /^(?:id|code|sku|phone|reference)$|(?:Id|Code|Number|No)$|^(?:zip|isbn|post|version)/;
const COUNTS = /^(?:views|comments|reviews|rating|price|amount)$/;
const DATES = /^(?:date|time|updated|deadline)$|(?:At|Date|Time)$/;

export function meaningOf({ label, hints }: Field): string | undefined {
  if (label) return meaningOfLabel(label);
  // A wrapper called `content` or `image` says nothing about the text in it.
  return hints
    .map(meaningOfHint)
    .find((name, at) => name && !/^(?:url|image)$/.test(name) && (name !== "body" || at === 0));
}

export function titleWorth(field: Field): number {
  if (field.kind !== "text") return 0;
  const [meaning, weight] = [meaningOf(field), usualWeight(field)];
  const size = Math.min(1, 0.3 + weight / 25) * (weight > 160 ? 0.3 : 1);
  const naming = meaning === "title" ? 1 : meaning ? -0.25 : 0;
  const variety =
    new Set(present(field.values)).size === 1 && field.values.length > 1 ? 0.05 : 0.3 + 0.7 * varietyOf(field);
  return (0.5 + field.prominence + naming) * size * fillOf(field) * variety * (shapeOfValues(field) ? 0.05 : 1);
}

/** How often one field's element is, or holds, the other's. */
function shareHolding(outer: Field, inner: Field): number {
  const pairs = (inner.elements ?? []).flatMap((element, at) =>
    element ? [[outer.elements?.[at], element] as const] : [],
  );
  return shareOf(pairs, ([holder, element]) => holder && contains(holder, element));
}

function linkWorth(field: Field, title: Field | undefined): number {
  if (field.kind !== "link" || (varietyOf(field) < 0.3 && new Set(present(field.values)).size < 3)) return 0;
  const isOnTitle = title && (shareHolding(field, title) > 0.5 || shareHolding(title, field) > 0.5);
  const isNamed = field.hints.slice(0, 1).some((hint) => meaningOfHint(hint) === "url");
  if (!isOnTitle && fillOf(field) < 0.6) return 0;
  return fillOf(field) * (0.2 + varietyOf(field)) * (isOnTitle ? 3 : isNamed ? 1.2 : 1);
}

/** What a field is called, or nothing if neither the page nor its values tell. */
export function nameOf(field: Field): string | undefined {
  const { kind, label, hints } = field;
  const shape = kind === "text" ? shapeOfValues(field) : kind;
  const hasDigits = shareOf(present(field.values), (text) => /\d/.test(text)) >= 0.3;
  // A class says where a thing was meant to stand, and a site may put something else there.
  const isMisnamed = !label && !hasDigits && /^(?:date|time)$/.test(meaningOf(field) ?? "");
  const meaning = isMisnamed ? undefined : (meaningOf(field) ?? readValues(field)?.name);
  const own = label ? camelCase(wordsOf(label)) : undefined;
  if (shape === "image") return "image";
  if (shape === "link") return own && (/url|link/i.test(own) ? own : `${own}Url`);
  if (shape === "date" && (!meaning || !/^(?:updated|deadline)$/.test(meaning)))
    return meaning || !own || meaningOfHint(own) ? "date" : own;
  if (shape === "time" && (meaning === "date" || !(meaning ?? own))) return "time";
  if (meaning === "body") return hints.includes("body") || usualWeight(field) > 400 ? "body" : "summary";
  if (meaning ?? own) return meaning ?? own;
  if (shape === "price") return "price";
  return usualWeight(field) > 70 ? "summary" : isMisnamed ? undefined : hints.slice(0, 1).map(nameFromHint)[0];
}

function typingOf(id: string, field: Field): Typing {
  if (field.kind !== "text") return { settings: {} };
  const shape = shapeOfValues(field);
  const texts = present(field.values);
  if (shape === "date" || (DATES.test(id) && texts.every((text) => /^1\d{9}(?:\d{3})?$|^20\d{6}$/.test(text))))
    return dateTyping(field.values);
  const isCount = COUNTS.test(id) && texts.every((text) => /^\D{0,12}\d[\d,.]*\D{0,12}$/.test(text));
  // The first number of a range would pass for the whole.
  const isPrice =
    shape === "price" && shareOf(texts, (text) => /\d\D{0,3}(?:[-–~至]|to|bis)\D{0,3}\d/.test(text)) < 0.3;
  return isPrice || isCount || (shape === "number" && !CODES.test(id)) ? numberTyping(field.values) : { settings: {} };
}

export function keyFrom(id: string, field: Field): KeyDraft | undefined {
  const reading = field.read();
  // A name from the page must not become a reference in the rule.
  if (!reading || JSON.stringify(reading).includes("${")) return undefined;
  const { settings, replace = [], comment } = id === "title" ? ({ settings: {} } as Typing) : typingOf(id, field);
  const byValues = readValues(field);
  return {
    ...reading,
    id,
    field,
    comment,
    settings: { ...reading.settings, ...settings },
    replace: [...(reading.replace ?? []), ...(byValues?.name === id ? byValues.replace : []), ...replace],
  };
}

export function freeId(wish: string, taken: Iterable<string>, label?: string): string {
  const ids = new Set(Array.from(taken, (id) => id.toLowerCase()));
  const own = label && camelCase(wordsOf(label));
  const choices = [wish, ...(own ? [own] : []), ...Array.from({ length: ids.size + 1 }, (_, at) => `${wish}${at + 2}`)];
  return choices.find((id) => !ids.has(id.toLowerCase())) ?? wish;
}

/** Whether a field says nothing that a key does not say already. */
function repeats(field: Field, { field: other, id, settings }: KeyDraft): boolean {
  if ((field.kind === "text") !== (other.kind === "text")) return false;
  const rows = [...field.values.keys()].filter((at) => field.values[at]);
  if (shareOf(rows, (at) => field.values[at] === other.values[at]) >= (field.label ? 1 : 0.8)) return true;
  if (field.kind !== "text" || field.label) return false;
  const isInside =
    !settings.remove && shareHolding(other, field) > 0.6 && (id === "title" ? !shapeOfValues(field) : true);
  return (
    isInside ||
    shareOf(
      rows,
      (at) => other.values[at] && shareHolding(field, other) > 0.6 && field.values[at]?.includes(other.values[at]),
    ) > 0.6
  );
}

/** The words on a button, a phrase that is marked up within a sentence, or a number that nothing explains. */
function isNoise(field: Field, name: string | undefined): boolean {
  if (isJunk(field)) return true;
  if (field.kind !== "text" || field.label || meaningOf(field)) return false;
  const element = field.elements?.find(Boolean);
  const isButton = element?.name === "button" || field.hints.some((hint) => /btn|button|more/i.test(hint));
  const isInSentence =
    !shapeOfValues(field) && element?.parent?.children.some((node) => isText(node) && node.data.trim().length > 40);
  return isButton || isInSentence || (!name && shapeOfValues(field) === "number" && element?.name !== "td");
}

/** A date in a line of other words, as in "Posted by Ann on 3 May 2026". */
function dateWithin(fields: Field[], title: Field | undefined): KeyDraft | undefined {
  const isDated = (field: Field): boolean =>
    field !== title &&
    field.kind === "text" &&
    fillOf(field) >= 0.7 &&
    usualWeight(field) < 150 &&
    shareOf(present(field.values), hasDate) >= 0.9;
  const field = bestOf(fields.filter(isDated), (each) => 1 / usualWeight(each));
  const key = field && keyFrom("date", field);
  const { settings } = dateTyping(field?.values ?? []);
  return key && settings.type ? { ...key, settings: { ...key.settings, ...settings } } : undefined;
}

/** A card often has its day twice: once whole, and once as a badge that no date can be read from. */
function retellsDate({ id, field, settings }: KeyDraft, keys: KeyDraft[]): boolean {
  return /^date\d$/.test(id) && !field.label && !settings.type && keys.some((key) => key.id === "date");
}

function wishFor(field: Field, name: string | undefined, taken: string[]): string {
  const [own = ""] = field.hints;
  if (name === "title" && !field.label && taken.includes(name))
    return (meaningOfHint(own) ? undefined : nameFromHint(own)) ?? "subtitle";
  return name ?? (shapeOfValues(field) === "number" ? "number" : "text");
}

/** Adds keys for the fields that tell something to those that are settled. `reserved` ids belong to another filter. */
export function addKeys(settled: KeyDraft[], fields: Field[], reserved: string[] = []): KeyDraft[] {
  const keys = [...settled];
  const named = fields
    .filter((field) => fillOf(field) >= (field.label ? MIN_FILL / 10 : MIN_FILL))
    .map((field) => ({ field, name: nameOf(field) }));
  const worth = ({ field, name }: (typeof named)[number]): number =>
    (name ? 1 : 0) +
    (field.label ? 1 : 0) +
    (meaningOf(field) ? 0.5 : 0) +
    (shapeOfValues(field) === "date" ? 1 : 0) +
    (name === "date" && dateTyping(field.values).settings.type ? 1 : 0) +
    2 * fillOf(field);
  let nameless = 0;
  for (const { field, name } of named.toSorted((a, b) => worth(b) - worth(a))) {
    const texts = present(field.values);
    const isConstant = texts.length > 1 && new Set(texts).size === 1;
    const mayBeConstant =
      field.kind === "text" && (field.label ?? /^(?:date|time|price|place|author)$/.test(name ?? ""));
    if (
      (isConstant && !mayBeConstant) ||
      (field.kind !== "text" && !name) ||
      !texts.some((text) => /[\p{L}\p{N}]/u.test(text))
    )
      continue;
    if (isNoise(field, name) || keys.length >= MAX_KEYS + settled.length || keys.some((key) => repeats(field, key)))
      continue;
    if (name === "image" ? keys.some(({ id }) => id === name) : !name && ++nameless > MAX_NAMELESS) continue;
    const taken = [...keys.map(({ id }) => id), ...reserved];
    const key = keyFrom(freeId(wishFor(field, name, taken), taken, field.label), field);
    // The second of a kind, found only by counting, is seldom the same thing in every row.
    const isAccident =
      key && !field.label && /\d$/.test(key.id) && name !== undefined && key.settings.css?.includes(":nth-of-type");
    if (key && !isAccident && !retellsDate(key, keys)) keys.push(key);
  }
  const added = keys.slice(settled.length).sort((a, b) => fields.indexOf(a.field) - fields.indexOf(b.field));
  return [...settled, ...added];
}

/** A list's keys: the title and the link first, then the others in page order. */
export function listKeys(fields: Field[], wanted: KeyDraft[]): KeyDraft[] {
  const keys = [...wanted];
  const settle = (id: string, field: Field | undefined): void => {
    const isTaken = keys.some((key) => key.id === id || (id === "title" && field && repeats(field, key)));
    const key = field && !isTaken ? keyFrom(id, field) : undefined;
    if (key) keys.push(key);
  };
  const title = bestOf(fields, (field) => (shapeOfValues(field) ? 0 : titleWorth(field)));
  // A column that is headed "Country" keeps that name.
  const isOtherwiseNamed = title?.label !== undefined && meaningOf(title) !== "title" && !title.prominence;
  settle("title", isOtherwiseNamed ? undefined : title);
  settle(
    "url",
    bestOf(fields, (field) => linkWorth(field, title)),
  );
  const all = addKeys(keys, fields);
  const date = all.some(({ id, settings }) => id === "date" || settings.type === "date")
    ? undefined
    : dateWithin(fields, title);
  return date ? [...all, date] : all;
}
