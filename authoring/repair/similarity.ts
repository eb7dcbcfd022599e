// How alike two values, two columns of values, or two elements are. Each measure runs from 0 to 1.
import type { Element } from "domhandler";
import { asList, type Value } from "../../engine/values.ts";
import { textOfMarkup, textOfNode } from "../../filters/html/text.ts";
import type { KeyType } from "../../rdf/plan.ts";
import { spread } from "../samples.ts";
import { classesOf } from "../selectors/names.ts";
import { neighbourOf, parentOf } from "../selectors/tree.ts";
import { tidy } from "./records.ts";

/** A text this long is the same one after a small edit. */
const LONG_TEXT = 200;

export function overlap<Item>(a: ReadonlySet<Item>, b: ReadonlySet<Item>): number {
  let shared = 0;
  for (const item of a) if (b.has(item)) shared++;
  return shared / (a.size + b.size - shared || 1);
}

/** A value without what a redesign changes in it: its markup and its white space. */
export function essenceOf(value: Value | undefined, type: KeyType): string {
  const text = asList(value).join(" ");
  return (type === "html" || type === "raw" ? textOfMarkup(text) || text : text).replace(/\s+/g, "");
}

export function sameness(a: string, b: string): number {
  if (a === b) return 1;
  if (Math.min(a.length, b.length) < Math.max(LONG_TEXT, 0.9 * a.length, 0.9 * b.length)) return 0;
  const shingles = (text: string): Set<string> =>
    new Set(Array.from({ length: text.length - 5 }, (_, at) => text.slice(at, at + 6)));
  const shared = overlap(shingles(a), shingles(b));
  return shared >= 0.85 ? shared : 0;
}

/** `0-0-0` for a date, `$0.0` for a price, `Aa` for words; for an address, its folder. */
function patternOf(text: string): string {
  if (/^https?:\/\//.test(text))
    return text
      .replace(/\d+/g, "0")
      .replace(
        /[^/?]*?(\.\w{2,5})?\/?(\?[^=]*=?.*)?$/,
        (_, ending = "", query = "") => `${ending}${String(query).split("=")[0]}`,
      );
  return tidy(text.slice(0, 200))
    .replace(/\p{N}+/gu, "0")
    .replace(/\p{L}[\p{L}\p{M}'’ ]*/gu, "a")
    .replace(/(?:a[^0a]*){2,}/g, "a")
    .slice(0, 12);
}

/** Whether two columns hold the same kind of thing, though none of the same values. */
export function kinship(known: Value[], present: Value[]): number {
  const [a, b] = [known, present].map((values) =>
    spread(values.flatMap((value) => asList(value).slice(0, 1)).map(String), 40),
  ) as [string[], string[]];
  if (a.length === 0 || b.length === 0) return 0;
  const [patterns, others] = [a.map(patternOf), b.map(patternOf)];
  const met = (some: string[], among: string[]): number =>
    some.filter((pattern) => among.includes(pattern)).length / some.length;
  const median = (texts: string[]): number =>
    (texts.map(({ length }) => length).sort((x, y) => x - y)[texts.length >> 1] ?? 0) + 3;
  const variety = (texts: string[]): number => new Set(texts).size / texts.length;
  const sizes = Math.min(median(a), median(b)) / Math.max(median(a), median(b));
  const varieties = Math.min(a.length, b.length) < 3 ? 1 : 1 - Math.abs(variety(a) - variety(b));
  return (0.25 * (met(patterns, others) + met(others, patterns)) + 0.5 * Math.sqrt(sizes)) * (0.5 + 0.5 * varieties);
}

function marksOf(element: Element): Set<string> {
  const { name, attribs } = element;
  const [before, parent] = [neighbourOf(element, "prev"), parentOf(element)];
  const label = before && before.children.length < 4 ? textOfNode(before) : "";
  return new Set([
    `<${name}`,
    `<${name}>`,
    `in ${parent?.name}`,
    ...Object.keys(attribs).map((attribute) => `@${attribute}`),
    ...["id", "itemprop", "property", "name", "rel"].flatMap((attribute) =>
      attribs[attribute] ? `${attribute}=${attribs[attribute]}` : [],
    ),
    ...classesOf(element).flatMap((each) => each.toLowerCase().split(/[-_]+/)),
    ...(/^\D{1,30}$/.test(label) ? [`after ${label}`] : []),
  ]);
}

export function resemblance(a: Element, b: Element): number {
  return overlap(marksOf(a), marksOf(b));
}
