// The features of each line that need no model.
import type { Element } from "domhandler";
import { wordsOfNames } from "../../outline/hints.ts";
import { type Metadata, plain } from "../../article/metadata.ts";
import { closest, contains } from "../../outline/boxes.ts";
import { type LineBox, isHeading, type Line } from "../../outline/lines.ts";
import { CLOSING, FURNITURE, isNotice } from "../../article/phrases.ts";
import type { Survey } from "../../article/survey.ts";
import { groupBy } from "../../outline/runs.ts";
import { isWithin, type Layout, linesIn, type Part } from "./layout.ts";
import { type Mark, marksOf } from "./marks.ts";
import type { PostBoxes } from "./posts.ts";
import { cached, ratio, type Table, tableOf } from "./table.ts";
import { endingOf, type Letters, lettersOf, shareIn, vocabularyOf } from "./text.ts";

const TAGS = ["p", "li", "div", "td", "h1"];
const sumOf = <Item>(items: Item[], valueOf: (item: Item) => number): number =>
  items.reduce((sum, item) => sum + valueOf(item), 0);
const levelOf = ({ inner }: Line): number => Number(closest(inner, isHeading, 2)?.tag[1] ?? 0);
/** The same for the lines that play one part in a template, such as the names in a grid of products. */
export const slotOf = ({ blocks }: Layout, { index }: Line): number => blocks[index]?.path ?? 0;

/** 0 outside a link, then: to a place on the page, to a script or a mailbox, relative, absolute. */
function targetOf({ inner }: Line): number {
  const href = (closest(inner, ({ tag }) => tag === "a", 7)?.node as Element | undefined)?.attribs.href;
  if (href === undefined) return 0;
  return href.startsWith("#") ? 1 : /^(?:https?:)?\/\//.test(href) ? 4 : /^\w+:/.test(href) ? 2 : 3;
}

/** What the page says of itself to search engines. */
function summariesOf(metadata: Metadata): string[] {
  const linked = metadata.things
    .slice(0, 20)
    .flatMap(({ description }) => (typeof description === "string" ? plain(description.slice(0, 3000)) : []));
  return [...new Set([...metadata.tags("description og:description"), ...linked])];
}

/** Whether a line's opening words are in the page's summary, and how near it is to the first such line. */
function summaryFeatures({ metadata }: Survey, { lines, blocks, size }: Layout): (line: Line) => number[] {
  const summary = summariesOf(metadata).join(" ").slice(0, 10_000);
  const isQuoted = lines.map(({ text, size }) => size >= 30 && summary.includes(text.slice(0, 40)));
  const anchor = lines.find(({ index, prose }) => isQuoted[index] && prose >= 40)?.index;
  const shareAround = sharesAround(anchor ?? 0, size);
  return ({ index }) =>
    anchor === undefined
      ? [Number(isQuoted[index]), -1000, 2]
      : [Number(isQuoted[index]), index - anchor, shareAround(blocks[index] as Part)];
}

/** The share of the page's text in the smallest element that holds both a part and a certain line. */
function sharesAround(line: number, pageSize: number): (part: Part) => number {
  const from = cached((part: Part): number => {
    let around = part;
    while (around.outer && !(around.box.first <= line && line < around.box.end)) around = around.outer;
    return around.box.size / pageSize;
  });
  return (part) => from(part.outer ?? part);
}

/** A line's own text, and how much it has in common with the page's title and running text. */
function textFeatures({ metadata, headline }: Survey, { lines }: Layout): (line: Line) => number[] {
  const letters = lines.map(({ text }) => lettersOf(text));
  const title = vocabularyOf([lettersOf(`${metadata.title} ${headline?.text ?? ""}`)]);
  const summary = vocabularyOf(summariesOf(metadata).map(lettersOf));
  const prose = vocabularyOf(letters.filter((_, i) => (lines[i]?.prose ?? 0) >= 60));
  const copies = groupBy(lines, ({ text }) => text);
  const patterns = groupBy(lines, ({ text }) => (text.length < 60 ? text.replace(/\d+/g, "0") : text));
  const patternCounts = new Uint32Array(lines.length);
  for (const same of patterns.values()) for (const { index } of same) patternCounts[index] = same.length;
  return (line) => {
    const { text, size, index } = line;
    const own = letters[index] as Letters;
    const same = copies.get(text) ?? [];
    return [
      size,
      line.linkSize / size,
      line.prose / size,
      line.nodes.length,
      own.digits / size,
      own.capitals / size,
      own.symbols / size,
      own.stops,
      own.commas / size,
      endingOf(line),
      Number(isNotice(line)),
      Number(size < 160 && FURNITURE.test(text)),
      shareIn(own, title),
      shareIn(own, summary),
      shareIn(own, prose, line.prose >= 60 ? 2 : 1),
      shareIn(own, prose, 5),
      same.length,
      index - (same[0]?.index ?? index),
      patternCounts[index] ?? 0,
      levelOf(line),
      TAGS.indexOf(line.block.tag),
      Number(line.block.tag === "p"),
      Number(/^(?:b|strong)$/.test(line.inner.tag)),
      Number(/^(?:i|em|small)$/.test(line.inner.tag)),
      targetOf(line),
      linesIn(line.block),
      line.block.images,
    ];
  };
}

