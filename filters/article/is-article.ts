import type { Body } from "./body.ts";
import { closest, contains } from "../outline/boxes.ts";
import type { LineBox, Line, Outline } from "../outline/lines.ts";

interface Evidence {
  /** The page declares an article, or has a date beside its headline. */
  isAnnounced: boolean;
  headline: Line | undefined;
}

const FEEDS = new Set(["rss", "feed", "rdf:RDF"]);
const isTeaser = ({ hint }: LineBox): boolean => hint === "teaser";
const totalSize = (parts: { size: number }[]): number => parts.reduce((sum, { size }) => sum + size, 0);

/** Tells an article from the longest text on a list, a form or an error page. */
export function isArticle(
  { boxes }: Outline,
  { lines, container }: Body,
  { isAnnounced, headline }: Evidence,
): boolean {
  // Plain text and JSON parse to a bare html, head and body.
  if (
    closest(container, isTeaser, 2) ||
    FEEDS.has(boxes[1]?.tag ?? "") ||
    (boxes.length <= 4 && boxes.at(-1)?.tag === "body")
  )
    return false;
  const size = totalSize(lines);
  const prose = lines.reduce((sum, line) => sum + line.prose, 0);
  const linkSize = lines.reduce((sum, line) => sum + line.linkSize, 0);
  // A table or a list of names has no sentences.
  const isTabular = !!headline && size >= (isAnnounced ? 150 : 600) && linkSize < size * 0.1;
  if (isAnnounced) {
    if (
      container.hint === "body" &&
      (size > linkSize || container.images > 0 || lines.some(({ text }) => /\.\w{3,4}\b|附件/.test(text)))
    )
      return true;
    return isTabular || (prose >= 30 && (linkSize < size * 0.6 || prose >= 200));
  }
  const teasers = boxes.filter(isTeaser);
  const followsHeadline = !!headline && lines.length >= 3 && (lines[0]?.index ?? 0) - headline.index <= 3;
  const isList =
    (!followsHeadline && totalSize(teasers) > size * 3) ||
    totalSize(teasers.filter((box) => contains(container, box))) > size * 0.8;
  return !isList && (isTabular || (prose >= 250 && prose > size * 0.3));
}
