import { distance } from "fastest-levenshtein";
import type { Markers } from "../../rdf/plan.ts";

const LOOKED_BACK = 400;
const LONGEST_MARKER = 120;
const NAMING = /\b(?:class|id|itemprop|property|name|rel)=/;

/** What differs from record to record becomes `(*)`: the values of most attributes, and the white space of the layout. */
function generalise(source: string, keepsText: boolean): string {
  const general = source
    .replace(
      /\b(?!(?:class|itemprop|property|name|rel)=)([\w:-]+)=(?:"[^"]*"|'[^']*')(?:\s+(?!class=)[\w:-]+=(?:"[^"]*"|'[^']*'))*/g,
      (all, name: string) => (name === "id" && !/\d/.test(all) ? all : "(*)"),
    )
    .replace(/>([^<>]+)</g, (all, text: string) => (keepsText && text.trim() ? all : ">(*)<"));
  return general
    .replace(/\s*\n\s*/g, "(*)")
    .replace(/(?:\s*\(\*\)\s*)+/g, "(*)")
    .replace(/^\(\*\)|\(\*\)$/g, "")
    .replace(/(<\w+)\(\*\)/g, "$1 (*)");
}

/** Markers that may cut a stretch out of some source, and its like out of other rows, each at a cost. They are not yet tried. */
export function markersAround(
  source: string,
  from: number,
  to: number,
  old: Markers = {},
): { cut: Markers; cost: number }[] {
  const before = source.slice(Math.max(0, from - LOOKED_BACK), from);
  const beginnings = [
    ...before.matchAll(/<(?=[\w/])|\b[\w-]+=["']|(?<=>)[^<>\s][^<>]*$|["']?[\w-]+["']?\s*[:=]\s*["']?$/g),
  ]
    .map(({ index }) => before.slice(index))
    .slice(-14);
  const named = beginnings.flatMap((text) =>
    NAMING.test(text.slice(0, 10)) ? text.replace(/^(\w+=["'][^"'\s]+["'\s])[^<>]+>/, "$1(*)>") : [],
  );
  const starts = new Set(
    [...beginnings, ...named]
      .flatMap((text) => [generalise(text, true), generalise(text, false)])
      .filter((start) => start.length > 1 && start.length <= LONGEST_MARKER),
  );
  const after = source.slice(to, to + 100);
  const ends = [
    ...new Set([
      old.end,
      /^(?:<\/[\w-]+>|["']|\s*<|[^<\s]{1,4})/.exec(after)?.[0].trim(),
      /^(?:<\/[\w-]+>\s*){2}/.exec(after)?.[0].trim().replace(/\s+/g, "(*)"),
    ]),
  ];
  const likeness = (start: string): number =>
    1 - distance(start, old.start ?? "") / Math.max(start.length, old.start?.length ?? 0);
  // A marker without a name or a label in it would take a neighbour's value in a row that lacks its own.
  const isTelling = (start: string): boolean =>
    NAMING.test(start) || /<(?:h\d|time|img|title)\b|\p{L}[:：]|(?:href|src)=["']$/u.test(start);
  const costOf = (start: string): number =>
    2 +
    (isTelling(start) ? 0 : 3) +
    start.split("(*)").length / 3 +
    start.length / 60 +
    (/\d\d/.test(start.replace(/class=\S+/g, "")) ? 4 : 0) -
    2 * likeness(start);
  return [...starts].flatMap((start) =>
    ends.flatMap((end, rank) => (end ? { cut: { start, end }, cost: costOf(start) + rank / 4 } : [])),
  );
}