/** An element around a line. */
function partFeatures({ headline }: Survey, { size, totals }: Layout): (part: Part) => number[] {
  const prose = totals.prose.between(0, Infinity);
  return cached(({ box, twins }) => {
    const count = linesIn(box);
    return [
      count,
      box.size / size,
      ratio(box.prose, prose),
      ratio(box.linkSize, box.size),
      ratio(box.prose, box.size),
      ratio(box.size, count),
      ratio(box.images, count),
      ratio(box.endIndex - box.index, box.size),
      ratio(totals.headings.in(box), count),
      twins.length,
      Number(!!headline && contains(box, headline.line.block)),
    ];
  });
}

/** The lines in the same slot, and the run of records that a line is in. */
function repetitionFeatures(layout: Layout): (line: Line) => number[][] {
  const { lines, blocks, size, totals } = layout;
  const slots = groupBy(lines, (line) => slotOf(layout, line));
  const largest = [...slots.values()].reduce(
    (most, slot) =>
      Math.max(
        most,
        sumOf(slot, (line) => line.size),
      ),
    0,
  );
  const isPlain = ({ index }: Line): boolean =>
    !(["nav", "footer", "hidden", "dialog"] as const).some((mark) => isWithin(blocks[index] as Part, mark, 0.5));
  const plainSizes = [...slots.values()]
    .map((slot) => sumOf(slot.filter(isPlain), (line) => Math.min(line.size, 400)))
    .sort((a, b) => b - a);
  const ofSlot = cached((slot: Line[]) => {
    const total = sumOf(slot, (line) => line.size);
    const mean = total / slot.length;
    return [
      slot.length,
      total / size,
      total / largest,
      ratio(total, plainSizes[0] ?? 0),
      ratio(total, plainSizes[3] ?? 0),
      sumOf(slot, ({ index }) => Math.min(1, totals.prices.between(index - 2, index + 5))) / slot.length,
      mean,
      sumOf(slot, (line) => Math.abs(line.size - mean)) / total,
      sumOf(slot, (line) => line.linkSize) / total,
      sumOf(slot, (line) => line.prose) / total,
      new Set(slot.map(({ text }) => text)).size / slot.length,
      new Set(slot.map(({ block }) => block.parent)).size,
      ((slot.at(-1)?.index ?? 0) - (slot[0]?.index ?? 0)) / lines.length,
    ];
  });
  const ofRun = cached((twins: Part[]) => {
    const shareWith = (test: (box: LineBox) => number): number =>
      twins.filter(({ box }) => test(box)).length / twins.length;
    const total = sumOf(twins, ({ box }) => box.size);
    return [
      twins.length,
      total / size,
      total / twins.length,
      sumOf(twins, ({ box }) => box.linkSize) / total,
      shareWith((box) => box.images),
      shareWith((box) => box.linkSize),
      shareWith((box) => totals.prices.in(box)),
      shareWith((box) => totals.stamps.in(box)),
      shareWith((box) => totals.headings.in(box)),
    ];
  });
  const outsideRuns = new Array<number>(9).fill(0);
  return (line) => {
    const record = blocks[line.index]?.record;
    return [
      ofSlot(slots.get(slotOf(layout, line)) ?? []),
      record ? ofRun(record.twins) : outsideRuns,
      record ? [record.rank, line.index - record.box.first, line.size / record.box.size] : [-1, -1, -1],
    ];
  };
}

