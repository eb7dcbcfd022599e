// A record often holds the same words twice: as text and as HTML, or in a summary. An edit of one is made in the other.
import { diffArrays } from "diff";
import { decodeHTMLAttribute } from "entities/decode";
import { asSource, type Format, type Letters, lettersOf, linesOf, type Splice, spliced } from "./letters.ts";

export interface Content {
  source: string;
  format: Format;
}

export interface ContentEdit {
  before: string;
  after: string;
  format: Format;
}

/** A line of the edited value, by its number before the edit, and what has become of it. */
type LineChange = { line: number; now: string } | { after: number; added: string };

/** In Latin letters. A shorter passage may stand in another field by chance. */
const SHORTEST_PASSAGE = 12;
/** A field that is nothing but the passage is emptied only if it is too long for a name or a source. */
const SHORTEST_QUOTATION = 40;
const SHORTEST_COPY = 80;
const SAMPLED_LINES = 40;
/** Past this many differences, all that lies between the first and the last counts as rewritten. */
const MOST_DIFFERENCES = 1000;
const WORDS = /(?:[\p{Script=Latin}\p{N}]+|\S)\s*/gu;
const ADDRESSES = /\s(?:src|href)="([^"]+)"|\]\(<?([^\s()<>]+)/g;
const IMAGES = /<img\b[^<>]*>|!\[[^[\]]*\]\([^()]*\)/gi;

/** A Han character says as much as two letters. */
const weightOf = (text: string): number => text.length + (text.match(/\p{Script=Han}/gu)?.length ?? 0);

/** Whether `other` is the same content in another form. Two short values may be equal by chance. */
export function isRendering(content: Content, other: Content): boolean {
  const isBesideMarkdown = content.format === "markdown" || other.format === "markdown";
  const plain = (line: string): string => lettersOf(line, "text", isBesideMarkdown).text;
  const lines = linesOf(content.source, content.format).map(plain).filter(Boolean);
  const [own, others] = [lines.join(""), lettersOf(other.source, other.format, isBesideMarkdown).text];
  const sample = lines.filter((_, index) => index % Math.ceil(lines.length / SAMPLED_LINES) === 0);
  if (sample.filter((line) => others.includes(line)).join("").length * 2 <= sample.join("").length) return false;
  if (own.length * 2 <= others.length) return false;
  return lines.length > 1 || content.format !== other.format || weightOf(own) >= SHORTEST_COPY;
}

/** Makes every change of an edit in another rendering of the content, and leaves the rest of its markup as it is. */
export function mirrored(edit: ContentEdit, other: Content): string | null {
  const isBesideMarkdown = edit.format === "markdown" || other.format === "markdown";
  const plain = (text: string): string => lettersOf(text, "text", isBesideMarkdown).text;
  const letters = lettersOf(other.source, other.format, isBesideMarkdown);
  const lines = linesOf(edit.before, edit.format);
  const places = placesOf(lines.map(plain), letters.text);
  const splices = changesOf(lines, linesOf(edit.after, edit.format)).flatMap((change): Splice[] => {
    if ("added" in change) {
      const previous = places.findLastIndex((place, line) => line <= change.after && place >= 0);
      const last = (places[previous] ?? 0) + plain(lines[previous] ?? "").length - 1;
      return [lineAfter(letters.ends[last], change.added, other)];
    }
    const [line = "", place = -1] = [lines[change.line], places[change.line]];
    if (place < 0) return [];
    const end = place + plain(line).length;
    const offsetOf = (text: string): number => {
      const letter = place + plain(text).length;
      return (letter < end ? letters.starts[letter] : letters.ends[end - 1]) ?? 0;
    };
    return wordChanges(line, change.now).map(({ start, end, insert }) => ({
      start: offsetOf(line.slice(0, start)),
      end: offsetOf(line.slice(0, end)),
      insert: asSource(insert, other.format),
    }));
  });
  const gone = goneAddresses(edit);
  const isGone = (image: string): boolean => addressesIn(image).some((address) => gone.has(address));
  const result = splices.length > 0 ? spliced(other.source, other.format, splices) : other.source;
  return other.format === "text" ? result : result?.replace(IMAGES, (image) => (isGone(image) ? "" : image)) || null;
}

/** The passages that an edit has taken out, and that stand nowhere else in the edited value. */
export function cutPassages({ before, after, format }: ContentEdit): string[] {
  const lines = linesOf(before, format);
  const rest = lettersOf(after, format, true).text;
  return changesOf(lines, linesOf(after, format))
    .flatMap((change) => {
      if ("added" in change) return [];
      const line = lines[change.line] ?? "";
      const erased = wordChanges(line, change.now).filter(({ insert }) => insert === "");
      return erased.map(({ start, end }) => lettersOf(line.slice(start, end), "text", true).text);
    })
    .filter((passage) => weightOf(passage) >= SHORTEST_PASSAGE && !rest.includes(passage));
}

