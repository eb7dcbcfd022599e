import type { Element, ParentNode } from "domhandler";
import { isElement } from "../html/nodes.ts";
import { hintOf, isHidden, namesOf } from "../outline/hints.ts";
import type { Metadata } from "./metadata.ts";
import { closest } from "../outline/boxes.ts";
import { type LineBox, collapse, isHeading, type Line, type Outline, sizeOf, squash } from "../outline/lines.ts";

export interface Headline {
  text: string;
  /** Its last line on the page. */
  line: Line;
}

const SEPARATOR = /\s+[-|–—·•»:/~]{1,2}\s+|\s*[|｜_]\s*|(?<=\p{sc=Han}|[）》”！？)])\s*-+\s*|-+(?=\p{sc=Han})/u;
const STAMP = /(?:时间|日期|来源|作者)\s?[:：]/;
const DOMAIN = /^[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|info)$/;
const MAX_LENGTH = 250;

const declaredTitles = (metadata: Metadata): string[] =>
  [
    ...metadata.tags("articletitle citation_title og:title twitter:title").slice(0, 4),
    ...metadata.linked("headline").slice(0, 1),
    metadata.title,
  ].filter(Boolean);

const headingOf = ({ inner }: Line): LineBox | undefined => closest(inner, isHeading, 3);
const isMain = (line: Line): boolean => headingOf(line)?.tag === "h1";
const isNamedTitle = ({ inner }: Line): boolean =>
  !!closest(
    inner,
    (box) =>
      !!box.tag && box.size < 400 && /tit(?:le|el|\b)|headline|biaoti|\bbt\b/i.test(namesOf(box.node as Element)),
    2,
  );