/** Where a line stands: among its neighbours, below which heading, and how far from the densest text. */
function placeFeatures({ headline, body }: Survey, { lines, blocks, size, totals }: Layout): (line: Line) => number[] {
  const prose = totals.prose.between(0, Infinity);
  const top = headline?.line.index ?? 0;
  const dense = new Set(body?.lines);
  const [first, last] = [body?.lines[0]?.index ?? 0, body?.lines.at(-1)?.index ?? 0];
  const denseSize = sumOf(body?.lines ?? [], (line) => line.size);
  const aroundHeadline = sharesAround(top, size);
  let [heading, closing] = [-1, -1];
  let subject = { level: "h6", marks: [] as Mark[] };
  // The lines are asked for in order.
  return (line) => {
    const { index } = line;
    const part = blocks[index] as Part;
    if (isHeading(line.block)) {
      heading = index;
      const marks = line.size < 50 ? marksOf(wordsOfNames(line.text).trim()) : [];
      // A subheading goes on with the subject of the heading above it.
      if (marks.length > 0 || line.block.tag <= subject.level) subject = { level: line.block.tag, marks };
    }
    if (index > top && line.size < 60 && CLOSING.test(line.text)) closing = index;
    const density = (of: keyof Layout["totals"], from: number, to: number): number =>
      ratio(totals[of].between(index + from, index + to), totals.size.between(index + from, index + to));
    const [before, after] = [lines[index - 1], lines[index + 1]];
    return [
      index / lines.length,
      totals.size.between(0, index) / size,
      ratio(totals.prose.between(0, index), prose),
      totals.prose.between(index + 1, Infinity),
      index - top,
      totals.prose.between(top, index),
      totals.headings.between(top, index),
      aroundHeadline(part),
      part.depth,
      part.depth - (blocks[top]?.depth ?? 0),
      part.twins.length,
      heading < 0 ? -1 : index - heading,
      Number(lines[heading]?.block.tag[1] ?? 0),
      lines[heading]?.size ?? 0,
      Number(subject.marks.includes("related")),
      Number(subject.marks.includes("review")),
      Number(subject.marks.includes("description")),
      Number(subject.marks.includes("folded")),
      closing < 0 ? -1 : index - closing,
      Number(dense.has(line)),
      Number(!!body && contains(body.container, line.block)),
      dense.has(line) ? 0 : index < first ? index - first : Math.max(0, index - last),
      denseSize / size,
      totals.prices.between(index, index + 1),
      totals.prices.between(index - 3, index + 4),
      totals.stamps.between(index, index + 1),
      totals.stamps.between(index - 3, index + 4),
      before?.size ?? 0,
      after?.size ?? 0,
      density("links", -1, 0),
      density("links", 1, 2),
      Number(!!after && isHeading(after.block)),
      part.depth - (blocks[index - 1]?.depth ?? 0),
      part.depth - (blocks[index + 1]?.depth ?? 0),
      density("prose", -5, 0),
      density("prose", 1, 6),
      density("links", -5, 6),
      totals.size.between(index - 10, index + 11),
    ];
  };
}

/** The elements around a line, from near to far, leaving out mere wrappers. */
export function surroundingsOf(block: Part): Part[] {
  const out = (part: Part): Part => part.outer ?? part;
  const first = linesIn(block.box) > 1 ? block : out(block);
  const second = out(first);
  return [first, second, out(out(second)), block.region ?? block];
}

export function lineFeatures(survey: Survey, layout: Layout, { posts, fit }: PostBoxes): Table {
  const inPosts = new Float32Array(layout.lines.length);
  for (const { holder, first, end } of posts) inPosts.fill(-fit, first, end).fill(fit, holder.first, holder.end);
  const [ofText, ofPart] = [textFeatures(survey, layout), partFeatures(survey, layout)];
  const [ofRepetition, ofPlace] = [repetitionFeatures(layout), placeFeatures(survey, layout)];
  const ofSummary = summaryFeatures(survey, layout);
  return tableOf(layout.lines.length, (index) => {
    const line = layout.lines[index] as Line;
    return [
      ofText(line),
      ofPlace(line),
      ofSummary(line),
      [inPosts[index] ?? 0],
      (layout.inners[index] as Part).within,
      ...ofRepetition(line),
      ...surroundingsOf(layout.blocks[index] as Part).map(ofPart),
    ];
  });
}