/** Takes passages out of a value that quotes them, whole or, as a summary does, up to where it breaks off. */
export function withoutPassages({ source, format }: Content, passages: string[]): string | null {
  const letters = lettersOf(source, format, true);
  const splices = passages.flatMap((passage) => quotationsOf(passage, letters));
  const result = splices.length > 0 ? spliced(source, format, splices) : source;
  return result === null && weightOf(letters.text) < SHORTEST_QUOTATION ? source : result;
}

function quotationsOf(passage: string, { text, starts, ends }: Letters): Splice[] {
  const at = (from: number, to: number): Splice => ({ start: starts[from] ?? 0, end: ends[to - 1] ?? 0, insert: "" });
  const found: Splice[] = [];
  for (let from = text.indexOf(passage); from >= 0; from = text.indexOf(passage, from + passage.length))
    found.push(at(from, from + passage.length));
  const from = text.lastIndexOf(passage.slice(0, SHORTEST_PASSAGE));
  const tail = text.slice(from).replace(/[.…]+$/, "");
  if (found.length === 0 && from >= 0 && passage.startsWith(tail)) found.push(at(from, text.length));
  return found;
}

/** The addresses of the images and links that an edit has taken out. */
export function goneAddresses({ before, after }: ContentEdit): Set<string> {
  const kept = new Set(addressesIn(after));
  return new Set(addressesIn(before).filter((address) => !kept.has(address)));
}

function addressesIn(source: string): string[] {
  return Array.from(source.matchAll(ADDRESSES), ([, html, markdown = ""]) => decodeHTMLAttribute(html ?? markdown));
}

/** Where each line begins in the other's letters, or -1. Lines are sought in order, since some repeat. */
function placesOf(lines: string[], letters: string): number[] {
  let position = 0;
  return lines.map((line) => {
    if (line === "") return -1;
    const place = letters.indexOf(line, position);
    if (place >= 0) position = place + line.length;
    return place >= 0 ? place : letters.indexOf(line);
  });
}

interface Difference {
  /** The place of the first removed item. */
  at: number;
  removed: string[];
  added: string[];
}

function differences(before: string[], after: string[]): Difference[] {
  const parts = diffArrays(before, after, { maxEditLength: MOST_DIFFERENCES });
  if (!parts) return [{ at: 0, removed: before, added: after }];
  const found: Difference[] = [];
  let [at, open] = [0, undefined as Difference | undefined];
  for (const { added, removed, value } of parts) {
    if (!added && !removed) open = undefined;
    else if (!open) found.push((open = { at, removed: [], added: [] }));
    if (open) open[added ? "added" : "removed"] = value;
    if (!added) at += value.length;
  }
  return found;
}

/** A new line that begins or ends as a removed one did is that line, reworded. */
function changesOf(before: string[], after: string[]): LineChange[] {
  return differences(before, after).flatMap(({ at, removed, added }) => {
    const changes = removed.map((_, index) => ({ line: at + index, now: "" }));
    const insertions: LineChange[] = [];
    let next = 0;
    for (const text of added) {
      const scores = removed.slice(next, next + SAMPLED_LINES).map((line) => sharedEnds(line, text));
      const best = Math.max(0, ...scores);
      const change = best > 1 ? changes[next + scores.indexOf(best)] : undefined;
      if (change) [change.now, next] = [text, change.line - at + 1];
      else insertions.push({ after: at + next - 1, added: text });
    }
    return [...changes, ...insertions];
  });
}

function sharedEnds(a: string, b: string): number {
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return head + tail;
}

/** With offsets in `before`. */
function wordChanges(before: string, after: string): Splice[] {
  const words = before.match(WORDS) ?? [];
  return differences(words, after.match(WORDS) ?? []).map(({ at, removed, added }) => {
    const start = words.slice(0, at).join("").length;
    return { start, end: start + removed.join("").length, insert: added.join("") };
  });
}

/** A new line after the one that ends at an offset, or else before all. */
function lineAfter(offset: number | undefined, line: string, { source, format }: Content): Splice {
  const text = asSource(line, format);
  const at = (place: number, insert: string): Splice => ({ start: place, end: place, insert });
  const gap = format === "markdown" ? "\n\n" : "\n";
  if (offset === undefined) return at(0, format === "html" ? `<p>${text}</p>` : text + gap);
  if (format !== "html") return at(`${source}\n`.indexOf("\n", offset), gap + text);
  const [closing, name] = /^(?:\s*<\/\w+>)*?\s*<\/(p|h\d|div|li|table)>/i.exec(source.slice(offset)) ?? [];
  if (closing === undefined) return at(offset, `<br>${text}`);
  return at(offset + closing.length, name === "li" ? `<li>${text}</li>` : `<p>${text}</p>`);
}
