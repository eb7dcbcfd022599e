import type { Element } from "domhandler";
import { BLOCKS } from "../html/text.ts";
import { closest } from "../outline/boxes.ts";
import { type LineBox, isHeading, type Line, type Outline } from "../outline/lines.ts";
import { ATTACHMENT, CLOSING, FURNITURE, isNotice } from "./phrases.ts";

/** The part of a container that is the article. */
export interface Body {
  container: LineBox;
  lines: Line[];
  /** Elements that are no part of it. */
  dropped: Set<LineBox>;
  /** Captions, which stay with their pictures in the markup but would break up the text. */
  captions: Set<LineBox>;
}

const SHORT = 160;
const GROUPS = new Set("div section ul ol dl table header form".split(" "));
const STAMP = /^\D{0,20}(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?日?\s*\d\d?:\d\d|\d{4}-\d\d-\d\d)|^(?:By|Von) \p{Lu}/u;

const sumOf = (lines: Line[]): number => lines.reduce((sum, { prose }) => sum + prose, 0);

export function selectBody(outline: Outline, container: LineBox, headline: Line | undefined): Body {
  const body: Body = { container, lines: [], dropped: new Set(), captions: new Set() };
  const inside = outline.boxes.slice(container.index + 1, container.endIndex);
  const attachments = new Set<LineBox>();
  for (const box of inside) {
    if (box.tag !== "a" || !ATTACHMENT.test((box.node as Element).attribs.href ?? "")) continue;
    for (let outer: LineBox | undefined = box; outer && !attachments.has(outer); outer = outer.parent)
      attachments.add(outer);
  }
  for (const box of inside) {
    const parent = box.parent ?? container;
    if (body.dropped.has(parent) || isClutter(box, container, outline, attachments.has(box))) body.dropped.add(box);
    else if (body.captions.has(parent) || isCaption(box, container)) body.captions.add(box);
  }
  const lines = outline.lines
    .slice(container.first, container.end)
    .filter(({ inner, block }) => ![block, inner].every((box) => body.captions.has(box)))
    .filter(
      (line) => !body.dropped.has(line.block) && !isWhollyIn(line, body.dropped) && !isWhollyIn(line, body.captions),
    )
    .filter(({ size, text }) => size > SHORT || !FURNITURE.test(text));
  body.lines = trimEnd(trimStart(lines, headline), attachments);
  return body;
}

const isWhollyIn = (line: Line, boxes: Set<LineBox>): boolean =>
  boxes.has(line.inner) && !!closest(line.inner, (box) => boxes.has(box) && box.size >= line.size, 5);

function isClutter(box: LineBox, container: LineBox, outline: Outline, hasAttachment: boolean): boolean {
  const { lines } = outline;
  if (box.prose > Math.max(container.prose * 0.5, 150) && box.hint !== "comments") return false;
  if (box.hint === "hidden") return true;
  if (hasAttachment && box.tag === "a") return false;
  const isBlock = BLOCKS.has(box.tag) || box.end > box.first;
  if (box.hint !== "none" && box.hint !== "body" && box.hint !== "caption") {
    // Highlighted code has classes such as "comment", and a sentence may hold a "date" or a "tooltip".
    if (!isBlock)
      return (
        (lines[box.first]?.size ?? 0) < box.size * 2 && !closest(box, ({ tag }) => tag === "pre" || tag === "code", 4)
      );
    return !isEmbeddedPost(box, lines);
  }
  return (
    isControlPanel(box, outline) ||
    (GROUPS.has(box.tag) && !hasAttachment && box.linkSize > box.size * 0.65 && box.prose < 150)
  );
}

/** Many scraps of text in nested divs, as in a video player. */
function isControlPanel(box: LineBox, { lines }: Outline): boolean {
  const count = box.end - box.first;
  if (box.tag !== "div" || count < 10 || count > 100 || box.size > count * 25 || box.prose > box.size / 2) return false;
  const blocks = new Set(lines.slice(box.first, box.end).map(({ block }) => block));
  const holders = new Set([...blocks].filter(({ tag }) => tag === "div").map(({ parent }) => parent));
  return (
    holders.size >= 6 &&
    !lines
      .slice(box.first, box.end)
      .some(({ block }) => block.tag === "p" || closest(block, ({ tag }) => tag === "td" || tag === "pre", 2))
  );
}

/** Wrappers of quoted posts are often called "social". */
function isEmbeddedPost(box: LineBox, lines: Line[]): boolean {
  const first = lines[box.first];
  return (
    box.hint === "clutter" &&
    box.tag !== "aside" &&
    !!first &&
    !!closest(first.block, (quote) => quote.tag === "blockquote" && quote.size > box.size * 0.8, 1)
  );
}

function isCaption(box: LineBox, container: LineBox): boolean {
  if (box.prose > container.prose * 0.5) return false;
  return box.hint === "caption" || (box.tag === "figure" && box.images > 0);
}

function trimStart(lines: Line[], headline: Line | undefined): Line[] {
  const above = headline ? lines.filter(({ index }) => index <= headline.index) : [];
  const rest = sumOf(above) < sumOf(lines) * 0.3 ? lines.slice(above.length) : lines;
  const opening = rest.findIndex(({ prose }) => prose >= SHORT);
  return rest.filter(
    (line, i) =>
      i >= (opening < 0 ? 4 : Math.min(opening + 1, 10)) ||
      !(
        line.text === headline?.text ||
        (line.size < SHORT * 1.5 && isNotice(line)) ||
        (line.size < 100 && STAMP.test(line.text) && !/[。，]/.test(line.text))
      ),
  );
}

function trimEnd(lines: Line[], attachments: Set<LineBox>): Line[] {
  const total = sumOf(lines);
  let seen = 0;
  let end = lines.findIndex((line) => (seen += line.prose) > total * 0.6 && line.size < 60 && CLOSING.test(line.text));
  if (end < 0) end = lines.length;
  for (let line; (line = lines[end - 1]); end--) {
    if (attachments.has(line.inner)) break;
    const isLink = line.linkSize > line.size * 0.7 && !closest(line.block, ({ tag }) => tag === "blockquote", 1);
    if (!isLink && !isHeading(line.block) && !isNotice(line)) break;
  }
  return lines.slice(0, end);
}