/** A heading may hold an edit link, a permalink or a badge for screen readers. */
function titleText({ nodes, block, text }: Line): string {
  if (nodes.length === 1 || nodes.length > 30 || !isHeading(block)) return text;
  const isExtra = (node: ParentNode | null, levels: number): boolean =>
    !!node &&
    node !== block.node &&
    levels > 0 &&
    isElement(node) &&
    (hintOf(node) === "clutter" || isHidden(node) || isExtra(node.parent, levels - 1));
  const own = nodes.filter(({ parent, data }) => !/^[¶#§]$/.test(data) && !isExtra(parent, 3));
  return collapse(own.map(({ data }) => data).join("")) || text;
}

/** A heading that `<br>` breaks is still one headline. */
function headlineAt(line: Line, { lines }: Outline): Headline {
  const heading = headingOf(line);
  const parts =
    heading === line.block && heading.end - heading.first <= 3
      ? lines.slice(heading.first, heading.end).filter(({ block }) => block === heading)
      : [line];
  return { text: parts.map(titleText).join(" "), line: parts.at(-1) ?? line };
}

/**
 * A heading may also hold a kicker, a date or a subtitle, each in an element of its own, or end in the site's name.
 * What is left is the headline if the page declares just that.
 */
export function withoutExtras({ text, line }: Headline, { lines }: Outline, metadata: Metadata): Headline {
  const declared = declaredTitles(metadata).flatMap((title) => [title, withoutSite(title, metadata)].map(squash));
  const heading = headingOf(line);
  const own = heading && heading.end - heading.first <= 3 ? lines.slice(heading.first, heading.end) : [line];
  const pieces = own.flatMap(({ nodes }) => nodes.map(({ data }) => collapse(data))).filter(Boolean);
  const isWhole = metadata.tags("og:title").some((title) => squash(title).includes(squash(text)));
  const main = isWhole
    ? undefined
    : pieces.find((piece) => piece.length > text.length / 2 && declared.includes(squash(piece)));
  return { text: withKicker(withoutLastPart(main ?? text, metadata.siteNames.map(squash)), metadata), line };
}

/** A subject may be set above the heading. It belongs to the headline if both of the page's declarations have it. */
function withKicker(heading: string, metadata: Metadata): string {
  const [shared = "", linked = ""] = [metadata.tags("og:title")[0], metadata.linked("headline")[0]];
  const rest = /^[^:]{3,40}: (.+)$/.exec(linked)?.[1];
  return rest && shared === linked && squash(rest) === squash(heading) ? linked : heading;
}

function withoutLastPart(title: string, names: string[]): string {
  const [, rest, last = ""] = /^(.{10,})\s[-|–—·•»/]\s(.+)$/.exec(title) ?? [];
  return rest && names.includes(squash(last)) ? rest : title;
}

/** The share of a title's three-letter pieces that a text has too. Titles are often reworded for search engines. */
function overlap(text: string, title: string): number {
  let shared = 0;
  for (let i = 0; i + 3 <= title.length; i++) if (text.includes(title.slice(i, i + 3))) shared++;
  return shared / Math.max(title.length - 2, 12);
}

/** The line of the page that repeats most of a declared title, and looks most like a headline. */
export function matchHeadline(outline: Outline, metadata: Metadata): Headline | undefined {
  const titles = declaredTitles(metadata).map((title) => ({
    whole: squash(title),
    core: squash(withoutSite(title, metadata)),
  }));
  const sites = metadata.siteNames.map(squash);
  let best: Headline | undefined;
  let bestScore = 0.5;
  for (const line of outline.lines) {
    if (line.text.length > MAX_LENGTH || line.size < 3) continue;
    const heading = headingOf(line);
    if (!heading && line.linkSize > line.size / 2 && !isNamedTitle(line)) continue;
    const headline = headlineAt(line, outline);
    const text = squash(headline.text);
    let match = 0;
    for (const { whole, core } of text ? titles : []) {
      if (whole.includes(text) && (core.includes(text) || text.includes(core) || whole.startsWith(text)))
        match = Math.max(match, Math.min(1, text.length / core.length));
      else if (heading && text.includes(core)) match = Math.max(match, (0.9 * core.length) / text.length);
      else if (heading?.tag === "h1" && text.length > 15) match = Math.max(match, 0.7 * overlap(text, core));
    }
    if (heading?.tag === "h1" && line.linkSize === 0 && squash(metadata.title.split(SEPARATOR, 1)[0] ?? "") === text)
      match = Math.max(match, 0.6);
    if (match < 0.3 || sites.includes(text) || DOMAIN.test(headline.text)) continue;
    const look = heading ? (heading.tag === "h1" ? 0.6 : 0.3) : isNamedTitle(line) ? 0.2 : 0;
    const isAside = closest(line.inner, ({ hint }) => hint === "clutter" || hint === "hidden", 3);
    const score = match + look - (isAside ? 0.25 : 0) - (line.linkSize > 0 ? 0.05 : 0);
    if (score > bestScore) [best, bestScore] = [headline, score];
  }
  return best;
}

/** The heading that stands right above a Chinese by-line. */
function aboveStamp({ lines }: Outline, from: number, to: number): Line | undefined {
  const near = lines.slice(from, to + 1);
  const stamp = near.findIndex(({ text }) => STAMP.test(text));
  const above = near
    .slice(Math.max(0, stamp - 2), Math.max(0, stamp))
    .filter((line) => line.linkSize === 0 && line.size >= 12 && line.text.length <= 100);
  return above.find(headingOf) ?? above.find(isNamedTitle) ?? above.findLast(({ text }) => !/[:：>。]/.test(text));
}

/** A page's title may name only its site or its column, and then matches a short banner above the headline. */
function isBanner(matched: Line, below: Line): boolean {
  const gap = below.index - matched.index;
  return matched.size <= 45 && (gap > 4 || (gap > 1 && below.size > matched.size && !isMain(matched)));
}

/** Whether the main heading above a text is its headline, though another line is more like the declared title. */
function outranks(main: Line, { line, text }: Headline, start: number): boolean {
  // The match is then a teaser for another story, well inside or below the text.
  if (line.index > start + 20 && main.index > start - 10 && main.linkSize === 0) return true;
  if (isMain(line) && line.index > start - 100) return false;
  if (main.index > line.index) return main.index > line.index + 3;
  // A title for search engines often repeats the first subheading. A logo would be on another subject.
  return main.linkSize === 0 && main.size > line.size && overlap(squash(main.text), squash(text)) > 0.4;
}

/** The headline of a body that starts at some line: a main heading just above it beats a weak match further off. */
export function chooseHeadline(
  outline: Outline,
  metadata: Metadata,
  matched: Headline | undefined,
  start: number,
): Headline | undefined {
  const stamped = aboveStamp(outline, Math.max(start - 12, (matched?.line.index ?? -1) + 1), start);
  if (stamped && (!matched || isBanner(matched.line, stamped))) return headlineAt(stamped, outline);
  const sites = metadata.siteNames.map(squash);
  const near = outline.lines
    .slice(Math.max(0, start - 60), start + 1)
    .reverse()
    .filter(
      (line) =>
        line.size >= 4 &&
        line.text.length <= MAX_LENGTH &&
        !sites.includes(squash(line.text)) &&
        !DOMAIN.test(line.text),
    )
    .filter(({ inner }) => !closest(inner, ({ hint }) => hint !== "none" && hint !== "body" && hint !== "credits", 2));
  const main = near.find((line) => isMain(line) && line.linkSize < line.size);
  if (matched && !(main && main.size > 20 && outranks(main, matched, start))) return matched;
  // With no main heading, a page's own declaration is safer than a guess, unless it names only the site.
  const isDeclared = metadata.tags("articletitle og:title").length > 0;
  const guesses = isDeclared
    ? []
    : near.filter((line) => start - line.index < 12 && line.size >= 12 && !/\d:\d\d|[:：].*[:：]/.test(line.text));
  const line = main ?? guesses.find(headingOf) ?? guesses.find(isNamedTitle);
  return line && headlineAt(line, outline);
}

/** "Story - Section - Site" gives "Story". */
function withoutSite(title: string, metadata: Metadata): string {
  const sites = metadata.siteNames.map(squash);
  const parts = title.split(SEPARATOR).filter((part) => part && !sites.includes(squash(part)));
  const longest = parts.reduce((a, b) => (sizeOf(b) > sizeOf(a) ? b : a), "");
  return parts[0] && sizeOf(parts[0]) > sizeOf(longest) / 2.5 ? parts[0] : longest || title;
}

/** The names that a site goes by, squashed for comparing. */
export function siteNamesOf(metadata: Metadata): string[] {
  const parts = metadata.title.split(SEPARATOR);
  return [...metadata.siteNames, ...(parts.length > 1 ? parts.slice(-1) : [])].map(squash);
}

export function declaredTitle(metadata: Metadata): string | undefined {
  const title = metadata.tags("articletitle")[0] ?? metadata.linked("headline")[0];
  const [other] = declaredTitles(metadata);
  return title ?? (other && withoutSite(other, metadata));
}
