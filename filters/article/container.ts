import type { Element } from "domhandler";
import { closest, contains } from "../outline/boxes.ts";
import { type LineBox, isDataCell, isHeading, type Line, type Outline } from "../outline/lines.ts";
import { isNotice } from "./phrases.ts";

/** How much text counts inside an element with each hint. Hints can be wrong, so none is final. */
const TRUST = {
  none: 1,
  body: 1,
  credits: 0.5,
  caption: 0.4,
  clutter: 0.25,
  hidden: 0.2,
  comments: 0.05,
  teaser: 0.05,
};
/** Elements that are parts of a text, never the whole. */
const PARTS = new Set("p li ul ol dl blockquote pre tr tbody thead h1 h2 h3 h4 h5 h6".split(" "));
/** The share of a paragraph's worth that goes to the element around it, and to the next ones out. */
const SHARES = [1, 0.5, 0.25];

const shapeOf = ({ tag, node }: LineBox): string =>
  `${tag} ${(node as Element).attribs.class?.trim().split(/\s/, 1)[0] ?? ""}`;

/** Marks runs of like siblings that are each a linked title and a short summary. */
export function markTeasers({ boxes, lines }: Outline): void {
  function isTeaser({ parent, tag, first, end, prose, linkSize }: LineBox): boolean {
    const count = end - first;
    if (!parent || count < 2 || count > 12 || prose > 700 || linkSize < 12 || tag === "tr" || tag === "p") return false;
    const opening = lines.slice(first, Math.min(end, first + 4));
    const title = opening.find((line) => line.linkSize >= Math.max(12, 0.9 * line.size) || line.prose > 80);
    return title !== undefined && title.prose <= 80;
  }
  for (const run of runsOf(boxes.filter(isTeaser), 3)) for (const box of run) box.hint = "teaser";
}

/** A run of plain paragraphs is text, even if each has a class such as "subscriber-only". */
export function clearParagraphs({ boxes }: Outline): void {
  const isParagraph = ({ hint, tag, prose, linkSize, first, end }: LineBox): boolean =>
    (hint === "clutter" || hint === "hidden") &&
    tag !== "li" &&
    end - first === 1 &&
    prose >= 80 &&
    linkSize < prose / 3;
  for (const run of runsOf(boxes.filter(isParagraph), 4)) for (const box of run) box.hint = "none";
}

/** Groups of siblings that are marked up alike. */
function runsOf(boxes: LineBox[], least: number): LineBox[][] {
  const runs = new Map<string, LineBox[]>();
  for (const box of boxes) {
    const key = `${box.parent?.index} ${shapeOf(box)}`;
    const run = runs.get(key) ?? [];
    run.push(box);
    runs.set(key, run);
  }
  return [...runs.values()].filter(({ length }) => length >= least);
}

/** Finds the element that holds the article: the densest cluster of paragraphs, widened over any parts beside it. */
export function findContainer(outline: Outline, headline: Line | undefined): LineBox | undefined {
  const core = densest(outline, headline);
  // A notice may be only a picture or a few words, which any footer would outweigh.
  if (headline && (core?.prose ?? 0) < 400) {
    const named = outline.boxes.findLast(
      (box) =>
        box.hint === "body" &&
        box.first > headline.index &&
        box.first < headline.index + 15 &&
        box.images + box.size > 0,
    );
    if (
      named &&
      (!core || contains(core, headline.block) || core.index >= named.endIndex || core.endIndex <= named.index)
    )
      return named;
  }
  return core && widen(core, outline, headline);
}

function densest({ boxes, lines }: Outline, headline: Line | undefined): LineBox | undefined {
  const trust = new Float64Array(boxes.length).fill(1);
  for (const box of boxes) {
    if (!box.parent) continue;
    const inherited = trust[box.parent.index] ?? 1;
    const own = headline && contains(box, headline.block) ? 1 : TRUST[box.hint];
    trust[box.index] = box.hint === "body" && inherited >= TRUST.hidden ? 1 : Math.min(inherited, own);
  }
  const scores = new Float64Array(boxes.length);
  let distance = 0;
  for (const line of lines) {
    let worth = line.prose * (trust[line.inner.index] ?? 1) * (isNotice(line) ? 0.1 : 1);
    // An article starts at its headline, and what stands far below is more likely something else.
    if (headline && line.index < headline.index) worth *= 0.25;
    else if (headline) {
      distance += worth + 10;
      worth *= 0.3 + 0.7 / (1 + distance / 2500);
    }
    let box = holderOf(line);
    for (const share of SHARES) {
      if (!box) break;
      scores[box.index] = (scores[box.index] ?? 0) + worth * share;
      box = outerOf(box);
    }
  }
  let best: LineBox | undefined;
  let bestScore = 0;
  for (const box of boxes) {
    const score =
      (scores[box.index] ?? 0) * (1 - (0.8 * box.linkSize) / (box.size + 1)) * (box.hint === "body" ? 1.5 : 1);
    if (score > bestScore) [best, bestScore] = [box, score];
  }
  return best;
}

/** The element that has a line as one of its paragraphs. */
function holderOf({ block }: Line): LineBox | undefined {
  return (
    closest(
      isDataCell(block) ? (block.parent ?? block) : block,
      (box) => !PARTS.has(box.tag) && box.end - box.first > 1,
      11,
    ) ??
    block.parent ??
    block
  );
}

/** The next element out that holds anything more. */
function outerOf(box: LineBox): LineBox | undefined {
  return closest(box, ({ size }) => size > box.size, 11);
}

function widen(core: LineBox, outline: Outline, headline: Line | undefined): LineBox {
  const { boxes, lines } = outline;
  const isAside = new Uint8Array(boxes.length);
  for (const box of boxes)
    if (box.parent && !contains(box, core))
      isAside[box.index] = isAside[box.parent.index] || (box.hint !== "none" && box.hint !== "body") ? 1 : 0;

  const paragraphs = new Set(
    lines
      .slice(core.first, core.end)
      .filter(({ prose }) => prose >= 80)
      .map(settingOf),
  );
  let [best, inner] = [core, core];
  let [gain, size] = [0, core.prose];
  for (let box = core.parent; box; inner = box, box = box.parent) {
    // An <article> is complete in itself.
    if (inner.tag === "article" && headline && contains(inner, headline.block)) break;
    for (const line of [...lines.slice(box.first, inner.first), ...lines.slice(inner.end, box.end)]) {
      if (isAside[line.inner.index] || isNotice(line)) gain -= line.size * 0.02;
      else if (headline && line.index <= headline.index && headline.index < core.end) gain -= line.size * 0.2;
      else if (line.prose >= 40 && paragraphs.has(settingOf(line))) gain += line.prose * 2;
      else if (!isHeading(line.block))
        gain += line.prose * (core.hint === "body" ? 0.3 : 0.7) - (line.size - line.prose) * 0.5;
    }
    if (gain > size * 0.2) [best, size, gain] = [box, size + gain / 2, 0];
  }
  return best;
}

/** The parts of one text are marked up alike. */
function settingOf({ block }: Line): string {
  const { parent } = block;
  if (!parent?.parent) return "";
  const shapes = [block, parent].map(shapeOf);
  if (/paragraph/i.test(shapeOf(block))) return shapeOf(block);
  // Bare markup says nothing unless the parts are also close in the tree.
  return shapes.join(">") + (shapes.every((shape) => shape.endsWith(" ")) ? parent.parent.index : "");
}
