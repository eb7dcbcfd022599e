import type { Body } from "./body.ts";
import { closest } from "../outline/boxes.ts";
import { type LineBox, type Line, type Outline, spaced } from "../outline/lines.ts";

/** The places where an article's credits stand. */
export interface Byline {
  /** Short lines between the headline and the text, then those just above the headline. */
  head: Line[];
  /** Short lines further above, where official documents have a table of facts. */
  above: Line[];
  /** Short lines around the end of the text. */
  foot: Line[];
  /** The first and the last lines of the text, where news agencies name their reporters. */
  opening: Line[];
  last: Line[];
  /** The small elements in the head, then those in the foot. */
  headBoxes: LineBox[];
  footBoxes: LineBox[];
}

const MAX_SIZE = 300;
const LONE_LABEL = /^(?:[\p{L} ]{2,12}[:：]|by|von|来源|作者|发布(?:日期|时间))$/iu;
const isForeign = ({ hint }: LineBox): boolean => hint === "comments" || hint === "teaser" || hint === "caption";

/** The texts of some lines. A label that has a cell or a block to itself is joined with the line after it. */
export function withValues(lines: Line[]): string[] {
  return lines.map((line, i) => {
    const [text, next] = [spaced(line), lines[i + 1]];
    if (!LONE_LABEL.test(text) || next?.index !== line.index + 1 || next.prose > 60) return text;
    return `${text}${/[:：]$/.test(text) ? "" : ":"} ${spaced(next)}`;
  });
}

export function bylineOf({ lines, boxes }: Outline, body: Body, headline: Line | undefined): Byline {
  const start =
    (body.lines.slice(0, 10).find(({ prose }) => prose >= 120) ?? body.lines[0])?.index ?? body.container.first;
  const end = (body.lines.at(-1)?.index ?? start) + 1;
  const top = headline && headline.index <= start ? headline.index : Math.max(0, start - 10);
  const range = (from: number, to: number): Line[] =>
    lines
      .slice(Math.max(0, from), to)
      .filter((line) => line !== headline && line.size <= MAX_SIZE && !closest(line.inner, isForeign, 1));
  const boxesIn = (from: number, to: number): LineBox[] =>
    boxes
      .filter(
        (box) => box.tag && box.first >= from && box.first < to && box.size <= MAX_SIZE && !closest(box, isForeign, 2),
      )
      .slice(0, 1000);
  const stop = Math.min(Math.max(start + 1, top + 4), top + 50);
  const late = Math.max(stop, start - 8);
  return {
    head: [...range(top, stop), ...range(late, start), ...range(top - 4, top).reverse()],
    above: range(top - 24, top).filter(({ linkSize }) => linkSize === 0),
    foot: range(Math.max(stop, end - 2), end + 12),
    opening: body.lines.slice(0, 12),
    last: body.lines.slice(-3).reverse(),
    headBoxes: [...boxesIn(top, stop), ...boxesIn(late, start), ...boxesIn(top - 5, top)],
    footBoxes: boxesIn(end, end + 12),
  };
}
