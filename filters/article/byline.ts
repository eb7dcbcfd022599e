import type { Body } from "./body.ts";
import { type Box, closest, type Line, type Outline } from "./outline.ts";

/** The places where an article's credits stand. */
export interface Byline {
  /** Short lines between the headline and the text, then those just above the headline. */
  head: Line[];
  /** Short lines around the end of the text. */
  foot: Line[];
  /** The first and the last lines of the text, where news agencies name their reporters. */
  lead: Line[];
  last: Line[];
  /** The small elements in the head, then those in the foot. */
  headBoxes: Box[];
  footBoxes: Box[];
}

const MAX_SIZE = 300;
const isForeign = ({ hint }: Box): boolean => hint === "comments" || hint === "teaser" || hint === "caption";

export function bylineOf({ lines, boxes }: Outline, body: Body, headline: Line | undefined): Byline {
  const start = (body.lines.slice(0, 10).find(({ prose }) => prose >= 120) ?? body.lines[0])?.index ?? 0;
  const end = (body.lines.at(-1)?.index ?? start) + 1;
  const top = headline && headline.index <= start ? headline.index : Math.max(0, start - 10);
  const range = (from: number, to: number): Line[] =>
    lines
      .slice(Math.max(0, from), to)
      .filter((line) => line !== headline && line.size <= MAX_SIZE && !closest(line.inner, 2, isForeign));
  const boxesIn = (from: number, to: number): Box[] =>
    boxes
      .filter(
        (box) =>
          box.name &&
          box.firstLine >= from &&
          box.firstLine < to &&
          box.size <= MAX_SIZE &&
          !closest(box, 3, isForeign),
      )
      .slice(0, 1000);
  const stop = Math.min(Math.max(start + 1, top + 4), top + 50);
  const late = Math.max(stop, start - 8);
  return {
    head: [...range(top, stop), ...range(late, start), ...range(top - 4, top).reverse()],
    foot: range(Math.max(stop, end - 2), end + 12),
    lead: body.lines.slice(0, 4),
    last: body.lines.slice(-3).reverse(),
    headBoxes: [...boxesIn(top, stop), ...boxesIn(late, start), ...boxesIn(top - 5, top)],
    footBoxes: boxesIn(end, end + 12),
  };
}
